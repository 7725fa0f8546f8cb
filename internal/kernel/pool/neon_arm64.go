//go:build !purego

package pool

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	declare(kernel.NEON, 4, false,
		routines{foldMaxNEON, reduceMaxNEON, sweepMaxNEON},
		routines{foldSumNEON, reduceSumNEON, sweepSumNEON})
	declareQuads(kernel.NEON, ops.Int8, foldInt8NEON)
	declareQuads(kernel.NEON, ops.Uint8, foldUint8NEON)
}

//go:build !purego

package pool

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	declare(kernel.NEON, 4, false,
		routines{foldMaxNEON, reduceMaxNEON, sweepMaxNEON},
		routines{foldSumNEON, reduceSumNEON, sweepSumNEON})
}

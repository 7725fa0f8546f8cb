//go:build amd64 && !purego

package pool

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	declare(kernel.AVX2, 8, false,
		routines{
			keepingNaN(foldQuickAVX2, foldMaxAVX2),
			keepingNaN(reduceQuickAVX2, reduceMaxAVX2),
			keepingNaN(sweepQuickAVX2, sweepMaxAVX2),
		},
		routines{foldSumAVX2, reduceSumAVX2, sweepSumAVX2})
	declare(kernel.AVX512, 16, true,
		routines{
			keepingNaN(foldQuickAVX512, foldMaxAVX512),
			keepingNaN(reduceQuickAVX512, reduceMaxAVX512),
			keepingNaN(sweepQuickAVX512, sweepMaxAVX512),
		},
		routines{foldSumAVX512, reduceSumAVX512, sweepSumAVX512})
	declareQuads(kernel.AVX2, ops.Int8, foldInt8AVX2)
	declareQuads(kernel.AVX2, ops.Uint8, foldUint8AVX2)
	declareQuads(kernel.AVX512, ops.Int8, foldInt8AVX512)
	declareQuads(kernel.AVX512, ops.Uint8, foldUint8AVX512)
}

// keepingNaN joins two routines for a maximum. VMAXPS may drop a NaN, and to
// keep it takes two or three times the instructions. But it raises the invalid
// flag, so quick uses it bare and reports the flag, and only then does exact run.
func keepingNaN[Work any](quick func(*Work) bool, exact func(*Work)) func(*Work) {
	if !raisesInvalid {
		return exact
	}
	return func(work *Work) {
		if quick(work) {
			exact(work)
		}
	}
}

// raisesInvalid says that a maximum with a NaN raises the flag, as it may not under an emulator.
var raisesInvalid = func() bool {
	if len(kernel.Available()) == 1 {
		return false
	}
	x, once := []float32{float32(math.NaN()), 0, 0}, level{count: 1}
	b := &box{rows: once, pixels: once, tapRows: taps{count: 1}, taps: taps{2, 4}}
	return foldQuickAVX2(b.over(rawmem.Cast[byte](x[2:]), rawmem.Cast[byte](x), 1, 4))
}()

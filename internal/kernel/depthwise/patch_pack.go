package depthwise

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// codeWeight returns an 8-bit weight less its zero point.
func codeWeight(v *kernel.Conv, f, row, q int) int64 {
	return v.Op.Kernel.Int(v.WeightOffset(f, 0, row, q)) - int64(v.Op.Kernel.Spec().Quantization.ZeroPointOf(f))
}

// fitInt8 reports whether every codeWeight does.
func fitInt8(v *kernel.Conv) bool {
	for f := range v.Filters {
		for tap := range v.Window[0] * v.Window[1] {
			if w := codeWeight(v, f, tap/v.Window[1], tap%v.Window[1]); w != int64(int8(w)) {
				return false
			}
		}
	}
	return true
}

// patchFilter returns the filter in a lane. A last block that is not full starts
// earlier: that costs as much as a masked one, and also serves loads that cannot mask bytes.
func patchFilter(filters, block, lane int) int {
	return min(block*patchLanes, filters-patchLanes) + lane
}

// pack stores, for every lane, what the functions give for its filter:
//
//	| bias 0 | bias 1 | … | row 0: cell 0, cell 1, … | row 1: … |   for block after block
func (a *patching) pack(
	v *kernel.Conv, biases, rowCells int, bias func(f, i int) uint32, tap func(f, row, i int) uint32,
) {
	size := biases + v.Window[0]*rowCells
	a.weights, a.blockWeights = rawmem.Aligned[patchCell](len(a.channels)*size), size*patchCellSize
	for at := range a.weights {
		for lane := range patchLanes {
			f := patchFilter(v.Filters, at/size, lane)
			if i := at%size - biases; i < 0 {
				a.weights[at][lane] = bias(f, at%size)
			} else {
				a.weights[at][lane] = tap(f, i/rowCells, i%rowCells)
			}
		}
	}
}

func (a *patching) packFloats(v *kernel.Conv) {
	weights := kernel.Data[float32](v.Op.Kernel)
	a.pack(v, 1, v.Window[1],
		func(f, _ int) uint32 { return math.Float32bits(float32(v.Bias(f))) },
		func(f, row, q int) uint32 { return math.Float32bits(weights[v.WeightOffset(f, 0, row, q)]) })
	a.rectify, _, a.ceiling = v.Limits()
}

// zeroPointSum returns what a zero point adds to a sum over some rows of taps, since the routines do not subtract it.
func zeroPointSum(v *kernel.Conv, zero int64, f int, rows uint32) (sum int64) {
	for tap := range v.Window[0] * v.Window[1] {
		if row := tap / v.Window[1]; rows>>row&1 == 1 {
			sum += zero * codeWeight(v, f, row, tap%v.Window[1])
		}
	}
	return sum
}

func (a *patching) packWidened(v *kernel.Conv, biasRows []uint32) {
	params := requant.New(v)
	// No partial sum is further from the bias than this.
	reach := float64(v.Window[0]*v.Window[1]) * 255 * 255
	exact := true
	for f := range v.Filters {
		exact = exact && math.Abs(v.Bias(f))+reach < 1<<24
	}
	if exact {
		params.PreferSplit()
	}
	a.packScales(v, &params)
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	a.blank[0] = math.Float32bits(float32(zero))
	a.pack(v, len(biasRows), v.Window[1], func(f, i int) uint32 {
		bias := -zeroPointSum(v, zero, f, biasRows[i])
		if params.Form == requant.Split {
			bias += int64(v.Bias(f))
		}
		return math.Float32bits(float32(bias))
	}, func(f, row, q int) uint32 { return math.Float32bits(float32(codeWeight(v, f, row, q))) })
}

func (a *patching) packQuads(v *kernel.Conv, biasRows []uint32) {
	params := requant.New(v)
	params.PreferSplit()
	a.packScales(v, &params)
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	copy(a.blank[:], slices.Repeat([]uint32{everyByte(int32(zero))}, len(a.blank)))
	if v.Input.DType == ops.Int8 {
		zero += 128 // The routine makes the codes unsigned.
	}
	ends := quadEnds(slides[a.slide])
	a.pack(v, len(biasRows), len(ends), func(f, i int) uint32 {
		return uint32(int64(v.Bias(f))-zeroPointSum(v, zero, f, biasRows[i])) + params.Offset(f)
	}, func(f, row, i int) (quad uint32) {
		first := 0
		if i > 0 {
			first = ends[i-1] + 1
		}
		for q := first; q <= ends[i]; q++ {
			quad = quad>>8 | uint32(codeWeight(v, f, row, q))<<24
		}
		return quad
	})
}

func everyByte(code int32) uint32 { return uint32(uint8(code)) * 0x01010101 }

func (a *patching) packScales(v *kernel.Conv, params *requant.Params) {
	a.form = max(params.Form, requant.Shifted)
	var shift int32
	if v.Input.DType == ops.Uint8 {
		shift = 128
	}
	a.zeroPoint = uint32(uint16(params.ZeroPoint-shift)) * 0x00010001
	a.lo, a.hi, a.flip = everyByte(params.Lo-shift), everyByte(params.Hi-shift), everyByte(shift)
	a.scales = rawmem.Aligned[patchScale](len(a.channels))
	for b := range a.scales {
		filterOf := func(lane int) int { return patchFilter(v.Filters, b, lane) }
		a.scales[b].scale = scale16(params.Scale16(filterOf))
		for lane := range patchLanes {
			a.scales[b].bias[lane] = uint32(int32(v.Bias(filterOf(lane)))) + params.Offset(filterOf(lane))
		}
	}
}

package depthwise

import (
	"math"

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

// filterOf returns the filter in a lane. A last block that is not full starts earlier:
// that costs as much as a masked one, and also serves loads that cannot mask bytes.
func (p *patcher) filterOf(block, lane int) int {
	return min(block*p.kernel.lanes, p.filters-p.kernel.lanes) + lane
}

// pack stores, for every lane, what column gives for its filter. Each of those values is part of a vector:
//
//	| bias 0 | bias 1 | … | row 0 of the taps | row 1 | … | late bias |   for block after block
//
// Only widened sums have the late bias, which is added as an int32 unless the form is Split.
func (p *patcher) pack(column func(f int) []uint32) {
	a, lanes, size := &p.whole, p.kernel.lanes, len(column(0))
	a.weights, a.blockWeights = rawmem.Aligned[uint32](len(a.channels)*size*lanes), 4*size*lanes
	for b := range a.channels {
		for lane := range lanes {
			for i, value := range column(p.filterOf(b, lane)) {
				a.weights[(b*size+i)*lanes+lane] = value
			}
		}
	}
}

func (p *patcher) packFloats(v *kernel.Conv) {
	weights := kernel.Data[float32](v.Op.Kernel)
	p.pack(func(f int) []uint32 {
		column := []uint32{math.Float32bits(float32(v.Bias(f)))}
		for tap := range v.Window[0] * v.Window[1] {
			column = append(column, math.Float32bits(weights[v.WeightOffset(f, 0, tap/v.Window[1], tap%v.Window[1])]))
		}
		return column
	})
	p.whole.rectify, _, p.whole.ceiling = v.Limits()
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

func (p *patcher) packWidened(v *kernel.Conv, biasRows []uint32) {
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
	p.packScales(v, &params)
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	p.whole.blank[0] = math.Float32bits(float32(zero))
	p.pack(func(f int) (column []uint32) {
		early, late := int64(0), int64(v.Bias(f))
		if params.Form == requant.Split {
			early, late = late, early
		}
		for _, rows := range biasRows {
			column = append(column, math.Float32bits(float32(early-zeroPointSum(v, zero, f, rows))))
		}
		for tap := range v.Window[0] * v.Window[1] {
			column = append(column, math.Float32bits(float32(codeWeight(v, f, tap/v.Window[1], tap%v.Window[1]))))
		}
		return append(column, uint32(late)+params.Offset(f))
	})
}

func (p *patcher) packQuads(v *kernel.Conv, biasRows []uint32) {
	params := requant.New(v)
	params.PreferSplit()
	p.packScales(v, &params)
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	for i := range p.whole.blank {
		p.whole.blank[i] = everyByte(int32(zero))
	}
	if v.Input.DType == ops.Int8 {
		zero += 128 // The routine makes the codes unsigned.
	}
	p.pack(func(f int) (column []uint32) {
		for _, rows := range biasRows {
			column = append(column, uint32(int64(v.Bias(f))-zeroPointSum(v, zero, f, rows))+params.Offset(f))
		}
		for row := range v.Window[0] {
			q := 0
			for _, end := range quadEnds(slides[p.whole.slide]) {
				var quad uint32
				for ; q <= end; q++ {
					quad = quad>>8 | uint32(codeWeight(v, f, row, q))<<24
				}
				column = append(column, quad)
			}
		}
		return column
	})
}

func everyByte(code int32) uint32 { return uint32(uint8(code)) * 0x01010101 }

func (p *patcher) packScales(v *kernel.Conv, params *requant.Params) {
	a := &p.whole
	a.form = max(params.Form, requant.Shifted)
	var shift int32
	if v.Input.DType == ops.Uint8 {
		shift = 128
	}
	a.zeroPoint = uint32(uint16(params.ZeroPoint-shift)) * 0x00010001
	a.lo, a.hi, a.flip = everyByte(params.Lo-shift), everyByte(params.Hi-shift), everyByte(shift)
	if p.kernel.lanes == requant.Lanes {
		a.scales = scalesOf(p, func(filterOf func(int) int) scale { return scale(params.Scale(filterOf)) })
	} else {
		a.scales = scalesOf(p, func(filterOf func(int) int) scale16 { return scale16(params.Scale16(filterOf)) })
	}
}

// scalesOf returns the bytes of every block's scale.
func scalesOf[Scale any](p *patcher, scale func(filterOf func(lane int) int) Scale) []byte {
	return rawmem.LaidOut(len(p.whole.channels), func(b int) Scale {
		return scale(func(lane int) int { return p.filterOf(b, lane) })
	})
}

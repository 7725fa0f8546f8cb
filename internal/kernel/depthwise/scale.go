package depthwise

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// scale is a block's requantization. The three fixed-point rules are one
// formula, in which the bias has added 2³¹ >> left to make the sum unsigned:
//
//	t = int32(((sum << left) · factor + addend) >> 32)
//	y = (t − [t < threshold]) >> right
//
// Vectors multiply the even and the odd lanes apart, which leaves the lanes of
// t in the order of interleaved; threshold and right are in that order too.
type scale struct {
	left             cell
	factor           cell // twice the fraction, or the bits of the float multiplier
	addend           [2][lanes / 2]uint64
	threshold, right [lanes]int32
	filter           [lanes]int
}

var interleaved = [lanes]int{0, 2, 1, 3, 4, 6, 5, 7}

// offset returns what the form expects to have been added to a sum.
func (form scatterForm) offset(m requant.Multiplier) uint32 {
	if form != scatterFixed && form != scatterShifted {
		return 0
	}
	return 1 << 31 >> max(m.Exponent, 0)
}

// scaleFormOf chooses the form for sums whose magnitudes are within bounds.
func scaleFormOf(params *requant.Params, bounds []int64) scatterForm {
	if params.Rounding == ops.RoundFloat {
		return scatterFloat
	}
	form := scatterFixed
	for f, m := range params.Multipliers {
		// The rounding term of up to 2³⁰ must not carry t out of int32.
		if m.Exponent >= 30 || bounds[f] >= 1<<30>>max(m.Exponent, 0) {
			return scatterWide
		}
		if m.Exponent > 0 {
			form = scatterShifted
		}
	}
	return form
}

func (p *program) packScales(s *scattering, params *requant.Params, dtype ops.DType, bounds []int64) {
	s.form, s.params = scaleFormOf(params, bounds), params
	if s.form == scatterWide {
		p.scatter = portable.scatter
	}
	var shift int32
	if dtype == ops.Uint8 {
		shift, s.flip = 128, 0x80
	}
	s.zeroPoint, s.lo, s.hi = int16(params.ZeroPoint-shift), int8(params.Lo-shift), int8(params.Hi-shift)
	p.scales = make([]scale, len(p.blocks))
	for b := range p.scales {
		for lane := range lanes {
			f := p.filterOf(b, lane)
			p.scales[b].filter[lane] = f
			p.scales[b].set(lane, params.Multipliers[f], params.Rounding)
		}
	}
}

func (s *scale) set(lane int, m requant.Multiplier, rounding ops.Rounding) {
	if rounding == ops.RoundFloat {
		s.factor[lane] = math.Float32bits(m.Float)
		return
	}
	right, factor := max(-m.Exponent, 0), 2*uint64(m.Fraction)
	addend, threshold := uint64(1)<<(31+right)-factor<<31, int32(math.MinInt32)
	if right > 0 && rounding != ops.RoundSingle {
		addend += 1 << 31 // the first of the two roundings
		if rounding == ops.RoundDouble {
			threshold = 1 << (right - 1) // below it, the rounded product is negative
		}
	}
	s.left[lane], s.factor[lane], s.addend[lane%2][lane/2] = uint32(max(m.Exponent, 0)), uint32(factor), addend
	s.threshold[interleaved[lane]], s.right[interleaved[lane]] = threshold, int32(right)
}

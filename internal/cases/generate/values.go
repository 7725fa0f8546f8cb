package generate

import (
	"math"
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Style is a kind of data, chosen so that some kind of mistake must show.
type Style uint8

// The styles, for float tensors and then for integer tensors.
const (
	// Whole is small whole numbers, whose sums are exact; and codes next to the
	// zero point, whose requantization meets ties.
	Whole Style = iota
	// Real is reals of both signs; and any value of the type.
	Real
	// Extreme is reals of very different sizes; and the ends of the type's range.
	Extreme
	// NonFinite is Real with a few NaNs and infinities outside the weights.
	NonFinite
)

var allStyles = []Style{Whole, Whole, Whole, Real, Real, Real, Extreme, NonFinite}

func (g *Generator) values(r *rand.Rand) catalog.Values {
	styles := g.Styles
	if len(styles) == 0 {
		styles = allStyles
	}
	style := param.Pick(r, styles...)
	return func(form catalog.Form) catalog.Rule {
		switch {
		case form.Role == catalog.Mask:
			return masks(r, form.Spec.DType)
		case form.Role == catalog.Index:
			return indices(r, int64(form.Positions))
		case form.Spec.DType.IsFloat():
			return floats(r, form, style)
		}
		return integers(r, form, style)
	}
}

// masks marks live cells by any nonzero value, also one whose low byte is zero.
func masks(r *rand.Rand, dtype ops.DType) catalog.Rule {
	density := param.Pick(r, 0, 0.03, 0.1, 0.1, 0.3, 0.5, 0.5, 0.8, 0.97, 1)
	live := param.Pick[int64](r, 1, 1, 1, 2, -1, 1<<(8*dtype.Size()-2))
	return func(t ops.AnyTensor, offset int, _ []int) {
		if r.Float64() < density {
			t.SetInt(offset, live)
		}
	}
}

// indices point anywhere into an axis, half of them from its end.
func indices(r *rand.Rand, length int64) catalog.Rule {
	return func(t ops.AnyTensor, offset int, _ []int) { t.SetInt(offset, r.Int64N(2*length)-length) }
}

func sign(r *rand.Rand) int64 { return 2*r.Int64N(2) - 1 }

func floats(r *rand.Rand, form catalog.Form, style Style) catalog.Rule {
	scale := param.Pick(r, 1.0, 1, 4)
	special := style == NonFinite && !form.Role.IsConstant()
	return func(t ops.AnyTensor, offset int, _ []int) {
		v := scale * (2*r.Float64() - 1)
		switch {
		case style == Whole:
			// A zero would hide the term that it multiplies, so zeros are rare.
			v = float64(sign(r) * min(r.Int64N(32), 1+r.Int64N(7)))
		case style == Extreme:
			v = math.Ldexp(v, r.IntN(16)-8)
		case special && r.IntN(form.Shape.Len()+4) < 2:
			v = param.Pick(r, math.NaN(), math.Inf(1), math.Inf(-1))
		}
		if form.Role == catalog.Variance {
			v = math.Abs(v)
		}
		t.SetFloat(offset, v)
	}
}

func integers(r *rand.Rand, form catalog.Form, style Style) catalog.Rule {
	lo, hi := form.Spec.DType.Range()
	if form.Role == catalog.Bias {
		if r.IntN(12) == 0 {
			// So close to the end of int32, a sum can overflow.
			return func(t ops.AnyTensor, offset int, _ []int) { t.SetInt(offset, sign(r)*(math.MaxInt32-r.Int64N(4096))) }
		}
		hi = 1 << r.IntN(17)
		lo = -hi
	}
	quantization := form.Spec.Quantization
	return func(t ops.AnyTensor, offset int, index []int) {
		var v int64
		switch {
		case style == Whole:
			v = r.Int64N(13) - 6
			if len(index) > 0 {
				v += int64(quantization.ZeroPointOf(index[0]))
			}
			v = min(max(v, lo), hi)
		case style == Extreme:
			v = param.Pick(r, lo, hi, hi, lo+1, hi-1)
		case form.Spec.DType == ops.Int64:
			v = int64(r.Uint64()) >> r.IntN(64)
		default:
			v = lo + r.Int64N(hi-lo+1)
		}
		if v == 0 && form.Role == catalog.Divisor && style != NonFinite {
			v = 1
		}
		t.SetInt(offset, v)
	}
}

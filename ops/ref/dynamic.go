package ref

import (
	"math"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// steps is the scale and the zero point that an [ops.Dynamic] gives some floats.
type steps struct {
	rule           ops.Dynamic
	lo, hi         float32 // of the floats and 0
	scale, inverse float32
	zero           float64
}

// measure finds the steps of n elements of x, which lie a stride apart.
func measure(rule ops.Dynamic, x ops.AnyTensor, first, n, stride int) steps {
	s := steps{rule: rule, scale: 1, inverse: 1}
	for i := range n {
		value := float32(x.Float(first + i*stride))
		s.lo, s.hi = min(s.lo, value), max(s.hi, value)
	}
	switch {
	case s.lo == s.hi:
	case rule == ops.DynamicSymmetric:
		largest := max(-s.lo, s.hi)
		s.scale, s.inverse = largest/127, 127/largest
	default:
		lo, hi := float64(s.lo), float64(s.hi)
		scale := (hi - lo) / 255
		// Either end of the range gives the zero point. That with the smaller terms rounds less.
		zero := 127 - hi/scale
		if 128-lo/scale < 127+hi/scale {
			zero = -128 - lo/scale
		}
		s.scale, s.zero = float32(scale), min(max(math.Round(zero), -128), 127)
		s.inverse = 1 / s.scale
	}
	return s
}

// quantizeImages gives each image its steps, which are found when a cell first needs them.
func (v *conv) quantizeImages(rule ops.Dynamic) {
	size := v.image.channels * v.image.pixels
	var found sync.Map
	v.stepsOf = func(at []int) steps {
		s, ok := found.Load(at[0])
		if !ok {
			s, _ = found.LoadOrStore(at[0], measure(rule, v.x, at[0]*size, size, 1))
		}
		return s.(steps)
	}
}

// defined reports whether the floats are finite, and not so small that 1/scale overflows.
func (s *steps) defined() bool { return finite(float64(s.scale)) && finite(float64(s.inverse)) }

// code quantizes x as TFLite's x86 vector code does: it adds ±½ in float32, truncates, and adds the
// zero point. Its other code rounds exactly, after or before it adds the zero point. Next to a tie
// those can give the neighbouring code, and x is then in doubt.
func (s *steps) code(x float64) (code float64, doubt bool) {
	scaled := float32(float32(x) * s.inverse)
	clamp := func(code float64) float64 { return min(max(code, -128), 127) }
	half := float32(math.Copysign(0.5, float64(scaled)))
	code = clamp(s.zero + math.Trunc(float64(scaled+half)))
	after, before := s.zero+math.Round(float64(scaled)), math.Round(float64(float32(s.zero)+scaled))
	return code, clamp(after) != code || clamp(before) != code
}

// dynamicCell computes, with the steps Sx and Zx of the image or the row that the cell reads,
//
//	y = Sx·Sw · Σ (code(x) − Zx)(w − Zw) + bias
//
// Its bound is that of a float sum of the dequantized products, so it admits any order of scaling and adding.
func (v *weighted) dynamicCell(at []int, t *Trace) (Cell, error) {
	const scalings = 3 // roundings of a term besides its product: of the input, the weight and the two scales' product
	f, s := v.filter(at), v.stepsOf(at)
	weights := v.Kernel.Spec().Quantization
	zw, sw := float64(weights.ZeroPointOf(f)), weights.ScaleOf(f)
	var whole sum
	var doubt float64 // what the codes at ties could add
	v.products(at, 0, t, func(x, w float64, _ bool) float64 {
		code, inDoubt := s.code(x)
		whole.add(code-s.zero, w-zw)
		if inDoubt {
			doubt += math.Abs(w - zw)
		}
		return (code - s.zero) * (w - zw)
	})
	s.describe(t, zw)
	t.gather(CombineSum, "sum", whole.value, "Σ (code %s)·(w %s)", minus(s.zero), minus(zw))
	scale := float64(s.scale) * float64(sw)
	scaled := sum{
		value: whole.value * scale, magnitude: whole.magnitude * scale, squares: whole.squares * scale * scale,
		terms: whole.terms, products: whole.products + scalings, fractional: true,
	}
	t.step("rescale", scaled.value, "%v · %v · %v", whole.value, s.scale, sw)
	if v.Bias != nil {
		before := scaled.value
		scaled.addend(v.Bias.Float(f))
		t.step("bias", scaled.value, "%v + %v", before, v.Bias.Float(f))
	}
	cell := scaled.cell(formatOf(ops.Float32))
	cell.Products, cell.Channel = whole.products, f
	if doubt > 0 { // Roundings of the terms are then not all that can move the cell.
		cell.Terms, cell.Norm = 0, 0
	}
	// The sum times the input's scale alone may overflow, too.
	if s.defined() && (whole.magnitude+255)*float64(s.scale) < math.MaxFloat32 {
		// A product of the scales, or a dequantized weight, may underflow.
		cell.Bound += doubt*scale + whole.magnitude*0x1p-149*max(1, float64(s.scale))
	} else {
		cell.Bound = math.Inf(1)
	}
	return v.activate(cell, t), nil
}

// describe records how the steps come about, and what is done to the terms.
func (s *steps) describe(t *Trace, zw float64) {
	if t == nil {
		return
	}
	t.XFormula, t.WFormula = "code(%s)", minus(zw).formula()
	if s.zero != 0 {
		t.XFormula = "(code(%s)" + minus(s.zero).formula()[len("(%s"):]
	}
	const codes = "code(x) is x / scale, rounded"
	switch {
	case s.lo == s.hi:
		t.step("input scale", 1, "any would do, since all are 0")
	case s.rule == ops.DynamicSymmetric:
		t.step("input scale", float64(s.scale), "the largest |x|, %v, / 127; "+codes, max(-s.lo, s.hi))
	default:
		t.step("input scale", float64(s.scale), "the range %v to %v, / 255", s.lo, s.hi)
		t.step("input zero", s.zero, "−128 + %v / scale, rounded; "+codes+", plus this", 0-s.lo)
	}
}

package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// coded is a tensor of codes that a case reads, or its output.
type coded struct {
	name string // as in "the input"
	ops.Spec
	// tensor is nil for the output.
	tensor ops.AnyTensor
	// with returns the case with other codes, or with another meaning of them.
	with func(t ops.AnyTensor, q ops.Quantization) *variant
}

// codedTensors lists the output first.
func (v *variant) codedTensors() (all []coded) {
	if output := v.output(); v.get("output_scale") != "" && len(output.Quantization.Scale) > 0 {
		all = append(all, coded{"the output", output, nil, func(_ ops.AnyTensor, q ops.Quantization) *variant {
			if op, quantizes := v.Op.(*ops.Quantize); quantizes {
				next := *op
				next.Quantization = q
				return v.withOp(&next)
			}
			settings := []string{"output_scale", fmt.Sprint(q.ScaleOf(0)), "output_zero_point", fmt.Sprint(q.ZeroPointOf(0))}
			if next := v.set(settings...); next != nil || v.get("multiplier_precision") != "" {
				return next
			}
			return v.set(append(settings, "rounding", "float")...) // TFLite fixes some outputs' quantization.
		}})
	}
	o, tensors := catalog.Of(v.Case), catalog.TensorsOf(v.Case)
	for _, name := range o.Tensors {
		t := tensors[name]
		if t == nil || o.Role(name) == catalog.Bias {
			continue
		}
		spec, title := t.Spec(), "the "+name
		if len(name) == 1 {
			title = "the operand " + name
		}
		// A product of 8-bit numbers has zero points, even if it has no scale.
		if len(spec.Quantization.Scale) > 0 || rawmem.Is8Bit(spec.DType) && v.is(catalog.Convolution|catalog.Matrix) {
			all = append(all, coded{title, spec, t, func(t ops.AnyTensor, q ops.Quantization) *variant {
				return v.with(catalog.Tensors{name: t.Reshape(spec.Shape, q)})
			}})
		}
	}
	return all
}

// changed returns c's case with a first scale, which the others follow, and with one zero point unless it is nil.
func (c coded) changed(scale float64, zero *int32) *variant {
	q := c.Quantization
	if own := float64(q.ScaleOf(0)); scale != own {
		q.Scale = slices.Clone(q.Scale)
		for i, s := range q.Scale {
			q.Scale[i] = float32(float64(s) / own * scale)
		}
	}
	if zero != nil {
		q.ZeroPoint = []int32{*zero}
	}
	return c.with(c.tensor, q)
}

func (c coded) scale() float64 { return float64(c.Quantization.ScaleOf(0)) }

func (c coded) zero() int32 { return c.Quantization.ZeroPointOf(0) }

func (c coded) fix() string {
	q := c.Quantization
	if max(len(q.Scale), len(q.ZeroPoint)) > 1 {
		return "take each channel's scale and zero point from the model, for " + c.name +
			": real = scale · (code − zero point)"
	}
	return fmt.Sprintf("%s is %v, and real = %g · (code − zero point), with the zero point %d",
		c.name, c.DType, q.ScaleOf(0), c.zero())
}

// offer adds c's case with a scale and a zero point, unless they are its own.
func (c coded) offer(add variants, scale float64, zero int32, key, remark string) {
	var parts []string
	var newZero *int32
	switch {
	case scale == c.scale():
	case len(c.Quantization.Scale) > 1:
		parts = append(parts, fmt.Sprintf("scales are %.6g times the right ones", scale/c.scale()))
	default:
		parts = append(parts, fmt.Sprintf("scale is %s, not %s", decimal(scale), decimal(c.scale())))
	}
	if zero != c.zero() {
		parts, newZero = append(parts, fmt.Sprintf("zero point is %d, not %d", zero, c.zero())), &zero
	}
	if parts != nil {
		text := c.name + "'s " + strings.Join(parts, ", and its ") + aside(remark)
		add(c.changed(scale, newZero).keyed(c.name+key), text, c.fix())
	}
}

func usualQuantization(v *variant, add variants) {
	all := v.codedTensors()
	for _, c := range all {
		scale, zero := c.scale(), c.zero()
		c.offer(add, scale, 0, " without zero point", "")
		if zero != 0 {
			c.offer(add, scale, -zero, " with negated zero point", "its sign is wrong")
		}
		for _, other := range all {
			if other.name != c.name && max(len(other.Quantization.Scale), len(c.Quantization.Scale)) == 1 {
				remark := "as " + other.name + " has"
				c.offer(add, scale, other.zero(), " with the zero point of "+other.name, remark)
				c.offer(add, other.scale(), zero, " with the scale of "+other.name, remark)
				if other.zero() != zero && other.scale() != scale {
					c.offer(add, other.scale(), other.zero(), " as "+other.name, remark)
				}
			}
		}
		if rawmem.Is8Bit(c.DType) {
			otherSignedness(v, add, c)
		}
		for _, shift := range []int32{1, -1} {
			c.offer(add, scale, zero+shift, fmt.Sprint(" with zero point moved by ", shift), "")
		}
		for _, factor := range []float64{2, 0.5} {
			c.offer(add, scale*factor, zero, fmt.Sprint(" with scale times ", factor), "")
		}
	}
}

// otherSignedness tries int8 taken for uint8, or the reverse. A byte read so, and moved by 128 into
// its own type's range, has its top bit flipped.
func otherSignedness(v *variant, add variants, c coded) {
	theirs, shift := ops.Uint8, int32(128)
	if c.DType == ops.Uint8 {
		theirs, shift = ops.Int8, -128
	}
	least, _ := c.DType.Range()
	flip := func(x float64) float64 { return float64(least + (int64(x)-least+128)%256) }
	fix := c.fix() + "; to go from int8 to uint8, add 128 to both the codes and the zero point"
	if c.tensor == nil {
		add(v.followedBy(plainCurve(flip)),
			fmt.Sprintf("the output's codes are those of %v, not %v: 128 away", theirs, c.DType), fix)
		return
	}
	text := fmt.Sprintf("%s's bytes are read as %v, not %v", c.name, theirs, c.DType)
	flipped, q := mapped(c.tensor, flip), c.Quantization
	add(c.with(flipped, q), text+", with the zero point moved by 128", fix)
	// The zero point as it is may lie outside the type's range. A wider type holds it, if the operator takes one.
	q.ZeroPoint = []int32{c.zero() - shift}
	kept := c.with(flipped, q)
	if wide, err := catalog.Convert(flipped, ops.Int16); kept == nil && err == nil {
		kept = c.with(wide, q)
	}
	add(kept, text, fix)
	q.ZeroPoint = []int32{int32(flip(float64(c.zero())))}
	if q.ZeroPoint[0] != c.zero()-shift {
		add(c.with(flipped, q), text+", and so is its zero point", fix)
	}
}

func solveQuantization(s *search, add variants) {
	v := s.origin
	if s.wrongOffsets() == nil {
		return
	}
	all := v.codedTensors()
	for _, c := range all {
		if least, most := c.DType.Range(); rawmem.Is8Bit(c.DType) {
			for zero := least; zero <= most; zero++ {
				c.offer(add, c.scale(), int32(zero), "", "")
			}
		}
	}
	for i, c := range all {
		remark := ""
		if v.get("multiplier_precision") != "" {
			// The three scales act as one multiplier, but the output's also places an activation's limit.
			remark = "or another of the three scales in input · kernel / output is off by that factor"
			if i > 1 || i == 1 && slices.Contains([]string{"none", "relu"}, v.get("activation")) {
				break
			}
		}
		zeros := []int32{c.zero()}
		if c.tensor == nil || len(all) == 1 {
			zeros = append(zeros, s.likelyZeroPoints(c)...)
		}
		for _, zero := range zeros {
			at := func(x float64) *variant { return c.changed(x, &zero) }
			if zero == c.zero() {
				at = func(x float64) *variant { return c.changed(x, nil) }
			}
			if len(c.Quantization.Scale) == 0 || c.scale() == 0 {
				continue
			}
			for _, x := range s.solve(c.scale(), at) {
				c.offer(add, x, zero, "", remark)
			}
		}
	}
}

// likelyZeroPoints returns those, other than its own, that the line through got and the right output points to.
// The tensor is the output, or the input of a dequantization.
func (s *search) likelyZeroPoints(c coded) []int32 {
	least, most := math.Inf(-1), math.Inf(1)
	if c.tensor == nil {
		low, high := c.DType.Range()
		least, most = float64(low), float64(high)
	}
	var wants, gots []float64
	cellAt := s.cells(s.origin)
	for _, offset := range share(s.wrongOffsets(), 0) {
		cell, err := cellAt(offset)
		if got := s.got.Float(offset); err == nil && min(got, cell.Float) > least && max(got, cell.Float) < most {
			wants, gots = append(wants, cell.Float), append(gots, got)
		}
	}
	if len(wants) < 3 {
		return nil
	}
	intercept, slope := stat.LinearRegression(wants, gots, nil, false)
	zero := intercept + slope*float64(c.zero())
	if c.tensor != nil {
		zero = float64(c.zero()) - intercept/(slope*c.scale())
	}
	if !(math.Abs(zero) < 1<<30) || !(stat.Correlation(wants, gots, nil) > 0.99) {
		return nil
	}
	nearest := int32(math.Round(zero))
	return slices.DeleteFunc([]int32{nearest, nearest - 1, nearest + 1}, func(z int32) bool { return z == c.zero() })
}

// truncation tries a quantization of floats that cuts the fraction off, as a cast does in C.
func truncation(v *variant, add variants) {
	op, quantizes := v.Op.(*ops.Quantize)
	if !quantizes || !v.Inputs[0].Spec().DType.IsFloat() ||
		max(len(op.Quantization.Scale), len(op.Quantization.ZeroPoint)) > 1 {
		return
	}
	scale, zero := op.Quantization.ScaleOf(0), float32(op.Quantization.ZeroPointOf(0))
	fix := v.advise("round x / scale to the nearest whole number", how{C: "lrintf(x / scale) + zero_point, clamped"})
	for _, way := range []struct {
		text  string
		steps func(quotient float32) float64
	}{
		{"rounded down", func(q float32) float64 { return math.Floor(float64(q)) }},
		{"cut off toward 0", func(q float32) float64 { return math.Trunc(float64(q)) }},
		{"cut off toward 0 after adding the zero point",
			func(q float32) float64 { return math.Trunc(float64(q+zero)) - float64(zero) }},
	} {
		x := mapped(v.Inputs[0], func(x float64) float64 { return way.steps(float32(x)/scale) * float64(scale) })
		add(v.withInput(x), "x / scale is "+way.text+", not rounded to the nearest code", fix)
	}
}

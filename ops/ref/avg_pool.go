package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(avgPool)
	register(func(op *ops.AvgPool2D, inputs []ops.AnyTensor) *Definition {
		return avgPool(&ops.AvgPool{
			Window: op.Window[:], Stride: op.Stride[:], Dilation: op.Dilation[:],
			Padding: sidesOf(op.Padding), AutoPad: op.Padding.Auto, Layout: op.Layout, CeilMode: op.CeilMode,
			CountIncludePad: op.CountIncludePad,
		}, inputs)
	})
}

func avgPool(op *ops.AvgPool, inputs []ops.AnyTensor) *Definition {
	window := &ops.MaxPool{
		Window: op.Window, Stride: op.Stride, Dilation: op.Dilation,
		Padding: op.Padding, AutoPad: op.AutoPad, Layout: op.Layout, CeilMode: op.CeilMode,
	}
	onFloats := func(inputs []ops.AnyTensor) *Definition {
		v := newPool(window, inputs[0])
		d := v.definition(func(at []int, t *Trace) (Cell, error) {
			cell := v.averageCell(at, op.CountIncludePad, t)
			cell.Float = activate(op.Activation, cell.Float, t)
			return cell, nil
		})
		d.adjoint = func(string) adjoint { return v.averageAdjoint(op.CountIncludePad) }
		return d
	}
	switch {
	case op.OutputScale == 0:
		return onFloats(inputs)
	case op.Rounding == ops.RoundFloat:
		return throughFloats(op.Requantization, inputs, onFloats)
	}
	v := newPool(window, inputs[0])
	d := v.definition(func(at []int, t *Trace) (Cell, error) { return v.averageCode(op, at, t), nil })
	d.output = quantizerOf(op.Requantization, d.output.DType).spec(d.output.Shape)
	return d
}

// divisor counts the taps that an output's sum is divided by.
func (v *pool) divisor(at []int, includePad bool, t *Trace) int {
	_, _, place := v.image.split(at)
	counts := make(factors, len(place))
	for i, o := range place {
		counts[i] = v.window[i].counted(o, includePad)
	}
	divisor, where := ops.Shape(counts).Len(), "inside the input"
	if includePad {
		where = "on input or padding"
	}
	t.step("divisor", float64(divisor), "%v taps %s", counts, where)
	return divisor
}

// averageCode computes, with the zero points Z and the scales S,
//
//	a = round(Σ x / divisor)          padding that counts holds Zx
//	y = clamp(Zy + round((a − Zx)·Sx/Sy))
//
// Both round ties away from zero.
func (v *pool) averageCode(op *ops.AvgPool, at []int, t *Trace) Cell {
	var total, inside int64
	v.elements(at, 0, t, func(offset int) { total, inside = total+v.x.Int(offset), inside+1 })
	t.gather(CombineSum, "sum", float64(total), "Σ x over %d codes", inside)
	input := v.x.Spec()
	divisor := float64(v.divisor(at, op.CountIncludePad, t))
	sum, scale, zero := float64(total), input.Quantization.ScaleOf(0), int64(input.Quantization.ZeroPointOf(0))
	if padded := divisor - float64(inside); padded > 0 && zero != 0 {
		sum += padded * float64(zero)
		t.step("padding", sum, "%d + %v · the zero point %d", total, padded, zero)
	}
	y := int64(math.Round(sum / divisor))
	t.step("average", float64(y), "%.0f / %v = %v, ties away from zero", preciseNumber(sum), divisor, sum/divisor)
	if scale != op.OutputScale || zero != int64(op.OutputZeroPoint) {
		steps := float64(y-zero) * float64(scale) / float64(op.OutputScale)
		converted := int64(math.Round(min(max(steps, -1<<53), 1<<53))) + int64(op.OutputZeroPoint)
		t.step("convert", float64(converted), "round((%d %v) · %v / %v) %s",
			y, minus(zero), scale, op.OutputScale, signed(int(op.OutputZeroPoint)))
		y = converted
	}
	lo, hi := activatedRange(op.Activation, input.DType, op.OutputScale, op.OutputZeroPoint)
	return clampCode(y, lo, hi, t)
}

func (v *pool) averageCell(at []int, includePad bool, t *Trace) Cell {
	var s sum
	v.elements(at, 0, t, func(offset int) { s.add(v.x.Float(offset), 1) })
	t.gather(CombineSum, "sum", s.value, "Σ x over %d terms", s.products)
	divisor := float64(v.divisor(at, includePad, t))
	t.step("average", s.value/divisor, "%v / %v", s.value, divisor)

	// Even an exact sum is rounded when it is divided.
	s.fractional = true
	f := formatOf(v.x.Spec().DType)
	cell := s.cell(f)
	cell.Float, cell.Magnitude, cell.Norm = cell.Float/divisor, cell.Magnitude/divisor, cell.Norm/divisor
	if cell.Bound > 0 && !math.IsInf(cell.Bound, 1) {
		cell.Bound = (cell.Bound-f.tiny)/divisor + f.tiny
	}
	return cell
}

// counted returns how many taps of output o count toward the divisor. Those
// that overhang the padding never do.
func (a *Axis) counted(o int, includePad bool) int {
	if includePad {
		return a.tapsBelow(o, a.In+a.After)
	}
	return a.tapsBelow(o, a.In) - a.tapsBelow(o, 0)
}

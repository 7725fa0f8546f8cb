package diagnose

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// withOp returns v with another operator, and with other inputs if any are given.
// It is nil if that is no valid case.
func (v *variant) withOp(op ops.Operator, inputs ...ops.AnyTensor) *variant {
	if inputs == nil {
		inputs = v.Inputs
	}
	if ops.Validate(op, inputs...) != nil {
		return nil
	}
	return v.withCase(ops.Case{Op: op, Inputs: inputs})
}

// withInput returns v with its first input replaced, or nil if that is no valid case.
func (v *variant) withInput(t ops.AnyTensor) *variant {
	inputs := slices.Clone(v.Inputs)
	inputs[0] = t
	return v.withOp(v.Op, inputs...)
}

// relabelled returns v with its output's memory under another shape of as many cells.
func (v *variant) relabelled(shape ops.Shape) *variant {
	if v == nil {
		return nil
	}
	own := v.output().Shape
	if own.Len() != shape.Len() {
		return nil
	}
	next := v.moved(func(at []int) []int { return own.Index(shape.Offset(at...)) })
	next.shape = shape
	return next
}

// curve makes a function of one number, for one goroutine.
type curve func() func(x float64) float64

func plainCurve(f func(float64) float64) curve { return func() func(float64) float64 { return f } }

// followedBy returns v with a function applied to each output. On floats, its slope must stay within ±2.
func (v *variant) followedBy(c curve) *variant {
	if v == nil {
		return nil
	}
	const roundings = 16
	next, dtype := *v, v.output().DType
	next.finish = c
	next.arithmetic = func(d *ref.Definition) compare.Evaluator {
		f := c()
		return func(at ...int) (ref.Cell, error) {
			cell, err := d.Cell(at...)
			x, y := cell.Float, f(cell.Float)
			cell.Float = y
			if !dtype.IsFloat() {
				cell.Int = int64(y)
			} else if size := math.Abs(x) + math.Abs(y); compare.IsFinite(size) {
				cell.Bound = 2*cell.Bound + roundings*unitOf(dtype)*size
				cell.Magnitude, cell.Norm = cell.Magnitude+size, cell.Norm+size
			}
			return cell, err
		}
	}
	return &next
}

// unitOf returns the relative error of one rounding to a float type.
func unitOf(dtype ops.DType) float64 {
	if dtype == ops.Float64 {
		return 0x1p-52 // The reference rounds as coarsely.
	}
	return 0x1p-24
}

// mapped returns a copy of t with a function applied to each element.
func mapped(t ops.AnyTensor, f func(float64) float64) ops.AnyTensor {
	return compare.Map(t, func(_ int, x float64) float64 { return f(x) })
}

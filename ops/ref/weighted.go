package ref

import "github.com/opexplorer/opexplorer/ops"

// weighted is an operator whose every cell is a sum of inputs times weights: a
// convolution, or a matrix product. It finishes such sums, of floats or of codes.
type weighted struct {
	*ops.Conv2D // the weights, the bias, and all that follows the sum
	multiplicands
	name string
	x    ops.AnyTensor
	// stepsOf, unless nil, says how the floats that a cell reads become codes.
	stepsOf func(at []int) steps
}

// multiplicands says what an output cell multiplies.
type multiplicands interface {
	// products visits every input value and weight that meet in a cell, and records
	// them. Constant padding holds the value zero. The visitor returns their product.
	products(at []int, zero float64, t *Trace, visit func(x, w float64, padding bool) float64)
	// filter returns which bias and scale are the cell's.
	filter(at []int) int
}

// definition leaves the output's shape and the count of terms to its caller.
func (v *weighted) definition() *Definition {
	output := ops.Spec{DType: v.x.Spec().DType}
	switch {
	case !output.DType.IsFloat():
		return &Definition{output: v.quantizedOutput(), cell: v.quantizedCell}
	case v.stepsOf != nil:
		return &Definition{output: output, cell: v.dynamicCell}
	}
	return &Definition{output: output, cell: v.floatCell}
}

func (v *weighted) floatCell(at []int, t *Trace) (Cell, error) {
	var s sum
	v.products(at, 0, t, func(x, w float64, padding bool) float64 {
		if padding && !finite(w) {
			// Some implementations multiply the padding, and some skip it.
			s.unspecified, w = true, 0
		}
		s.add(x, w)
		return x * w
	})
	return v.activate(s.filterCell(v.Bias, v.filter(at), v.x.Spec().DType, t), t), nil
}

func (v *weighted) activate(cell Cell, t *Trace) Cell {
	cell.Float = activate(v.Activation, cell.Float, t)
	return cell
}

// filterCell ends the products of filter f with its bias.
func (s *sum) filterCell(bias ops.AnyTensor, f int, dtype ops.DType, t *Trace) Cell {
	products := s.value
	t.gather(CombineSum, "sum", products, "Σ x·w over %d terms", s.products)
	if bias != nil {
		s.addend(bias.Float(f))
		t.step("bias", s.value, "%v + %v", products, bias.Float(f))
	}
	cell := s.cell(formatOf(dtype))
	cell.Products, cell.Channel = s.products, f
	return cell
}

package backward

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/ops"
)

// factor is a tensor of matrices with two named axes: one that a product keeps, and one that it sums.
type factor struct {
	value
	kept, summed int
}

// matMul gives, with the batches along which the operand repeats as more terms of the same product,
//
//	∂a[i,k] = Σ upstream[i,j]·b[k,j]     over j
//	∂b[k,j] = Σ upstream[i,j]·a[i,k]     over i
func (c *chain) matMul(op *ops.MatMul, operands []value, name string, upstream value) value {
	if name == "bias" {
		columns := op.Bias.Spec().Shape
		return c.summedTo(upstream.reshaped(upstream.Shape.Len()/columns[0], columns[0]), columns)
	}
	a := operands[0]
	if op.Kernel != nil && name == "a" && (!op.TransposeA || len(a.Shape) == 1) {
		return c.apply(&ops.MatMul{Kernel: op.Kernel, TransposeB: !op.TransposeB}, upstream) // It packs b once.
	}
	b := operands[len(operands)-1]
	if op.Kernel != nil && name == "a" {
		b = c.constant(op.Kernel.Spec().Shape, op.Kernel.Float)
	} else if op.Kernel != nil {
		b = value{Spec: op.Kernel.Spec()} // Only its shape is needed.
	}
	rank := max(len(a.Shape), len(b.Shape), 2)
	left, right := asFactor(a, rank, !op.TransposeA), asFactor(b, rank, op.TransposeB)
	shape := make(ops.Shape, rank-2, rank)
	for axis := range shape {
		shape[axis] = max(left.Shape[axis], right.Shape[axis])
	}
	shape = append(shape, left.Shape[left.kept], right.Shape[right.kept])
	above := factor{upstream.reshaped(shape...), rank - 2, rank - 1}
	own, other := left, right
	if name != "a" {
		own, other, above = right, left, above.exchanged()
	}
	if own.kept < own.summed {
		return c.product(above, other.exchanged(), own.Shape)
	}
	return c.product(other.exchanged(), above, own.Shape)
}

// asFactor gives an operand some axes. A vector becomes a row.
func asFactor(v value, rank int, summedLast bool) factor {
	f := factor{v.reshaped(append(dims.Ones(rank-len(v.Shape)), v.Shape...)...), rank - 2, rank - 1}
	if summedLast || len(v.Shape) == 1 {
		return f
	}
	return f.exchanged()
}

func (f factor) exchanged() factor { return factor{f.value, f.summed, f.kept} }

// product multiplies two factors into a shape. It also sums the batches of which that shape has one.
func (c *chain) product(a, b factor, shape ops.Shape) value {
	var kept, summed []int
	for axis, length := range shape[:len(shape)-2] {
		if length == 1 {
			summed = append(summed, axis)
		} else {
			kept = append(kept, axis)
		}
	}
	rows, columns := a.Shape[a.kept], b.Shape[b.kept]
	left := c.permuted(a.value, slices.Concat(kept, []int{a.kept}, summed, []int{a.summed})...)
	right := c.permuted(b.value, slices.Concat(kept, summed, []int{b.summed, b.kept})...)
	depth := left.Shape[len(kept)+1:].Len()
	return c.apply(&ops.MatMul{},
		left.reshaped(slices.Concat(left.Shape[:len(kept)], []int{rows, depth})...),
		right.reshaped(slices.Concat(right.Shape[:len(kept)], []int{depth, columns})...))
}

package ref

import (
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// repeatsOf inverts repeatedOffset. Its function yields the offsets of the outputs that read an index of an operand.
func repeatsOf(operand, output ops.Shape) func(at []int) iter.Seq[int] {
	missing := len(output) - len(operand)
	var repeated []int
	for axis := range output {
		if axis < missing || operand[axis-missing] == 1 {
			repeated = append(repeated, axis)
		}
	}
	l := linesAlong(output, repeated...)
	return func(at []int) iter.Seq[int] { return l.offsets(output.Offset(append(make([]int, missing), at...)...)) }
}

// adjoint gives, summed also over the batches along which the operand repeats,
//
//	∂a[i,k] = Σ upstream[i,j]·b[k,j]     over j
//	∂b[k,j] = Σ upstream[i,j]·a[i,k]     over i
func (m *matrixProduct) adjoint(name string, bias ops.AnyTensor) adjoint {
	output := m.shape()
	if name == "bias" && len(m.b.lines) == 0 {
		return biasAdjoint(bias, output, nowhere)
	} else if name == "bias" {
		return biasAdjoint(bias, output, len(output)-1)
	}
	rows, columns := m.a.lines.Len(), m.b.lines.Len()
	own, other, ownStride, otherStride := m.a, m.b, columns, 1
	if name != "a" {
		own, other, ownStride, otherStride = m.b, m.a, 1, columns
	}
	batches := output[:len(output)-len(m.a.lines)-len(m.b.lines)]
	shape, repeats := own.Spec().Shape, repeatsOf(own.batch, batches)
	return adjoint{shape: shape, factors: other.AnyTensor, uses: func(at []int, visit func(use)) {
		offset := shape.Offset(at...)
		line, k := offset/max(own.across, 1)%own.lines.Len(), offset/own.step%own.depth
		for batch := range repeats(at[:len(own.batch)]) {
			first, start := batch*rows*columns+line*ownStride, other.start(batches.Index(batch), 0)+k*other.step
			for i := range other.lines.Len() {
				visit(times(first+i*otherStride, other.AnyTensor, start+i*other.across, 0))
			}
		}
	}}
}

// readers inverts sample: for each cell of the input it lists the outputs that may read it, in place of cells.
func (a *resizedAxis) readers() [][]weightedTap {
	readers := make([][]weightedTap, a.in)
	for o := range a.out {
		s := a.sample(o)
		for _, tap := range s.taps {
			if a.Interpolation == ops.InterpolationNearest {
				tap.weight = 0
				if tap.cell == a.nearest(a.nearestPosition(o)) {
					tap.weight = 1
				}
			}
			readers[tap.cell] = append(readers[tap.cell], weightedTap{o, tap.weight, tap.slack + s.noise})
		}
	}
	return readers
}

// adjoint gives a cell the weight that it has in each output.
func (v *resizing) adjoint(output ops.Shape) adjoint {
	readers := sync.OnceValue(func() (all [][][]weightedTap) {
		for _, a := range v.axes {
			all = append(all, a.readers())
		}
		return all
	})
	return adjoint{shape: v.x.Spec().Shape, uses: func(at []int, visit func(use)) {
		index := slices.Clone(at)
		var from func(i int, weight, most float64)
		from = func(i int, weight, most float64) {
			if i == len(v.axes) {
				visit(use{
					output: output.Offset(index...), factor: nowhere,
					slope: weight, slack: most - math.Abs(weight), unlisted: weight == 0,
				})
				return
			}
			axis := v.axes[i].axis
			for _, r := range readers()[i][at[axis]] {
				index[axis] = r.cell
				from(i+1, weight*r.weight, most*(math.Abs(r.weight)+r.slack))
			}
		}
		from(0, 1, 1)
	}}
}

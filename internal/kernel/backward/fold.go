package backward

import (
	"cmp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/resize"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

var foldName = kernel.Declare(kernel.Generic, "backward/fold")

// leastVector is the fewest elements in a step along an axis that repay a routine's call.
const leastVector = 8

// term adds a weighted cell of one axis into another.
type term struct {
	to, from int
	weight   float64
}

// fold is a sparse matrix that gives one axis a new length. A cell without terms is 0.
type fold struct {
	axis, length int
	terms        []term
}

// foldBy adds each of some cells into the one that source names, or for −1 into none.
func foldBy(axis, length, cells int, source func(cell int) int) fold {
	f := fold{axis: axis, length: length}
	for from := range cells {
		if to := source(from); to >= 0 {
			f.terms = append(f.terms, term{to, from, 1})
		}
	}
	return f
}

func (f fold) isIdentity(cells int) bool {
	changes := func(t term) bool { return t.to != t.from || t.weight != 1 }
	return f.length == cells && len(f.terms) == cells && !slices.ContainsFunc(f.terms, changes)
}

// folded applies folds of different axes, first those that shorten most.
func (c *chain) folded(v value, folds ...fold) value {
	growth := func(f fold) float64 { return float64(f.length) / float64(v.Shape[f.axis]) }
	slices.SortStableFunc(folds, func(a, b fold) int { return cmp.Compare(growth(a), growth(b)) })
	for _, f := range folds {
		if f.isIdentity(v.Shape[f.axis]) {
			continue
		}
		shape, p := slices.Clone(v.Shape), folding{f, v.Spec}
		shape[f.axis] = f.length
		v = c.looped(foldName, shape, with(p, foldWork[float32]), with(p, foldWork[float64]), v)
	}
	return v
}

// with binds the first argument of a loop's plan.
func with[P any](problem P, plan func(P, *loop) rows.Work) func(*loop) rows.Work {
	return func(l *loop) rows.Work { return plan(problem, l) }
}

// folding is a fold with its input.
type folding struct {
	fold
	input ops.Spec
}

// foldWork sees its input as [outer, cells, inner]. A row is one cell of the output's middle axis.
func foldWork[T rows.Float](f folding, l *loop) rows.Work {
	shape, size := f.input.Shape, f.input.DType.Size()
	outer, cells, inner := shape[:f.axis].Len(), shape[f.axis], shape[f.axis+1:].Len()
	slices.SortStableFunc(f.terms, func(a, b term) int { return a.to - b.to })
	starts, offsets, weights := make([]int, f.length+1), make([]int, len(f.terms)), make([]T, len(f.terms))
	for i, t := range f.terms {
		starts[t.to+1]++
		offsets[i], weights[i] = t.from*inner*size, T(t.weight)
	}
	for i := range f.length {
		starts[i+1] += starts[i]
	}
	var blend *rows.Routine
	if inner >= leastVector {
		blend = l.Routine(rows.Blend, f.input.DType, inner)
	}
	length, cut := f.length, rows.CutInto(outer*f.length, rows.TaskBytes/(inner*size))
	do := func(w *rows.Worker, task int, dst, src []byte) {
		first, count := cut.Part(task)
		line, cell := first/length, first%length
		ys, xs := rawmem.Cast[T](dst), rawmem.Cast[T](src)
		for row := first; row < first+count; row++ {
			y, lo, hi := ys[row*inner:][:inner], starts[cell], starts[cell+1]
			if blend != nil && lo < hi {
				w.Block = rows.Block{
					Dst: rawmem.Cast[byte](y), Src: src[line*cells*inner*size:][:cells*inner*size], Rows: 1, N: inner,
					Taps: hi - lo, Offsets: offsets[lo:hi], Weights: rawmem.Cast[byte](weights[lo:hi]),
				}
				blend.Run(&w.Block)
			} else {
				blendNarrow(y, xs[line*cells*inner:], offsets[lo:hi], weights[lo:hi])
			}
			cell++
			if cell == length {
				line, cell = line+1, 0
			}
		}
	}
	return rows.Work{Tasks: cut.Parts, Bytes: outer * (cells + length) * inner * size, Do: do}
}

// blendNarrow is [rows.Blend] for one row.
func blendNarrow[T rows.Float](y, x []T, offsets []int, weights []T) {
	for i := range y {
		var sum T
		for t, offset := range offsets {
			sum += weights[t] * x[offset/rawmem.SizeOf[T]()+i]
		}
		y[i] = sum
	}
}

// pad adds every copy of a cell into it.
func (c *chain) pad(op *ops.Pad, input ops.Shape, upstream value) value {
	lengths, packed := input, op.Layout == ops.NC4HW4
	if packed { // The lanes that are not used count as channels which nothing reads.
		s := upstream.Shape
		upstream = c.permuted(upstream, 0, 1, 4, 2, 3).reshaped(s[0], 4*s[1], s[2], s[3])
		lengths = ops.Shape{input[0], 4 * input[1], input[2], input[3]}
	}
	padding := make([][2]int, len(lengths))
	copy(padding, op.Padding)
	var folds []fold
	for axis, pad := range padding {
		in := lengths[axis]
		if packed && axis == 1 {
			in = op.Channels
		}
		start, kept := max(-pad[0], 0), in+min(pad[0], 0)+min(pad[1], 0)
		folds = append(folds, foldBy(axis, lengths[axis], in+pad[0]+pad[1], func(cell int) int {
			if source := kernel.Source(op.Mode, cell-max(pad[0], 0), kept); source >= 0 {
				return start + source
			}
			return -1
		}))
	}
	result := c.folded(upstream, folds...)
	if packed {
		return c.permuted(result.reshaped(input[0], input[1], 4, input[2], input[3]), 0, 1, 3, 4, 2)
	}
	return result
}

// resize gives each cell the weights that it has in the outputs.
func (c *chain) resize(op *ops.Resize, input ops.Shape, upstream value) value {
	var folds []fold
	resize.Weights(op, input, upstream.Shape, func(axis, output, cell int, weight float64) {
		if folds == nil || folds[len(folds)-1].axis != axis {
			folds = append(folds, fold{axis: axis, length: input[axis]})
		}
		f := &folds[len(folds)-1]
		f.terms = append(f.terms, term{cell, output, weight})
	})
	return c.folded(upstream, folds...)
}

package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func slice(n *node) *graph.Value {
	x := n.input(0)
	op := &ops.Slice{Start: n.list(1, len(x.Shape)), Size: n.list(2, len(x.Shape))}
	for axis, size := range op.Size {
		if size == 0 {
			return n.fail("it leaves nothing of axis %d", axis)
		}
		if size == -1 {
			op.Size[axis] = x.Shape[axis] - op.Start[axis]
		}
	}
	return apply(op, x)
}

// stridedSlice is NumPy's indexing. Each entry of its lists is a range, or by a bit of
// a mask a single index, a new axis or an ellipsis.
func stridedSlice(n *node) *graph.Value {
	x, begins := n.input(0), n.ints(1)
	ends, steps := n.list(2, len(begins)), n.list(3, len(begins))
	has := func(mask, entry int) bool { return entry < 32 && n.options.int32(mask)>>entry&1 != 0 }
	spare := len(x.Shape) // the axes that an ellipsis stands for
	for i := range begins {
		if !has(sliceEllipsisMask, i) && !has(sliceNewAxisMask, i) {
			spare--
		}
	}
	if spare < 0 || slices.Contains(steps, 0) {
		return n.fail("its strides %v must not be 0, nor more than the axes of %v", steps, x.Shape)
	}
	op, shape := &ops.Slice{}, ops.Shape{}
	take := func(start, size, step int) {
		op.Start, op.Size, op.Step = append(op.Start, start), append(op.Size, size), append(op.Step, step)
	}
	takeSpare := func() {
		for _, length := range x.Shape[len(op.Start):][:spare] {
			take(0, length, 1)
			shape = append(shape, length)
		}
		spare = 0
	}
	for i, begin := range begins {
		if has(sliceEllipsisMask, i) {
			takeSpare()
			continue
		}
		if has(sliceNewAxisMask, i) {
			shape = append(shape, 1)
			continue
		}
		length, step := x.Shape[len(op.Start)], steps[i]
		first, last := 0, length
		if step < 0 {
			first, last = length-1, -1
		}
		if !has(sliceBeginMask, i) {
			first = clampIndex(begin, length, step)
		}
		if has(sliceShrinkMask, i) {
			take(first, 1, 1)
			continue
		}
		if n.options.bool(sliceOffset) {
			ends[i] += first
		}
		if !has(sliceEndMask, i) {
			last = clampIndex(ends[i], length, step)
		}
		if first == last || (last < first) != (step < 0) {
			return n.fail("it leaves nothing of axis %d", len(op.Start))
		}
		size := (abs(last-first)-1)/abs(step) + 1
		take(first, size, step)
		shape = append(shape, size)
	}
	takeSpare()
	return lower.Reshape(apply(op, x), shape...)
}

// clampIndex counts a negative index from the end, and keeps it at most one cell beyond where the steps lead.
func clampIndex(index, length, step int) int {
	if index < 0 {
		index += length
	}
	if step < 0 {
		return min(max(index, -1), length-1)
	}
	return min(max(index, 0), length)
}

func abs(v int) int { return max(v, -v) }

func reverse(n *node) *graph.Value {
	x := n.ranked(0, max(len(n.input(0).Shape), 1))
	op := &ops.Slice{Start: make([]int, len(x.Shape)), Step: dims.Ones(len(x.Shape))}
	for _, axis := range n.axes(1, x) {
		op.Start[axis], op.Step[axis] = x.Shape[axis]-1, -1
	}
	return apply(op, x)
}

func split(n *node) []*graph.Value {
	x := n.input(1)
	return n.equalParts(x, n.axis(n.list(0, 1)[0], len(x.Shape)))
}

func (n *node) equalParts(x *graph.Value, axis int) []*graph.Value {
	if n.err != nil {
		return nil
	}
	return n.parts(x, axis, slices.Repeat([]int{x.Shape[axis] / len(n.outputs)}, len(n.outputs)))
}

// splitUnevenly may have one size of −1, for what the others leave.
func splitUnevenly(n *node) []*graph.Value {
	x, sizes := n.input(0), n.list(1, len(n.outputs))
	axis := n.axis(n.list(2, 1)[0], len(x.Shape))
	if n.err != nil {
		return nil
	}
	if open := slices.Index(sizes, -1); open >= 0 {
		sizes[open] = x.Shape[axis] - (sum(sizes) + 1)
	}
	return n.parts(x, axis, sizes)
}

func unpack(n *node) []*graph.Value {
	x := n.input(0)
	axis := n.axis(n.options.int32(packAxis), len(x.Shape))
	parts := n.equalParts(x, axis)
	for i, v := range parts {
		parts[i] = lower.Reshape(v, withoutAxis(x.Shape, axis)...)
	}
	return parts
}

// parts cuts an axis into pieces of some sizes.
func (n *node) parts(x *graph.Value, axis int, sizes []int) (parts []*graph.Value) {
	if sum(sizes) != x.Shape[axis] || slices.Min(sizes) < 1 {
		n.fail("axis %d of %v does not split into its %d parts", axis, x.Shape, len(sizes))
		return nil
	}
	start := 0
	for _, size := range sizes {
		op := &ops.Slice{Start: make([]int, len(x.Shape)), Size: slices.Clone(x.Shape)}
		op.Start[axis], op.Size[axis] = start, size
		parts, start = append(parts, apply(op, x)), start+size
	}
	return parts
}

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}

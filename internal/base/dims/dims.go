// Package dims counts and reorders the axes of tensors. The reference does so
// by itself, so as to share no mistake with the kernels.
//
// An order lists, for each axis of a result, the axis that it was before.
package dims

import "slices"

// Resolve counts an axis from 0; a negative one counts from the end. For an axis
// that is out of range it gives one that is not, and for a scalar 0.
func Resolve(axis, rank int) int {
	rank = max(rank, 1)
	return (axis%rank + rank) % rank
}

// ResolveAll is Resolve for a list.
func ResolveAll(axes []int, rank int) (resolved []int) {
	for _, axis := range axes {
		resolved = append(resolved, Resolve(axis, rank))
	}
	return resolved
}

// OrAll is ResolveAll, where an empty list stands for all axes.
func OrAll(axes []int, rank int) []int { return OrLast(axes, rank, rank) }

// OrLast is ResolveAll, where an empty list stands for the last count axes.
func OrLast(axes []int, count, rank int) []int {
	if len(axes) == 0 {
		return Span(rank-count, rank)
	}
	return ResolveAll(axes, rank)
}

// Span lists the axes from first to end−1.
func Span(first, end int) (axes []int) {
	for axis := first; axis < end; axis++ {
		axes = append(axes, axis)
	}
	return axes
}

// Ones returns the lengths of so many axes of one cell.
func Ones(rank int) []int { return slices.Repeat([]int{1}, max(rank, 0)) }

// Order resolves the order of a transposition. An empty one reverses the axes.
func Order(order []int, rank int) []int {
	resolved := OrAll(order, rank)
	if len(order) == 0 {
		slices.Reverse(resolved)
	}
	return resolved
}

// Inverse returns the order that undoes a resolved one. It says where each axis has gone.
func Inverse(order []int) []int {
	inverse := make([]int, len(order))
	for to, from := range order {
		inverse[from] = to
	}
	return inverse
}

// Pick returns the entries of a list for some resolved axes. An empty list stays empty.
func Pick[List ~[]T, T any](list List, axes []int) List {
	if len(list) == 0 {
		return list
	}
	picked := make(List, len(axes))
	for i, axis := range axes {
		picked[i] = list[axis]
	}
	return picked
}

// Entry returns an axis's entry in a list of settings, or zero if the list is empty.
func Entry[T any](list []T, axis int) (entry T) {
	if len(list) > 0 {
		entry = list[axis]
	}
	return entry
}

// Squeeze returns a shape without its axes of length 1.
func Squeeze[Shape ~[]int](shape Shape) Shape {
	return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
}

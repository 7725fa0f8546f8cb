package optimize

import "slices"

// identity lists the axes of a tensor.
func identity(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// pick returns a list with an entry for each axis in another order. An empty list stays empty.
func pick[List ~[]T, T any](list List, order []int) List {
	if len(list) == 0 {
		return list
	}
	return each(order, func(axis int) T { return list[axis] })
}

// axesOf counts an operator's axes from 0. None stands for all.
func axesOf(axes []int, rank int) []int {
	if len(axes) == 0 {
		return identity(rank)
	}
	return each(axes, func(axis int) int { return (axis%rank + rank) % rank })
}

// placesOf returns where some of an operator's axes lie in an order.
func placesOf(axes, order []int) []int {
	return each(axesOf(axes, len(order)), func(axis int) int { return slices.Index(order, axis) })
}

func placeOf(axis int, order []int) int { return placesOf([]int{axis}, order)[0] }

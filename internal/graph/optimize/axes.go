package optimize

import "github.com/opexplorer/opexplorer/internal/base/dims"

// identity lists the axes of a tensor.
func identity(rank int) []int { return dims.Span(0, rank) }

// placesOf returns where some of an operator's axes lie in an order.
func placesOf(axes, order []int) []int {
	return dims.Pick(dims.Inverse(order), dims.OrAll(axes, len(order)))
}

func placeOf(axis int, order []int) int { return placesOf([]int{axis}, order)[0] }

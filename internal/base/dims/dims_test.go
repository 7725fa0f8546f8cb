package dims

import (
	"slices"
	"testing"
)

func TestKnownLists(t *testing.T) {
	for name, c := range map[string]struct{ got, want []int }{
		"from the end":  {ResolveAll([]int{-1, 0, -3}, 3), []int{2, 0, 0}},
		"of a scalar":   {ResolveAll([]int{-1, 1}, 0), []int{0, 0}},
		"none is all":   {OrAll(nil, 3), []int{0, 1, 2}},
		"none reverses": {Order(nil, 3), []int{2, 1, 0}},
		"an order":      {Order([]int{0, -1, 1}, 3), []int{0, 2, 1}},
		"its inverse":   {Inverse([]int{0, 2, 3, 1}), []int{0, 3, 1, 2}},
		"picked":        {Pick([]int{5, 6, 7}, []int{2, 0}), []int{7, 5}},
		"left empty":    {Pick([]int{}, []int{2, 0}), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

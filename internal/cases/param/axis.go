package param

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
)

// mostAxes is the most that a tensor has.
const mostAxes = 8

// Axis describes one axis of an input of some rank. A negative one counts from the end.
func Axis(name string, v *int, rank int, help string) Param {
	rank = max(rank, 1)
	p := Int(name, v, Range{Least: -mostAxes}, help)
	p.Draw = func(r *rand.Rand) string { return strconv.Itoa(r.IntN(2*rank) - rank) }
	p.Step = func(n int) (string, bool) { return strconv.Itoa(intmath.Mod(*v+n, rank)), true }
	p.DropAxis = func(dropped int) { *v = renumbered(*v, dropped, rank) }
	return p
}

// renumbered returns the number of an axis once another is gone. If it is that one, the one before stands in.
func renumbered(axis, dropped, rank int) int {
	axis = intmath.Mod(axis, rank)
	if axis >= dropped {
		return max(axis-1, 0)
	}
	return axis
}

// Axes describes a list of some of an input's axes, which may be empty. It steps through all the sets of them.
func Axes(name string, v *[]int, rank int, help string) Param {
	p := axisList(name, v, rank, help)
	p.Step = func(n int) (string, bool) {
		set := 0 // a bit for each axis
		for _, axis := range *v {
			set |= 1 << intmath.Mod(axis, max(rank, 1))
		}
		var axes []int
		for axis := range rank {
			if intmath.Mod(set+n, 1<<rank)>>axis&1 == 1 {
				axes = append(axes, axis)
			}
		}
		return Bracketed(axes), true
	}
	p.Draw = func(r *rand.Rand) string {
		count := Pick(r, min(rank, 1), min(rank, 2), r.IntN(rank+1))
		return Bracketed(someNegative(r, r.Perm(rank)[:count], rank))
	}
	p.Simpler = func() (texts []string) {
		if len(*v) > 0 {
			texts = append(texts, "none")
		}
		for i := 0; i < len(*v) && len(*v) > 1; i++ {
			texts = append(texts, Bracketed(slices.Delete(slices.Clone(*v), i, i+1)))
		}
		if plain := slices.Sorted(slices.Values(dims.ResolveAll(*v, rank))); !slices.Equal(plain, *v) {
			texts = append(texts, Bracketed(plain))
		}
		return texts
	}
	return p
}

// Order describes a list of all of an input's axes, or an empty one for their reverse.
// It steps through the orders as a dictionary lists them.
func Order(name string, v *[]int, rank int, help string) Param {
	p := axisList(name, v, rank, help)
	p.Step = func(n int) (string, bool) {
		orders := 1
		for i := range rank {
			orders *= i + 1
		}
		at := orders - 1
		if len(*v) == rank {
			at = orderNumber(dims.ResolveAll(*v, rank))
		}
		return Bracketed(nthOrder(intmath.Mod(at+n, orders), rank)), true
	}
	p.Draw = func(r *rand.Rand) string {
		if r.IntN(10) == 0 {
			return "none"
		}
		return Bracketed(someNegative(r, r.Perm(rank), rank))
	}
	p.Simpler = func() (texts []string) {
		if len(*v) > 0 {
			texts = append(texts, "none")
		}
		order := dims.ResolveAll(*v, rank)
		if !slices.Equal(order, *v) {
			return append(texts, Bracketed(order))
		}
		for i := 1; i < len(order); i++ {
			if order[i-1] > order[i] {
				texts = append(texts, Bracketed(slices.Replace(slices.Clone(order), i-1, i+1, order[i], order[i-1])))
			}
		}
		return texts
	}
	return p.EmptyMeans("reversed")
}

// orderNumber has a digit for each place, which counts the smaller axes after it. nthOrder is its inverse.
func orderNumber(order []int) (n int) {
	for i, axis := range order {
		n *= len(order) - i
		for _, later := range order[i+1:] {
			if later < axis {
				n++
			}
		}
	}
	return n
}

func nthOrder(n, rank int) (order []int) {
	for places := 1; places <= rank; places++ {
		first := n % places
		n /= places
		for i := range order {
			if order[i] >= first {
				order[i]++
			}
		}
		order = slices.Insert(order, 0, first)
	}
	return order
}

func axisList(name string, v *[]int, rank int, help string) Param {
	p := wholeNumbers(name, v, help)
	p.Follows = true
	p.DropAxis = func(dropped int) {
		var kept []int
		for _, axis := range dims.ResolveAll(*v, rank) {
			if axis != dropped {
				kept = append(kept, renumbered(axis, dropped, rank))
			}
		}
		*v = kept
	}
	return p
}

func someNegative(r *rand.Rand, axes []int, rank int) []int {
	for i := range axes {
		if r.IntN(8) == 0 {
			axes[i] -= rank
		}
	}
	return axes
}

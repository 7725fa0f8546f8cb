package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

// matching returns a permutation that leaves all but some places alone, and gives each of those a source
// that fits it. It is nil if there is none. The places choose in turn, among the sources that are left.
func matching(count int, places []int, fits func(place, source int) bool) []int {
	order, left := identity(count), slices.Clone(places)
	for _, place := range places {
		i := slices.IndexFunc(left, func(source int) bool { return fits(place, source) })
		if i < 0 {
			return nil
		}
		order[place] = left[i]
		left = slices.Delete(left, i, i+1)
	}
	return order
}

func identity(count int) []int { return dims.Span(0, count) }

// namedOrder is a permutation that mistakes often make: place i has what belongs at source(i).
type namedOrder struct {
	name   string
	source func(i int) int
}

func (o namedOrder) list(count int) []int {
	order := make([]int, count)
	for i := range order {
		order[i] = o.source(i)
	}
	return order
}

func usualOrders(count int) []namedOrder {
	all := []namedOrder{{"reversed", func(i int) int { return count - 1 - i }}}
	for _, by := range []int{1, count - 1, count / 2} {
		all = append(all, namedOrder{fmt.Sprintf("rotated by %d", by), func(i int) int { return (i + by) % count }})
	}
	for _, rows := range param.Divisors(count) {
		if columns := count / rows; rows > 1 && columns > 1 {
			all = append(all, namedOrder{
				fmt.Sprintf("interleaved, as by transposing %dx%d", rows, columns),
				func(i int) int { return i%rows*columns + i/rows },
			})
		}
	}
	return all
}

// nameOrder describes a permutation in which place i has what belongs at order[i].
func nameOrder(order []int) string {
	moved := slices.DeleteFunc(identity(len(order)), func(i int) bool { return order[i] == i })
	if len(moved) == 2 && len(order) > 3 {
		return fmt.Sprintf("in order but for %d and %d, which are exchanged", moved[0], moved[1])
	}
	for _, o := range usualOrders(len(order)) {
		if slices.Equal(o.list(len(order)), order) {
			return o.name
		}
	}
	const most = 16
	if len(order) > most {
		return "in the order " + strings.TrimSuffix(words.List(order[:most]), "]") + ",…]"
	}
	return "in the order " + words.List(order)
}

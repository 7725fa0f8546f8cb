package optimize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// regrouping is neighbouring axes of a reshape's input, and those of its output that hold the same cells.
type regrouping struct{ from, to []int }

// reshape keeps a value's order as far as it can. A reshape falls into groups of axes
// that do not mix, as 1x8x5x5 to 1x2x4x25 does into 1 → 1, 8 → 2x4 and 5x5 → 25. Only
// the axes within each group must lie together and in order.
func (l layout) reshape(v *graph.Value, shape ops.Shape) Place {
	groups, order := regroup(v.Shape, shape), l.of(v).Order
	// A group stays where its innermost axis lies. One without cells of its own may be anywhere.
	innermost := func(g regrouping) (place int) {
		for _, axis := range g.from {
			if v.Shape[axis] > 1 {
				place = max(place, slices.Index(order, axis))
			}
		}
		return place
	}
	slices.SortStableFunc(groups, func(a, b regrouping) int { return innermost(a) - innermost(b) })
	var from, to []int
	for _, g := range groups {
		from, to = append(from, g.from...), append(to, g.to...)
	}
	return Place{viewOf(l.as(v, from), dims.Pick(shape, to), v.Quantization), to}
}

// regroup cuts two shapes of equal size wherever both have as many cells so far.
func regroup(from, to ops.Shape) (groups []regrouping) {
	for i, j := 0, 0; i < len(from) || j < len(to); {
		var g regrouping
		for read, written := 1, 1; len(g.from)+len(g.to) == 0 || read != written; {
			if read < written || read == written && i < len(from) {
				g.from, read = append(g.from, i), read*from[i]
				i++
			} else {
				g.to, written = append(g.to, j), written*to[j]
				j++
			}
		}
		groups = append(groups, g)
	}
	return groups
}

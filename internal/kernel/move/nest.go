package move

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pad"
)

// axis is n places, which lie dst bytes apart in the output and src in the input. src may be 0 or negative.
type axis struct{ n, dst, src int }

// strided is a copy of unit bytes at each index of some axes, which are in the output's order:
//
//	output[dst + Σ index·axis.dst + b] = input[src + Σ index·axis.src + b]
type strided struct {
	axes     []axis
	unit     int
	dst, src int
}

// merged returns the same copy with as few axes, and as long a unit, as it can have.
func (s strided) merged() strided {
	var axes []axis
	for _, a := range slices.Backward(s.axes) {
		switch {
		case a.n == 1:
		case len(axes) == 0 && a.dst == s.unit && a.src == s.unit:
			s.unit *= a.n
		case len(axes) > 0 && a.dst == axes[0].n*axes[0].dst && a.src == axes[0].n*axes[0].src:
			axes[0].n *= a.n
		default:
			axes = slices.Insert(axes, 0, a)
		}
	}
	s.axes = axes
	return s
}

// loop goes along an axis in steps. The last step also takes what is left over.
type loop struct {
	axis
	step, steps int
	// side is 0 or 1 if a step is that side of a leaf, and otherwise outside.
	side int
}

const outside = 2

func newLoop(a axis, step, side int) loop { return loop{a, step, max(a.n/step, 1), side} }

// leaf is a part of a copy: where it starts, and how many places it has on one or two axes.
type leaf struct {
	dst, src int
	sides    [outside + 1]int
}

// nest is a copy, as loops around a kernel.
type nest struct {
	name      kernel.Name
	log       *kernel.Log
	kernel    func(c *pad.Copier, dst, src []byte, l leaf)
	workspace int

	loops    []loop // the outermost first
	leaves   int
	dst, src int
}

// newNest takes the first kernel that suits a merged copy.
func newNest(s strided, config kernel.Config) (n *nest) {
	for _, plan := range []func(strided, kernel.Config) *nest{planRun, planSquares, planShuffle, planRows} {
		n = plan(s, config)
		if n != nil {
			break
		}
	}
	n.log, n.dst, n.src, n.leaves = config.Log, s.dst, s.src, 1
	for _, l := range n.loops {
		n.leaves *= l.steps
	}
	return n
}

// around returns the loops over the sides of a leaf and some other axes. Those that move
// less than the first side does go inside, where they meet the same lines while those are in the cache.
func around(others []axis, sides ...loop) []loop {
	var outer, inner []loop
	for _, a := range others {
		if a.dst < sides[0].dst || abs(a.src) < abs(sides[0].src) {
			inner = append(inner, newLoop(a, 1, outside))
		} else {
			outer = append(outer, newLoop(a, 1, outside))
		}
	}
	return slices.Concat(outer, sides, inner)
}

func abs(n int) int { return max(n, -n) }

func without(axes []axis, i int) []axis { return slices.Delete(slices.Clone(axes), i, i+1) }

// write writes the leaves from first to end−1.
func (n *nest) write(c *pad.Copier, dst, src []byte, first, end int) {
	n.log.Note(n.name)
	for index := first; index < end; index++ {
		at, rest := leaf{dst: n.dst, src: n.src}, index
		for i := len(n.loops) - 1; i >= 0; i-- {
			l := &n.loops[i]
			step := rest % l.steps
			rest /= l.steps
			at.dst += step * l.step * l.dst
			at.src += step * l.step * l.src
			at.sides[l.side] = l.step
			if step == l.steps-1 {
				at.sides[l.side] = l.n - step*l.step
			}
		}
		n.kernel(c, dst, src, at)
	}
}

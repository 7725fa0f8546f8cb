package alive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// noticeable is the share of a level's largest value by which a cell must change to count.
// Kernels round by less, and may round otherwise for another padding mode.
const noticeable = 1e-4

// Survey is what another padding mode does to every level.
type Survey struct {
	Side    Side
	Changes []Change
}

// Change is what it does to one.
type Change struct {
	Known bool    // the level can be computed
	Share float64 // of its cells that change

	most int // the map that changes most
}

// Percent spells the share, and never rounds it to none or to all.
func (c Change) Percent() string {
	switch percent := 100 * c.Share; {
	case percent > 0 && percent < 1:
		return "<1%"
	case percent > 99 && percent < 100:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// ErrNoPadding refuses to change the padding of a model that has none.
var ErrNoPadding = errors.New("no convolution of this model pads its input")

// Survey runs the whole network on both sides.
func (n *Network) Survey(ctx context.Context, side Side) (*Survey, error) {
	s := &Survey{Side: side, Changes: make([]Change, len(n.Levels))}
	obstacles := n.graph.Obstacles()
	for level, l := range n.Levels {
		if obstacles[l.value] != nil {
			continue
		}
		if own, other, err := n.bothSides(ctx, level, side); err == nil {
			s.Changes[level] = changeOf(own, other)
		}
	}
	return s, ctx.Err()
}

func (n *Network) bothSides(ctx context.Context, level int, side Side) (own, other *planes, err error) {
	var both [2]*planes
	for i, side := range []Side{Own, side} {
		t, err := n.tensor(ctx, level, side)
		if err != nil {
			return nil, nil, err
		}
		both[i] = planesOf(t, n.Levels[level].placement.Axes)
	}
	return both[0], both[1], nil
}

func changeOf(own, other *planes) Change {
	least := noticeable * own.valueRange().Magnitude()
	difference, sums, changed := other.minus(own), make([]float64, len(own.maps)), 0
	own.each(0, len(own.maps), func(m, offset int) {
		if size := math.Abs(difference.value(offset)); size > least || math.IsNaN(size) {
			sums[m] += size
			changed++
		}
	})
	most := max(slices.Index(sums, slices.Max(sums)), 0)
	return Change{Known: true, Share: float64(changed) / float64(own.shape.Len()), most: most}
}

// Last returns the deepest level that has changed and still has maps, or else the last.
func (n *Network) Last(s *Survey) int {
	for level := range slices.Backward(n.Levels) {
		if s.Changes[level].Share > 0 && n.Levels[level].hasMaps() {
			return level
		}
	}
	return len(n.Levels) - 1
}

func (l Level) hasMaps() bool {
	isLong := func(axis int) bool { return axis >= 0 && l.Shape[axis] > 1 }
	return l.traced && slices.ContainsFunc(l.placement.Axes[:], isLong)
}

package alive

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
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
	least := noticeable * own.span(0, len(own.maps)).diverging().high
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
	return l.traced && slices.ContainsFunc(l.placement.Axes[:], func(axis int) bool { return axis >= 0 && l.Shape[axis] > 1 })
}

// Border shows, for some layers up to a chosen one, a map under the model's own padding, under another mode,
// and the difference. It is a diagram.Source.
type Border struct {
	net    *Network
	survey *Survey
	stages []stage
}

// stage is the map of one level that changes most.
type stage struct {
	level      int
	label      string
	own, other *planes
	// both is the scale of the two maps, and change that of their difference.
	both, change scale
}

// mostStages is how many levels a Border has.
const mostStages = 5

// Border takes levels at even steps, from the first that changes to the chosen one.
func (n *Network) Border(ctx context.Context, s *Survey, chosen int) (*Border, error) {
	var levels []int
	for level, l := range n.Levels[:chosen] {
		if s.Changes[level].Share > 0 && l.hasMaps() {
			levels = append(levels, level)
		}
	}
	b := &Border{net: n, survey: s}
	for _, level := range spread(append(levels, chosen), mostStages) {
		own, other, err := n.bothSides(ctx, level, s.Side)
		if err != nil {
			return nil, n.uncomputable(level, err)
		}
		m := s.Changes[level].most
		st := stage{level: level, own: own.only(m), other: other.only(m)}
		if len(own.maps) > 1 {
			st.label = ", map " + own.label(m)
		}
		st.both, st.change = st.own.span(0, 1), st.other.minus(st.own).span(0, 1).diverging()
		st.other.each(0, 1, func(_, offset int) { st.both.include(st.other.value(offset)) })
		b.stages = append(b.stages, st)
	}
	return b, nil
}

// spread picks at most count items at even steps. The last is always one, and with room for two, the first.
func spread[T any](items []T, count int) (picked []T) {
	count = min(max(count, 1), len(items))
	for i := count - 1; i >= 0; i-- {
		picked = append(picked, items[len(items)-1-i*(len(items)-1)/max(count-1, 1)])
	}
	return picked
}

// Start implements diagram.Source. No cell takes the cursor; its X is the step of an animation.
func (b *Border) Start() diagram.Cursor { return b.Step(len(b.stages) - 1) }

// Steps implements diagram.Source. An animation adds one layer at a time.
func (b *Border) Steps() int { return len(b.stages) }

// Step implements diagram.Source.
func (*Border) Step(i int) diagram.Cursor { return diagram.Cursor{At: image.Pt(i, 0)} }

// Draw implements diagram.Source. Layers are columns. If only one fits, its three maps stand side by side.
func (b *Border) Draw(f diagram.Frame) diagram.Diagram {
	const leastSide, labelWidth, leastWidth = 12, 16, 18
	side, own, names := b.survey.Side.Label(), b.net.ownPadding(), b.net.ShortNames(leastWidth)
	stages := spread(b.stages, (f.Dots.X-labelWidth)/(leastWidth+beside.X))
	size := image.Pt((f.Dots.X-labelWidth)/len(stages)-beside.X, (f.Dots.Y-3*beside.Y)/3)
	narrow := size.Y < leastSide || len(stages) == 1
	if narrow {
		stages, size = spread(stages, 1), image.Pt(f.Dots.X/3, f.Dots.Y-2*beside.Y).Sub(beside)
	}
	table := diagram.Table{{label(own)}, {label(side)}, {label("difference")}}
	for _, st := range stages {
		name, difference := names[st.level]+st.label, st.other.minus(st.own).grid(0, st.change, size)
		difference.Caption = b.survey.Changes[st.level].Percent() + " changed"
		grids := []*diagram.Grid{st.own.grid(0, st.both, size), st.other.grid(0, st.both, size), difference}
		grids[0].Title = name
		for i, g := range grids {
			if f.Unfinished && st.level > b.stages[clamp(f.At.X, len(b.stages))].level {
				g.Shade, g.Cell = nil, func(image.Point) diagram.Cell { return diagram.Cell{Kind: diagram.Pending} }
			}
			table[i] = append(table[i], g)
		}
	}
	last := stages[len(stages)-1]
	d := diagram.Diagram{
		Title: "Padding, layer by layer",
		Facts: []string{b.net.Name + ", with " + side + " in every convolution in place of " + own},
		Body:  table,
		Lines: []explain.Line{{{Text: names[last.level], Meaning: explain.Name}, {Text: fmt.Sprintf(
			": %s of all cells change; in this map by up to %s, where values reach %s.", b.survey.Changes[last.level].Percent(),
			explain.Number(last.change.high, digits), explain.Number(last.both.diverging().high, digits))}}},
		Notes: []string{"Each layer shows the map that changes most."},
	}
	if narrow {
		var row []diagram.Part
		for i, title := range []string{own, side, "difference"} {
			g := table[i][1].(*diagram.Grid)
			g.Title, g.Caption = title, ""
			row = append(row, g)
		}
		d.Title, d.Facts, d.Body = names[last.level]+last.label, d.Facts[:0], diagram.Row(row...)
	}
	return d
}

func label(text string) diagram.Part { return diagram.Text{{Text: text, Meaning: explain.Name}} }

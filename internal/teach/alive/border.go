package alive

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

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
	both       diagram.Range // of the two maps
	// largest and mean are the sizes of the changes in the map.
	largest, mean float64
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
		st := stageOf(own.only(m), other.only(m))
		st.level = level
		if len(own.maps) > 1 {
			st.label = "map " + own.label(m)
		}
		b.stages = append(b.stages, st)
	}
	return b, nil
}

func stageOf(own, other *planes) stage {
	st := stage{own: own, other: other, both: own.valueRange()}
	difference, least, changed := other.minus(own), noticeable*st.both.Magnitude(), 0
	for offset := range own.count {
		st.both.Include(other.value(offset))
		if size := math.Abs(difference.value(offset)); size > least {
			st.largest, st.mean = max(st.largest, size), st.mean+size
			changed++
		}
	}
	st.mean = max(st.mean/float64(max(changed, 1)), least)
	return st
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

// Draw implements diagram.Source. Layers are columns. Without room for three rows, it shows the last layer alone.
func (b *Border) Draw(f diagram.Frame) diagram.Diagram {
	const leastSide, labelWidth, leastWidth = 12, 16, 20
	side, own, last := b.survey.Side.Label(), b.net.ownPadding(), b.stages[len(b.stages)-1]
	headings := []string{own, side, "difference"}
	d := diagram.Diagram{
		Title: "Padding, layer by layer",
		Facts: []string{side + " in every convolution, in place of " + own, b.net.Name},
		Lines: []explain.Line{b.describe(last)},
		Notes: []string{"Each layer shows the map that changes most. Changes above the average have full colour."},
	}
	stages := spread(b.stages, (f.Dots.X-labelWidth)/(leastWidth+beside.X))
	size := image.Pt((f.Dots.X-labelWidth)/len(stages)-beside.X, (f.Dots.Y-3*beside.Y)/3)
	if size.Y < leastSide || len(stages) == 1 {
		d.Title, d.Facts = b.net.Levels[last.level].short, []string{last.label}
		d.Body = last.alone(headings, f.Dots)
		return d
	}
	table := diagram.Table{{label(headings[0])}, {label(headings[1])}, {label(headings[2])}}
	long := slices.ContainsFunc(stages, func(st stage) bool { // A name and a label do not fit one line.
		return len(b.net.Levels[st.level].short+", "+st.label) > size.X
	})
	for _, st := range stages {
		grids := st.grids(size)
		grids[0].Title = b.net.Levels[st.level].short
		grids[2].Title, grids[2].Role = b.survey.Changes[st.level].Percent()+" changed", diagram.Neutral
		if long {
			grids[0].Caption = cmp.Or(st.label, "map 0")
		} else if st.label != "" {
			grids[0].Title += ", " + st.label
		}
		for i, g := range grids {
			if f.Unfinished && st.level > b.stages[clamp(f.At.X, len(b.stages))].level {
				g.Shade, g.Cell = nil, func(image.Point) diagram.Cell { return diagram.Cell{Kind: diagram.Pending} }
			}
			table[i] = append(table[i], g)
		}
	}
	d.Body = table
	return d
}

// grids draws the model's own map, the other, and the other less the own.
func (st stage) grids(room image.Point) []*diagram.Grid {
	return []*diagram.Grid{
		st.own.grid(0, st.both, room), st.other.grid(0, st.both, room),
		st.other.minus(st.own).grid(0, diagram.Range{Low: -st.mean, High: st.mean}, room),
	}
}

// alone sets the three maps in one row, or in two if that makes them larger.
func (st stage) alone(titles []string, room image.Point) diagram.Table {
	across, size := 3, image.Pt(room.X/3, room.Y).Sub(beside)
	if half := room.Div(2).Sub(beside); st.own.within(half).X > st.own.within(size).X {
		across, size = 2, half
	}
	var parts []diagram.Part
	for i, g := range st.grids(size) {
		g.Title = titles[i]
		parts = append(parts, g)
	}
	return slices.Collect(slices.Chunk(parts, across))
}

func (b *Border) describe(st stage) explain.Line {
	text := ": no cell changes."
	if change := b.survey.Changes[st.level]; change.Share > 0 {
		text = fmt.Sprintf(": %s of its cells change; in this map by up to %s, where values reach %s.", change.Percent(),
			explain.Number(st.largest, digits), explain.Number(st.both.Magnitude(), digits))
	}
	return explain.Line{{Text: b.net.Levels[st.level].short, Meaning: explain.Name}, {Text: text}}
}

func label(text string) diagram.Part { return diagram.Text{{Text: text, Meaning: explain.Name}} }

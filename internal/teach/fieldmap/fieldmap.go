// Package fieldmap draws the maps of the Field view as diagrams: a stack's or a model's field, uses, overlap,
// padding or mask, layer by layer.
package fieldmap

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostPlanes is how many levels a diagram shows, in up to two rows.
	mostPlanes = 2 * mostAcross
	mostAcross = 4
	// mostCounted is the side of the largest plane whose cells can be counted.
	mostCounted = 32
)

// Choice is what to draw.
type Choice struct {
	Mode field.Mode
	// Level is where a trace starts, at Cell, or else the last level that is drawn.
	Level   int
	Cell    ops.HW
	Painted map[ops.HW]bool // the inputs of a mask
	// Growth has a trace show the field of every layer on the way, and not only that of Level.
	Growth bool
}

// Source is a diagram.Source. Its cursor names the level that an animation has reached.
type Source struct {
	Choice
	net    *field.Network
	planes []field.Paths
	last   int // level
	// fields has one for each step of Growth, and is otherwise nil.
	fields  map[int]ownField
	onInput bool  // each level's plane is the input, with that level's field
	shown   []int // levels, in order
	steps   []int // the levels that an animation reaches, in turn
}

// New traces a network.
func New(n *field.Network, c Choice) (*Source, error) {
	if l := n.Levels[c.Level]; l.Untraced != "" {
		return nil, fmt.Errorf("%s cannot be traced: %s", l.Name, l.Untraced)
	}
	planes, err := n.Planes(c.Mode, c.Level, c.Cell, c.Painted)
	if err != nil {
		return nil, err
	}
	s := &Source{Choice: c, net: n, planes: planes, last: c.Level}
	if c.Level == 0 && c.Mode != field.Uses {
		s.last = n.Deepest()
	}
	s.chooseLevels()
	s.shown = spaced(s.steps, mostPlanes)
	if c.Growth && c.Mode == field.Trace && c.Level > 0 && n.Levels[c.Level].Field.Why == "" {
		return s, s.grow()
	}
	if s.goesBack() {
		slices.Reverse(s.steps)
	}
	return s, nil
}

// spaced picks evenly from a list, with its first and its last.
func spaced(all []int, most int) []int {
	picked := make([]int, min(len(all), most))
	for i := range picked {
		picked[i] = all[i*(len(all)-1)/max(len(picked)-1, 1)]
	}
	return picked
}

// plane returns the paths that are drawn for a level.
func (s *Source) plane(level int) field.Paths {
	if s.onInput {
		return s.fields[level].planes[0]
	}
	return s.planes[level]
}

// size returns that of a level's plane.
func (s *Source) size(level int) ops.HW {
	if s.onInput {
		level = 0
	}
	return s.net.Levels[level].Size
}

// goesBack reports whether the paths are followed from the last level to the input.
func (s *Source) goesBack() bool {
	return s.Mode == field.Uses || s.Mode == field.Trace && s.Level > 0 && s.fields == nil
}

// chooseLevels takes all levels if they are few. Otherwise it leaves out those that only repeat the level
// before, as an activation does.
func (s *Source) chooseLevels() {
	levels := []int{0}
	for i := 1; i <= s.last; i++ {
		l, before := s.net.Levels[i], levels[len(levels)-1]
		onPath := !s.goesBack() || s.planes[i].Cells() > 0
		repeats := l.Size == s.net.Levels[before].Size && s.planes[i].Equal(s.planes[before])
		switch {
		case l.Untraced != "" || !onPath:
		case s.last < mostAcross || !repeats || i == s.last && before == 0:
			levels = append(levels, i)
		case i == s.last:
			levels[len(levels)-1] = i
		}
	}
	s.steps = levels
}

func cursor(level int) diagram.Cursor { return diagram.Cursor{Grid: strconv.Itoa(level)} }

// Start implements diagram.Source.
func (s *Source) Start() diagram.Cursor { return s.Step(s.Steps() - 1) }

// Steps implements diagram.Source.
func (s *Source) Steps() int { return len(s.steps) }

// Step implements diagram.Source.
func (s *Source) Step(i int) diagram.Cursor { return cursor(s.steps[i]) }

// Draw implements diagram.Source.
func (s *Source) Draw(f diagram.Frame) diagram.Diagram {
	reached, err := strconv.Atoi(f.Grid)
	if err != nil || !slices.Contains(s.steps, reached) {
		reached = s.steps[len(s.steps)-1]
	}
	// The level that has been reached takes the place of the next one that is shown.
	levels, isAhead := slices.Clone(s.shown), func(level int) bool {
		return level != reached && (level < reached) == s.goesBack()
	}
	if next, found := slices.BinarySearch(levels, reached); !found && s.goesBack() {
		levels[next-1] = reached
	} else if !found {
		levels[next] = reached
	}
	var body diagram.Table
	for row := range slices.Chunk(levels, s.across()) {
		var grids, fields []diagram.Part
		for i, level := range row {
			// A second row goes on from the first with an arrow, and both keep a place for it.
			switch {
			case s.onInput:
			case i > 0 || len(body) > 0:
				grids, fields = append(grids, diagram.Sign("→")), append(fields, nil)
			case len(row) < len(levels):
				grids, fields = append(grids, nil), append(fields, nil)
			}
			pending := f.Unfinished && isAhead(level)
			grids, fields = append(grids, s.grid(level, reached, pending)), append(fields, s.fieldLabel(level, pending))
		}
		body = append(body, grids)
		if s.isNested() {
			body = append(body, fields)
		}
	}
	return diagram.Diagram{
		Title: s.title(), Facts: s.facts(), Body: body, Lines: s.lines(reached), Notes: s.notes(),
	}
}

// Levels lists those that a diagram shows, in order.
func (s *Source) Levels() []int { return s.shown }

// Grid returns the plane of one of them, with the box around its cells that have a path.
func (s *Source) Grid(level int) (g *diagram.Grid, paths image.Rectangle) {
	g = s.grid(level, s.steps[len(s.steps)-1], false)
	g.Bounds, g.Dots, g.Outlines = image.Rectangle{Max: point(s.size(level))}, image.Point{}, nil
	return g, s.box(level)
}

// across returns how many planes stand in a row. Six fit if they shrink, as they do after strides.
func (s *Source) across() int {
	count, width, widest := len(s.shown), 0, 0
	for _, level := range s.shown {
		width, widest = width+s.inSight(level).Dx(), max(widest, s.inSight(level).Dx())
	}
	if count <= mostAcross+1 || count == mostAcross+2 && width <= mostAcross*widest && !s.isLarge() {
		return count
	}
	return (count + 1) / 2
}

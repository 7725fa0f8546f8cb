// Package fieldmap draws the maps of the Field view as diagrams: a stack's or a model's field, uses, overlap,
// padding or mask, layer by layer.
package fieldmap

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostPlanes is how many levels a diagram shows, in two rows.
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
	// Summarize lets the trace of a deep network show each layer's own field on the input. The cells
	// that one late cell depends on would fill nearly every plane.
	Summarize bool
}

// Source is a diagram.Source. Its cursor names the level that an animation has reached.
type Source struct {
	Choice
	net    *field.Network
	planes []field.Paths
	last   int // level
	// cells is nil unless the trace is summarized. A level's plane is then the input's, traced from its cell.
	cells map[int]ops.HW
	shown []int // levels, in order
	steps []int // the levels that an animation reaches, in turn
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
	if c.Summarize && c.Mode == field.Trace && c.Level >= mostPlanes && n.Levels[c.Level].Field.Why == "" {
		err = s.summarize()
	} else {
		s.chooseLevels()
	}
	s.shown = spaced(s.steps, mostPlanes)
	if s.goesBack() {
		slices.Reverse(s.steps)
	}
	return s, err
}

// spaced picks evenly from a list, with its first and its last.
func spaced(all []int, most int) []int {
	picked := make([]int, min(len(all), most))
	for i := range picked {
		picked[i] = all[i*(len(all)-1)/max(len(picked)-1, 1)]
	}
	return picked
}

// summarize takes the levels at which the field grows, and traces each from the middle of its cells on a path.
func (s *Source) summarize() error {
	const mostSteps = 24
	widest := 0.0
	for i := 1; i <= s.last; i++ {
		if f := s.net.Levels[i].Field; f.Size[0]*f.Size[1] > widest && !s.box(i).Empty() {
			widest, s.steps = f.Size[0]*f.Size[1], append(s.steps, i)
		}
	}
	s.steps, s.cells = spaced(s.steps, mostSteps), map[int]ops.HW{}
	for _, level := range s.steps {
		centre := s.box(level).Min.Add(s.box(level).Max).Div(2)
		s.cells[level] = ops.HW{centre.Y, centre.X}
		planes, err := s.net.Planes(field.Trace, level, s.cells[level], nil)
		if err != nil {
			return err
		}
		s.planes[level] = planes[0]
	}
	return nil
}

// size returns that of a level's plane.
func (s *Source) size(level int) ops.HW {
	if s.cells != nil {
		level = 0
	}
	return s.net.Levels[level].Size
}

// goesBack reports whether the paths are followed from the last level to the input.
func (s *Source) goesBack() bool {
	return s.Mode == field.Uses || s.Mode == field.Trace && s.Level > 0 && s.cells == nil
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
		case l.Untraced != "" || !onPath && s.last >= mostAcross:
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
	across := len(levels)
	if across > mostAcross {
		across = (across + 1) / 2
	}
	for row := range slices.Chunk(levels, across) {
		var parts []diagram.Part
		for i, level := range row {
			if i > 0 && s.cells == nil {
				parts = append(parts, diagram.Sign("→"))
			}
			parts = append(parts, s.grid(level, f.Unfinished && isAhead(level)))
		}
		body = append(body, parts)
	}
	return diagram.Diagram{
		Title: s.title(), Facts: s.facts(), Body: body, Lines: s.lines(reached), Notes: s.notes(),
	}
}

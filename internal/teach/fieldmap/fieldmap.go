// Package fieldmap draws the maps of the Field view as diagrams: a stack's or a model's field, uses, overlap,
// padding or mask, layer by layer.
package fieldmap

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// mostPlanes is how many levels a diagram shows.
const mostPlanes = 6

// Choice is what to draw.
type Choice struct {
	Mode field.Mode
	// Level is where a trace starts, at Cell, or else the last level that is drawn.
	Level   int
	Cell    ops.HW
	Painted map[ops.HW]bool // the inputs of a mask
}

// Source is a diagram.Source. Its cursor names the level that an animation has reached.
type Source struct {
	Choice
	net    *field.Network
	planes []field.Paths
	last   int   // level
	shown  []int // levels, in order
	steps  []int // the levels that an animation reaches, in turn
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
	return s, nil
}

// goesBack reports whether the paths are followed from the last level to the input.
func (s *Source) goesBack() bool { return s.Mode == field.Uses || s.Mode == field.Trace && s.Level > 0 }

// chooseLevels takes all levels if they are few. Otherwise it leaves out those that only repeat the level
// before, as an activation does, and spaces the rest evenly.
func (s *Source) chooseLevels() {
	levels := []int{0}
	for i := 1; i <= s.last; i++ {
		l, before := s.net.Levels[i], levels[len(levels)-1]
		onPath := !s.goesBack() || s.planes[i].Cells() > 0
		repeats := l.Size == s.net.Levels[before].Size && s.planes[i].Equal(s.planes[before])
		switch {
		case l.Untraced != "" || !onPath && s.last >= mostPlanes:
		case s.last < mostPlanes || !repeats || i == s.last && before == 0:
			levels = append(levels, i)
		case i == s.last:
			levels[len(levels)-1] = i
		}
	}
	s.shown = make([]int, min(len(levels), mostPlanes))
	for i := range s.shown {
		s.shown[i] = levels[i*(len(levels)-1)/max(len(s.shown)-1, 1)]
	}
	s.steps = levels
	if s.goesBack() {
		slices.Reverse(s.steps)
	}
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
	var parts []diagram.Part
	for i, level := range levels {
		if i > 0 {
			parts = append(parts, diagram.Sign("→"))
		}
		parts = append(parts, s.grid(level, f.Unfinished && isAhead(level)))
	}
	body := diagram.Row(parts...)
	if len(levels) > 4 {
		split := 2 * ((len(levels) + 1) / 2)
		body = diagram.Table{parts[:split], parts[split:]}
	}
	return diagram.Diagram{
		Title: s.title(), Facts: s.facts(), Body: body, Lines: s.lines(reached), Notes: s.notes(),
	}
}

func point(cell ops.HW) image.Point { return image.Pt(cell[1], cell[0]) }

// box returns the cells around those of a level that have a path.
func (s *Source) box(level int) image.Rectangle {
	first, last, found := s.planes[level].Bounds()
	if !found {
		return image.Rectangle{}
	}
	return explain.Unit(point(first)).Union(explain.Unit(point(last)))
}

// inSight returns the cells of a level to draw. A large plane is cut down to the surroundings
// of a small field, whose cells can then be counted.
func (s *Source) inSight(level int) image.Rectangle {
	const mostCounted, margin = 32, 2
	all, box := image.Rectangle{Max: point(s.net.Levels[level].Size)}, s.box(level)
	side := 0 // of the largest box
	for _, shown := range s.shown {
		side = max(side, s.box(shown).Dx(), s.box(shown).Dy())
	}
	isSmall := max(all.Dx(), all.Dy()) <= mostCounted
	if s.Mode != field.Trace && s.Mode != field.Mask || isSmall || box.Empty() || side > mostCounted-2*margin {
		return all
	}
	size := image.Pt(min(side+2*margin, all.Dx()), min(side+2*margin, all.Dy()))
	corner := box.Min.Add(box.Max).Sub(size).Div(2)
	corner = image.Pt(min(max(corner.X, 0), all.Dx()-size.X), min(max(corner.Y, 0), all.Dy()-size.Y))
	return image.Rectangle{corner, corner.Add(size)}
}

func (s *Source) grid(level int, pending bool) *diagram.Grid {
	paths := s.planes[level]
	g := &diagram.Grid{Title: s.label(level), Caption: s.caption(level, pending), Bounds: s.inSight(level)}
	g.Role = diagram.Counts
	if s.Mode.Counts() {
		g.High = min(paths.Max(), math.MaxFloat64)
	}
	// Few cells of a large plane may be finer than its pixels.
	if box := s.box(level); s.Mode == field.Trace && !pending && !box.Empty() {
		g.Outlines = []image.Rectangle{box}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		switch n := paths.At(at.Y, at.X); {
		case pending:
			return diagram.Cell{Kind: diagram.Pending}
		case s.Mode.Counts():
			return diagram.Cell{Value: n, Text: explain.Number(n, 6)}
		case n > 0:
			return diagram.Cell{Value: 1, Mark: diagram.Linked}
		}
		return diagram.Cell{}
	}
	return g
}

// label names a level above its plane.
func (s *Source) label(level int) string {
	if level == 0 {
		return "input"
	}
	return fmt.Sprintf("%d: %s", level, s.net.Levels[level].Op)
}

func sides(size ops.HW) string { return fmt.Sprintf("%d×%d", size[0], size[1]) }

func (s *Source) boxSize(level int) ops.HW { return ops.HW{s.box(level).Dy(), s.box(level).Dx()} }

func (s *Source) caption(level int, pending bool) string {
	size, paths := s.net.Levels[level].Size, s.planes[level]
	switch {
	case pending || s.Mode.Counts():
		return sides(size)
	case s.Mode == field.Trace && paths.Cells() > 0:
		return sides(s.boxSize(level)) + " of " + sides(size)
	}
	return words.Count(paths.Cells()) + " of " + sides(size)
}

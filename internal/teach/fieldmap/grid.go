package fieldmap

import (
	"fmt"
	"image"
	"math"
	"slices"
	"unicode"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

func point(cell ops.HW) image.Point { return image.Pt(cell[1], cell[0]) }

// box returns the cells around those of a level that have a path.
func (s *Source) box(level int) image.Rectangle { return boxOf(s.plane(level)) }

func boxOf(p field.Paths) image.Rectangle {
	first, last, found := p.Bounds()
	if !found {
		return image.Rectangle{}
	}
	return explain.Unit(point(first)).Union(explain.Unit(point(last)))
}

// inSight returns the cells of a level to draw. A large plane is cut down to the surroundings
// of a small field, whose cells can then be counted.
func (s *Source) inSight(level int) image.Rectangle {
	const margin = 2
	all := image.Rectangle{Max: point(s.size(level))}
	if s.Mode != field.Trace && s.Mode != field.Mask || max(all.Dx(), all.Dy()) <= mostCounted {
		return all
	}
	side := 0 // of the largest box
	for _, shown := range s.shown {
		size := s.box(shown).Size()
		side = max(side, size.X, size.Y)
	}
	box := s.box(level)
	if box.Empty() || side > mostCounted-2*margin {
		return all
	}
	size := image.Pt(min(side+2*margin, all.Dx()), min(side+2*margin, all.Dy()))
	corner := box.Min.Add(box.Max).Sub(size).Div(2)
	corner = image.Pt(min(max(corner.X, 0), all.Dx()-size.X), min(max(corner.Y, 0), all.Dy()-size.Y))
	return image.Rectangle{corner, corner.Add(size)}
}

// isLarge reports whether some plane has too many cells to count. All are then drawn in one size.
func (s *Source) isLarge() bool {
	return slices.ContainsFunc(s.shown, func(level int) bool {
		cells := s.inSight(level)
		return max(cells.Dx(), cells.Dy()) > mostCounted
	})
}

func (s *Source) grid(level, reached int, pending bool) *diagram.Grid {
	paths := s.plane(level)
	g := &diagram.Grid{Title: s.label(level), Caption: s.caption(level, pending), Bounds: s.inSight(level)}
	g.Role = diagram.Counts
	if s.Mode.Counts() {
		g.High = min(paths.Max(), math.MaxFloat64)
	}
	if s.Mode == field.Overlap && level == 0 { // Its ones are not the most, but where the counts start.
		g.Role, g.High = diagram.Input, 4
	}
	side := max(g.Bounds.Dx(), g.Bounds.Dy())
	if s.isLarge() {
		const dots = 64
		g.Dots = image.Pt(max(dots*g.Bounds.Dx()/side, 4), max(dots*g.Bounds.Dy()/side, 4))
	}
	// A few cells of a large plane may be finer than its pixels.
	if box := s.box(level); side > mostCounted && !pending && (s.Mode == field.Trace || s.Mode == field.Mask) &&
		!box.Empty() && 100*max(box.Dx(), box.Dy()) < side {
		g.Outlines = []image.Rectangle{box}
	}
	g.Cell = func(at image.Point) diagram.Cell {
		switch n := paths.At(at.Y, at.X); {
		case pending:
			return diagram.Cell{Kind: diagram.Pending}
		case s.Mode.Counts():
			return diagram.Cell{Value: n, Text: explain.Number(n, 4)}
		case n > 0 && s.isNested():
			if link, found := s.innermost(level, at, reached); found {
				return diagram.Cell{Value: 1, Mark: diagram.Linked, Link: link}
			}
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
	if s.net.IsModel() {
		return fmt.Sprintf("%d: %s", level, s.net.Levels[level].Op)
	}
	l := s.net.Stack.Layers[level-1]
	switch {
	case s.path(level) != "":
		return l.Path
	case l.Op.Has("window"):
		return fmt.Sprintf("%d: %s %s", level, l.Op, sides(l.Window))
	}
	l.As = ""
	return fmt.Sprintf("%d: %v", level, l)
}

// path returns the name of a level's module in a printout, unless that is only a number.
func (s *Source) path(level int) string {
	if level == 0 || s.net.IsModel() {
		return ""
	}
	if path := s.net.Stack.Layers[level-1].Path; path != "" && !unicode.IsDigit(rune(path[0])) {
		return path
	}
	return ""
}

// fieldLabel names the colour of a nested field, under its level's plane.
func (s *Source) fieldLabel(level int, pending bool) diagram.Part {
	f, found := s.fields[level]
	switch {
	case !found:
		return nil
	case pending:
		return diagram.Text{}
	}
	return diagram.Text{s.coloured(level, " field "+sides(extent(f.planes[0]))+" ")}
}

func sides(size ops.HW) string { return fmt.Sprintf("%d×%d", size[0], size[1]) }

// extent returns the rows and columns of the box around the cells with a path.
func extent(p field.Paths) ops.HW {
	box := boxOf(p)
	return ops.HW{box.Dy(), box.Dx()}
}

func (s *Source) caption(level int, pending bool) string {
	size, paths := sides(s.size(level)), s.plane(level)
	switch {
	case s.onInput:
		return "field " + sides(s.widest(level))
	case pending || s.Mode.Counts() || s.isNested():
		if level > 0 {
			size = "output " + size
		}
	case s.Mode == field.Trace && paths.Cells() > 0:
		size = sides(extent(paths)) + " of " + size
	default:
		size = words.Plural(paths.Cells(), "cell") + " of " + size
	}
	return s.spacing(level) + size
}

// spacing gives the stride and the dilation of a stack's layer, unless they are 1. A size follows it.
func (s *Source) spacing(level int) (text string) {
	if level == 0 || s.net.IsModel() {
		return ""
	}
	add := func(name string, step ops.HW) {
		switch {
		case max(step[0], step[1]) <= 1:
		case step[0] == step[1]:
			text += fmt.Sprintf("%s %d, ", name, step[0])
		default:
			text += name + " " + sides(step) + ", "
		}
	}
	if l := s.net.Stack.Layers[level-1]; l.Op.Has("window") {
		add("stride", l.Stride)
		add("dilation", l.Dilation)
	}
	return text
}

// widest returns the size of a level's field on an input without borders.
func (s *Source) widest(level int) ops.HW {
	size := s.net.Levels[level].Field.Size
	return ops.HW{int(min(size[0], math.MaxInt32)), int(min(size[1], math.MaxInt32))}
}

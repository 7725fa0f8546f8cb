package fieldmap

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// fieldLinks are the colours of nested fields, from the innermost. Neighbours differ in hue and lightness.
var fieldLinks = []int{7, 5, 0, 2, 3}

// ownField is the trace of one cell of a level.
type ownField struct {
	cell   ops.HW
	planes []field.Paths
	link   int
}

// grow gives each level a field of its own. A few are nested in the planes of the levels, each in its colour.
// Of more, each is drawn on the input, since the last one would fill nearly every plane.
func (s *Source) grow() error {
	const mostSteps = 24
	s.fields, s.steps = map[int]ownField{}, s.steps[1:]
	s.onInput = len(s.steps) > len(fieldLinks)
	if s.onInput {
		s.steps = spaced(s.widening(), mostSteps)
	}
	// Each cell is on a path to the next one, so that its field lies within that one's.
	planes := s.planes
	for _, level := range slices.Backward(s.steps) {
		cell, found := centre(planes[level])
		if !found || s.onInput { // The level is on another branch, or has a plane to itself.
			cell, _ = centre(s.planes[level])
		}
		var err error
		if planes, err = s.net.Planes(field.Trace, level, cell, nil); err != nil {
			return err
		}
		s.fields[level] = ownField{cell: cell, planes: planes}
	}
	if s.onInput {
		s.shown = spaced(s.steps, mostPlanes)
		return nil
	}
	colour := 0
	for i, level := range s.steps {
		f := s.fields[level]
		if i > 0 && f.planes[0].Cells() != s.fields[s.steps[i-1]].planes[0].Cells() {
			colour++
		}
		f.link = fieldLinks[colour]
		s.fields[level] = f
	}
	return nil
}

// widening lists the levels on a path whose field is wider than any before.
func (s *Source) widening() (levels []int) {
	widest := 0.0
	for i := 1; i <= s.last; i++ {
		f := s.net.Levels[i].Field
		if area := f.Size[0] * f.Size[1]; area > widest && s.planes[i].Cells() > 0 {
			widest, levels = area, append(levels, i)
		}
	}
	return levels
}

// centre returns the middle of the cells that have a path or, if that is a hole, one of them in the first row.
func centre(p field.Paths) (cell ops.HW, found bool) {
	first, last, found := p.Bounds()
	cell = ops.HW{(first[0] + last[0] + 1) / 2, (first[1] + last[1] + 1) / 2}
	if found && p.At(cell[0], cell[1]) == 0 {
		for cell = first; p.At(cell[0], cell[1]) == 0 && cell[1] < last[1]; {
			cell[1]++
		}
	}
	return cell, found
}

// isNested reports whether the levels' fields are drawn one within another.
func (s *Source) isNested() bool { return s.fields != nil && !s.onInput }

// innermost returns the colour of the first field that holds a cell of a level, up to the level that is reached.
func (s *Source) innermost(level int, at image.Point, reached int) (link int, found bool) {
	for _, step := range s.steps {
		if f := s.fields[step]; step >= level && step <= reached && f.planes[level].At(at.Y, at.X) > 0 {
			return f.link, true
		}
	}
	return 0, false
}

// coloured sets a text on the colour of a level's field, if it has one.
func (s *Source) coloured(level int, text string) explain.Run {
	if f, found := s.fields[level]; found && s.isNested() {
		return explain.Run{Text: text, Meaning: explain.Input, Link: f.link}
	}
	return explain.Run{Text: text}
}

// sum writes the side of a level's field as a textbook does. It is nil if that would be long, or give another side.
func (s *Source) sum(level int) explain.Line {
	if s.net.IsModel() || s.net.HasPhases(level) {
		return nil
	}
	line, side, terms := explain.Line{{Text: "Side = 1"}}, 1.0, 0
	for i, l := range s.net.Stack.Layers[:level] {
		if l.Op.Has("window") {
			reach, stride := (l.Window[0]-1)*max(l.Dilation[0], 1), s.net.Levels[i].Field.Stride[0]
			line = append(line, explain.Run{Text: " + "}, s.coloured(i+1, fmt.Sprintf("%d×%g", reach, stride)))
			side, terms = side+float64(reach)*stride, terms+1
		}
	}
	if side == 1 || terms > mostPlanes || s.net.Levels[level].Field.Size != [2]float64{side, side} {
		return nil
	}
	const rule = "     each layer adds (its window's span − 1) × the strides before it"
	line = append(line, stress(" = %s", fmt.Sprint(side))...)
	return append(line, explain.Run{Text: rule, Meaning: explain.Remark})
}

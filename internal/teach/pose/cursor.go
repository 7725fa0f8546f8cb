package pose

import (
	"fmt"
	"image"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// casePicture is the picture of a case.
type casePicture interface {
	// Find and Element are those of a views.Source.
	Find(output []int) diagram.Cursor
	Element(at diagram.Cursor) (tensor string, index []int)
	// selected returns the output that a cursor selects.
	selected(at diagram.Cursor) []int
	base() *subject
}

func (c *subject) base() *subject { return c }

// subject returns nil for a stack.
func (s *Source) subject() *subject {
	if p, ok := s.picture.(casePicture); ok {
		return p.base()
	}
	return nil
}

// Selecting returns the step with the selection of a cursor.
func (s *Source) Selecting(step lesson.Step, at diagram.Cursor) lesson.Step {
	switch p := s.picture.(type) {
	case casePicture:
		step.Offset = p.base().Result.Offset(p.selected(at)...)
	case *stack:
		if p.cursorLevel() == len(step.Stack.Layers) {
			step.Cell = p.cell(at)
		}
	}
	return step
}

// Given returns the cell of a given tensor under a cursor. It reports false on any other cell.
func (s *Source) Given(at diagram.Cursor) (t explain.Tensor, index []int, ok bool) {
	if p, isCase := s.picture.(casePicture); isCase {
		var name string
		name, index = p.Element(at)
		t, ok = p.base().Named(name)
	}
	return t, index, ok && index != nil
}

// HasMask reports whether the step has one to paint.
func (s *Source) HasMask() bool {
	c := s.subject()
	if c == nil {
		return false
	}
	_, ok := c.Find(catalog.Mask)
	return ok
}

// MaskCell returns the cell of a mask that a cursor is on, or that lies under the selected output.
func (s *Source) MaskCell(at diagram.Cursor) (name string, index []int) {
	if t, index, ok := s.Given(at); ok && t.Role == catalog.Mask {
		return t.Name, index
	}
	c := s.subject()
	mask, _ := c.Find(catalog.Mask)
	cell := c.MaskUnder(explain.LastTwo(s.picture.(casePicture).selected(at), 0))
	return mask.Name, explain.WithLastTwo(make([]int, len(mask.Shape)), cell)
}

// Planes returns how many the output has.
func (s *Source) Planes() int {
	if c := s.subject(); c != nil {
		return outer(c.Result.Shape).Len()
	}
	return 1
}

// Shift returns the cursor on the same cell of the output's next (+1) or previous (−1) plane.
func (s *Source) Shift(at diagram.Cursor, step int) diagram.Cursor {
	p, ok := s.picture.(casePicture)
	if !ok {
		return at
	}
	index, planes := p.selected(at), outer(p.base().Result.Shape)
	place := min(planes.Offset(index[:len(planes)]...), planes.Len()-1)
	copy(index, planes.Index((place+step+planes.Len())%planes.Len()))
	return p.Find(index)
}

// Of the planes picture, a grid's ID is a tensor's name and two offsets: of the first cell of its plane,
// and of the selected output. On the output the cursor's own point selects the cell.
const gridID = "%s %d %d"

const outputName = "output"

func (v planes) Find(output []int) diagram.Cursor {
	first := v.Result.Offset(corner(output)...)
	return diagram.Cursor{Grid: fmt.Sprintf(gridID, outputName, first, first), At: explain.LastTwo(output, 0)}
}

// idOf is empty for a slice of padding.
func (f *frame) idOf(p explain.Plane) string {
	if p.IsPadding() {
		return ""
	}
	return fmt.Sprintf(gridID, p.Name, p.Offset(corner(p.Index)...), f.Result.Offset(f.at...))
}

func indexAt(t explain.Tensor, offset int) []int {
	return t.Logical(t.Spec.Shape.Index(min(max(offset, 0), t.Spec.Shape.Len()-1)))
}

// parse takes an ID of another picture for the start's.
func (v planes) parse(id string) (name string, first, selected int) {
	if _, err := fmt.Sscanf(id, gridID, &name, &first, &selected); err != nil {
		return v.parse(v.Start().Grid)
	}
	return name, first, selected
}

func (v planes) selected(at diagram.Cursor) []int {
	name, _, offset := v.parse(at.Grid)
	index := indexAt(v.Result, offset)
	if name == outputName {
		return explain.WithLastTwo(index, diagram.Nearest(at.At, planeBounds(v.Result)))
	}
	return index
}

func (v planes) Element(at diagram.Cursor) (tensor string, index []int) {
	name, first, _ := v.parse(at.Grid)
	t, isGiven := v.Named(name)
	if !isGiven {
		return outputName, v.selected(at)
	}
	if v.stretches() {
		at.At = stretchedFrom(t, at.At)
	}
	if !at.At.In(planeBounds(t)) {
		return "", nil
	}
	return name, explain.WithLastTwo(indexAt(t, first), at.At)
}

func (v planes) Start() diagram.Cursor { return v.Find(v.start) }

// The steps go through the plane of the start.

func (v planes) Steps() int { return diagram.Area(planeBounds(v.Result)) }

func (v planes) Step(i int) diagram.Cursor {
	columns := planeBounds(v.Result).Dx()
	return v.Find(explain.WithLastTwo(v.start, image.Pt(i%columns, i/columns)))
}

package explain

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Cursor is what the user has selected.
type Cursor struct {
	At    []int // the output
	Cell  *Cell // nil while it is being traced
	Depth int   // the first in sight of the planes that it reads; under a window, of the channels
	Slice int   // which of its Slices must be in sight
}

// Plane is the rows and columns of a tensor that pass through one index.
type Plane struct {
	Tensor
	Index []int
	// Bounds starts at 0,0, except under a sliding window. There it takes in the
	// padding, and the cells past it that the last window overhangs.
	Bounds image.Rectangle
	Place  int // among the Slices of the output

	subject *Subject
	depth   int
}

// mostPlanes of one tensor are in sight at once, if there is no window.
const mostPlanes = 3

// Plane returns the plane of a tensor that holds an index.
func (s *Subject) Plane(t Tensor, index []int) Plane {
	p := Plane{Tensor: t, Index: append([]int{}, index...), subject: s} // Even a scalar's is not nil.
	p.Bounds = p.Inside()
	if p.Padded() {
		end := func(a ref.Axis) int { return max(a.In+a.After, PositionOf(a, a.Out-1, a.Window-1)+1) }
		p.Bounds = image.Rect(-s.Axes[1].Before, -s.Axes[0].Before, end(s.Axes[1]), end(s.Axes[0]))
	}
	return p
}

// Reads returns the input channels that an output of a windowed operator reads.
func (s *Subject) Reads(at []int) (first, count int) {
	g := s.Geometry
	if len(at) < 4 {
		return 0, 1
	}
	count = g.Channels / g.Groups
	return at[1] / (g.Filters / g.Groups) * count, count
}

// Depths returns how many planes of one input the selected output reads. It is at least 1.
func (s *Subject) Depths(cursor Cursor) int {
	if s.windowed() {
		_, count := s.Reads(cursor.At)
		return count
	}
	count := 1
	if cursor.Cell != nil {
		for _, group := range cursor.Cell.groups {
			count = max(count, group[0].Depth+1)
		}
	}
	return count
}

// Planes returns what is in sight of a tensor: one plane, or up to three slices, or without a window
// up to three planes: all, or those that the cell reads. Where it reads none, the output's index decides.
func (s *Subject) Planes(t Tensor, cursor Cursor) (planes []Plane) {
	index := append(make([]int, len(t.Shape)), cursor.At...)[len(cursor.At):]
	if s.windowed() && len(index) >= 4 {
		first, count := s.Reads(cursor.At)
		depth := min(cursor.Depth, count-1)
		switch filter := cursor.At[1]; {
		case t.Role != catalog.Weights:
			index[1] = first + depth
		case s.Slides():
			index[0], index[1] = filter, depth
		default:
			index[0], index[1] = first+depth, filter%t.Shape[1]
		}
		p := s.Plane(t, index)
		p.depth = depth
		if s.Deep != nil {
			return s.sliced(p, cursor)
		}
		return []Plane{p}
	}
	if first, ok := s.alongOutput(t); ok {
		return []Plane{s.Plane(t, cursor.At[first:][:len(t.Shape)])}
	}
	if outer := ops.Shape(leading(t.Shape)); s.showsAll() {
		for i := range outer.Len() {
			planes = append(planes, s.Plane(t, slices.Concat(outer.Index(i), make([]int, len(t.Shape)-len(outer)))))
		}
		return planes
	}
	if cursor.Cell != nil {
		first := min(cursor.Depth, s.Depths(cursor)-mostPlanes)
		for _, group := range cursor.Cell.groups {
			term := group[0]
			if term.Input == t.input && term.plane != nil && term.Depth >= first && len(planes) < mostPlanes {
				planes = append(planes, s.Plane(t, slices.Concat(term.plane, index[len(term.plane):])))
			} else if s.holdsFactors(t) && term.Weight != nil && term.Depth >= first {
				return []Plane{s.Plane(t, t.Logical(term.Weight))}
			}
		}
	}
	if planes != nil {
		return planes
	}
	return []Plane{s.Plane(t, NearestIndex(index, t.Shape))}
}

// showsAll reports whether the case has so few planes, and so small ones, that all stay in sight,
// whichever the cell reads.
func (s *Subject) showsAll() bool {
	const mostCells = 100
	planes, cells := 0, 0
	for _, t := range s.Given {
		planes, cells = planes+ops.Shape(leading(t.Shape)).Len(), cells+t.Shape.Len()
	}
	return planes <= mostPlanes && cells <= mostCells && s.isGeneric()
}

// Padded reports whether a window slides over the plane.
func (p Plane) Padded() bool { return p.input == 0 && p.subject.Slides() }

// Inside returns the tensor's own cells.
func (p Plane) Inside() image.Rectangle {
	if p.IsPadding() {
		return image.Rectangle{}
	}
	return image.Rectangle{Max: LastTwo(p.Shape, 1)}
}

// Source returns the index of the element that a position holds, or nil if that is a constant.
func (p Plane) Source(at image.Point) []int {
	if at.In(p.Inside()) {
		return WithLastTwo(p.Index, at)
	}
	s := p.subject
	row, rowExists := s.Axes[0].Source(s.PadMode, at.Y)
	col, colExists := s.Axes[1].Source(s.PadMode, at.X)
	if !rowExists || !colExists {
		return nil
	}
	index, exists := WithLastTwo(p.Index, image.Pt(col, row)), true
	if p.IsPadding() {
		index[2], exists = s.Deep.Source(s.PadMode, index[2])
	}
	if !exists {
		return nil
	}
	return index
}

// Value returns what a position holds. Constant padding has a value only where weights multiply it.
func (p Plane) Value(at image.Point, digits int) (value float64, text string) {
	if index := p.Source(at); index != nil {
		return p.Data.Float(p.Offset(index...)), Element(p.Data, p.Offset(index...), digits)
	}
	if !p.subject.Operator.Is(catalog.Convolution) {
		return 0, ""
	}
	zero := float64(p.Spec.Quantization.ZeroPointOf(0))
	return zero, Number(zero, digits)
}

// Overhangs reports whether a position of a window's input lies past the padding.
func (s *Subject) Overhangs(at image.Point) bool {
	return s.Slides() && (at.Y >= s.Axes[0].In+s.Axes[0].After || at.X >= s.Axes[1].In+s.Axes[1].After)
}

// Overhangs reports whether a position of the plane lies past the padding.
func (p Plane) Overhangs(at image.Point) bool {
	return p.subject.Overhangs(at) || p.Padded() && p.subject.overhangs(p.Index)
}

// Locate returns the cell that a term reads, if that is in the plane.
func (p Plane) Locate(term Term) (at image.Point, ok bool) {
	switch s := p.subject; {
	case p.Role != catalog.Weights && (term.Weight == nil || !s.holdsFactors(p.Tensor)):
		return term.Point, term.Input == p.input && term.plane != nil && slices.Equal(term.plane, leading(p.Index))
	case s.windowed():
		return s.Facing(image.Pt(term.Tap[1], term.Tap[0])), term.Depth == p.depth && term.Slice == p.Place
	}
	if term.Weight == nil {
		return at, false
	}
	return LastTwo(p.Logical(term.Weight), 0), slices.Equal(leading(p.Logical(term.Weight)), leading(p.Index))
}

// Marks are the cells of a plane that take part in an output.
type Marks struct {
	Links map[image.Point]int
	Span  image.Rectangle // the box around them
}

// Marks returns those of a cell, which may be nil.
func (p Plane) Marks(c *Cell) Marks {
	m := Marks{Links: map[image.Point]int{}}
	if c == nil {
		return m
	}
	if first, ok := p.subject.alongOutput(p.Tensor); ok {
		at := LastTwo(c.At[first:][:len(p.Shape)], 0)
		return Marks{map[image.Point]int{at: len(c.Terms)}, Unit(at)}
	}
	for _, group := range c.groups {
		if _, ok := p.Locate(group[0]); !ok {
			continue
		}
		for _, term := range group {
			if at, ok := p.Locate(term); ok {
				m.Links[at], m.Span = term.Link, m.Span.Union(Unit(at))
			}
		}
	}
	return m
}

// Slice names the plane as NumPy would, as in [0,:,:,2]. It is empty if the tensor has no other.
func (p Plane) Slice() string {
	if size := LastTwo(p.Shape, 1); p.Spec.Shape.Len() == size.X*size.Y && !p.IsPadding() {
		return ""
	}
	index := WithLastTwo(p.Index, image.Point{})
	if p.IsPadding() {
		index[2] = 0
	}
	parts := strings.Split(strings.Trim(words.List(p.Stored(index)), "[]"), ",")
	if p.IsPadding() {
		parts[strings.Index(p.Axes, "d")] = "pad"
	}
	column := strings.Index(p.Axes, "w")
	if column < 0 {
		column = len(parts) - 1
	}
	parts[column] = ":"
	if !p.IsSignal() {
		parts[column-1] = ":"
	}
	return words.List(parts)
}

// Unit returns the rectangle of one cell.
func Unit(at image.Point) image.Rectangle { return image.Rect(at.X, at.Y, at.X+1, at.Y+1) }

// LastTwo returns the last two entries as a column and a row.
func LastTwo(values []int, missing int) image.Point {
	switch n := len(values); n {
	case 0:
		return image.Pt(missing, missing)
	case 1:
		return image.Pt(values[0], missing)
	default:
		return image.Pt(values[n-1], values[n-2])
	}
}

// WithLastTwo returns a copy of index with another row and column.
func WithLastTwo(index []int, at image.Point) []int {
	index = slices.Clone(index)
	if n := len(index); n > 1 {
		index[n-2], index[n-1] = at.Y, at.X
	} else if n == 1 {
		index[0] = at.X
	}
	return index
}

// NearestIndex returns the index of a shape that is closest to one of any other. They align at the right.
func NearestIndex(index []int, shape ops.Shape) []int {
	index = append(make([]int, len(shape)), index...)[len(index):]
	for axis, length := range shape {
		index[axis] = min(index[axis], length-1)
	}
	return index
}

// leading returns the axes before the last two. It is never nil.
func leading(index []int) []int { return append([]int{}, index[:max(len(index)-2, 0)]...) }

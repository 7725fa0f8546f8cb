package explain

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/ops/ref"
)

// Cell is a traced output cell.
type Cell struct {
	*ref.Trace
	// Ordered has the terms as they are written: plane by plane.
	Ordered []Term

	subject *Subject
	groups  [][]Term // Ordered, cut where the input or the plane changes
}

// Term is a term of a trace, with its place in the picture.
type Term struct {
	*ref.Term
	Point image.Point // in its plane
	Depth int         // which of the planes that the cell reads of its input
	Slice int         // which of the cell's Slices; Depth then counts only the channels
	Link  int         // shared by the cells and the text that belong together

	plane []int   // the leading axes of its index; nil if it is in no plane
	total float64 // of this term and those before it
}

// Cell sorts a trace's terms by plane, so that a frame need not visit all of them.
func (s *Subject) Cell(trace *ref.Trace) *Cell {
	c := &Cell{Trace: trace, subject: s}
	groupOf, depths := map[[3]int]int{}, map[int]int{}
	links := s.links(trace.Terms)
	for i := range trace.Terms {
		term := s.place(&trace.Terms[i], links[i])
		key := [3]int{term.Input, -1, term.TapDepth}
		if s.Deep != nil {
			key[1] = term.plane[1] // A slice of padding has no offset.
		} else if term.plane != nil {
			key[1] = s.Input(term.Input).Shape.Offset(term.plane...)
		}
		if _, seen := groupOf[key]; !seen {
			groupOf[key], c.groups = len(c.groups), append(c.groups, nil)
		}
		c.groups[groupOf[key]] = append(c.groups[groupOf[key]], term)
	}
	perChannel := 1
	if s.Deep != nil {
		perChannel = len(s.Slices(s.Logical(trace.At)))
		slices.SortStableFunc(c.groups, func(a, b []Term) int { return a[0].plane[1] - b[0].plane[1] })
	}
	c.Ordered = make([]Term, 0, len(trace.Terms))
	for g, group := range c.groups {
		first, input := len(c.Ordered), group[0].Input
		for _, term := range group {
			term.Depth, term.Slice, term.total = depths[input]/perChannel, depths[input]%perChannel, term.Value
			if n := len(c.Ordered); n > 0 {
				term.total = trace.Combine.Apply(c.Ordered[n-1].total, term.Value)
			}
			c.Ordered = append(c.Ordered, term)
		}
		c.groups[g] = c.Ordered[first:]
		depths[input]++
	}
	return c
}

// links numbers some terms. Those that read one cell, as at the edge of a resized image, share a number.
func (s *Subject) links(terms []ref.Term) []int {
	links, first := make([]int, len(terms)), map[[2]int]int{}
	for i, term := range terms {
		links[i] = i
		if !s.isGeneric() || term.Weight != nil || term.W == 0 {
			continue
		}
		cell := [2]int{term.Input, s.Input(term.Input).Spec.Shape.Offset(term.Source...)}
		if _, seen := first[cell]; !seen {
			first[cell] = i
		}
		links[i] = first[cell]
	}
	return links
}

// place finds a term of a trace. A window's lies where it is read, even on
// the padding, and has the link of its tap. Any other lies at its source.
func (s *Subject) place(term *ref.Term, link int) Term {
	index := term.Source
	if s.windowed() {
		index, link = term.At, s.Link(image.Pt(term.Tap[1], term.Tap[0]))
	} else if index == nil {
		return Term{Term: term, Link: link}
	}
	index = s.Input(term.Input).Logical(index)
	return Term{Term: term, Point: LastTwo(index, 0), Link: link, plane: leading(index)}
}

// Link numbers a tap of the window.
func (s *Subject) Link(tap image.Point) int { return tap.Y*s.Axes[1].Window + tap.X }

// Facing returns the weight that a tap uses, and equally the tap that uses a weight.
func (s *Subject) Facing(at image.Point) image.Point {
	if s.Flipped {
		return image.Pt(s.Axes[1].Window-1-at.X, s.Axes[0].Window-1-at.Y)
	}
	return at
}

// Spell writes a traced cell's value in the output's type.
func (s *Subject) Spell(t *ref.Trace, digits int) string {
	return spell(s.Result.Spec.DType, t.Cell.Float, t.Cell.Int, digits)
}

// IsBorder reports whether a trace is that of a cell which a copy adds around its input.
func IsBorder(t *ref.Trace) bool {
	return t.Combine == ref.CombineCopy && !slices.Equal(t.Terms[0].At, t.Terms[0].Source)
}

package pose

import (
	"image"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// need is a plane of a given tensor, with the box around the cells that decide the selected output.
// That is empty for a plane of which only the size matters.
type need struct {
	explain.Plane
	cells image.Rectangle
}

// needs lists the planes of a tensor that a student must see to work out the selected output.
func (f *frame) needs(t explain.Tensor) []need {
	factors, _ := f.Factors()
	switch {
	case f.cell == nil:
		return []need{{Plane: f.Plane(t, make([]int, len(t.Shape)))}}
	case f.isGradient() && (!f.isLinear() || t.Role == catalog.Mask):
		return f.wholeTensor(t)
	case f.isGradient() && t.Name != catalog.Upstream && t.Name != factors.Name:
		return nil
	case f.isOn("dynamic") && t.Role == catalog.Data: // Its range gives the scale.
		return f.wholeTensor(t)
	case f.isWindowed():
		return f.underWindow(t)
	case t.Role.IsConstant() && t.Role != catalog.Weights:
		needs := f.wholeTensor(t)
		if span := needs[0].Marks(f.cell).Span; len(needs) == 1 && !span.Empty() {
			needs[0].cells = span
		}
		return needs
	}
	return f.underTerms(t)
}

func (f *frame) wholeTensor(t explain.Tensor) (needs []need) {
	for i := range outer(t.Shape).Len() {
		p := f.Plane(t, t.Shape.Index(i*diagram.Area(planeBounds(t))))
		needs = append(needs, need{p, p.Bounds})
	}
	return needs
}

// underWindow has a plane for each channel that the window reads, and of a volume for each slice too.
func (f *frame) underWindow(t explain.Tensor) (needs []need) {
	switch {
	case t.Role == catalog.Bias:
		return []need{{f.Plane(t, []int{0}), explain.Unit(image.Pt(f.at[1], 0))}}
	case t.Role == catalog.Mask && f.Masked():
		return []need{{f.Plane(t, make([]int, len(t.Shape))), explain.Unit(explain.LastTwo(f.at, 0))}}
	}
	_, channels := f.Reads(f.at)
	for depth := range channels {
		for slice := range max(len(f.Slices(f.at)), 1) {
			planes := f.Planes(t, explain.Cursor{At: f.at, Depth: depth, Slice: slice})
			p := planes[slices.IndexFunc(planes, func(p explain.Plane) bool { return p.Place == slice })]
			cells := p.Bounds
			if t.Role != catalog.Weights {
				cells = f.marks(p).Span
			}
			needs = append(needs, need{p, cells})
		}
	}
	return needs
}

// underTerms has the planes that the trace reads, or else the first.
func (f *frame) underTerms(t explain.Tensor) []need {
	factors, _ := f.Factors()
	byOffset := map[int]need{}
	add := func(stored []int) {
		index := t.Logical(stored)
		offset := t.Offset(corner(index)...)
		n, seen := byOffset[offset]
		if !seen {
			n.Plane = f.Plane(t, index)
		}
		n.cells = n.cells.Union(explain.Unit(explain.LastTwo(index, 0)))
		byOffset[offset] = n
	}
	for _, term := range f.cell.Terms {
		if term.Source != nil && f.Input(term.Input).Name == t.Name {
			add(term.Source)
		}
		if term.Weight != nil && factors.Name == t.Name {
			add(term.Weight)
		}
	}
	needs := []need{}
	for _, offset := range slices.Sorted(maps.Keys(byOffset)) {
		needs = append(needs, byOffset[offset])
	}
	if len(needs) == 0 {
		return []need{{Plane: f.Plane(t, make([]int, len(t.Shape)))}}
	}
	return needs
}

// marks returns the cells of a plane that take part in the selected output. A sliding
// window is marked wherever it lies, even if a mask keeps it from being read.
func (f *frame) marks(p explain.Plane) explain.Marks {
	factors, _ := f.Factors()
	isWindow := f.Slides() && (p.Padded() || p.Role == catalog.Weights)
	switch {
	case f.isWindowed() && p.Role == catalog.Bias:
		return oneMark(image.Pt(f.at[1], 0))
	case p.Role == catalog.Mask && f.Masked():
		return oneMark(explain.LastTwo(f.at, 0))
	case f.isGradient() && p.Name != catalog.Upstream && p.Name != factors.Name:
		return explain.Marks{}
	case !isWindow || f.cell == nil:
		return p.Marks(f.cell)
	}
	m := explain.Marks{Links: map[image.Point]int{}}
	for i := range f.Axes[0].Window * f.Axes[1].Window {
		tap := image.Pt(i%f.Axes[1].Window, i/f.Axes[1].Window)
		at := f.Facing(tap)
		if p.Padded() {
			at = f.Position(explain.LastTwo(f.at, 0), tap)
		}
		m.Links[at], m.Span = f.Link(tap), m.Span.Union(explain.Unit(at))
	}
	return m
}

func oneMark(at image.Point) explain.Marks {
	return explain.Marks{Links: map[image.Point]int{at: 0}, Span: explain.Unit(at)}
}

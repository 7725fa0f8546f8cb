package explain

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops/ref"
)

// Every window is drawn over rows and columns. One axis is a single row, and three are a stack of slices.

// splitAxes leaves the rows and the columns in Axes.
func (s *Subject) splitAxes() {
	switch len(s.Axes) {
	case 1:
		s.Axes = slices.Insert(s.Axes, 0, ref.Axis{In: 1, Out: 1, Window: 1, Stride: 1, Dilation: 1})
	case 3:
		s.Deep, s.Axes = &s.Axes[0], s.Axes[1:]
	}
}

// IsSignal reports whether the case has a window of one axis.
func (s *Subject) IsSignal() bool { return s.windowed() && s.Result.IsSignal() }

// Slice is a slice of the input, which may lie in the padding, and the tap along the depth that meets it.
type Slice struct{ Input, Tap int }

// Slices lists those that an output of a window of three axes reads. No stamp
// of a transposed convolution may reach the output's slice, and there are then none.
func (s *Subject) Slices(at []int) (read []Slice) {
	if s.Deep == nil {
		return nil
	}
	for tap := range s.Deep.Window {
		if s.Slides() {
			read = append(read, Slice{PositionOf(*s.Deep, at[2], tap), tap})
		} else if input, exists := WindowOf(*s.Deep, at[2], tap, s.Deep.In); exists {
			read = append(read, Slice{input, tap})
		}
	}
	if !s.Slides() {
		slices.Reverse(read)
	}
	return read
}

// FirstInside returns the place of the first of an output's Slices that is not padding, or else 0.
func (s *Subject) FirstInside(at []int) int {
	inside := func(slice Slice) bool { return slice.Input >= 0 && slice.Input < s.Deep.In }
	return max(slices.IndexFunc(s.Slices(at), inside), 0)
}

// MostSlices are in sight at once.
const MostSlices = 3

// sliced returns a plane at each of the slices in sight, which are those around the cursor's.
func (s *Subject) sliced(p Plane, cursor Cursor) (planes []Plane) {
	read := s.Slices(cursor.At)
	if len(read) == 0 {
		p.Index[2] = 0
		return []Plane{p}
	}
	first := max(min(cursor.Slice-MostSlices/2, len(read)-MostSlices), 0)
	for i, slice := range read[first:min(first+MostSlices, len(read))] {
		p.Index, p.Place = slices.Clone(p.Index), first+i
		p.Index[2] = slice.Input
		if p.input != 0 {
			p.Index[2] = slice.Tap
		}
		planes = append(planes, p)
	}
	return planes
}

// IsPadding reports whether the whole plane is a slice of padding.
func (p Plane) IsPadding() bool {
	return p.Padded() && p.subject.Deep != nil && len(p.Index) == 5 && (p.Index[2] < 0 || p.Index[2] >= p.Shape[2])
}

// overhangs reports whether a slice of the input lies past the padding.
func (s *Subject) overhangs(index []int) bool {
	return s.Slides() && s.Deep != nil && index[2] >= s.Deep.In+s.Deep.After
}

package explain

import (
	"image"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// A trace leads from an output to its inputs. This file leads back, by ref's axes.

// Reading is one tap of one output along an axis.
type Reading struct{ Output, Tap int }

// Reach is how the outputs along an axis read some positions.
type Reach struct {
	Readings []Reading    // by output, then tap
	FirstTap map[int]int  // of each output that reads any
	Taps     map[int]bool // those that read any
}

// PositionOf returns the input position under a tap of an output. A sliding
// window reads where its transpose writes.
func PositionOf(a ref.Axis, output, tap int) int {
	position, _ := a.Target(output, tap)
	return position
}

// WindowOf inverts PositionOf: which of count windows has a tap on a position?
func WindowOf(a ref.Axis, position, tap, count int) (window int, exists bool) {
	distance := position - PositionOf(a, 0, tap)
	return distance / a.Stride, distance >= 0 && distance%a.Stride == 0 && distance/a.Stride < count
}

// Position returns the cell under a tap of a window: an input's, or if transposed an output's.
func (s *Subject) Position(window, tap image.Point) image.Point {
	return image.Pt(PositionOf(s.Axes[1], window.X, tap.X), PositionOf(s.Axes[0], window.Y, tap.Y))
}

// Windows returns those in which a tap counts. There is one for each output, or
// if transposed one for each input whose product is not cropped.
func (s *Subject) Windows(tap image.Point) image.Rectangle {
	kept := func(a ref.Axis, tap int) (first, end int) {
		if s.Slides() {
			return 0, a.Out
		}
		from := func(output int) int {
			return sort.Search(a.In, func(i int) bool { return PositionOf(a, i, tap) >= output })
		}
		return from(0), from(a.Out)
	}
	top, bottom := kept(s.Axes[0], tap.Y)
	left, right := kept(s.Axes[1], tap.X)
	return image.Rect(left, top, right, bottom)
}

// WindowAt inverts Position among some windows.
func (s *Subject) WindowAt(position, tap image.Point, windows image.Rectangle) (window image.Point, exists bool) {
	i, onRow := WindowOf(s.Axes[0], position.Y, tap.Y, windows.Max.Y)
	j, onCol := WindowOf(s.Axes[1], position.X, tap.X, windows.Max.X)
	return image.Pt(j, i), onRow && onCol
}

// Copies returns the positions along an axis that hold input i: its own, and any in the padding.
func (s *Subject) Copies(axis, i int) []int {
	a, positions := s.Axes[axis], []int{i}
	if s.PadMode == ops.PadConstant {
		return positions
	}
	for _, border := range [][2]int{{-a.Before, 0}, {a.In, a.In + a.After}} {
		for position := border[0]; position < border[1]; position++ {
			if source, exists := a.Source(s.PadMode, position); exists && source == i {
				positions = append(positions, position)
			}
		}
	}
	return positions
}

// Reach runs once for each move of the cursor, so that a frame needs two lookups a cell.
func (s *Subject) Reach(axis int, positions []int) Reach {
	a, r := s.Axes[axis], Reach{FirstTap: map[int]int{}, Taps: map[int]bool{}}
	for tap := range a.Window {
		for _, position := range positions {
			if output, exists := WindowOf(a, position, tap, a.Out); exists {
				r.Readings, r.Taps[tap] = append(r.Readings, Reading{output, tap}), true
				if _, seen := r.FirstTap[output]; !seen {
					r.FirstTap[output] = tap
				}
			}
		}
	}
	slices.SortStableFunc(r.Readings, func(a, b Reading) int { return a.Output - b.Output })
	return r
}

// Stamp is the Reach of a transposed convolution's input: the outputs to which its taps add.
func (s *Subject) Stamp(axis, input int) Reach {
	a, r := s.Axes[axis], Reach{FirstTap: map[int]int{}}
	for tap := range a.Window {
		if output, exists := a.Target(input, tap); exists {
			r.Readings, r.FirstTap[output] = append(r.Readings, Reading{output, tap}), tap
		}
	}
	return r
}

// Reached returns the box around the outputs of some rows and columns, and the link of each.
func (s *Subject) Reached(rows, cols Reach) (span image.Rectangle, link func(output image.Point) (int, bool)) {
	if r, c := rows.Readings, cols.Readings; len(r) > 0 && len(c) > 0 {
		span = image.Rect(c[0].Output, r[0].Output, c[len(c)-1].Output+1, r[len(r)-1].Output+1)
	}
	return span, func(output image.Point) (int, bool) {
		p, onRow := rows.FirstTap[output.Y]
		q, onCol := cols.FirstTap[output.X]
		return s.Link(image.Pt(q, p)), onRow && onCol && !s.Skips(output)
	}
}

// Origin returns the input cell that an output of a padding copies under a mode.
// If it holds the constant, the index is that of the nearest input cell.
func (s *Subject) Origin(mode ops.PadMode, at []int) (index []int, copied, border bool) {
	index, copied = make([]int, len(at)), true
	for axis, a := range s.Axes {
		position := at[axis] - a.Before
		i, ok := a.Source(mode, position)
		index[axis], copied = min(max(i, 0), a.In-1), copied && ok
		border = border || !ok || i != position
	}
	return index, copied, border
}

// Slab is a logical index that may hold Every, for all of an axis.
type Slab []int

// Feeds returns the outputs that read a cell of a tensor, if that follows from what the operator declares.
// Otherwise Readers finds them.
func (s *Subject) Feeds(t Tensor, index []int) (outputs Slab, known bool) {
	if first, ok := s.alongOutput(t); ok {
		outputs = everyOf(s.Result.Shape)
		copy(outputs[first:], index)
		return outputs, true
	}
	if s.Operator.Mixes == nil || t.input != 0 {
		return nil, false
	}
	axes := s.Operator.Mixes(s.Case)
	outputs = slices.Clone(index)
	for _, axis := range axes {
		outputs[axis] = Every
	}
	return outputs, len(axes) > 0
}

// Holds reports whether a logical index is in the slab.
func (s Slab) Holds(index []int) bool {
	return slices.EqualFunc(s, index, func(own, i int) bool { return own == Every || own == i })
}

// Len counts the slab's cells in a tensor of some shape.
func (s Slab) Len(shape ops.Shape) int {
	count := 1
	for axis, i := range s {
		if i == Every {
			count *= shape[axis]
		}
	}
	return count
}

// String writes the slab as in [0,:,2].
func (s Slab) String() string {
	return strings.ReplaceAll(words.List(s), strconv.Itoa(Every), ":")
}

// MaskUnder returns the cell of the case's mask that lies under an output: its own, or
// where the window slides over the mask, the one nearest to the window's middle.
func (s *Subject) MaskUnder(output image.Point) image.Point {
	mask, _ := s.Find(catalog.Mask)
	if s.Slides() && !s.Masked() {
		output = s.Position(output, image.Pt((s.Axes[1].Window-1)/2, (s.Axes[0].Window-1)/2))
	}
	size := LastTwo(mask.Shape, 1)
	return image.Pt(min(max(output.X, 0), size.X-1), min(max(output.Y, 0), size.Y-1))
}

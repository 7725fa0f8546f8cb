package views

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// focus is a cursor of the channels view. It names a plane of every tensor, so that the
// others stay in sight when the cursor leaves them. All but its cell make the ID of a grid.
type focus struct {
	tensor                 string // that the cursor is on: "input", "kernel" or "output"
	image, filter, channel int
	slice                  int // of the output, if the window has three axes
	depth                  int // likewise of the input or the kernel, if the cursor is on one
	at                     image.Point
}

const focusFormat = "%s %d %d %d %d %d"

func (v *channels) cursor(f focus) diagram.Cursor {
	f = v.nearest(f)
	id := fmt.Sprintf(focusFormat, f.tensor, f.image, f.filter, f.channel, f.slice, f.depth)
	return diagram.Cursor{Grid: v.prefix + id, At: f.at}
}

func (v *channels) focus(c diagram.Cursor) focus {
	f := focus{at: c.At}
	_, err := fmt.Sscanf(c.Grid, v.prefix+focusFormat, &f.tensor, &f.image, &f.filter, &f.channel, &f.slice, &f.depth)
	if _, known := v.tensors[f.tensor]; err != nil || !known {
		f = focus{tensor: "output", at: c.At}
	}
	return v.nearest(f)
}

// nearest moves a focus onto a cell that exists, and its filter and channel into one group.
func (v *channels) nearest(f focus) focus {
	g := v.Geometry
	f.image, f.filter = span{0, g.Batch}.clamp(f.image), span{0, g.Filters}.clamp(f.filter)
	f.channel = span{0, g.Channels}.clamp(f.channel)
	if f.tensor == "input" {
		f.filter = v.filtersOf(f.channel).clamp(f.filter)
	}
	f.channel = v.channelsOf(f.filter).clamp(f.channel)
	f.slice, f.depth = v.slicesOf("output").clamp(f.slice), v.slicesOf(f.tensor).clamp(f.depth)
	if f.tensor == "output" {
		f.depth = 0
	}
	f.at = diagram.Nearest(f.at, v.plane(f).Bounds)
	return f
}

// span is the whole numbers from first up to, and without, end.
type span struct{ first, end int }

func (s span) len() int         { return s.end - s.first }
func (s span) holds(i int) bool { return s.first <= i && i < s.end }
func (s span) clamp(i int) int  { return min(max(i, s.first), s.end-1) }

// around returns at most count of the numbers. Of two they are the centre and the next.
func (s span) around(centre, count int) span {
	count = min(count, s.len())
	first := min(max(centre-(count-1)/2, s.first), s.end-count)
	return span{first, first + count}
}

// named writes the span as "filter 2" or "filters 0 to 3".
func (s span) named(noun string) string {
	switch s.len() {
	case 1:
		return fmt.Sprint(noun, " ", s.first)
	case 2:
		return fmt.Sprintf("%ss %d and %d", noun, s.first, s.first+1)
	}
	return fmt.Sprintf("%ss %d to %d", noun, s.first, s.end-1)
}

// channelsOf returns those that a filter reads.
func (v *channels) channelsOf(filter int) span {
	first, count := v.Reads([]int{0, filter, 0, 0})
	return span{first, first + count}
}

// filtersOf returns those that read a channel.
func (v *channels) filtersOf(channel int) span {
	g := v.Geometry
	group, count := channel/(g.Channels/g.Groups), g.Filters/g.Groups
	return span{group * count, (group + 1) * count}
}

// slicesOf returns those of a tensor, with the input's padding. A window of fewer than three axes has one.
func (v *channels) slicesOf(tensor string) span {
	switch {
	case v.Deep == nil:
		return span{0, 1}
	case tensor == "input" && v.Slides():
		last, _ := v.Deep.Target(v.Deep.Out-1, v.Deep.Window-1)
		return span{-v.Deep.Before, max(v.Deep.In+v.Deep.After, last+1)}
	case tensor == "kernel":
		return span{0, v.Deep.Window}
	}
	return span{0, v.tensors[tensor].Shape[2]}
}

// index returns the logical index of the cell in focus, which may lie in the padding.
func (v *channels) index(f focus) []int {
	var outer []int
	switch {
	case f.tensor == "output":
		outer = []int{f.image, f.filter, f.slice}
	case f.tensor == "input":
		outer = []int{f.image, f.channel, f.depth}
	case v.Slides():
		outer = []int{f.filter, f.channel - v.channelsOf(f.filter).first, f.depth}
	default:
		outer = []int{f.channel, f.filter - v.filtersOf(f.channel).first, f.depth}
	}
	if v.Deep == nil {
		outer = outer[:2]
	}
	return append(outer, f.at.Y, f.at.X)
}

func (v *channels) plane(f focus) explain.Plane {
	return v.Plane(v.tensors[f.tensor].Tensor, v.index(f))
}

// Start returns the middle of the first output plane, whose window holds the least padding.
// If a mask skips that, it returns the first cell that is computed.
func (v *channels) Start() diagram.Cursor {
	index := make([]int, len(v.Result.Shape))
	for axis := 2; axis < len(index); axis++ {
		index[axis] = (v.Result.Shape[axis] - 1) / 2
	}
	size := explain.LastTwo(v.Result.Shape, 1)
	for i := 0; i < size.X*size.Y && v.Skips(explain.LastTwo(index, 0)); i++ {
		index = explain.WithLastTwo(index, image.Pt(i%size.X, i/size.X))
	}
	return v.Find(index)
}

func (v *channels) Find(output []int) diagram.Cursor {
	f := focus{tensor: "output", image: output[0], filter: output[1], slice: output[2], at: explain.LastTwo(output, 0)}
	return v.cursor(f)
}

func (v *channels) Element(at diagram.Cursor) (tensor string, index []int) {
	f := v.focus(at)
	if f.tensor == "kernel" {
		f.at = v.Facing(f.at)
	}
	if index = v.plane(f).Source(f.at); index == nil {
		return "", nil
	}
	return f.tensor, index
}

// Shift implements Shifter.
func (v *channels) Shift(at diagram.Cursor, axis Axis, step int) diagram.Cursor {
	f, g := v.focus(at), v.Geometry
	around := func(i, count int) int { return intmath.Mod(i+step, count) }
	switch {
	case axis == OutputChannel:
		f.filter = around(f.filter, g.Filters)
		f.channel = v.channelsOf(f.filter).first + f.channel%v.channelsOf(0).len()
	case axis == InputChannel:
		f.channel = around(f.channel, g.Channels)
		f.filter = v.filtersOf(f.channel).first + f.filter%v.filtersOf(0).len()
	case v.Deep != nil && f.tensor != "output":
		all := v.slicesOf(f.tensor)
		f.depth = all.first + around(f.depth-all.first, all.len())
	default:
		count := v.slicesOf("output").len()
		next := around(f.image*count+f.slice, g.Batch*count)
		f.image, f.slice = next/count, next%count
	}
	return v.cursor(f)
}

// The outputs are stepped through filter by filter, so that an even sample of the steps reaches each.

func (v *channels) Steps() int { return v.Result.Shape.Len() }

// Stages implements diagram.Staged.
func (v *channels) Stages() int { return v.Geometry.Filters }

func (v *channels) Step(i int) diagram.Cursor {
	return v.Find(swapFirstTwo(swapFirstTwo(v.Result.Shape).Index(i)))
}

// stepOf inverts Step, given an output's index.
func (v *channels) stepOf(output []int) int {
	return swapFirstTwo(v.Result.Shape).Offset(swapFirstTwo(output)...)
}

func swapFirstTwo[S ~[]int](s S) S {
	s = slices.Clone(s)
	s[0], s[1] = s[1], s[0]
	return s
}

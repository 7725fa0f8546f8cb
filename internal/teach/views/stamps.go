package views

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Stamps shows a transposed convolution as copies of the kernel that add up.
var Stamps = View{
	Name:    "stamps",
	Summary: "each input stamps the kernel; the overlaps",
	Guide: "Each input multiplies the whole kernel, and adds that stamp to the output, one stride from its " +
		"neighbour's. Padding crops the border. Where more stamps overlap on some cells than on others, " +
		"even a flat input gives a checkerboard.",
	Suits: suitsTransposed,
	Open:  openLinear(func(v *linear) Source { return stamps{v} }),
}

// stamps is the source of the stamps view.
type stamps struct{ *linear }

// The grids that take in the cropped border have one of these before the ID of their output plane.
const sumsPrefix, overlapPrefix = "sums of ", "overlap of "

// soFarPrefix, before the ID of an input plane, leaves out the stamps that come after the cursor's.
const soFarPrefix = "so far "

func (v stamps) focusOf(c diagram.Cursor) (f focus, isCropped bool) {
	for _, prefix := range []string{sumsPrefix, overlapPrefix, soFarPrefix} {
		c.Grid = strings.TrimPrefix(c.Grid, prefix)
	}
	f = v.focus(c)
	return f, f.tensor == "output" && f.at != c.At && c.At.In(v.uncropped())
}

// uncropped returns the output with all that the stamps cover around it.
func (v stamps) uncropped() image.Rectangle {
	last := v.Position(image.Pt(v.inputs[1]-1, v.inputs[0]-1), image.Pt(v.taps[1]-1, v.taps[0]-1))
	return v.kept().Union(explain.Unit(v.Position(image.Point{}, image.Point{})).Union(explain.Unit(last)))
}

func (v stamps) kept() image.Rectangle { return image.Rect(0, 0, v.outputs[1], v.outputs[0]) }

// Start returns an input in the middle, whose stamp is least likely to be cropped.
func (v stamps) Start() diagram.Cursor {
	return v.cursor(focus{tensor: "input", at: image.Pt((v.inputs[1]-1)/2, (v.inputs[0]-1)/2)})
}

func (v stamps) Find(output []int) diagram.Cursor {
	c := v.channels.Find(output)
	c.Grid = sumsPrefix + c.Grid
	return c
}

func (v stamps) Element(c diagram.Cursor) (tensor string, index []int) {
	f, isCropped := v.focusOf(c)
	if isCropped {
		return "", nil
	}
	return v.channels.Element(v.cursor(f))
}

// Each step stamps one place of the input, with all the channels that a filter reads.

func (v stamps) order() ops.Shape { return slices.Concat(v.Result.Shape[:2], v.inputs) }

func (v stamps) Steps() int { return v.order().Len() }

func (v stamps) Step(i int) diagram.Cursor {
	index := v.order().Index(i)
	f := focus{image: index[0], filter: index[1], channel: v.channelsOf(index[1]).first}
	c := v.cursor(f.movedTo("input", index[2:]))
	c.Grid = soFarPrefix + c.Grid
	return c
}

func placeOf(at image.Point) []int { return []int{at.Y, at.X} }

// overlapsOf returns the least and the most stamps on a cell that is far from the ends of an axis.
// Taps whose positions differ by a whole number of strides fall on the same cells.
func overlapsOf(a ref.Axis) (least, most int) {
	counts := map[int]int{}
	for tap := range a.Window {
		counts[tap*a.Dilation%a.Stride]++
	}
	least = a.Window
	for _, count := range counts {
		least, most = min(least, count), max(most, count)
	}
	if len(counts) < a.Stride {
		least = 0
	}
	return least, most
}

// evenness says whether the kernel and the stride make a checkerboard.
func (v stamps) evenness() string {
	least, most := 1, 1
	for _, a := range v.axes {
		low, high := overlapsOf(a)
		least, most = least*low, most*high
	}
	if least == most {
		return "Far from the border, every cell gets " + words.Plural(most, "stamp") + ": the overlap is even."
	}
	return fmt.Sprintf("Far from the border, a cell gets from %d to %s: this uneven overlap makes a checkerboard.",
		least, words.Plural(most, "stamp"))
}

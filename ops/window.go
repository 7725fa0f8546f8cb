package ops

import (
	"fmt"
	"math"
)

// HW is a pair of numbers, for the height axis and then the width axis.
type HW [2]int

// String returns the pair as in "3x5".
func (p HW) String() string { return fmt.Sprintf("%dx%d", p[0], p[1]) }

// Layout is the order of an image's axes: N batch, C channel, H row, W column.
type Layout uint8

// The image layouts.
const (
	NCHW Layout = iota
	NHWC
	// NC4HW4 is [N, ⌈C/4⌉, H, W, 4], with channel c in block c/4 and lane
	// c mod 4. Only [Pad] takes it.
	NC4HW4
)

var layoutNames = []string{"nchw", "nhwc", "nc4hw4"}

// String returns the name that case files use.
func (l Layout) String() string { return enumName(layoutNames, l) }

// AutoPad is a rule that derives padding from the sizes.
type AutoPad uint8

// The padding rules. The "same" rules give ⌈input/stride⌉ outputs.
const (
	Explicit  AutoPad = iota // the amounts given in [Padding]
	SameUpper                // an odd cell goes at the end, as in TensorFlow
	SameLower                // an odd cell goes at the start
	Full                     // every window that touches the input
)

var autoPadNames = []string{"explicit", "same_upper", "same_lower", "full"}

// String returns the name that case files use.
func (a AutoPad) String() string { return enumName(autoPadNames, a) }

// Padding is the border that a sliding window sees around the image. The zero
// value adds none, which frameworks call "valid". Set Auto or the amounts.
type Padding struct {
	Auto                     AutoPad
	Top, Bottom, Left, Right int
}

// Geometry is a windowed operator's sizes, with every default and padding
// rule resolved. Tap t of output o reads position o·Stride − Before + t·Dilation.
type Geometry struct {
	Batch             int
	Channels, Filters int // of the input and of the output
	Groups            int
	In, Window, Out   HW
	Stride, Dilation  HW
	Before, After     HW // padding: top and left, bottom and right
}

var axisNames = [2]string{"height", "width"}

// maxStep bounds strides, dilations, windows and pads, so that the product of
// two of them cannot overflow.
const maxStep = math.MaxInt32

// image starts a Geometry from a batch of images.
func (c *checker) image(input Spec, layout Layout) (g Geometry) {
	s := input.Shape
	switch {
	case layout > NHWC:
		c.fail("layout", "%v must be nchw or nhwc", layout)
	case len(s) != 4:
		c.fail("input", "has shape %v; layout %v needs 4 axes", s, layout)
	case layout == NHWC:
		g = Geometry{Batch: s[0], Channels: s[3], In: HW{s[1], s[2]}}
	default:
		g = Geometry{Batch: s[0], Channels: s[1], In: HW{s[2], s[3]}}
	}
	g.Filters, g.Groups = g.Channels, g.Channels
	return g
}

func (g Geometry) outputShape(layout Layout) Shape {
	if layout == NHWC {
		return Shape{g.Batch, g.Out[0], g.Out[1], g.Filters}
	}
	return Shape{g.Batch, g.Filters, g.Out[0], g.Out[1]}
}

func (g Geometry) extent(axis int) int { return (g.Window[axis]-1)*g.Dilation[axis] + 1 }

// steps checks the window's settings and stores them in g, with the explicit pads.
func (c *checker) steps(g *Geometry, stride, dilation HW, p Padding) bool {
	c.enum("padding", uint8(p.Auto), autoPadNames)
	g.Before, g.After = HW{p.Top, p.Left}, HW{p.Bottom, p.Right}
	if p.Auto != Explicit && p != (Padding{Auto: p.Auto}) {
		c.fail("padding", "is %v but also has amounts; give one or the other", p.Auto)
	}
	for axis := range 2 {
		c.between("window", g.Window[axis], 1)
		c.between("padding", g.Before[axis], 0)
		c.between("padding", g.After[axis], 0)
		g.Stride[axis] = c.oneIfZero("stride", stride[axis])
		g.Dilation[axis] = c.oneIfZero("dilation", dilation[axis])
	}
	return c.ok()
}

func (c *checker) between(field string, v, least int) {
	if v < least || v > maxStep {
		c.fail(field, "%d must be between %d and %d", v, least, maxStep)
	}
}

func (c *checker) oneIfZero(field string, v int) int {
	if v == 0 {
		return 1
	}
	c.between(field, v, 1)
	return v
}

// autoPad replaces the pads of one axis by those of the rule, if there is one.
func (g *Geometry) autoPad(axis int, rule AutoPad) {
	if rule == Full {
		g.Before[axis], g.After[axis] = g.extent(axis)-1, g.extent(axis)-1
		return
	}
	// The last of the ⌈n/s⌉ windows starts (n−1) mod s cells before the last cell.
	g.splitPad(axis, rule, max(0, g.extent(axis)-1-(g.In[axis]-1)%g.Stride[axis]))
}

func (g *Geometry) splitPad(axis int, rule AutoPad, total int) {
	small := total >> 1
	switch rule {
	case SameUpper:
		g.Before[axis], g.After[axis] = small, total-small
	case SameLower:
		g.Before[axis], g.After[axis] = total-small, small
	}
}

// slide completes g, whose In and Window are set, with the output size.
func (c *checker) slide(g *Geometry, stride, dilation HW, p Padding) {
	if !c.steps(g, stride, dilation, p) {
		return
	}
	for axis := range 2 {
		c.slideAxis(g, axis, p.Auto, false)
	}
}

// slideAxis pads one axis and counts its outputs. With ceil it rounds up,
// unless the last window would then start past the input.
func (c *checker) slideAxis(g *Geometry, axis int, rule AutoPad, ceil bool) {
	g.autoPad(axis, rule)
	c.between("padding", g.After[axis], 0)
	room := g.In[axis] + g.Before[axis] + g.After[axis] - g.extent(axis)
	if ceil {
		room += g.Stride[axis] - 1
	}
	if room < 0 {
		c.windowTooLarge(*g, axis)
	}
	g.Out[axis] = room/g.Stride[axis] + 1
	if ceil && (g.Out[axis]-1)*g.Stride[axis] >= g.In[axis]+g.Before[axis] {
		g.Out[axis]--
	}
}

func (c *checker) windowTooLarge(g Geometry, axis int) {
	c.fail("window", "spans %d cells (%d taps at dilation %d), more than the padded input's %s of %d",
		g.extent(axis), g.Window[axis], g.Dilation[axis], axisNames[axis], g.In[axis]+g.Before[axis]+g.After[axis])
}

package ops

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/window"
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

// String returns the name that case files use.
func (a AutoPad) String() string { return enumName(window.RuleNames, a) }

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

// windowed is an operator with a Geometry.
type windowed interface {
	pointer
	// size tells c of any rule that the operator breaks. Its results count only if there is none.
	size(c *checker, inputs []Spec) (Geometry, Spec)
}

func outputOf[Op windowed](op Op, inputs []Spec) (Spec, error) {
	_, output, err := checkWindowed(op, inputs)
	return output, err
}

func geometryOf[Op windowed](op Op, inputs []Spec) (Geometry, error) {
	g, _, err := checkWindowed(op, inputs)
	return g, err
}

func checkWindowed[Op windowed](op Op, inputs []Spec) (Geometry, Spec, error) {
	var none Op
	if op == none {
		return Geometry{}, Spec{}, errNilOperator()
	}
	c := checker{op: op}
	g, output := op.size(&c, inputs)
	if _, err := c.result(output); err != nil {
		return Geometry{}, Spec{}, err
	}
	return g, output, nil
}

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

// slide completes g, whose In and Window are set, as the window of a convolution.
func (c *checker) slide(g Geometry, stride, dilation HW, p Padding) Geometry {
	w := window.Plane(g.In, g.Window, stride, dilation, p)
	c.report(w.Slide())
	return window.With(g, w.Axes...)
}

// pool sizes either kind of pooling, from the settings that both have.
func (c *checker) pool(op *MaxPool2D, inputs []Spec) (g Geometry, output Spec) {
	if !c.ok() {
		return g, output
	}
	g = c.image(inputs[0], op.Layout)
	w := window.Plane(g.In, op.Window, op.Stride, op.Dilation, op.Padding)
	c.report(w.Pool(op.CeilMode))
	g, output = window.With(g, w.Axes...), inputs[0]
	output.Shape = g.outputShape(op.Layout)
	return g, output
}

// report takes over an error of package window, if there is one.
func (c *checker) report(err error) {
	if problem, ok := errors.AsType[*window.Error](err); ok {
		c.fail(problem.Field, "%s", problem.Reason)
	}
}

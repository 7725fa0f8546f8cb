package ops

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
)

// Pad adds cells around its one input, of any type. A negative amount crops,
// and the crop comes first: modes extend what is left.
type Pad struct {
	// Padding holds {before, after} for each axis. Empty means none.
	Padding [][2]int
	Mode    PadMode
	Value   float64 // the constant of PadConstant
	// Layout matters only if it is NC4HW4. The input and output are then
	// packed, Padding applies to the logical N, C, H and W, and the output's
	// unused lanes are zero.
	Layout   Layout
	Channels int // the logical C of an NC4HW4 input
}

// PadMode says what lies outside an axis. The names are NumPy's, and each
// holds for a pad of any width.
type PadMode uint8

// The modes, each shown padding 1 2 3 by two cells a side.
const (
	PadConstant  PadMode = iota // v v 1 2 3 v v
	PadReflect                  // 3 2 1 2 3 2 1
	PadSymmetric                // 2 1 1 2 3 3 2
	PadEdge                     // 1 1 1 2 3 3 3
	PadWrap                     // 2 3 1 2 3 1 2
)

var padModeNames = []string{"constant", "reflect", "symmetric", "edge", "wrap"}

// String returns the name that case files use.
func (m PadMode) String() string { return enumName(padModeNames, m) }

// Name returns "pad".
func (*Pad) Name() string { return "pad" }

func (*Pad) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Pad) Output(inputs ...Spec) (Spec, error) {
	if op == nil {
		return Spec{}, errNilOperator()
	}
	c := checker{op: op}
	c.enum("pad_mode", uint8(op.Mode), padModeNames)
	c.enum("layout", uint8(op.Layout), layoutNames)
	if !c.inputs(inputs, 1) {
		return Spec{}, c.err
	}
	output := inputs[0]
	if !output.DType.Holds(op.Value) {
		c.fail("value", "%v does not fit the input's type, %v", op.Value, output.DType)
	}
	shape := c.logicalShape(op, output.Shape)
	if len(op.Padding) != 0 && len(op.Padding) != len(shape) {
		c.fail("padding", "has %d [before, after] pairs; shape %v needs %d", len(op.Padding), shape, len(shape))
	}
	if !c.ok() {
		return Spec{}, c.err
	}
	for axis, pad := range op.Padding {
		c.report(window.CheckRange("padding", pad[0], -window.MaxStep))
		c.report(window.CheckRange("padding", pad[1], -window.MaxStep))
		kept, padded := shape[axis]+min(pad[0], 0)+min(pad[1], 0), shape[axis]+pad[0]+pad[1]
		if kept < 0 || padded < 1 || kept == 0 && op.Mode != PadConstant {
			c.fail("padding", "%v crops away all %d cells of axis %d; leave at least one", pad, shape[axis], axis)
		}
		shape[axis] = padded
	}
	if op.Layout == NC4HW4 {
		shape = Shape{shape[0], (shape[1] + 3) / 4, shape[2], shape[3], 4}
	}
	output.Shape = shape
	return c.result(output)
}

// logicalShape returns a copy of the axes that Padding applies to.
func (c *checker) logicalShape(op *Pad, s Shape) Shape {
	switch {
	case len(s) == 0:
		c.fail("input", "is a scalar; it needs at least one axis")
	case op.Layout != NC4HW4 && op.Channels != 0:
		c.fail("channels", "%d is only for layout nc4hw4", op.Channels)
	case op.Layout != NC4HW4:
		return slices.Clone(s)
	case len(s) != 5 || s[4] != 4:
		c.fail("input", "has shape %v; layout nc4hw4 needs [N, ⌈C/4⌉, H, W, 4]", s)
	case op.Channels <= 4*(s[1]-1) || op.Channels > 4*s[1]:
		c.fail("channels", "%d must be %d to %d, to fill the input's %d blocks of 4", op.Channels, 4*s[1]-3, 4*s[1], s[1])
	default:
		return Shape{s[0], op.Channels, s[2], s[3]}
	}
	return nil
}

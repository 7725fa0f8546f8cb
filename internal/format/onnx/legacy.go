package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// elementNames are the types as a Cast spelled them before operator set 6, by number.
var elementNames = []string{
	"UNDEFINED", "FLOAT", "UINT8", "INT8", "UINT16", "INT16", "INT32", "INT64",
	"STRING", "BOOL", "FLOAT16", "DOUBLE", "UINT32", "UINT64",
}

// modernize gives the attributes of the first operator sets their later names and types.
func (n *node) modernize() {
	a := n.attributes
	switch n.op {
	case "Pad":
		_, modern := a["pads"]
		if old, ok := a["paddings"]; ok && !modern {
			a["pads"] = old
			delete(a, "paddings")
		}
	case "Cast":
		if number := slices.Index(elementNames, a["to"].text); number >= 0 {
			a["to"] = attribute{ints: []int{number}}
		}
	case "Upsample":
		if scales := slices.Concat(a["height_scale"].floats, a["width_scale"].floats); scales != nil {
			a["scales"] = attribute{floats: append([]float64{1, 1}, scales...)}
		}
	}
}

// alignSecond handles a second operand that starts at an axis of the first, in
// place of ending where that ends. Before operator set 7 the attribute axis
// said so, and a PRelu had one slope for each channel. The operand gets axes of
// length 1 behind its own.
func (c *call) alignSecond() error {
	x, y := c.in[0], c.input(1)
	if y == nil || y.shape == nil {
		return nil
	}
	_, named := c.attributes["axis"]
	perChannel := c.op == "PRelu" && c.opset < 7 && len(y.shape) == 1 && y.shape[0] == at(x.shape, 1)
	if !named && !perChannel {
		return nil
	}
	axis, err := c.axis(1)
	if err != nil {
		return err
	}
	behind := len(x.shape) - axis - len(y.shape)
	switch {
	case behind == 0 || y.shape.Len() == 1:
		return nil
	case behind < 0:
		return c.errorf("cannot fit %v into %v from axis %d on", y.shape, x.shape, axis)
	case !y.constant:
		return c.errorf("broadcasts %q from axis %d on, which is followed only for a constant", y.name, axis)
	}
	aligned := *y
	aligned.shape = slices.Concat(y.shape, slices.Repeat(ops.Shape{1}, behind))
	if y.load != nil {
		aligned.load = func() (ops.AnyTensor, error) {
			t, err := y.load()
			if err != nil {
				return nil, err
			}
			return t.Reshape(aligned.shape, ops.Quantization{}), nil
		}
	}
	c.in[1] = &aligned
	return nil
}

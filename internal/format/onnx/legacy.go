package onnx

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
)

// modernize gives the attributes of the first operator sets their later names and types.
func (n *node) modernize() {
	a := n.attributes
	if !isStandard(n.domain) {
		return
	}
	switch n.op {
	case "Pad":
		_, modern := a["pads"]
		if old, ok := a["paddings"]; ok && !modern {
			a["pads"] = old
			delete(a, "paddings")
		}
	case "Cast":
		if number := slices.Index(elementNames, strings.ToLower(a["to"].text)); number >= 0 {
			a["to"] = attribute{ints: []int{number}}
		}
	case "Upsample":
		if scales := slices.Concat(a["height_scale"].floats, a["width_scale"].floats); scales != nil {
			a["scales"] = attribute{floats: append([]float64{1, 1}, scales...)}
			delete(a, "height_scale")
			delete(a, "width_scale")
		}
	}
}

// second returns a second operand. Before operator set 7 it could start at the first one's
// attribute axis, in place of ending where that ends. It then gets axes of length 1 behind its own.
func (c *call) second() value {
	c.ignore("broadcast")
	x, y := c.in[0], c.input(1)
	if len(c.in) > 2 {
		return c.fail("has %d inputs; it takes 2", len(c.in))
	}
	if !c.has("axis") {
		return y
	}
	axis := c.axis(x, 0)
	switch behind := len(x.Shape) - axis - len(y.Shape); {
	case y.Shape.Len() == 1:
		return y
	case behind < 0:
		return c.fail("cannot fit %v into %v from axis %d on", y.Shape, x.Shape, axis)
	default:
		return view(y, slices.Concat(y.Shape, dims.Ones(behind))...)
	}
}

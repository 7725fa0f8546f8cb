package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/ops"
)

// Trait is a set of facts about an operator, which it declares.
type Trait uint16

// The traits.
const (
	Windowed    Trait = 1 << iota // it has Sizes, and a stride, a dilation and a padding
	Convolution                   // its window's terms are products with the tensor of the role Weights
	Transposed                    // its window lies on the output
	Pooling                       // each window reads one channel, and passes over the padding
	Elementwise                   // its operands broadcast
	Padding                       // it only copies its input, and adds a border
	Moving                        // each output is a copy of an input's cell
	Matrix                        // it is a matrix product, with the tensor of the role Weights or a second input
	// Expected marks the operators that a verify target may be sent unasked. Targets
	// were written for those of the first release, so no other ever gets this trait.
	Expected
	Differentiable // it has a gradient
	Backward       // it is the gradient of its Forward
)

// Is reports whether the operator has any of some traits.
func (o *Operator) Is(traits Trait) bool { return o.Traits&traits != 0 }

// Is reports whether a valid case's operator has any of some traits.
func Is(c ops.Case, traits Trait) bool { return Of(c).Is(traits) }

// Families are the headings under which the operators are listed.
var Families = []string{"Operators with a window", "Operators that compute", "Operators that only move cells"}

// Family returns the operator's place among Families.
func (o *Operator) Family() int {
	switch {
	case o.Is(Windowed):
		return 0
	case o.Is(Moving | Padding):
		return 2
	}
	return 1
}

// Role is what a tensor is for, which decides what values suit it.
type Role uint8

// The roles.
const (
	Data    Role = iota // an image or an operand
	Weights             // a kernel
	Bias
	Mask     // live where nonzero
	Divisor  // must not be zero
	Constant // any other tensor that belongs to the operator, such as a mean
	Variance // a Constant that is positive
	Index    // positions along an axis of another tensor
)

// IsConstant reports whether a tensor of this role belongs to the operator, and is no input.
func (r Role) IsConstant() bool { return r == Weights || r == Bias || r == Constant || r == Variance }

// roles declares, in a recipe, the tensors that are not Data.
type roles map[string]Role

func (r roles) role(name string) Role { return r[name] }

// Role returns what one of the operator's tensors is for, under its default settings.
func (o *Operator) Role(name string) Role { return o.recipe().role(name) }

// TensorOf returns a valid case's first tensor of a role, or nil.
func TensorOf(c ops.Case, role Role) (ops.AnyTensor, Form) {
	d := Open(c)
	for _, form := range d.Forms() {
		if form.Role == role {
			return d.Tensor(form.Name)
		}
	}
	return nil, Form{}
}

// OutputForm describes a valid case's output, whose axes are those of its first tensor.
// A gradient is stored as the tensor that it belongs to.
func OutputForm(c ops.Case) Form {
	if op, ok := c.Op.(*ops.Gradient); ok {
		_, form := Open(Forward(c)).Tensor(op.Input)
		form.Name, form.Role, form.Inner = "output", Data, 0
		return form
	}
	spec, first := Output(c), Open(c).Forms()[0]
	switch first.Axes {
	case "":
		return plainForm("output", Data, spec, spec.Shape)
	case packedAxes:
		channels := c.Op.(*ops.Pad).Padding[1] // No other operator takes that layout.
		shape := slices.Clone(spec.Shape[:4])
		shape[1] = channels[0] + first.Shape[1] + channels[1]
		return ImageForm("output", spec, shape, ops.NC4HW4)
	}
	if len(first.Axes) == 2 { // a mask
		return permutedForm("output", Data, spec, spec.Shape, first.Axes, first.Axes)
	}
	logical, layout := letters("nchw", len(spec.Shape)-2), ops.NCHW
	if first.Axes != logical {
		layout = ops.NHWC
	}
	return spatialForm("output", Data, spec, reorder(spec.Shape, first.Axes, logical), "nchw", layout.String())
}

// Sizes returns those of a valid case, if its operator is Windowed.
func Sizes(c ops.Case) (spatial.Sizes, bool) {
	if !Is(c, Windowed) {
		return spatial.Sizes{}, false
	}
	return spatial.Of(c.Op, c.Inputs[0].Spec())
}

// Geometry is Sizes along the last two axes. One axis alone is the columns of one row.
func Geometry(c ops.Case) (ops.Geometry, bool) {
	s, ok := Sizes(c)
	if !ok {
		return ops.Geometry{}, false
	}
	return s.Geometry(), true
}

// The causes that fit families of operators.
const (
	windowCauses = "input_layout dilation padding_split window"
	poolCauses   = windowCauses + " ceil_mode pad_mode output_layout pool_kind pitch"
	filterCauses = "kernel_layout kernel_flip bias weights channel_order output_layout"
	convCauses   = windowCauses + " " + filterCauses + " activation pad_mode pitch"
	// Those of a convolution that also takes 8-bit codes.
	codedConvCauses = convCauses + " channel_scale rounding pad_value saturation quantization"
)

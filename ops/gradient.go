package ops

import (
	"errors"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/sealed"
)

// Gradient is the backward pass of the operator Of: the gradient with respect to x, one
// of its tensors. It takes the inputs of Of and then one more, upstream, which has the type
// and shape of that operator's output y:
//
//	gradient[i] = Σ upstream[o] · ∂y[o]/∂x[i]
//
// The result has the shape and layout of x. Every tensor but a mask is of floats.
// The gradient of a convolution's weights is
//
//	ref.Run(&ops.Gradient{Of: conv, Input: "kernel"}, input, upstream)
//
// A max pool gives a window's upstream to the first of its largest taps. The slope
// of ReLU at 0 is 0, and every other kink has the slope that PyTorch gives it.
type Gradient struct {
	// Of is a convolution of any kind, a pool, a [Pad], a [MatMul], a [Resize] or an [Elemwise].
	Of Operator
	// Input names x: "input", "kernel", "bias", or for an Elemwise or a MatMul, an operand from "a" to "f".
	Input string
}

// Name returns "gradient". Case files and commands give the name of Of, with the parameter grad.
func (*Gradient) Name() string { return "gradient" }

func (op *Gradient) inputNames() []string {
	return append(slices.Clone(op.Of.inputNames()), "upstream")
}

// Output implements [Operator].
func (op *Gradient) Output(inputs ...Spec) (Spec, error) {
	if op == nil {
		return Spec{}, errNilOperator()
	}
	if err := op.checkOf(len(inputs)); err != nil {
		return Spec{}, err
	}
	last := len(inputs) - 1
	output, err := op.Of.Output(inputs[:last]...)
	if err != nil {
		return Spec{}, err
	}
	c := checker{op: op.Of}
	x := op.find(&c, inputs[:last])
	if !output.DType.IsFloat() {
		c.fail("grad", "needs an output of floats, and this one is %v", output.DType)
	}
	if upstream := inputs[last]; upstream.check() != nil {
		c.fail("upstream", "%v", upstream.check())
	} else if upstream.DType != output.DType || !slices.Equal(upstream.Shape, output.Shape) {
		c.fail("upstream", "is %v; it must be like the output, %v", upstream, output)
	}
	return c.result(Spec{DType: x.DType, Shape: slices.Clone(x.Shape)})
}

// validate checks the tensors themselves, each under its own name.
func (op *Gradient) validate(inputs []AnyTensor) error {
	if err := op.checkOf(len(inputs)); err != nil {
		return err
	}
	last := len(inputs) - 1
	if err := Validate(op.Of, inputs[:last]...); err != nil {
		return err
	}
	c := checker{op: op.Of}
	if errors.Is(sealed.Check(inputs[last]), sealed.ErrNil) {
		output, _ := op.Of.Output(Specs(inputs[:last]...)...)
		c.fail("upstream", "is missing; grad needs one like the output, %v", output)
	}
	if !c.tensor("upstream", inputs[last]) {
		return c.err
	}
	_, err := op.Output(Specs(inputs...)...)
	return err
}

// checkOf refuses an operator that has no gradient, and too few inputs for any.
func (op *Gradient) checkOf(inputs int) error {
	if err := sealed.Check(op.Of); err != nil {
		return &ParamError{Op: op.Name(), Field: "of", Reason: err.Error()}
	}
	c := checker{op: op.Of}
	if _, _, ok := constantsOf(op.Of); !ok {
		c.fail("grad", "is only for the convolutions, the pools, pad, matmul, resize and elemwise")
	} else if inputs < 2 {
		c.fail("upstream", "is missing; it follows the operator's own inputs")
	}
	return c.err
}

// constantsOf returns those of an operator that has a gradient. Either may be nil.
func constantsOf(op Operator) (kernel, bias AnyTensor, ok bool) {
	switch op := op.(type) {
	case *Conv2D:
		return op.Kernel, op.Bias, true
	case *DepthwiseConv2D:
		return op.Kernel, op.Bias, true
	case *MaskConv:
		return op.Kernel, op.Bias, true
	case *Conv:
		return op.Kernel, op.Bias, true
	case *ConvTranspose2D:
		return op.Kernel, op.Bias, true
	case *ConvTranspose:
		return op.Kernel, op.Bias, true
	case *MatMul:
		return op.Kernel, op.Bias, true
	case *MaxPool2D, *MaxPool, *AvgPool2D, *AvgPool, *Pad, *Resize, *Elemwise:
		return nil, nil, true
	}
	return nil, nil, false
}

// find returns the tensor that Input names, among those of a valid operator, and checks that all are floats.
func (op *Gradient) find(c *checker, inputs []Spec) Spec {
	names, specs := slices.Clone(op.Of.inputNames()[:len(inputs)]), slices.Clone(inputs)
	selector := slices.Index(names, "mask")
	if elemwise, ok := op.Of.(*Elemwise); ok && elemwise.Mode == Where {
		selector = 0
	}
	if selector >= 0 {
		if names[selector] == op.Input {
			c.fail("grad", "%q only selects, and has no gradient", op.Input)
		}
		names, specs = slices.Delete(names, selector, selector+1), slices.Delete(specs, selector, selector+1)
	}
	kernel, bias, _ := constantsOf(op.Of)
	if kernel != nil {
		names, specs = append(names, "kernel"), append(specs, kernel.Spec())
	}
	if bias != nil {
		names, specs = append(names, "bias"), append(specs, bias.Spec())
	}
	for i, spec := range specs {
		if !spec.DType.IsFloat() {
			c.fail("grad", "needs floats, and %s is %v", names[i], spec.DType)
		}
	}
	i := slices.Index(names, op.Input)
	if i < 0 {
		c.fail("grad", "%q must name a tensor that the case has: %s", op.Input, strings.Join(names, ", "))
		return Spec{}
	}
	return specs[i]
}

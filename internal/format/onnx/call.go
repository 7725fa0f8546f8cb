package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// call is one node with its inputs, and what its rule finds out.
type call struct {
	*reader
	*node
	in []*value // nil where left out

	out    value
	shapes []ops.Shape // of each output, if they differ
	step   field.Step
	work   float64
	// build and fold take the data of the inputs, which is nil where left out.
	build  func(in []ops.AnyTensor) (ops.Case, error)
	fold   func(in []ops.AnyTensor) (ops.AnyTensor, error)
	noCase error
	// badSetting is the first setting that could not be read, and counted as absent. It overrides what the rule finds.
	badSetting error
}

func (c *call) infer() error {
	op, known := operators[c.op]
	if !known {
		op, known = elementwise[c.op]
	}
	// Quant is QONNX's, whose domain has had several names.
	if !known || !isStandard(c.domain) && c.op != "Quant" && c.op != "BipolarQuant" {
		return fmt.Errorf("the operator %s of %q is not known", c.op, c.outputs[0])
	}
	if c.op == "Constant" {
		return op.rule(c)
	}
	if c.input(0) == nil {
		return c.errorf("has no input")
	}
	if err := c.checkSignature(op); err != nil {
		return err
	}
	for _, v := range append(c.activations(), c.in[0]) {
		if v.shape == nil {
			return errors.New(v.why)
		}
	}
	if !isStatic(c.in[0].shape) && !c.in[0].constant || len(c.in[0].shape) > maxRank {
		return c.errorf("reads the unusable shape %v", c.in[0].shape)
	}
	c.out.element, c.out.shape = c.in[0].element, slices.Clone(c.in[0].shape)
	err := op.rule(c)
	return cmp.Or(c.badSetting, err)
}

func (c *call) refuse(err error) { c.badSetting = cmp.Or(c.badSetting, err) }

func (c *call) checkOperand(v *value) error {
	if v == nil {
		return c.errorf("has an operand left out")
	} else if v.shape == nil {
		return errors.New(v.why)
	}
	return nil
}

func (c *call) errorf(format string, args ...any) error {
	return fmt.Errorf("%s %q %s", c.op, c.outputs[0], fmt.Sprintf(format, args...))
}

// at returns list[i], or the zero value past the end.
func at[T any](list []T, i int) (item T) {
	if i < len(list) {
		item = list[i]
	}
	return item
}

func (c *call) input(i int) *value { return at(c.in, i) }

func (c *call) activations() []*value {
	return slices.DeleteFunc(slices.Clone(c.in), func(v *value) bool { return v == nil || v.constant })
}

func (c *call) integer(name string, otherwise int) int {
	if a, ok := c.attributes[name]; ok {
		return at(a.ints, 0)
	}
	return otherwise
}

func (c *call) text(name, otherwise string) string { return cmp.Or(c.attributes[name].text, otherwise) }

// small returns the data of the i-th input, which decides a shape. It is nil
// if that input is left out or empty.
func (c *call) small(i int) (t ops.AnyTensor) {
	const most = 1 << 12
	var err error
	switch v := c.input(i); {
	case v == nil || v.shape.Len() == 0:
	case !v.constant:
		err = c.errorf("depends on the values of %q, which are known only when the model runs", v.name)
	case v.load == nil:
		err = errors.New(v.why)
	case v.peak > most:
		err = c.errorf("takes its settings from a tensor of more than %d values", most)
	default:
		t, err = v.load()
	}
	c.refuse(err)
	return t
}

func listOf[T any](t ops.AnyTensor, get func(ops.AnyTensor, int) T) (list []T) {
	for i := 0; t != nil && i < t.Spec().Shape.Len(); i++ {
		list = append(list, get(t, i))
	}
	return list
}

// ints returns a setting that was an attribute in older operator sets, and is the i-th input in newer ones.
func (c *call) ints(name string, i int) []int {
	if a, ok := c.attributes[name]; ok {
		return a.ints
	}
	return listOf(c.small(i), func(t ops.AnyTensor, i int) int { return int(t.Int(i)) })
}

// resolve counts negative axes from the end.
func (c *call) resolve(rank int, axes ...int) ([]int, error) {
	var resolved []int
	for _, axis := range axes {
		if axis < -rank || axis >= rank || slices.Contains(resolved, (axis+rank)%rank) {
			return nil, c.errorf("has axes %v; each must be a different one of %d", axes, rank)
		}
		resolved = append(resolved, (axis+rank)%rank)
	}
	return resolved, nil
}

func (c *call) axis(otherwise int) (int, error) {
	axes, err := c.resolve(len(c.in[0].shape), c.integer("axis", otherwise))
	return at(axes, 0), err
}

// axes returns the axes that a node names, or all of them if it names none.
func (c *call) axes(i int) []int {
	axes, err := c.resolve(len(c.in[0].shape), c.ints("axes", i)...)
	c.refuse(err)
	if len(axes) == 0 {
		return span(0, len(c.in[0].shape))
	}
	return axes
}

func span(from, to int) (axes []int) {
	for axis := from; axis < to; axis++ {
		axes = append(axes, axis)
	}
	return axes
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(axis int) bool { return slices.Contains(b, axis) })
}

// follow makes the node a step from x, with rows and columns on the given axes
// of the output. The step starts as a 1×1 window.
func (c *call) follow(kind field.Kind, x *value, plane []int) {
	if len(x.plane) == 0 {
		c.step = field.Step{Kind: field.Flat, Why: x.why}
		return
	}
	c.out.plane = plane
	one := ops.HW{1, 1}
	g := ops.Geometry{In: x.size(), Out: c.out.size(), Window: one, Stride: one, Dilation: one}
	c.step = field.Step{Kind: kind, Geometry: g}
}

// unknownStep says why the field is not followed, though the shape is known.
func (c *call) unknownStep(format string, args ...any) {
	c.step = field.Step{Why: c.errorf(format, args...).Error()}
	c.out.plane = usualPlane(len(c.out.shape))
}

func (c *call) flatten() {
	c.step, c.out.plane = field.Step{Kind: field.Flat, Why: c.errorf("leaves no rows and columns").Error()}, nil
}

// data returns a copy of each constant input's data, and asks for the others'.
func (c *call) data(activation model.Activations) ([]ops.AnyTensor, error) {
	in := make([]ops.AnyTensor, len(c.in))
	for i, v := range c.in {
		if v == nil || v.shape.Len() == 0 {
			continue
		}
		err := c.options.Limits.CheckShape(v.shape)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%q: %w", v.name, err)
		case v.constant:
			if in[i], err = v.load(); err == nil {
				in[i] = in[i].Clone()
			}
		default:
			in[i], err = activation(v.export())
		}
		if err != nil {
			return nil, err
		}
		if got, want := in[i].Spec(), v.export().Spec; got.DType != want.DType || !slices.Equal(got.Shape, want.Shape) {
			return nil, fmt.Errorf("%q is %v, but the model needs %v", v.name, got, want)
		}
	}
	if at(in, 0) == nil && c.op != "Concat" && c.op != "ConstantOfShape" {
		return nil, c.errorf("reads an empty tensor")
	}
	return in, nil
}

func (c *call) newCase(activation model.Activations) (ops.Case, error) {
	in, err := c.data(activation)
	if err != nil {
		return ops.Case{}, err
	}
	built, err := c.build(in)
	if err != nil {
		return ops.Case{}, err
	}
	built.Name = c.outputs[0]
	return built, catalog.Admit(built, c.options.Limits)
}

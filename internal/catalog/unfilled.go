package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/fill"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// Unfilled is a tensor that has a Spec and a rule for its values, but no data yet. A few bytes of text
// can ask for gigabytes, so its case is held to the limits first. Filled, Operator.Fill and Replace make
// the values; Convert and Relabel leave it unfilled.
type Unfilled struct {
	ops.AnyTensor // hollow
	untyped       bool
	fill          func() (ops.AnyTensor, error)
}

// hollow returns a tensor without data.
func hollow(spec ops.Spec) ops.AnyTensor { return rawmem.Over(spec, nil) }

func isHollow(t ops.AnyTensor) bool {
	spec := t.Spec()
	return len(rawmem.Bytes(t.Reshape(spec.Shape, spec.Quantization))) == 0
}

// Defer returns an Unfilled, whose values will be [Untyped] if that is asked for.
func Defer(spec ops.Spec, rule Rule, untyped bool) (ops.AnyTensor, error) {
	// With each length cut to 1, a shape breaks the same rules, and takes no memory.
	probe := ops.Spec{Shape: slices.Clone(spec.Shape)}
	for axis, length := range probe.Shape {
		probe.Shape[axis] = min(length, 1)
	}
	if _, err := ops.New(probe); err != nil {
		return ops.New(spec)
	}
	return Unfilled{hollow(spec), untyped, func() (ops.AnyTensor, error) { return fill.New(spec, rule) }}, nil
}

// Filled returns a tensor with its values.
func Filled(t ops.AnyTensor) (ops.AnyTensor, error) {
	u, ok := t.(Unfilled)
	if !ok {
		return t, nil
	}
	t, err := u.fill()
	if err == nil {
		t, err = Convert(t, u.Spec().DType)
	}
	if err != nil {
		return nil, err
	}
	t = t.Reshape(u.Spec().Shape, u.Spec().Quantization)
	if u.untyped {
		return Untyped{AnyTensor: t}, nil
	}
	return t, nil
}

// Fill returns a user's tensors with their values, unless their case is past the limits.
// It leaves any other fault for Build or Complete to report.
func (o *Operator) Fill(given Tensors, settings []Setting, limits limit.Limits) (Tensors, error) {
	shapes := hollowed(given)
	r, err := o.configure(shapes, settings)
	if err != nil {
		return nil, err
	}
	if err := checkLimits(r, limits, shapes, withMissing(r, shapes)); err != nil {
		return nil, err
	}
	tensors := Tensors{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if tensors[name], err = Filled(given[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return tensors, nil
}

func hollowed(given Tensors) Tensors {
	shapes := Tensors{}
	for name, t := range given {
		shapes[name] = hollow(t.Spec())
		if u, _ := t.(Untyped); isUntyped(t) {
			shapes[name] = Untyped{shapes[name], u.Stencil}
		}
	}
	return shapes
}

// withMissing adds hollow tensors where Complete would make some up.
func withMissing(r recipe, shapes Tensors) Tensors {
	all := Tensors{}
	forms, _ := r.forms() // Building the case reports settings that conflict.
	for _, form := range forms {
		all[form.Name] = hollow(form.Spec)
	}
	maps.Copy(all, shapes)
	return all
}

// checkLimits holds to the limits the first set of hollow tensors that fit together, if any do.
func checkLimits(r recipe, limits limit.Limits, choices ...Tensors) error {
	for _, tensors := range choices {
		for _, asFloats := range []bool{false, true} {
			if c, ok := outline(r, prepared(r, tensors, asFloats), limits); ok {
				return withinLimits(c, limits)
			}
		}
	}
	return nil
}

// outline assembles a case of hollow tensors, and reports whether their shapes and types fit together.
// An operator checks the data of its kernel and bias, which therefore get zeros: untouched memory.
func outline(r recipe, tensors Tensors, limits limit.Limits) (c ops.Case, ok bool) {
	for name, t := range tensors {
		if role := RoleOf(name); role != Weights && role != Bias || !isHollow(t) {
			continue
		}
		if limits.CheckShape(t.Spec().Shape) != nil {
			return c, false
		}
		tensors[name], _ = ops.New(t.Spec()) // The operator refuses the nil of a bad shape.
	}
	c.Op, c.Inputs = r.assemble(tensors)
	if slices.Contains(c.Inputs, nil) {
		return c, false
	}
	_, err := c.Op.Output(ops.Specs(c.Inputs...)...)
	return c, err == nil
}

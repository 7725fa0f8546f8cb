package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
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

func isHollow(t ops.AnyTensor) bool { return len(rawmem.Bytes(unwrapped(t))) == 0 }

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

// Fill returns a user's tensors with their values, unless their shapes show that
// the case will be refused.
func (o *Operator) Fill(given Tensors, settings []Setting, limits limit.Limits) (Tensors, error) {
	shapes := hollowed(given)
	r, err := o.configure(shapes, settings)
	if err != nil {
		return nil, err
	}
	c, err := firstOutline(r, shapes, shapes, limits)
	if err == nil {
		err = cmp.Or(withinLimits(c, limits), checkRoomToFill(r, c, given))
	} else if !isCostly(given) {
		err = nil // Values may settle a type otherwise, so Build has the last word.
	}
	if err != nil {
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

// checkRoomToFill refuses a case that could not run once its inputs have taken their memory.
// Its outline already has the kernel's.
func checkRoomToFill(r recipe, c ops.Case, given Tensors) error {
	bytes := 0.0
	for name, t := range given {
		if _, unfilled := t.(Unfilled); unfilled && r.role(name) != Weights {
			bytes += limit.Bytes(t.Spec())
		}
	}
	return CheckMemory(c, bytes/float64(Output(c).Shape.Len()))
}

// isCostly reports whether some tensor takes long to fill, and no type hangs on
// the values, as that of untyped 8-bit codes does.
func isCostly(given Tensors) (costly bool) {
	for _, t := range given {
		if isUntyped(t) && hasQuantization(t) {
			return false
		}
		_, unfilled := t.(Unfilled)
		costly = costly || unfilled && t.Spec().Shape.Len() > 1<<24
	}
	return costly
}

func hollowed(given Tensors) Tensors {
	shapes := Tensors{}
	for name, t := range given {
		shapes[name] = hollow(t.Spec())
		if isUntyped(t) {
			u, _ := t.(Untyped)
			shapes[name] = Untyped{AnyTensor: shapes[name], Stencil: u.Stencil}
		}
	}
	return shapes
}

// firstOutline returns the case of some hollow tensors. If they do not fit together, it
// takes only those to keep, and adds hollow ones where Complete would make some up.
func firstOutline(r recipe, shapes, keep Tensors, limits limit.Limits) (ops.Case, error) {
	completed := Tensors{}
	forms, _ := r.forms() // Building the case reports settings that conflict.
	for _, form := range forms {
		completed[form.Name] = hollow(form.Spec)
	}
	maps.Copy(completed, keep)
	attempt := func(tensors Tensors) (ops.Case, error) { return outline(r, tensors, limits) }
	if c, err := fitted(r, shapes, attempt); err == nil {
		return c, nil
	}
	return fitted(r, completed, attempt)
}

// outline assembles a case of hollow tensors, and checks that their shapes and types fit together.
// An operator checks the data of its kernel and bias, which therefore get zeros: untouched memory.
func outline(r recipe, tensors Tensors, limits limit.Limits) (c ops.Case, err error) {
	for name, t := range tensors {
		if !r.role(name).IsConstant() {
			continue
		}
		if err = cmp.Or(limits.CheckShape(t.Spec().Shape), limit.CheckMadeUp(t.Spec())); err == nil {
			tensors[name], err = ops.New(t.Spec())
		}
		if err != nil {
			return c, fmt.Errorf("%s: %w", name, err)
		}
	}
	c.Op, c.Inputs = r.assemble(tensors)
	if slices.Contains(c.Inputs, nil) {
		return c, errors.New("an input is missing")
	}
	_, err = c.Op.Output(ops.Specs(c.Inputs...)...)
	return c, err
}

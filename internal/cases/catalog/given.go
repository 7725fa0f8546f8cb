package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

// Hint is what a tensor is wanted for, which settles what its spelling leaves open.
type Hint struct {
	Name   string // of the input
	Role   Role
	Layout ops.Layout // in which to store a colour picture
	Sides  int        // a lone length n stands for so many axes of that length, as in n×n
	Spec   ops.Spec   // the type and zero point around which to make up values
	// Remark, if set, hears of what was left out of the tensor, or could be read another way.
	Remark func(string)
}

// Tell passes on a remark, unless it is empty.
func (h Hint) Tell(remark string) {
	if h.Remark != nil && remark != "" {
		h.Remark(remark)
	}
}

// About returns a hint whose remarks start by naming their subject.
func (h Hint) About(subject string) Hint {
	outer := h
	h.Remark = func(remark string) { outer.Tell(subject + ": " + remark) }
	return h
}

// Hint describes one of the operator's tensors under a user's settings.
func (o *Operator) Hint(name string, settings []Setting) Hint {
	if o.Is(Backward) {
		return o.Forward.Hint(name, settings)
	}
	role := o.Role(name)
	hint := Hint{Name: name, Role: role, Layout: layoutIn(settings)}
	if o.Is(Windowed) && role != Bias {
		hint.Sides = cmp.Or(o.axes, 2)
	}
	return hint
}

// LayoutOf returns NHWC if a valid case stores its images so, and otherwise NCHW.
func LayoutOf(c ops.Case) ops.Layout { return layoutIn(SettingsOf(c)) }

func layoutIn(settings []Setting) (layout ops.Layout) {
	for _, s := range settings {
		if s.Name == "layout" && layoutParam(&layout).Set(s.Value) != nil {
			return ops.NCHW
		}
	}
	return layout
}

// completed adds the tensors that are not given, as the recipe's dimensions call
// for them. They keep the values of old ones where they can.
func completed(r recipe, given Tensors, old map[string]stored, limits limit.Limits) Tensors {
	forms, _ := r.forms() // Building the case reports settings that conflict.
	tensors := maps.Clone(given)
	for _, form := range forms {
		if tensors[form.Name] != nil || limits.CheckShape(form.Spec.Shape) != nil {
			continue
		}
		if t, err := conform(old[form.Name], form, Readable, false); err == nil {
			tensors[form.Name] = t
		}
	}
	return tensors
}

// Replace returns a valid case with another tensor under a name. If the other
// tensors do not fit it, they are resized, and keep what values they can. The
// tensor may be [Unfilled].
func Replace(c ops.Case, name string, t ops.AnyTensor, limits limit.Limits) (ops.Case, error) {
	d, tensors := Open(c), TensorsOf(c)
	if !slices.Contains(d.Operator.Tensors, name) {
		return c, fmt.Errorf("%s has no input named %s", d.Operator.Name, name)
	}
	tensors[name] = t
	r, alone := Open(c).recipe, hollowed(Tensors{name: t})
	r.adopt(unify(r, alone, false))
	if next, err := firstOutline(r, hollowed(tensors), alone, limits); err == nil {
		if err := withinLimits(next, limits); err != nil {
			return c, err
		}
	}
	t, err := Filled(t)
	if err != nil {
		return c, err
	}
	old := d.tensors[name].tensor
	if old != nil && !hasQuantization(t) && (isUntyped(t) || t.Spec().DType == old.Spec().DType) {
		t = Relabel(t, t.Spec().Shape, old.Spec().Quantization)
	}
	tensors[name] = t
	next, refusal := build(d.recipe, tensors)
	if refusal != nil {
		d = Open(c)
		d.recipe.adopt(Tensors{name: unify(d.recipe, tensors, false)[name]})
		if r, ok := forwardOf(d.recipe).(follower); ok {
			r.followInput()
		}
		if next, err = build(d.recipe, completed(d.recipe, Tensors{name: t}, d.tensors, limits)); err != nil {
			return c, refusal
		}
	}
	next.Name, next.Note = c.Name, c.Note
	return next, Admit(next, limits)
}

// AsOutput reads somebody's output for a valid case: untyped numbers take the
// output's type, and missing or extra axes of length 1 are overlooked.
func AsOutput(c ops.Case, t ops.AnyTensor) ops.AnyTensor {
	want := Output(c)
	if isUntyped(t) {
		t = firstThatHolds(t, want.DType)
	}
	shape := t.Spec().Shape
	if len(shape) != len(want.Shape) && slices.Equal(dims.Squeeze(shape), dims.Squeeze(want.Shape)) {
		return reshaped(t, want.Shape...)
	}
	return t
}

package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Draft is a case being changed. Set its parameters and dimensions in any
// order, and Case then reshapes the tensors to fit, keeping their values. The
// case that it was opened from never changes, but the two may share data.
type Draft struct {
	Operator *Operator
	Limits   limit.Limits
	// FromEnd makes an axis that shrinks lose its first cells and not its last.
	FromEnd bool

	recipe     recipe
	tensors    map[string]stored
	name, note string
}

// Draft starts a case from the default settings, with no values yet.
func (o *Operator) Draft() *Draft { return &Draft{Operator: o, recipe: o.recipe()} }

// Open starts a draft from a valid case. It takes no time per element.
func Open(c ops.Case) *Draft {
	d := Of(c).Draft()
	d.name, d.note, d.tensors = c.Name, c.Note, map[string]stored{}
	tensors := d.recipe.read(c)
	for _, form := range d.Forms() {
		d.tensors[form.Name] = stored{form, tensors[form.Name]}
	}
	return d
}

// Params returns the operator's parameters, bound to the draft. A Set may
// change which are Idle and what their ranges are, so ask again after one.
func (d *Draft) Params() []param.Param { return d.recipe.params() }

// Dims returns the types, lengths and quantization of the tensors, as Params does.
func (d *Draft) Dims() []param.Param { return d.recipe.dims() }

// Settings returns Dims and then Params.
func (d *Draft) Settings() []param.Param { return append(d.Dims(), d.Params()...) }

// Set changes one parameter or dimension.
func (d *Draft) Set(name, value string) error {
	return d.Operator.set(d.Settings(), Setting{name, value})
}

// Forms describes the tensors that the settings call for, or none if they conflict.
func (d *Draft) Forms() []Form {
	forms, _ := d.recipe.forms()
	return forms
}

// Tensor returns the named tensor as the draft was opened, with its form. The
// tensor is nil if the case has none. It must not be changed: Put a clone.
func (d *Draft) Tensor(name string) (ops.AnyTensor, Form) {
	return d.tensors[name].tensor, d.tensors[name].Form
}

// Put replaces a tensor by another of the same type and shape, or by nil so that Case makes it anew.
func (d *Draft) Put(name string, t ops.AnyTensor) {
	d.tensors[name] = stored{d.tensors[name].Form, t}
}

// Repair changes random settings until they fit together.
func (d *Draft) Repair() { d.recipe.repair() }

// repairedFor returns the case of a draft to which a user gave some settings. If it is of
// a simple recipe, whose repairs would undo those, they must fit as they are.
func (d *Draft) repairedFor(settings []Setting) (ops.Case, error) {
	given := func() (texts []string) {
		for _, s := range settings {
			if p, err := param.Find(d.Params(), s.Name); err == nil {
				texts = append(texts, p.Get())
			}
		}
		return texts
	}
	before := given()
	_, refusal := d.Case(Readable)
	d.Repair()
	if _, simple := d.recipe.(follower); simple && refusal != nil && !slices.Equal(given(), before) {
		return ops.Case{}, refusal
	}
	return d.Case(Readable)
}

// Shortcuts are simplifications that change several settings at once.
func (d *Draft) Shortcuts() []func() { return d.recipe.shortcuts() }

// Case builds and checks the case. Cells that did not exist come from values.
// Expect and Got are dropped, since they belong to the old settings.
func (d *Draft) Case(values Values) (ops.Case, error) {
	forms, err := d.recipe.forms()
	if err != nil {
		return ops.Case{}, err
	}
	tensors := Tensors{}
	for _, form := range forms {
		if err := d.Limits.CheckShape(form.Spec.Shape); err != nil {
			return ops.Case{}, fmt.Errorf("%s: %s: %w", d.Operator.Name, form.Name, err)
		}
		tensors[form.Name] = hollow(form.Spec)
	}
	c, err := outline(d.recipe, tensors, d.Limits)
	if err == nil {
		err = withinLimits(c, d.Limits)
	}
	if err != nil {
		return ops.Case{}, err
	}
	for _, form := range forms {
		if tensors[form.Name], err = conform(d.tensors[form.Name], form, values, d.FromEnd); err != nil {
			return ops.Case{}, fmt.Errorf("%s: %s: %w", d.Operator.Name, form.Name, err)
		}
	}
	c = ops.Case{Name: d.name, Note: d.note}
	c.Op, c.Inputs = d.recipe.assemble(tensors)
	if err := Admit(c, d.Limits); err != nil {
		return ops.Case{}, err
	}
	return c, nil
}

// Admit checks a case, and that its output, work and memory are within the limits.
func Admit(c ops.Case, limits limit.Limits) error {
	if err := ops.Validate(c.Op, c.Inputs...); err != nil {
		return err
	}
	return withinLimits(c, limits)
}

// withinLimits needs only the shapes of a case's inputs.
func withinLimits(c ops.Case, limits limit.Limits) error {
	if err := limits.CheckShape(Output(c).Shape); err != nil {
		return fmt.Errorf("%s: output %w", Of(c).Name, err)
	}
	if err := limits.CheckWork(Effort(c)); err != nil {
		return err
	}
	return CheckMemory(c, 0)
}

// TensorsOf returns a valid case's tensors by name.
func TensorsOf(c ops.Case) Tensors {
	tensors := Of(c).recipe().read(c)
	maps.DeleteFunc(tensors, func(_ string, t ops.AnyTensor) bool { return t == nil })
	return tensors
}

// SettingsOf returns the [Draft.Stated] parameters of a valid case.
func SettingsOf(c ops.Case) []Setting {
	var settings []Setting
	for _, p := range Open(c).Stated() {
		settings = append(settings, Setting{p.Name, p.Get()})
	}
	return settings
}

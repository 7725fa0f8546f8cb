package catalog

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// The parameter and the tensor that make a case a gradient.
const (
	Grad     = "grad"
	Upstream = "upstream"
)

// deriveGradient makes the entry of an operator's gradient. It has the operator's name, settings and
// tensors, and none of its traits. No list of operators has it, so it is only ever used on request.
func (o *Operator) deriveGradient() {
	if !o.Is(Differentiable) {
		return
	}
	namesCodes := func(set string) bool { return strings.Contains(set, "int8") }
	o.gradient = &Operator{
		Name: o.Name, Summary: "The gradient of " + o.Name, Traits: Backward, Forward: o,
		Tensors: append(slices.Clone(o.Tensors), Upstream),
		Aims:    slices.DeleteFunc(slices.Clone(o.Aims), namesCodes),
		Layers:  slices.DeleteFunc(slices.Clone(o.Layers), namesCodes),
		recipe:  func() recipe { return &gradient{recipe: o.recipe(), forward: o, input: o.Tensors[0]} },
		example: o.example, values: o.values, axes: o.axes,
		work: func(c ops.Case) float64 { return Work(Forward(c)) },
	}
}

// Gradient returns the entry of the operator's gradient, or nil if it has none.
func (o *Operator) Gradient() *Operator {
	if o.Is(Backward) {
		return o
	}
	return o.gradient
}

// For returns the entry that a user means: the gradient's, if they give grad or upstream.
func (o *Operator) For(settings []Setting, hasUpstream bool) (*Operator, error) {
	hasGrad := slices.ContainsFunc(settings, isGrad)
	switch {
	case !hasGrad && !hasUpstream:
		return o, nil
	case o.Gradient() == nil:
		return nil, errNoGradient(o)
	case !hasGrad:
		const reason = "needs grad, to name the tensor whose gradient is wanted"
		return nil, &ops.ParamError{Op: o.Name, Field: Upstream, Reason: reason}
	}
	return o.Gradient(), nil
}

func isGrad(s Setting) bool { return s.Name == Grad }

func errNoGradient(o *Operator) error {
	return fmt.Errorf("%s has no gradient here; the convolutions, the pools, pad, matmul, resize and elemwise do", o.Name)
}

// Forward returns the case of which a valid case is the gradient, or else the case itself.
func Forward(c ops.Case) ops.Case {
	op, ok := c.Op.(*ops.Gradient)
	if !ok {
		return c
	}
	last := len(c.Inputs) - 1
	return ops.Case{Name: c.Name, Note: c.Note, Op: op.Of, Inputs: c.Inputs[:last:last]}
}

// Turned returns the gradient of a valid forward case with respect to a tensor, or for no name to the first that
// has one. Its upstream is of small whole numbers.
func Turned(c ops.Case, name string, limits limit.Limits) (ops.Case, error) {
	forward := Open(c)
	o := forward.Operator.Gradient()
	if o == nil {
		return c, errNoGradient(forward.Operator)
	}
	r := &gradient{recipe: forward.recipe, forward: forward.Operator, input: name}
	if name == "" {
		r.input = r.present()[0]
	}
	d := &Draft{Operator: o, Limits: limits, recipe: r, tensors: forward.tensors, name: c.Name, note: c.Note}
	return d.Case(Readable)
}

// completeGradient is Complete for a gradient. The forward case comes first, since it gives upstream its shape.
func (o *Operator) completeGradient(tensors Tensors, settings []Setting, limits limit.Limits) (ops.Case, error) {
	others, name := maps.Clone(tensors), ""
	delete(others, Upstream)
	if i := slices.IndexFunc(settings, isGrad); i >= 0 {
		name = param.Word(settings[i].Value)
	}
	c, err := o.Forward.Complete(others, slices.DeleteFunc(slices.Clone(settings), isGrad), limits)
	if err != nil {
		return c, err
	}
	if d := Open(c); name == "bias" && d.Set("has_bias", "true") == nil {
		d.Limits = limits
		if c, err = d.Case(Readable); err != nil {
			return c, err
		}
	}
	if tensors[Upstream] == nil {
		return Turned(c, name, limits)
	}
	others = TensorsOf(c)
	others[Upstream] = tensors[Upstream]
	return Of(c).Gradient().Build(others, append(SettingsOf(c), Setting{Grad, name}))
}

// gradient is the recipe of the forward operator, with grad and upstream.
type gradient struct {
	recipe
	forward *Operator
	input   string
}

// forwardOf returns the recipe within that of a gradient, and any other as it is.
func forwardOf(r recipe) recipe {
	if g, ok := r.(*gradient); ok {
		return g.recipe
	}
	return r
}

// present names the tensors that the settings call for, and that have a gradient.
func (r *gradient) present() (names []string) {
	forms, _ := r.recipe.forms()
	for _, form := range forms {
		if form.Role != Mask {
			names = append(names, form.Name)
		}
	}
	if names == nil { // The settings conflict.
		return r.forward.Tensors[:1]
	}
	return names
}

func (r *gradient) params() []param.Param {
	grad := param.Param{
		Name: Grad, Help: "give the gradient of Σ upstream·output with respect to this tensor",
		Choices: slices.DeleteFunc(slices.Clone(r.forward.Tensors), func(name string) bool { return name == "mask" }),
		Get:     func() string { return r.input },
		JSON:    func() any { return r.input },
		Set: func(text string) error {
			r.input = param.Word(text) // The operator knows which tensors the case has.
			return nil
		},
		Step: func(n int) (string, bool) {
			names := r.present()
			return names[((slices.Index(names, r.input)+n)%len(names)+len(names))%len(names)], true
		},
		Draw: func(rng *rand.Rand) string { return param.Pick(rng, r.present()...) },
		// Another tensor's gradient is another computation, and no simpler case of this one.
		Simpler: func() []string { return nil },
	}
	return append([]param.Param{grad}, r.recipe.params()...)
}

// dims offers only the float types.
func (r *gradient) dims() []param.Param {
	dims := r.recipe.dims()
	for i, p := range dims {
		if p.Name == "dtype" {
			dtype, _ := ParseDType(p.Get())
			floats := typeParam(p.Name, &dtype, floatTypes, p.Help)
			dims[i].Choices, dims[i].Step = floats.Choices, floats.Step
			dims[i].Draw, dims[i].Simpler = floats.Draw, floats.Simpler
		}
	}
	return dims
}

// forms leaves out upstream if the forward case is not valid. Building the case then says why.
func (r *gradient) forms() ([]Form, error) {
	forms, err := r.recipe.forms()
	if err != nil {
		return nil, err
	}
	if c, err := r.outline(forms); err == nil {
		upstream := OutputForm(c)
		upstream.Name = Upstream
		forms = append(forms, upstream)
	}
	return forms, nil
}

// outline returns the forward case, without data.
func (r *gradient) outline(forms []Form) (c ops.Case, err error) {
	tensors := Tensors{}
	for _, form := range forms {
		tensors[form.Name] = rawmem.Placeholder(form.Spec)
	}
	c.Op, c.Inputs = r.recipe.assemble(tensors)
	_, err = c.Op.Output(ops.Specs(c.Inputs...)...)
	return c, err
}

// repair also takes back the settings that lead away from floats.
func (r *gradient) repair() {
	r.recipe.repair()
	for _, s := range []Setting{{"dynamic", "none"}, {"mode", "mul"}} {
		if p, err := param.Find(r.recipe.params(), s.Name); err == nil && r.leavesFloats() {
			_ = p.Set(s.Value) // Each is a choice of its setting.
			r.recipe.repair()
		}
	}
	if names := r.present(); !slices.Contains(names, r.input) {
		r.input = names[len(names)-1]
	}
}

// leavesFloats reports whether the settings make a valid case that has no gradient.
func (r *gradient) leavesFloats() bool {
	forms, _ := r.recipe.forms()
	c, err := r.outline(forms)
	if err == nil {
		op := &ops.Gradient{Of: c.Op, Input: r.present()[0]}
		_, err = op.Output(append(ops.Specs(c.Inputs...), Output(c))...)
	}
	broken, ok := errors.AsType[*ops.ParamError](err)
	return ok && broken.Field == Grad
}

func (r *gradient) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op, inputs := r.recipe.assemble(tensors)
	if len(inputs) == 0 {
		inputs = append(inputs, nil) // The operator names the input that is missing.
	}
	upstream := tensors[Upstream]
	if upstream != nil {
		upstream = AsOutput(ops.Case{Op: op, Inputs: inputs}, upstream)
	}
	return &ops.Gradient{Of: op, Input: r.input}, append(inputs, upstream)
}

func (r *gradient) read(c ops.Case) Tensors {
	tensors := r.recipe.read(Forward(c))
	r.input, tensors[Upstream] = c.Op.(*ops.Gradient).Input, c.Inputs[len(c.Inputs)-1]
	return tensors
}

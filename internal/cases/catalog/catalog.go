// Package catalog describes each operator to the rest of the program: its
// parameters, its tensors and their dimensions, a worked example, and where
// random cases should aim. Each operator has a file here that registers it.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Operator is one entry of the catalog.
type Operator struct {
	Name, Summary string
	Traits        Trait
	// Tensors names the tensors that a case may have, in the order of a case file.
	// Their roles and axes are in the recipe's forms.
	Tensors []string
	// Causes lists the ids of the mistakes that fit it, with spaces between. Any
	// operator's output may also be unwritten, or of too little precision.
	Causes string
	// Calls may give, by Python module, an expression for the output. In it x is
	// the input, and $NAME a parameter.
	Calls map[string]string
	// Usage is the flags of an example command line.
	Usage string
	// Aims are settings, in the syntax of verify's --set, that steer some of the
	// random cases to particular kernels, tile edges and thresholds.
	Aims []string
	// Layers are layers of real networks, in the same syntax.
	Layers []string
	// Mixes may give the axes along which every output reads all of the input,
	// if on the others it reads at its own index. The ranks must then be equal.
	// Where it gives none, the outputs that an input feeds are found from their traces.
	Mixes func(ops.Case) []int
	// Forward is, for a gradient, the operator that it is of.
	Forward *Operator

	// recipe returns the default settings, with small dimensions.
	recipe func() recipe
	// example holds the settings and the values of the explorer's first screen.
	example []Setting
	values  map[string][]float64
	// dependent lists, with spaces between, the settings of a released operator that stay idle
	// until another has a new value. Whoever asks for that value gets them too.
	dependent string
	// work, if set, replaces the count of one whole window, or of one element of
	// each input, for each output.
	work func(ops.Case) float64
	// axes is the number of spatial axes that the name of a variant says.
	axes int
	// gradient is the entry that derives from this one, if it is Differentiable.
	gradient *Operator
}

// recipe is an operator's settings and its tensors' dimensions, without values.
type recipe interface {
	// role says what a tensor is for. Most recipes embed roles.
	role(name string) Role
	// params are the operator's parameters, as case files and flags name them.
	params() []param.Param
	// dims are the types, lengths and quantization of the tensors.
	dims() []param.Param
	// forms describes the tensors that the params and dims call for. It first
	// brings in line whatever follows from them.
	forms() ([]Form, error)
	// repair changes random settings until they fit together.
	repair()
	// shortcuts are simplifications that change several settings at once.
	shortcuts() []func()

	// adopt takes the dimensions of those of a user's tensors that are there.
	// They are not yet checked.
	adopt(tensors Tensors)
	// assemble returns a new operator and its inputs. It accepts the shapes and
	// types that people leave implicit, such as an image of two axes.
	assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor)
	// read is the inverse of assemble, for a valid case.
	read(c ops.Case) Tensors
}

// Tensors holds a case's tensors by name.
type Tensors map[string]ops.AnyTensor

// Setting is a value for a parameter or a dimension, as text.
type Setting struct{ Name, Value string }

var (
	operators = map[string]*Operator{}
	// variants are other names, such as conv3d, that say how to read the shapes which a user leaves implicit.
	// Their cases are those of the operator.
	variants = map[string]*Operator{}
)

func register(o *Operator) {
	operators[o.Name] = o
	o.deriveGradient()
}

// All returns every operator, sorted by name.
func All() []*Operator {
	return slices.SortedFunc(maps.Values(operators), byName)
}

// Variants returns the entries that only give an operator another name, sorted by that.
func Variants() []*Operator {
	return slices.SortedFunc(maps.Values(variants), byName)
}

func byName(a, b *Operator) int { return strings.Compare(a.Name, b.Name) }

// Names returns the name of every operator, sorted.
func Names() []string { return slices.Sorted(maps.Keys(operators)) }

// Lookup returns the operator of a name.
func Lookup(name string) (*Operator, error) {
	if o := cmp.Or(operators[param.Word(name)], variants[param.Word(name)]); o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("unknown operator %s; %s", words.Quote(name), words.Suggest(name, Names()))
}

// Of returns the entry of a valid case's operator.
func Of(c ops.Case) *Operator {
	if op, ok := c.Op.(*ops.Gradient); ok {
		return operators[op.Of.Name()].Gradient()
	}
	return operators[c.Op.Name()]
}

// Output describes a valid case's output.
func Output(c ops.Case) ops.Spec {
	output, _ := c.Op.Output(ops.Specs(c.Inputs...)...)
	return output
}

// Params describes the operator's parameters, at their defaults.
func (o *Operator) Params() []param.Param { return o.recipe().params() }

// Describes returns the tensor whose own type, scale or zero point a dimension is. It is "" for any
// other dimension, and for the type of a mask or of indices, which changes no result.
func (o *Operator) Describes(dim string) string {
	for _, suffix := range []string{"_dtype", "_scale", "_zero_point"} {
		tensor, ok := strings.CutSuffix(dim, suffix)
		if ok && slices.Contains(o.Tensors, tensor) && o.Role(tensor) != Mask && o.Role(tensor) != Index {
			return tensor
		}
	}
	return ""
}

// DefaultsFor starts a draft of a valid case's operator from the default settings, for as many spatial axes.
func DefaultsFor(c ops.Case) *Draft {
	d := Of(c).Draft()
	if w := anyWindowOf(d.recipe); w != nil {
		w.Axes = len(c.Inputs[0].Spec().Shape) - 2
	}
	return d
}

// Build makes a case from a user's tensors and parameters, and checks it.
func (o *Operator) Build(tensors Tensors, settings []Setting) (ops.Case, error) {
	r, err := o.configure(tensors, settings)
	if err != nil {
		return ops.Case{}, err
	}
	return build(r, tensors)
}

func (o *Operator) configure(tensors Tensors, settings []Setting) (recipe, error) {
	r := o.recipe()
	tensors = unify(r, tensors, false)
	if w := anyWindowOf(r); w != nil {
		w.followWindow(settings, tensors["input"])
		if err := w.checkRank(o.Name, tensors["input"]); err != nil {
			return nil, err
		}
	}
	r.adopt(tensors)
	// These go first, since they decide what some of the others mean.
	leading := []string{"axes", "layout", "kind"}
	settings = slices.SortedStableFunc(slices.Values(settings), func(a, b Setting) int {
		return slices.Index(leading, b.Name) - slices.Index(leading, a.Name)
	})
	for _, s := range settings {
		if err := o.set(r.params(), s); err != nil {
			return nil, err
		}
	}
	r.adopt(tensors)
	return r, o.checkWindowGiven(r, settings)
}

// checkWindowGiven says that a pool's window is missing, where the operator would blame a 0 that nobody wrote.
func (o *Operator) checkWindowGiven(r recipe, settings []Setting) error {
	isGiven := slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == "window" })
	if isGiven || !o.Is(Windowed) || !slices.Contains(param.Names(r.params()), "window") {
		return nil
	}
	return &ops.ParamError{Op: o.Name, Field: "window", Reason: "is missing; give its length, such as 2"}
}

// Complete is Build for someone who wants to look rather than to compute: it
// makes up small tensors for those that are missing. With no tensors at all it
// starts from the example.
func (o *Operator) Complete(tensors Tensors, settings []Setting, limits limit.Limits) (ops.Case, error) {
	if o.Is(Backward) {
		return o.completeGradient(tensors, settings, limits)
	}
	if len(tensors) == 0 {
		d := Open(o.Example())
		d.Limits = limits
		if o.axes > 0 {
			anyWindowOf(d.recipe).settle(o.axes)
		}
		for _, s := range settings {
			if err := d.Set(s.Name, s.Value); err != nil {
				return ops.Case{}, err
			}
		}
		return d.repairedFor(settings)
	}
	r, err := o.configure(tensors, settings)
	if err != nil {
		return ops.Case{}, err
	}
	return build(r, completed(r, tensors, nil, limits))
}

func (o *Operator) set(params []param.Param, s Setting) error {
	p, err := param.Find(params, s.Name)
	if err != nil {
		return fmt.Errorf("%s: %w", o.Name, err)
	}
	if err := p.Set(s.Value); err != nil {
		return &ops.ParamError{Op: o.Name, Field: s.Name, Reason: err.Error()}
	}
	return nil
}

// Example returns a small worked case.
func (o *Operator) Example() ops.Case {
	d := o.Draft()
	for _, s := range o.example {
		if err := d.Set(s.Name, s.Value); err != nil {
			panic(err) // A test builds every example.
		}
	}
	c, err := d.Case(func(form Form) Rule {
		values := o.values[form.Name]
		if values == nil {
			return Readable(form)
		}
		return func(t ops.AnyTensor, offset int, _ []int) { t.SetFloat(offset, values[offset]) }
	})
	if err != nil {
		panic(err)
	}
	return c
}

// Work returns how many input elements a valid case reads, over all its outputs.
// For a convolution that is its multiply-adds.
func Work(c ops.Case) float64 {
	if work := Of(c).work; work != nil {
		return work(c)
	}
	outputs := float64(Output(c).Shape.Len())
	if s, ok := Sizes(c); ok {
		return outputs * s.Terms()
	}
	return outputs * float64(len(c.Inputs))
}

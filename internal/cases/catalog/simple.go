package catalog

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// simple describes an operator, of the struct S, whose first input has any shape. An entry says
//
//	recipe: simple[ops.Tile]{dtypes: allTypes, params: tileParams}.recipe,
//
// and random cases, and the simpler ones that they shrink to, follow. tile.go and slice.go have lists
// for settings, gather.go an input with dimensions of its own, and concat.go optional ones.
//
// A random case draws the input's shape and type, then the further tensors' dimensions, and then the
// params in their order, so a draw may read the settings before it. Whenever the input changes, and after
// the last draw, the settings are repaired: fit runs, and then they get simpler until Output takes them.
type simple[S any] struct {
	defaults S
	// name is that of the first input, if not "input".
	name string
	// shape is its default, if not 3x4.
	shape ops.Shape
	// ranks are the fewest axes that it takes and the most that are drawn, if not 1 and 8.
	ranks [2]int
	// dtypes are its types, the simplest first. Repeat one to have it drawn more often.
	dtypes []ops.DType
	// codes are the types in which it has the dimensions input_scale and input_zero_point.
	codes []ops.DType
	// codeAxis, if set, gives the axis along which there may be several of each.
	codeAxis func(op *S) int

	// params binds the operator's parameters to op. It is also called for settings that are not valid.
	params func(op *S, x ops.Spec) []param.Param
	// fit, if set, mends what no simpler value would, such as a missing output_scale for codes.
	// It leaves valid settings as they are.
	fit func(op *S, x ops.Spec)
	// further are the other tensors, with the inputs among them in the operator's order.
	further []further[S]
}

// further describes a tensor beside the first input. An optional bias for each channel is
//
//	{name: "bias", role: Bias, optional: true, field: func(op *S) *ops.AnyTensor { return &op.Bias },
//		spec: func(_ *S, x, _ ops.Spec) ops.Spec { return ops.Spec{DType: x.DType, Shape: x.Shape[1:2]} }}
type further[S any] struct {
	name string
	role Role
	// field says where the operator keeps it, if its role is a constant's.
	field func(op *S) *ops.AnyTensor
	// optional gives it the switch has_NAME.
	optional bool
	// needs names an earlier tensor without which it is left out, and when the settings under which it exists.
	needs string
	when  func(op *S) bool

	// spec gives its type and shape. It is also called for settings that are not valid: see axisOf.
	spec func(op *S, x, own ops.Spec) ops.Spec
	// own is the default of whatever does not follow from the input, and dims binds that.
	// In a case that was opened or given, own is the tensor's Spec.
	own  ops.Spec
	dims func(op *S, x ops.Spec, own *ops.Spec) []param.Param
	// positions gives the length of the axis into which a tensor of the role Index points.
	positions func(op *S, x ops.Spec) int
	// inner gives a constant's Form.Inner, unless its axes are the output's last.
	inner func(op *S, x ops.Spec) int
}

// axisOf counts an axis from 0, and gives some axis for one that the shape lacks.
func axisOf(axis int, shape ops.Shape) int { return dims.Resolve(axis, len(shape)) }

// lengthOf is the length of that axis, or 1 for a scalar.
func lengthOf(axis int, shape ops.Shape) int {
	if len(shape) == 0 {
		return 1
	}
	return shape[axisOf(axis, shape)]
}

func (s simple[S]) recipe() recipe {
	s.name, s.ranks = cmp.Or(s.name, "input"), cmp.Or(s.ranks, [2]int{1, 8})
	if s.shape == nil {
		s.shape = ops.Shape{3, 4}
	}
	r := &simpleRecipe[S]{entry: s, op: s.defaults, input: ops.Spec{DType: s.dtypes[0], Shape: s.shape}}
	for _, f := range s.further {
		r.others = append(r.others, &other[S]{further: f})
	}
	r.followType(ops.Float32)
	return r
}

type simpleRecipe[S any] struct {
	entry  simple[S]
	op     S // without its tensors
	input  ops.Spec
	others []*other[S]
}

// other is a further tensor, as a draft has set it.
type other[S any] struct {
	further[S]
	chosen bool // if it is optional
}

func (r *simpleRecipe[S]) find(name string) *other[S] {
	if i := slices.IndexFunc(r.others, func(o *other[S]) bool { return o.name == name }); i >= 0 {
		return r.others[i]
	}
	return nil
}

func (r *simpleRecipe[S]) role(name string) Role {
	if o := r.find(name); o != nil {
		return o.role
	}
	return Data
}

func (r *simpleRecipe[S]) mayHave(o *other[S]) bool {
	return (o.needs == "" || r.has(r.find(o.needs))) && (o.when == nil || o.when(&r.op))
}

func (r *simpleRecipe[S]) has(o *other[S]) bool { return r.mayHave(o) && (o.chosen || !o.optional) }

func (r *simpleRecipe[S]) params() []param.Param { return r.entry.params(&r.op, r.input) }

func (r *simpleRecipe[S]) dims() []param.Param {
	e, before := &r.entry, r.input.DType
	var choices []ops.DType
	for _, dtype := range e.dtypes {
		if !slices.Contains(choices, dtype) {
			choices = append(choices, dtype)
		}
	}
	dims := []param.Param{
		param.Shape("shape", &r.input.Shape, e.ranks[0], e.ranks[1], "lengths of the input").AsLength().Then(r.repair),
		typeParam("dtype", &r.input.DType, choices, "type of the input").
			Drawn(func(rng *rand.Rand) string { return param.Pick(rng, e.dtypes...).String() }).
			Then(func() { r.followType(before) }).Then(r.repair),
	}
	dims = append(dims, r.codeDims()...)
	for _, o := range r.others {
		if o.optional {
			dims = append(dims, param.Bool("has_"+o.name, &o.chosen, 2, "give the tensor "+o.name).IdleUnless(r.mayHave(o)))
		}
		if o.dims == nil {
			continue
		}
		for _, p := range o.dims(&r.op, r.input, &o.own) {
			dims = append(dims, p.IdleUnless(!p.Idle && r.has(o)))
		}
	}
	return dims
}

func (r *simpleRecipe[S]) isCodes() bool { return slices.Contains(r.entry.codes, r.input.DType) }

func (r *simpleRecipe[S]) codeDims() []param.Param {
	if r.entry.codes == nil {
		return nil
	}
	q, channels := &r.input.Quantization, 1
	if r.entry.codeAxis != nil {
		channels = max(slices.Max(append(ops.Shape{1}, r.input.Shape...)), 2) // The axis is drawn later.
	}
	lo, hi := codeRange(ops.Int8)
	if r.input.DType == ops.Uint8 {
		lo, hi = codeRange(ops.Uint8)
	}
	name := r.entry.name
	return []param.Param{
		param.Scales(name+"_scale", &q.Scale, channels, "real value of one step of the input's codes").
			IdleUnless(r.isCodes()),
		param.ZeroPoints(name+"_zero_point", &q.ZeroPoint, channels, lo, hi, "the input code that stands for 0").
			IdleUnless(r.isCodes()),
	}
}

// followType gives the input the quantization that a new type needs.
func (r *simpleRecipe[S]) followType(before ops.DType) {
	switch dtype := r.input.DType; {
	case dtype == before:
	case r.isCodes():
		r.input.Quantization = exampleCodes()
	default:
		r.input.Quantization = ops.Quantization{}
	}
}

func (r *simpleRecipe[S]) forms() ([]Form, error) {
	if r.entry.codeAxis != nil {
		q, channels := &r.input.Quantization, lengthOf(r.entry.codeAxis(&r.op), r.input.Shape)
		q.Scale, q.ZeroPoint = perFilter(q.Scale, channels), perFilter(q.ZeroPoint, channels)
	}
	forms := []Form{plainForm(r.entry.name, Data, r.input, r.input.Shape)}
	for _, o := range r.others {
		if !r.has(o) || len(r.input.Shape) < r.entry.ranks[0] {
			continue
		}
		spec := o.spec(&r.op, r.input, o.own)
		form := plainForm(o.name, o.role, spec, spec.Shape)
		if o.positions != nil {
			form.Positions = o.positions(&r.op, r.input)
		}
		if o.inner != nil {
			form.Inner = o.inner(&r.op, r.input)
		}
		forms = append(forms, form)
	}
	return forms, nil
}

// check returns the first rule that the settings break.
func (r *simpleRecipe[S]) check() error {
	quantization := r.input.Quantization // forms may cut its lists, for an axis that is only being tried
	forms, _ := r.forms()
	r.input.Quantization = quantization
	tensors := Tensors{}
	for _, form := range forms {
		tensors[form.Name] = rawmem.Placeholder(form.Spec)
	}
	op, inputs := r.assemble(tensors)
	_, err := op.Output(ops.Specs(inputs...)...)
	return err
}

func (r *simpleRecipe[S]) repair() {
	if r.entry.fit != nil {
		r.entry.fit(&r.op, r.input)
	}
	for err := r.check(); err != nil && r.simplify(err); {
		err = r.check()
	}
}

// simplify makes one parameter simpler, if it can the one that an error blames: by as little
// as mends the settings, or else by as much as there is.
func (r *simpleRecipe[S]) simplify(err error) (changed bool) {
	params := slices.DeleteFunc(r.params(), func(p param.Param) bool { return len(p.Simpler()) == 0 })
	if len(params) == 0 {
		return false
	}
	p := params[0]
	if broken := new(ops.ParamError); errors.As(err, &broken) {
		p = params[max(slices.Index(param.Names(params), broken.Field), 0)]
	}
	before := p.Get()
	for _, text := range slices.Backward(p.Simpler()) {
		if p.Set(text) == nil && r.check() == nil {
			break
		}
	}
	return p.Get() != before
}

// follower is a recipe whose settings give way to its input.
type follower interface{ followInput() }

func (r *simpleRecipe[S]) followInput() { r.repair() }

// shortcuts drop one axis.
func (r *simpleRecipe[S]) shortcuts() (moves []func()) {
	if len(r.input.Shape) <= r.entry.ranks[0] {
		return nil
	}
	for axis := range r.input.Shape {
		moves = append(moves, func() {
			for _, p := range r.params() {
				if p.DropAxis != nil {
					p.DropAxis(axis)
				}
			}
			r.input.Shape = slices.Delete(slices.Clone(r.input.Shape), axis, axis+1)
			r.repair()
		})
	}
	return moves
}

func (r *simpleRecipe[S]) adopt(tensors Tensors) {
	if t := tensors[r.entry.name]; t != nil {
		r.input = t.Spec()
	}
	for _, o := range r.others {
		if t := tensors[o.name]; t != nil {
			o.own, o.chosen = t.Spec(), true
		}
	}
}

func (r *simpleRecipe[S]) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op, inputs := r.op, []ops.AnyTensor{tensors[r.entry.name]}
	for _, o := range r.others {
		if o.field != nil {
			*o.field(&op) = tensors[o.name]
		} else {
			inputs = append(inputs, tensors[o.name])
		}
	}
	for len(inputs) > 1 && inputs[len(inputs)-1] == nil {
		inputs = inputs[:len(inputs)-1]
	}
	return any(&op).(ops.Operator), inputs
}

func (r *simpleRecipe[S]) read(c ops.Case) Tensors {
	r.op = *any(c.Op).(*S)
	tensors, inputs := Tensors{r.entry.name: c.Inputs[0]}, c.Inputs[1:]
	for _, o := range r.others {
		if o.field != nil {
			tensors[o.name], *o.field(&r.op) = *o.field(&r.op), nil
		} else if len(inputs) > 0 {
			tensors[o.name], inputs = inputs[0], inputs[1:]
		}
	}
	r.adopt(tensors)
	return tensors
}

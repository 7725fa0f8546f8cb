package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// operatorOf is a pointer to the operator struct S.
type operatorOf[S any] interface {
	*S
	ops.Operator
}

// simple returns the recipe of an operator whose one tensor, "input", has any shape.
// Its random cases, and the simpler ones that they shrink to, follow from params.
func simple[S any, Op operatorOf[S]](
	defaults S, dtypes []ops.DType, params func(op Op, input ops.Shape) []param.Param,
) func() recipe {
	return func() recipe {
		input := ops.Spec{DType: dtypes[0], Shape: ops.Shape{3, 4}}
		return &simpleRecipe[S, Op]{op: defaults, input: input, dtypes: dtypes, paramsOf: params}
	}
}

type simpleRecipe[S any, Op operatorOf[S]] struct {
	roles
	op       S
	input    ops.Spec
	dtypes   []ops.DType
	paramsOf func(Op, ops.Shape) []param.Param
}

func (r *simpleRecipe[S, Op]) params() []param.Param { return r.paramsOf(&r.op, r.input.Shape) }

func (r *simpleRecipe[S, Op]) dims() []param.Param {
	return []param.Param{
		param.Shape("shape", &r.input.Shape, 1, 8, "lengths of the input").AsLength(),
		typeParam("dtype", &r.input.DType, r.dtypes, "type of the input"),
	}
}

func (r *simpleRecipe[S, Op]) forms() ([]Form, error) {
	return []Form{plainForm("input", Data, ops.Spec{DType: r.input.DType}, r.input.Shape)}, nil
}

// repair gives one parameter after another its simplest value, until the operator is valid.
func (r *simpleRecipe[S, Op]) repair() {
	for _, p := range r.params() {
		if _, err := Op(&r.op).Output(r.input); err != nil && len(p.Simpler()) > 0 {
			_ = p.Set(p.Simpler()[0]) // A Param takes its own values.
		}
	}
}

// shortcuts drop one axis.
func (r *simpleRecipe[S, Op]) shortcuts() (moves []func()) {
	for axis := range r.input.Shape {
		moves = append(moves, func() {
			r.input.Shape = slices.Delete(slices.Clone(r.input.Shape), axis, axis+1)
			r.repair()
		})
	}
	return moves
}

func (r *simpleRecipe[S, Op]) adopt(tensors Tensors) {
	if t := tensors["input"]; t != nil {
		r.input = t.Spec()
	}
}

func (r *simpleRecipe[S, Op]) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	return Op(new(r.op)), []ops.AnyTensor{tensors["input"]}
}

func (r *simpleRecipe[S, Op]) read(c ops.Case) Tensors {
	r.op, r.input = *c.Op.(Op), c.Inputs[0].Spec()
	return Tensors{"input": c.Inputs[0]}
}

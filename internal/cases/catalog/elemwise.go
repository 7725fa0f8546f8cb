package catalog

import (
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

var operandNames = []string{"a", "b", "c", "d", "e", "f"}

func init() {
	register(&Operator{
		Name: "elemwise", Summary: "Combine tensors element by element, with broadcasting",
		Traits:  Elementwise | Expected,
		Tensors: operandNames,
		Causes:  "operand_order broadcast",
		Usage:   "--mode add --a 2x3x4 --b 3x1",
		Aims: []string{
			"dtype=float32 mode=where", // the only mode with a condition
			"dtype=float32", "dtype=float32 shape=2x3x5x7x4,2x3x9x8,3x5x67,40x3,1500,9x1100", "shape=3x110x101,500x67,40000",
		},
		Layers: elemwiseLayers,
		recipe: func() recipe {
			r := &elemwise{shape: ops.Shape{3, 4}, operands: 2, condition: ops.Bool}
			for i := range r.shapes {
				r.shapes[i] = r.shape
			}
			return r
		},
		example: []Setting{{"shape", "2x3x4"}, {"b_shape", "3x1"}},
	})
}

type elemwise struct {
	op               ops.Elemwise
	dtype, condition ops.DType
	operands         int
	shape            ops.Shape // of the output
	shapes           [6]ops.Shape
}

func (r *elemwise) count() int {
	least, most := r.op.Mode.Operands()
	return min(max(r.operands, least), most)
}

func (r *elemwise) params() []param.Param {
	aliases := map[string]ops.ElemwiseMode{
		"sum": ops.Add, "subtract": ops.Sub, "multiply": ops.Mul, "divide": ops.Div, "power": ops.Pow,
		"minimum": ops.Min, "maximum": ops.Max, "clamp": ops.Clip, "select": ops.Where,
		"fuse_mul_add3": ops.FMA3, "fuse_mul_add4": ops.FMA4, "hardswish": ops.HSwish, "hard_swish": ops.HSwish,
	}
	return []param.Param{param.Enum("mode", &r.op.Mode, param.Through(ops.HSwish), aliases, "the function")}
}

func (r *elemwise) dims() []param.Param {
	before := r.shape
	least, most := r.op.Mode.Operands()
	dims := []param.Param{
		param.Shape("shape", &r.shape, 0, 6, "lengths of the output").AsLength().Then(func() { r.followShape(before) }),
		param.Int("operands", &r.operands, param.Range{Least: 1, Usual: 3, Rare: 6}, "number of operands, up to 6").
			IdleUnless(least < most),
	}
	for i, name := range operandNames {
		p := param.Shape(name+"_shape", &r.shapes[i], 0, 6, "lengths of "+name)
		p.Follows = true
		p.Step = func(n int) (string, bool) {
			patterns := r.patterns()
			at := slices.IndexFunc(patterns, func(s ops.Shape) bool { return slices.Equal(s, r.shapes[i]) })
			return patterns[((at+n)%len(patterns)+len(patterns))%len(patterns)].String(), true
		}
		dims = append(dims, p.Drawn(r.drawOperand).IdleUnless(i < r.count()))
	}
	return append(dims,
		typeParam("dtype", &r.dtype, allTypes, "type of the operands").
			Drawn(func(rng *rand.Rand) string {
				return param.Pick(rng, ops.Float32, param.Pick(rng, allTypes...)).String()
			}),
		typeParam("condition_dtype", &r.condition, allTypes, "type of a, the condition").IdleUnless(r.op.Mode == ops.Where).
			Drawn(func(rng *rand.Rand) string { return param.Pick(rng, ops.Bool, param.Pick(rng, allTypes...)).String() }),
	)
}

// stretched returns the output's shape with length 1 on the axes whose bit is
// set, counted from the last, and without leading 1s.
func (r *elemwise) stretched(axes int) ops.Shape {
	shape := slices.Clone(r.shape)
	for i := range shape {
		if axes>>i&1 == 1 {
			shape[len(shape)-1-i] = 1
		}
	}
	for axes != 0 && len(shape) > 0 && shape[0] == 1 {
		shape = shape[1:]
	}
	return shape
}

// patterns lists every shape that broadcasts to the output's.
func (r *elemwise) patterns() []ops.Shape {
	var patterns []ops.Shape
	for axes := range 1 << len(r.shape) {
		shape := r.stretched(axes)
		if !slices.ContainsFunc(patterns, func(s ops.Shape) bool { return slices.Equal(s, shape) }) {
			patterns = append(patterns, shape)
		}
	}
	return patterns
}

func (r *elemwise) drawOperand(rng *rand.Rand) string {
	shape := r.stretched(param.Pick(rng, 0, 0, rng.Int(), rng.Int(), rng.Int(), -1))
	if rng.IntN(2) == 0 {
		shape = lastOf(shape, len(r.shape), 1)
	}
	return shape.String()
}

// followShape carries each operand's pattern of repeats over to a new output shape.
func (r *elemwise) followShape(before ops.Shape) {
	for i, old := range r.shapes {
		if slices.Equal(old, before) {
			r.shapes[i] = r.shape
			continue
		}
		shape := lastOf(old, min(len(old), len(r.shape)), 1)
		for axis := range shape {
			if shape[axis] != 1 {
				shape[axis] = r.shape[len(r.shape)-len(shape)+axis]
			}
		}
		r.shapes[i] = shape
	}
}

func (r *elemwise) forms() ([]Form, error) {
	forms := make([]Form, r.count())
	for i := range forms {
		role, dtype := r.role(operandNames[i]), r.dtype
		if role == Mask {
			dtype = r.condition
		}
		forms[i] = plainForm(operandNames[i], role, ops.Spec{DType: dtype}, r.shapes[i])
	}
	return forms, nil
}

func (r *elemwise) repair() {
	r.operands = r.count()
	probe := slices.Repeat([]ops.Spec{{DType: r.dtype}}, r.operands)
	if _, err := r.op.Output(probe...); err != nil {
		r.dtype = ops.Float32
	}
}

// shortcuts drop one axis of the output from every operand.
func (r *elemwise) shortcuts() []func() {
	var moves []func()
	for fromLast := range r.shape {
		moves = append(moves, func() {
			for i, shape := range r.shapes {
				if axis := len(shape) - 1 - fromLast; axis >= 0 {
					r.shapes[i] = slices.Delete(slices.Clone(shape), axis, axis+1)
				}
			}
		})
	}
	return moves
}

func (r *elemwise) role(name string) Role {
	switch mode := r.op.Mode; {
	case mode == ops.Where && name == "a":
		return Mask
	case (mode == ops.Div || mode == ops.Pow) && name == "b":
		return Divisor
	}
	return Data
}

func (r *elemwise) adopt(tensors Tensors) {
	for _, name := range operandNames {
		if t := tensors[name]; t != nil {
			r.dtype = t.Spec().DType
			for i := range r.shapes {
				r.shapes[i] = t.Spec().Shape
			}
		}
	}
}

func (r *elemwise) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	var inputs []ops.AnyTensor
	for _, name := range operandNames {
		inputs = append(inputs, tensors[name])
	}
	for len(inputs) > 0 && inputs[len(inputs)-1] == nil {
		inputs = inputs[:len(inputs)-1]
	}
	return new(r.op), inputs
}

func (r *elemwise) read(c ops.Case) Tensors {
	r.op, r.operands, r.shape = *c.Op.(*ops.Elemwise), len(c.Inputs), nil
	tensors := Tensors{}
	for i, t := range c.Inputs {
		tensors[operandNames[i]], r.shapes[i], r.dtype = t, t.Spec().Shape, t.Spec().DType
		r.shape, _ = broadcast.Join(r.shape, t.Spec().Shape)
	}
	for i := len(c.Inputs); i < len(r.shapes); i++ {
		r.shapes[i] = r.shape
	}
	if r.op.Mode == ops.Where {
		r.condition = c.Inputs[0].Spec().DType
	}
	return tensors
}

package optimize

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// pattern reports whether a value is a formula of x. The first to meet x sets it.
type pattern func(v *graph.Value, x **graph.Value) bool

func variable(v *graph.Value, x **graph.Value) bool {
	if *x == nil {
		*x = v
	}
	return *x == v
}

// literal matches a constant that is a number, but for its rounding to the constant's type.
func literal(want float64) pattern {
	return func(v *graph.Value, _ **graph.Value) bool {
		got, ok := number(v)
		return ok && (got == want || v.DType == ops.Float32 && float32(got) == float32(want))
	}
}

// formula matches an elementwise operator with just these settings. Sums and products commute.
func formula(want ops.Elemwise, operands ...pattern) pattern {
	return func(v *graph.Value, x **graph.Value) bool {
		if v.Node == nil || len(v.Node.Inputs) != len(operands) {
			return false
		}
		if op, ok := v.Node.Op.(*ops.Elemwise); !ok || plain(*op) != want {
			return false
		}
		matches := func(inputs ...*graph.Value) bool {
			found := *x
			for i, input := range inputs {
				if !operands[i](input, &found) {
					return false
				}
			}
			*x = found
			return true
		}
		in, commutes := v.Node.Inputs, want.Mode == ops.Add || want.Mode == ops.Mul || want.Mode == ops.Max
		return matches(in...) || commutes && matches(in[1], in[0])
	}
}

// plain drops a rounding rule that applies to nothing.
func plain(op ops.Elemwise) ops.Elemwise {
	if op.OutputScale == 0 {
		op.Requantization = ops.Requantization{}
	}
	return op
}

func call(mode ops.ElemwiseMode, operands ...pattern) pattern {
	return formula(ops.Elemwise{Mode: mode}, operands...)
}

func either(patterns ...pattern) pattern {
	return func(v *graph.Value, x **graph.Value) bool {
		return slices.ContainsFunc(patterns, func(p pattern) bool { return p(v, x) })
	}
}

// over matches a quotient by a number, or the product with its inverse.
func over(p pattern, divisor float64) pattern {
	return either(call(ops.Div, p, literal(divisor)), call(ops.Mul, p, literal(1/divisor)))
}

// gated matches x·gate/divisor, in any order.
func gated(gate pattern, divisor float64) pattern {
	return either(
		over(call(ops.Mul, variable, gate), divisor),
		call(ops.Mul, variable, over(gate, divisor)),
		call(ops.Mul, over(variable, divisor), gate),
	)
}

// spelledOut has the activations that exporters write as several nodes, or as a more general one.
var spelledOut = []struct {
	mode    ops.ElemwiseMode
	pattern pattern
}{
	{ops.ReLU, call(ops.Max, variable, literal(0))},
	{ops.ReLU, call(ops.Clip, variable, literal(0), literal(math.Inf(1)))},
	{ops.ReLU6, call(ops.Clip, variable, literal(0), literal(6))},
	{ops.SiLU, call(ops.Mul, variable, call(ops.Sigmoid, variable))},
	{ops.Mish, call(ops.Mul, variable, call(ops.Tanh, call(ops.Softplus, variable)))},
	{ops.HSwish, call(ops.Mul, variable,
		formula(ops.Elemwise{Mode: ops.HardSigmoid, Alpha: 1.0 / 6, Beta: 0.5}, variable))},
	{ops.HSwish, gated(call(ops.ReLU6, call(ops.Add, variable, literal(3))), 6)},
	{ops.GELU, gated(call(ops.Add, call(ops.Erf, over(variable, math.Sqrt2)), literal(1)), 2)},
}

// nameActivation replaces a formula by the mode that it spells out.
func nameActivation(_ *pass, n *graph.Node) *graph.Value {
	for _, activation := range spelledOut {
		var x *graph.Value
		if n.Output.DType.IsFloat() && activation.pattern(n.Output, &x) && slices.Equal(x.Shape, n.Output.Shape) {
			return lower.Elemwise(activation.mode, x)
		}
	}
	return nil
}

// fuseActivation hands a ReLU or a ReLU6 to the operator before it.
func fuseActivation(p *pass, n *graph.Node) *graph.Value {
	activation := clampOf(n)
	if activation == ops.ActivationNone {
		return nil
	}
	before, op, ok := producer[ops.Operator](p, n.Inputs[0])
	if !ok {
		return nil
	}
	if op = withActivation(op, activation); op == nil {
		return nil
	}
	return graph.Apply(op, before.Weights, before.Inputs...)
}

// clampOf returns the activation that a node on floats is, if any.
func clampOf(n *graph.Node) ops.Activation {
	op, ok := n.Op.(*ops.Elemwise)
	if !ok || op.Activation != ops.ActivationNone || !n.Output.DType.IsFloat() {
		return ops.ActivationNone
	}
	return map[ops.ElemwiseMode]ops.Activation{ops.ReLU: ops.ActivationReLU, ops.ReLU6: ops.ActivationReLU6}[op.Mode]
}

// withActivation returns nil if an operator takes no activation, or has one.
func withActivation(op ops.Operator, activation ops.Activation) ops.Operator {
	if !opfield.Has(op, "Activation") || activationOf(op) != ops.ActivationNone {
		return nil
	}
	return opfield.With(op, "Activation", activation)
}

func activationOf(op ops.Operator) ops.Activation {
	return opfield.Get[ops.Activation](op, "Activation")
}

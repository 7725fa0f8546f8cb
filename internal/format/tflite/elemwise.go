package tflite

import (
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// function is the formula of an operator that is one Elemwise of its inputs.
func function(settings ops.Elemwise) formula {
	return func(n *node) *graph.Value {
		op := settings
		op.Requantization = n.requantization()
		return apply(&op, n.operands()...)
	}
}

func mode(m ops.ElemwiseMode) formula { return function(ops.Elemwise{Mode: m}) }

func arithmetic(m ops.ElemwiseMode) formula {
	return func(n *node) *graph.Value {
		op := &ops.Elemwise{Mode: m, Activation: n.activation(arithmeticActivation), Requantization: n.requantization()}
		return apply(op, n.input(0), n.input(1))
	}
}

func addAll(n *node) *graph.Value {
	return lower.Nest(n.operands(), func(terms ...*graph.Value) *graph.Value {
		return lower.Elemwise(ops.Add, terms...)
	})
}

func square(n *node) *graph.Value { return lower.Elemwise(ops.Mul, n.input(0), n.input(0)) }

func floorDiv(n *node) *graph.Value {
	a, b := n.input(0), n.input(1)
	if a.DType.IsFloat() {
		return lower.Elemwise(ops.Floor, lower.Elemwise(ops.Div, a, b))
	}
	return lower.Elemwise(ops.Div, lower.Elemwise(ops.Sub, a, lower.Elemwise(ops.Mod, a, b)), b)
}

// extreme compares codes as they are, whatever their scales.
func extreme(m ops.ElemwiseMode) formula {
	return func(n *node) *graph.Value {
		a, b := n.input(0), n.input(1)
		if !rawmem.Is8Bit(a.DType) {
			return lower.Elemwise(m, plain(a), plain(b))
		}
		return apply(&ops.Elemwise{Mode: m, Requantization: n.requantization()}, n.asOutput(a), n.asOutput(b))
	}
}

// reluN1To1 clamps the identity. On codes, TFLite rescales that as it does a leaky ReLU of slope 1.
func reluN1To1(n *node) *graph.Value {
	x := n.input(0)
	if hasScale(x.Spec) {
		return function(ops.Elemwise{Mode: ops.LeakyReLU, Alpha: 1, Activation: ops.ActivationReLUN1To1})(n)
	}
	return lower.Elemwise(ops.Clip, x, graph.Scalar(x.DType, -1), graph.Scalar(x.DType, 1))
}

func leakyReLU(n *node) *graph.Value {
	return function(ops.Elemwise{Mode: ops.LeakyReLU, Alpha: n.options.float32(leakyAlpha)})(n)
}

func gelu(n *node) *graph.Value {
	if n.options.bool(geluApproximate) {
		return mode(ops.GELUTanh)(n)
	}
	return mode(ops.GELU)(n)
}

func exchanged(m ops.ElemwiseMode) formula {
	return func(n *node) *graph.Value { return lower.Elemwise(m, n.input(1), n.input(0)) }
}

func not(v *graph.Value) *graph.Value { return lower.Elemwise(ops.Equal, v, graph.Scalar(ops.Bool, 0)) }

func notEqual(n *node) *graph.Value { return not(mode(ops.Equal)(n)) }

func logicalNot(n *node) *graph.Value { return not(n.input(0)) }

func logicalAnd(n *node) *graph.Value {
	return lower.Elemwise(ops.Where, n.input(0), n.input(1), graph.Scalar(ops.Bool, 0))
}

func logicalOr(n *node) *graph.Value {
	return lower.Elemwise(ops.Where, n.input(0), graph.Scalar(ops.Bool, 1), n.input(1))
}

func selectCells(n *node) *graph.Value {
	return lower.Elemwise(ops.Where, n.input(0), plain(n.input(1)), plain(n.input(2)))
}

// selectRows lays a condition of one axis along the first axis, not the last.
func selectRows(n *node) *graph.Value {
	condition, a := n.input(0), n.input(1)
	if len(condition.Shape) == 1 && len(a.Shape) > 1 {
		condition = lower.Reshape(condition, append([]int{condition.Shape[0]}, dims.Ones(len(a.Shape)-1)...)...)
	}
	return lower.Elemwise(ops.Where, condition, plain(a), plain(n.input(2)))
}

func quantize(n *node) *graph.Value {
	y := n.outputs[0]
	op := &ops.Quantize{To: y.DType, Quantization: y.Quantization, Rounding: ops.RoundDouble}
	if len(y.Quantization.Scale) > 1 {
		op.Axis = y.quantizedAxis
	}
	return apply(op, n.input(0))
}

func dequantize(n *node) *graph.Value {
	x, op := n.input(0), &ops.Dequantize{}
	if n.err != nil || n.inputs[0].half { // It was widened when it was read.
		return x
	}
	if len(x.Quantization.Scale) > 1 {
		// Some converters give a bias the quantized dimension of its kernel.
		op.Axis = min(n.inputs[0].quantizedAxis, len(x.Shape)-1)
	}
	return apply(op, x)
}

func cast(n *node) *graph.Value {
	return apply(&ops.Cast{To: n.outputs[0].DType, Half: n.outputs[0].half}, n.input(0))
}

package optimize

import (
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// filterAxis returns the axis of a node's kernel along which its filters lie, if they lie along one.
func filterAxis(n *graph.Node) (axis int, ok bool) {
	kernel := n.Weights["Kernel"]
	if kernel == nil || !kernel.IsConstant() {
		return 0, false
	}
	switch op := n.Op.(type) {
	case *ops.Conv:
		if strings.HasPrefix(op.KernelLayout.Under(op.Layout).String(), "o") {
			return 0, true
		}
		return len(kernel.Shape) - 1, true
	case *ops.ConvTranspose:
		return 1, op.Groups <= 1
	case *ops.MatMul:
		if op.TransposeB {
			return 0, true
		}
		return 1, true
	}
	return 0, false
}

// affine is x·gain + shift, with a constant for each channel. Nil is 1 and 0.
type affine struct {
	x, gain, shift *graph.Value
}

// foldAffine moves a batch normalization, or a sum or product with a constant for each
// channel, into the weights of the convolution or dense layer before it. Channels come last.
func foldAffine(p *pass, n *graph.Node) *graph.Value {
	a := affineOf(n)
	if a.x == nil || !isFinite(a.gain) {
		return nil
	}
	before, op, ok := producer[ops.Operator](p, a.x)
	if !ok {
		return nil
	}
	axis, ok := filterAxis(before)
	kernel, bias := before.Weights["Kernel"], before.Weights["Bias"]
	if !ok || !kernel.DType.IsFloat() || activationOf(op) != ops.ActivationNone {
		return nil
	}
	if a.gain != nil {
		kernel = lower.Elemwise(ops.Mul, kernel, along(a.gain, axis, len(kernel.Shape)))
	}
	if a.gain != nil && bias != nil {
		bias = lower.Elemwise(ops.Mul, bias, a.gain)
	}
	op = withActivation(op, activationOf(n.Op))
	return graph.Apply(op, graph.Weights{"Kernel": kernel, "Bias": sum(bias, a.shift)}, before.Inputs...)
}

// spellOutBatchNorm makes a batch normalization that was not folded one multiply-add, which can take an activation.
func spellOutBatchNorm(_ *pass, n *graph.Node) *graph.Value {
	if a := affineOf(n); a.gain != nil && a.shift != nil && isFinite(a.gain) {
		return lower.Elemwise(ops.FMA3, a.x, a.gain, a.shift)
	}
	return nil
}

// sum adds two values of which either may be nil.
func sum(a, b *graph.Value) *graph.Value {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return lower.Elemwise(ops.Add, a, b)
}

// affineOf returns no x unless a node is affine along its last axis.
func affineOf(n *graph.Node) affine {
	varies := func(v *graph.Value) bool { return !v.IsConstant() }
	if !n.Output.DType.IsFloat() || len(slices.DeleteFunc(n.Operands(), (*graph.Value).IsConstant)) != 1 {
		return affine{}
	}
	switch op := n.Op.(type) {
	case *ops.Normalize:
		if n.Weights["Mean"] != nil && varies(n.Inputs[0]) && (op.Layout == ops.NHWC || len(n.Output.Shape) == 2) {
			return affineOfBatchNorm(n, op.Epsilon)
		}
	case *ops.Elemwise:
		if len(n.Inputs) == 2 {
			return affineOfArithmetic(n, op.Mode, slices.IndexFunc(n.Inputs, varies))
		}
	}
	return affine{}
}

func affineOfBatchNorm(n *graph.Node, epsilon float32) affine {
	w, dtype := n.Weights, n.Output.DType
	scale := w["Scale"]
	if scale == nil {
		scale = graph.Scalar(dtype, 1)
	}
	spread := lower.Elemwise(ops.Add, w["Variance"], graph.Scalar(dtype, float64(epsilon)))
	gain := lower.Elemwise(ops.Div, scale, lower.Elemwise(ops.Sqrt, spread))
	shift := lower.Elemwise(ops.Neg, lower.Elemwise(ops.Mul, w["Mean"], gain))
	return affine{n.Inputs[0], gain, sum(w["Bias"], shift)}
}

// affineOfArithmetic takes a node of two operands, of which one varies.
func affineOfArithmetic(n *graph.Node, mode ops.ElemwiseMode, varying int) affine {
	x, c := n.Inputs[varying], n.Inputs[1-varying]
	if len(x.Shape) == 0 || !slices.Equal(x.Shape, n.Output.Shape) {
		return affine{}
	}
	if c.Shape.Len() > 1 && c.Shape.Len() != c.Shape[len(c.Shape)-1] {
		return affine{}
	}
	channels := x.Shape[len(x.Shape)-1]
	c = graph.Apply(&ops.Tile{Repeats: []int{channels / c.Shape.Len()}}, nil, along(c, 0, 1))
	switch {
	case mode == ops.Add:
		return affine{x: x, shift: c}
	case mode == ops.Mul:
		return affine{x: x, gain: c}
	case mode == ops.Sub && varying == 0:
		return affine{x: x, shift: lower.Elemwise(ops.Neg, c)}
	case mode == ops.Div && varying == 0:
		return affine{x: x, gain: lower.Elemwise(ops.Div, graph.Scalar(c.DType, 1), c)}
	}
	return affine{}
}

// isFinite reports whether a constant, or nil, has no infinity and no NaN. One that has does not distribute over a sum.
func isFinite(v *graph.Value) bool {
	if v == nil {
		return true
	}
	t, err := v.Settings()
	for i := 0; err == nil && i < v.Shape.Len(); i++ {
		if !(math.Abs(t.Float(i)) <= math.MaxFloat64) {
			return false
		}
	}
	return err == nil
}

package optimize

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// computeOnCodes turns an operator on floats, between a Dequantize on each input and a
// Quantize on its output, into the operator on the codes. That is ONNX's QDQ form.
func computeOnCodes(p *pass, n *graph.Node) *graph.Value {
	quantize, ok := n.Op.(*ops.Quantize)
	if !ok || !n.Inputs[0].DType.IsFloat() || quantize.Rounding != ops.RoundFloat || quantize.To.Size() != 1 {
		return nil
	}
	q := quantize.Quantization
	want := &graph.Value{Spec: ops.Spec{DType: quantize.To, Quantization: q}}
	if !isPerTensor(want) {
		return nil
	}
	if codes := unchangedCodes(p, n.Inputs[0], want); codes != nil {
		return codes
	}
	inner, op, ok := producer[ops.Operator](p, n.Inputs[0])
	if !ok {
		return nil
	}
	r := ops.Requantization{OutputScale: q.Scale[0], OutputZeroPoint: q.ZeroPointOf(0), Rounding: ops.RoundFloat}
	if clamp := clampOf(inner); clamp != ops.ActivationNone {
		if before, op, ok := producer[ops.Operator](p, inner.Inputs[0]); ok && withActivation(op, clamp) != nil {
			return requantized(before, withActivation(op, clamp), r, want.DType)
		}
	}
	return requantized(inner, op, r, want.DType)
}

// codesOf returns the 8-bit codes that a value was dequantized from, and the axis of their scales.
func codesOf(v *graph.Value) (codes *graph.Value, axis int) {
	if v.Node == nil {
		return nil, 0
	}
	if v.Node.IsView() && slices.Equal(v.Shape, v.Node.Inputs[0].Shape) {
		return codesOf(v.Node.Inputs[0])
	}
	op, ok := v.Node.Op.(*ops.Dequantize)
	if !ok || v.Node.Inputs[0].DType.Size() != 1 {
		return nil, 0
	}
	return v.Node.Inputs[0], dims.Resolve(op.Axis, len(v.Shape))
}

// unchangedCodes returns v as codes of a wanted kind, if it only picks among values that were such codes.
func unchangedCodes(p *pass, v, want *graph.Value) *graph.Value {
	if codes, _ := codesOf(v); codes != nil {
		if codes.DType == want.DType && sameQuantization(codes.Quantization, want.Quantization) {
			return codes
		}
		return nil
	}
	n, op, ok := producer[ops.Operator](p, v)
	if !ok || !onlyPicks(op) {
		return nil
	}
	if pad, ok := op.(*ops.Pad); ok && pad.Mode == ops.PadConstant {
		op = opfield.With(op, "Value", float64(want.Quantization.ZeroPointOf(0)))
	}
	inputs := slices.Clone(n.Inputs)
	for i, input := range inputs {
		if !input.DType.IsFloat() {
			continue // It holds indices.
		}
		if inputs[i] = unchangedCodes(p, input, want); inputs[i] == nil {
			return nil
		}
	}
	return graph.Apply(op, nil, inputs...)
}

// onlyPicks reports whether each of an operator's outputs is 0 or one of its inputs, whatever their scale.
func onlyPicks(op ops.Operator) bool {
	switch op := op.(type) {
	case *ops.Reshape, *ops.Transpose, *ops.Slice, *ops.Gather, *ops.Tile, *ops.Concat:
		return true
	case *ops.MaxPool:
		return op.Activation == ops.ActivationNone
	case *ops.Pad:
		return op.Mode != ops.PadConstant || op.Value == 0
	case *ops.Resize:
		return op.Interpolation == ops.InterpolationNearest
	}
	return false
}

// requantized returns a node's output as codes, if its operator takes codes and all its operands are.
func requantized(n *graph.Node, op ops.Operator, r ops.Requantization, dtype ops.DType) *graph.Value {
	if !opfield.Has(op, "Requantization") {
		return nil
	}
	var inputs []*graph.Value
	for _, input := range n.Inputs {
		codes, _ := codesOf(input)
		if codes == nil || codes.DType != dtype || !isPerTensor(codes) {
			return nil
		}
		inputs = append(inputs, codes)
	}
	var weights graph.Weights
	if len(n.Weights) > 0 {
		if weights = weightCodes(n, inputs[0].Quantization.Scale[0], r.OutputScale); weights == nil {
			return nil
		}
	}
	codes := graph.Apply(opfield.With(op, "Requantization", r), weights, inputs...)
	if codes.Quantization.ScaleOf(0) != r.OutputScale || codes.Quantization.ZeroPointOf(0) != r.OutputZeroPoint {
		return nil // In this mode the operator keeps its input's.
	}
	return codes
}

// weightCodes returns the kernel and the bias that a node takes when its input and output are codes, or nil.
func weightCodes(n *graph.Node, inputScale, outputScale float32) graph.Weights {
	filters, ok := filterAxis(n)
	if !ok {
		return nil
	}
	kernel, axis := codesOf(n.Weights["Kernel"])
	if kernel == nil || !isPerTensor(kernel) && axis != filters {
		return nil
	}
	bias := n.Weights["Bias"]
	if bias == nil {
		return graph.Weights{"Kernel": kernel}
	}
	reals, err := bias.Settings()
	if err != nil {
		return nil
	}
	// The bias is counted in units of the sum. Rounding it to one must not show in the output.
	const most, negligible = 1 << 30, 1.0 / 256
	units := &ops.Tensor[int32]{Shape: bias.Shape, Data: make([]int32, bias.Shape.Len())}
	for f := range units.Data {
		unit := float64(inputScale * kernel.Quantization.ScaleOf(f))
		count := math.Round(reals.Float(f) / unit)
		if !(math.Abs(count) < most && math.Abs(count*unit-reals.Float(f)) <= negligible*float64(outputScale)) {
			return nil
		}
		units.Data[f] = int32(count)
	}
	return graph.Weights{"Kernel": kernel, "Bias": graph.Literal(units)}
}

package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// dilated recognizes how TensorFlow writes a dilated convolution:
//
//	SPACE_TO_BATCH_ND, [views], an unpadded convolution of stride 1, [views], BATCH_TO_SPACE_ND
//
// The block is the dilation, and the padding is what the last does not crop of the first's. The views give
// a 1-D convolution an axis of length 1. It returns that convolution, or nil if the nodes are something else.
func (n *node) dilated(last batching) *graph.Value {
	var parts []*graph.Layer
	// back returns the first value behind v that is more than a view of another.
	back := func(v *graph.Value) *graph.Value {
		for v.Node != nil && len(parts) < 8 {
			parts = append(parts, v.Node.Layer)
			if _, batched := n.batched[v]; batched || !v.Node.IsView() {
				break
			}
			v = v.Node.Inputs[0]
		}
		return v
	}
	inner := back(last.x).Node
	if inner == nil {
		return nil
	}
	conv, isConv := inner.Op.(*ops.Conv)
	if !isConv || conv.AutoPad != ops.Explicit || len(conv.Padding) > 0 || slices.Max(conv.Stride) > 1 {
		return nil
	}
	x, y := inner.Inputs[0], inner.Output
	phases := back(x)
	first, found := n.batched[phases]
	if !found || !slices.Equal(first.block, last.block) || !sameQuantization(x.Quantization, phases.Quantization) {
		return nil
	}
	added, fits := addedAxis(phases.Shape, x.Shape, last.x.Shape, y.Shape)
	if !fits {
		return nil
	}

	op, shape := *conv, first.x.Shape
	op.Dilation, op.Padding = slices.Clone(first.block), make([][2]int, len(first.block))
	for i, padding := range first.margin {
		op.Padding[i] = [2]int{padding[0] - last.margin[i][0], padding[1] - last.margin[i][1]}
	}
	if added > 0 {
		op.Dilation, op.Padding = withAxis(op.Dilation, added-1), slices.Insert(op.Padding, added-1, [2]int{})
		shape = withAxis(shape, added)
	}
	for i, dilation := range conv.Dilation {
		op.Dilation[i] *= dilation
	}
	result := graph.Apply(&op, inner.Weights, labelled(shaped(first.x, shape...), x.Quantization))
	if result.Err != nil { // More is cropped than was padded.
		return nil
	}
	if added > 0 {
		result = shaped(result, slices.Concat(result.Shape[:added], result.Shape[added+1:])...)
	}
	n.op = inner.Layer.Op
	for _, l := range parts {
		n.replaced[l] = true
	}
	return result
}

// addedAxis returns the spatial axis of length 1 that a convolution's input and output have
// besides those of the tensors around it, or 0 if the shapes are the same.
func addedAxis(before, input, after, output ops.Shape) (axis int, fits bool) {
	if slices.Equal(before, input) && slices.Equal(after, output) {
		return 0, true
	}
	for axis := 1; axis < len(before); axis++ {
		if slices.Equal(withAxis(before, axis), input) && slices.Equal(withAxis(after, axis), output) {
			return axis, true
		}
	}
	return 0, false
}

// dropReplaced takes the parts of dilated convolutions out of the graph, unless something else reads them.
func (r *reader) dropReplaced() {
	if len(r.replaced) == 0 {
		return
	}
	keep := func(values []*graph.Value) {
		for _, v := range values {
			if v.Node != nil {
				delete(r.replaced, v.Node.Layer)
			}
		}
	}
	keep(r.graph.Outputs)
	for _, l := range slices.Backward(r.graph.Layers) {
		if !r.replaced[l] {
			keep(l.Inputs)
		}
	}
	r.graph.Layers = slices.DeleteFunc(r.graph.Layers, func(l *graph.Layer) bool { return r.replaced[l] })
}

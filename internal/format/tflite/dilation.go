package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// dilation is how TensorFlow writes a dilated convolution:
//
//	SPACE_TO_BATCH_ND, [views], an unpadded convolution of stride 1, [views], BATCH_TO_SPACE_ND
//
// The block is the dilation, and the padding is what the last does not crop of the first's.
type dilation struct {
	first, last batching
	conv        *graph.Node
	added       int // the axis of length 1 that the views give a 1-D convolution, or 0
	parts       []*graph.Layer
}

// findDilation looks back from a BATCH_TO_SPACE_ND.
func (r *reader) findDilation(last batching) (d dilation, found bool) {
	const mostParts = 8
	// behind returns the first value, from v backwards, that is more than a view of another.
	behind := func(v *graph.Value) *graph.Value {
		for v.Node != nil && len(d.parts) < mostParts {
			d.parts = append(d.parts, v.Node.Layer)
			if _, batched := r.batched[v]; batched || !v.Node.IsView() {
				break
			}
			v = v.Node.Inputs[0]
		}
		return v
	}
	d.last, d.conv = last, behind(last.x).Node
	if d.conv == nil {
		return d, false
	}
	op, isConv := d.conv.Op.(*ops.Conv)
	if !isConv || op.AutoPad != ops.Explicit || len(op.Padding) > 0 || slices.Max(op.Stride) > 1 {
		return d, false
	}
	x := d.conv.Inputs[0]
	phases := behind(x)
	d.first, found = r.batched[phases]
	if !found || !slices.Equal(d.first.block, last.block) || !sameQuantization(x.Quantization, phases.Quantization) {
		return d, false
	}
	d.added, found = addedAxis(phases.Shape, x.Shape, last.x.Shape, d.conv.Output.Shape)
	return d, found && !slices.ContainsFunc(d.padding(), func(p [2]int) bool { return min(p[0], p[1]) < 0 })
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

func (d dilation) padding() (padding [][2]int) {
	for i, added := range d.first.margin {
		cropped := d.last.margin[i]
		padding = append(padding, [2]int{added[0] - cropped[0], added[1] - cropped[1]})
	}
	return padding
}

// replace makes the node one layer that stands for all the parts of a dilation.
func (n *node) replace(d dilation) *graph.Value {
	n.op = d.conv.Layer.Op
	for _, l := range d.parts {
		n.replaced[l] = true
	}
	op := *d.conv.Op.(*ops.Conv)
	if op.Dynamic != ops.DynamicNone {
		return d.byPhases()
	}
	x, block := labelled(d.first.x, d.conv.Inputs[0].Quantization), d.first.block
	op.Padding, op.Dilation = d.padding(), slices.Clone(op.Dilation)
	if d.added > 0 {
		x, block = lower.Reshape(x, withAxis(x.Shape, d.added)...), withAxis(block, d.added-1)
		op.Padding = slices.Insert(op.Padding, d.added-1, [2]int{})
	}
	for i, side := range block {
		op.Dilation[i] *= side
	}
	y := graph.Apply(&op, d.conv.Weights, x)
	if d.added > 0 && y.Err == nil {
		return lower.Reshape(y, withoutAxis(y.Shape, d.added)...)
	}
	return y
}

// byPhases keeps the moves around a dynamic-range convolution. TFLite finds a scale for each of the images that
// they make, and so rounds otherwise than one convolution of the whole image would.
func (d dilation) byPhases() *graph.Value {
	x := lower.Reshape(d.first.deal(ops.Quantization{}), d.conv.Inputs[0].Shape...)
	d.last.x = lower.Reshape(graph.Apply(d.conv.Op, d.conv.Weights, x), d.last.x.Shape...)
	return d.last.collect()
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

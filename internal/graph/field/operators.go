package field

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// through returns the reach of a node's output.
func (known reaches) through(n *graph.Node) reach {
	blank := reach{layer: n.Layer.String()}
	if n.Op == nil && (!n.Layer.Pointwise || n.Output.Err != nil) {
		blank.fail(n.Layer.Err)
		return blank
	}
	operands := make([]reach, len(n.Inputs))
	for i, v := range n.Inputs {
		operands[i] = known.of(v)
		operands[i].layer = blank.layer
	}
	r := blank
	switch op := n.Op.(type) {
	case nil, *ops.Elemwise:
		r.elemwise(n, operands)
	case *ops.Concat:
		r.concat(op, n, operands)
	case *ops.MatMul:
		r.matMul(op, n, operands)
	case *ops.Gather:
		r = gather(op, n, operands[0], operands[1])
	default:
		r = operands[0]
		r.unary(n, n.Inputs[0].Shape, n.Output.Shape)
	}
	for _, v := range n.Operands()[len(n.Inputs):] {
		if weights := known.of(v); !weights.isConstant() {
			weights.layer = r.layer
			weights.onlyGlobal("has weights that are computed from the image")
			r.join(weights, n.Output.Shape, false)
		}
	}
	return r
}

func (r *reach) unary(n *graph.Node, in, out ops.Shape) {
	switch op := n.Op.(type) {
	case *ops.Cast, *ops.Quantize, *ops.Dequantize:
	case *ops.Conv, *ops.ConvTranspose, *ops.MaxPool, *ops.AvgPool:
		r.window(n, in)
	case *ops.Reshape:
		r.reshape(in, out)
	case *ops.Transpose:
		order := dims.Order(op.Order, len(in))
		r.moveAxes(func(axis int) int { return slices.Index(order, axis) })
	case *ops.Pad:
		r.crop(in, out, func(axis int) (first, step int) { return -dims.Entry(op.Padding, axis)[0], 1 })
	case *ops.Slice:
		r.crop(in, out, func(axis int) (first, step int) {
			return dims.Entry(op.Start, axis), dims.Entry(op.Step, axis)
		})
	case *ops.Tile:
		r.spread(out)
		if r.has(func(l *line) bool { return l.cell.axis >= 0 && out[l.cell.axis] != in[l.cell.axis] }) {
			r.refuse("repeats the whole image")
		}
	case *ops.Reduce:
		r.reduce(op, in)
	case *ops.Resize:
		r.resize(op, in, out)
	case *ops.Softmax:
		r.share(dims.Resolve(op.Axis, len(in)), "takes shares along rows or columns")
	case *ops.Normalize:
		r.normalize(op, in)
	default:
		r.refuse("has an operator that is not followed")
	}
}

func (r *reach) window(n *graph.Node, in ops.Shape) {
	layout, _ := layoutOf(n.Op)
	axes, _ := spatial.Axes(n.Op, n.Inputs[0].Spec) // The graph has sized the node.
	first := firstSpatial(layout)
	if n.Weights["Kernel"] != nil {
		r.mix(channelAxis(layout, in), in, false)
	}
	// A single cell that has lost its axis gets it back, unless it has become an image of its own.
	for i, l := range r.tracked() {
		own := i + len(axes) - len(r.lines)
		if l.cell.axis >= 0 || own < 0 || r.holds(first+own) {
			continue
		}
		l.cell.axis = first + own
	}
	r.spread(in)
	_, transposed := n.Op.(*ops.ConvTranspose)
	r.slide(first, in, axes, transposed)
}

// crop follows an operator whose output o is input first + o·step along each axis. A zero step means 1.
func (r *reach) crop(in, out ops.Shape, of func(axis int) (first, step int)) {
	shape := slices.Clone(in)
	for axis := range in {
		first, step := of(axis)
		switch {
		case step < 0 && out[axis] > 1 && r.holds(axis):
			r.refuse("reverses the rows or columns")
		case first != 0 || out[axis] != in[axis]:
			r.along(axis, shape, out[axis], picking(first, max(step, 1)))
			shape[axis] = out[axis]
		}
	}
}

func (r *reach) reduce(op *ops.Reduce, in ops.Shape) {
	axes := dims.OrAll(op.Axes, len(in))
	r.settle(in)
	for _, axis := range axes {
		r.mix(axis, in, op.KeepDims)
	}
	if !op.KeepDims {
		kept := slices.DeleteFunc(dims.Span(0, len(in)), func(axis int) bool { return slices.Contains(axes, axis) })
		r.moveAxes(func(axis int) int { return slices.Index(kept, axis) })
	}
}

func (r *reach) normalize(op *ops.Normalize, in ops.Shape) {
	for axis := range in {
		var spans bool
		switch isChannels := axis == channelAxis(op.Layout, in); op.Kind {
		case ops.NormBatch:
			spans = op.Mean == nil && !isChannels
		case ops.NormInstance:
			spans = axis > 0 && !isChannels
		case ops.NormGroup:
			spans = axis > 0
		case ops.NormLayer:
			spans = axis >= dims.Resolve(op.Axis, len(in))
		case ops.NormLocalResponse:
			spans = isChannels
		}
		if spans {
			r.share(axis, "normalizes by statistics of the whole image")
		}
	}
}

func (r *reach) elemwise(n *graph.Node, operands []reach) {
	out := n.Output.Shape
	for i, operand := range operands {
		added := len(out) - len(n.Inputs[i].Shape)
		if added < 0 { // Only an opaque node can say so.
			operand.fail(n.Layer.Err)
		}
		operand.moveAxes(func(axis int) int { return axis + added })
		operand.spread(out)
		r.join(operand, out, false)
	}
}

// concat along rows or columns is a padding if only one piece is local.
func (r *reach) concat(op *ops.Concat, n *graph.Node, operands []reach) {
	out := n.Output.Shape
	axis, offset := dims.Resolve(op.Axis, len(out)), 0
	local := slices.DeleteFunc(slices.Clone(operands), func(operand reach) bool { return !operand.isLocal() })
	pieced := len(local) > 1 && slices.ContainsFunc(local, func(operand reach) bool { return operand.holds(axis) })
	pooled := !slices.ContainsFunc(local, func(operand reach) bool { return !operand.hasSingleCell() })
	for i, operand := range operands {
		switch {
		case !pieced || !operand.isLocal():
			operand.along(axis, n.Inputs[i].Shape, out[axis], picking(-offset, 1))
		case pooled:
			operand.onlyGlobal("joins pooled rows and columns end to end")
		default:
			operand.refuse("joins pieces end to end along rows or columns, which is not local")
		}
		r.join(operand, out, false)
		offset += n.Inputs[i].Shape[axis]
	}
}

func (r *reach) matMul(op *ops.MatMul, n *graph.Node, operands []reach) {
	out := n.Output.Shape
	batch := 0 // the output's leading axes
	for _, v := range n.Inputs {
		batch = max(batch, len(v.Shape)-2)
	}
	for i, operand := range operands {
		in := n.Inputs[i].Shape
		summed, kept, keptAs := len(in)-1, len(in)-2, batch
		if i == 1 {
			keptAs = len(out) - 1
		}
		if len(in) > 1 && (i == 0 && op.TransposeA || i == 1 && !op.TransposeB) {
			summed, kept = kept, summed
		}
		operand.mix(summed, in, false)
		operand.moveAxes(func(axis int) int {
			if axis == kept {
				return keptAs
			}
			return axis + batch - (len(in) - 2)
		})
		operand.spread(out)
		r.join(operand, out, true)
	}
}

func gather(op *ops.Gather, n *graph.Node, r, indices reach) reach {
	in, picks := n.Inputs[0].Shape, n.Inputs[1]
	gathered := dims.Resolve(op.Axis, len(in))
	switch {
	case r.isConstant(): // It is a table.
		indices.moveAxes(func(axis int) int { return gathered + axis })
		return indices
	case !picks.IsConstant():
		r.refuse("picks cells by indices that are known only when the model runs")
	case r.holds(gathered) && len(picks.Shape) > 1:
		r.refuse("picks rows or columns by indices of several axes")
	default:
		r.along(gathered, in, picks.Shape.Len(), func(a axis) (axis, error) { return a.gather(picks, in[gathered]) })
	}
	r.moveAxes(func(axis int) int {
		switch {
		case axis == gathered && len(picks.Shape) == 0:
			return -1
		case axis > gathered:
			return axis + len(picks.Shape) - 1
		}
		return axis
	})
	return r
}

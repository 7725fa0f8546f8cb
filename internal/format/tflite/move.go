package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func reshape(n *node) *graph.Value {
	// The shape is the second input if that is a vector, and else an option.
	target := n.options.ints(reshapeNewShape)
	if given := n.optional(1); given != nil && (len(given.Shape) == 1 || n.inputs[1].empty) {
		target = n.ints(1)
	} else if slices.Equal(target, []int{0}) { // That is how old converters write a scalar.
		target = nil
	}
	return lower.Reshape(n.input(0), target...)
}

func squeeze(n *node) *graph.Value {
	x, axes := n.input(0), n.options.ints(squeezeDims)
	for i, axis := range axes {
		axes[i] = n.axis(axis, len(x.Shape))
	}
	var shape ops.Shape
	for axis, length := range x.Shape {
		named := slices.Contains(axes, axis)
		if named && length != 1 {
			return n.fail("it removes axis %d of %v, whose length must be 1", axis, x.Shape)
		}
		if !named && (len(axes) > 0 || length != 1) {
			shape = append(shape, length)
		}
	}
	return lower.Reshape(x, shape...)
}

func (n *node) expanded(x *graph.Value, axis int) *graph.Value {
	return lower.Reshape(x, withAxis(x.Shape, n.axis(axis, len(x.Shape)+1))...)
}

func expandDims(n *node) *graph.Value { return n.expanded(n.input(0), n.list(1, 1)[0]) }

func transpose(n *node) *graph.Value {
	x := n.input(0)
	return apply(&ops.Transpose{Order: n.list(1, len(x.Shape))}, x)
}

func concatenation(n *node) *graph.Value {
	n.unfused(concatenationActivation)
	var parts []*graph.Value
	for i, v := range n.operands() {
		if n.err == nil && !n.inputs[i].empty {
			parts = append(parts, rescaled(v, n.outputs[0].Quantization))
		}
	}
	return lower.Concat(n.options.int32(concatenationAxis), parts)
}

// rescaled gives uint8 codes another quantization in the float32 steps of TFLite's
// concatenation, which round otherwise than its QUANTIZE.
func rescaled(v *graph.Value, to ops.Quantization) *graph.Value {
	from := v.Quantization
	if v.DType != ops.Uint8 || len(from.Scale) != 1 || len(to.Scale) != 1 || sameQuantization(from, to) {
		return v
	}
	gain := from.ScaleOf(0) * (1 / to.ScaleOf(0))
	offset := float32(-from.ZeroPointOf(0)) * gain
	product := apply(&ops.Dequantize{}, labelled(v, ops.Quantization{Scale: []float32{gain}}))
	sum := lower.Elemwise(ops.Add, product, graph.Scalar(ops.Float32, float64(offset)))
	unit := ops.Quantization{Scale: []float32{1}, ZeroPoint: to.ZeroPoint}
	return labelled(apply(&ops.Quantize{To: ops.Uint8, Quantization: unit, Rounding: ops.RoundDouble}, sum), to)
}

func pack(n *node) *graph.Value {
	parts, axis := n.operands(), n.options.int32(packAxis)
	for i, v := range parts {
		parts[i] = n.expanded(v, axis)
	}
	return lower.Concat(axis, parts)
}

func gather(n *node) *graph.Value {
	if batchAxes := n.options.int32(gatherBatchDims); batchAxes != 0 {
		return n.fail("batch_dims %d is not supported", batchAxes)
	}
	return apply(&ops.Gather{Axis: n.options.int32(gatherAxis)}, n.input(0), n.input(1))
}

// gatherND picks along the leading axes at once, by their row-major offset.
func gatherND(n *node) *graph.Value {
	x, indices := n.input(0), n.input(1)
	last := len(indices.Shape) - 1
	if last < 0 || indices.Shape[last] > len(x.Shape) {
		return n.fail("its indices %v do not fit its input %v", indices.Shape, x.Shape)
	}
	leading, rest := x.Shape[:indices.Shape[last]], x.Shape[indices.Shape[last]:]
	steps := lower.Elemwise(ops.Mul, converted(indices, ops.Int64), integers(ops.Int64, leading.Strides()))
	offsets := apply(&ops.Reduce{Mode: ops.ReduceSum, Axes: []int{last}}, steps)
	return apply(&ops.Gather{}, lower.Reshape(x, append([]int{leading.Len()}, rest...)...), offsets)
}

func tile(n *node) *graph.Value {
	x := n.input(0)
	return apply(&ops.Tile{Repeats: n.list(1, len(x.Shape))}, x)
}

func broadcastTo(n *node) *graph.Value { return n.stretched(n.input(0), n.ints(1)) }

// stretched broadcasts x to a shape.
func (n *node) stretched(x *graph.Value, to ops.Shape) *graph.Value {
	if joined, ok := broadcast.Join(x.Shape, to); !ok || !slices.Equal(joined, to) {
		return n.fail("its input %v does not broadcast to %v", x.Shape, to)
	}
	return lower.Stretch(x, to)
}

// pad fills in its third input, or else what stands for 0.
func pad(n *node) *graph.Value {
	x := n.input(0)
	op := &ops.Pad{Padding: n.pairs(1, len(x.Shape)), Value: float64(n.outputs[0].Quantization.ZeroPointOf(0))}
	if n.optional(2) != nil {
		op.Value = n.number(2)
	}
	return apply(op, x)
}

func mirrorPad(n *node) *graph.Value {
	x := n.input(0)
	op, skipped := &ops.Pad{Padding: n.pairs(1, len(x.Shape)), Mode: ops.PadSymmetric}, 0
	if code := n.options.int8(mirrorMode); code == mirrorReflect {
		op.Mode, skipped = ops.PadReflect, 1
	} else if code != mirrorSymmetric {
		return n.fail("its mode %d must be REFLECT or SYMMETRIC", code)
	}
	for axis, amounts := range op.Padding {
		if most := x.Shape[axis] - skipped; max(amounts[0], amounts[1]) > most {
			return n.fail("it pads axis %d of %v by %v, but TFLite mirrors only %d cells", axis, x.Shape, amounts, most)
		}
	}
	return apply(op, x)
}

package tflite

import (
	"cmp"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// fail makes the node opaque, and returns a value for its rule to end with.
func (n *node) fail(format string, args ...any) *graph.Value {
	n.err = cmp.Or(n.err, fmt.Errorf(format, args...))
	return graph.Unknown(n.err)
}

// optional returns an input, or nil if it is left out.
func (n *node) optional(i int) *graph.Value {
	if i >= len(n.inputs) || n.inputs[i] == nil {
		return nil
	}
	return n.inputs[i].value
}

func (n *node) input(i int) *graph.Value {
	if v := n.optional(i); v != nil {
		return v
	}
	return n.fail("its input %d is missing", i)
}

// operands returns all the inputs, of which there must be one.
func (n *node) operands() []*graph.Value {
	values := make([]*graph.Value, max(len(n.inputs), 1))
	for i := range values {
		values[i] = n.input(i)
	}
	return values
}

// ranked returns an input that must have a number of axes. The Shape has that many even if it fails.
func (n *node) ranked(i, rank int) *graph.Value {
	v := n.input(i)
	if len(v.Shape) != rank {
		v = n.fail("its input %d is %v, but must have %d axes", i, v.Shape, rank)
		v.Shape = dims.Ones(rank)
	}
	return v
}

// maxCost bounds the elements that are computed to know one list of settings.
const maxCost = 1 << 14

// costOf puts images out of reach, since a window may take far more work than they have elements.
func costOf(shape ops.Shape) int {
	if len(shape) > 2 {
		return maxCost
	}
	return min(shape.Len(), maxCost)
}

// settings returns the data of an input that must be known beforehand, or else nil.
func (n *node) settings(i int) ops.AnyTensor {
	v := n.input(i)
	if n.err != nil {
		return nil
	}
	if cost := n.inputs[i].cost; cost >= maxCost || !n.file.spend(int64(cost)) {
		n.fail("its setting %v is too large, or takes too much work to know", n.inputs[i])
		return nil
	}
	data, err := v.Settings()
	n.err = err
	return data
}

// ints returns settings that are integers.
func (n *node) ints(i int) (values []int) {
	if n.optional(i) != nil && n.inputs[i].empty {
		return nil
	}
	data := n.settings(i)
	if data == nil {
		return nil
	}
	for j := range data.Spec().Shape.Len() {
		if data.Spec().DType.IsFloat() || !ops.Int32.Holds(data.Float(j)) {
			n.fail("its setting %v must hold 32-bit integers", n.inputs[i])
			return nil
		}
		values = append(values, int(data.Int(j)))
	}
	return values
}

// list returns settings of a fixed number of integers. They are all 1 if it fails.
func (n *node) list(i, length int) []int {
	values := n.ints(i)
	if len(values) != length {
		n.fail("its input %d has %d values, but must have %d", i, len(values), length)
		return dims.Ones(length)
	}
	return values
}

// pairs returns a {before, after} for each of some axes. None may be negative.
func (n *node) pairs(i, axes int) [][2]int {
	values, pairs := n.list(i, 2*axes), make([][2]int, axes)
	for axis := range pairs {
		pairs[axis] = [2]int(values[2*axis:])
		if min(pairs[axis][0], pairs[axis][1]) < 0 {
			n.fail("its amounts %v must not be negative", values)
		}
	}
	return pairs
}

// number returns a setting of one value.
func (n *node) number(i int) float64 {
	data := n.settings(i)
	if data == nil || data.Spec().Shape.Len() != 1 {
		n.fail("its input %d must be one number", i)
		return 0
	}
	return data.Float(0)
}

// axis returns one of some axes as counted from 0, or 0 if it fails. A negative one counts from the end.
func (n *node) axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		n.fail("its axis %d is not among the %d that there are", axis, rank)
		return 0
	}
	return dims.Resolve(axis, rank)
}

// activations is ActivationFunctionType, as far as TFLite's kernels apply it.
var activations = []ops.Activation{ops.ActivationNone, ops.ActivationReLU, ops.ActivationReLUN1To1, ops.ActivationReLU6}

// activation returns the fused one in a slot of the options.
func (n *node) activation(slot int) ops.Activation {
	code := n.options.int8(slot)
	if code < 0 || code >= len(activations) {
		n.fail("its fused activation %d must be NONE, RELU, RELU_N1_TO_1 or RELU6", code)
		return ops.ActivationNone
	}
	return activations[code]
}

// unfused refuses a fused activation, where TFLite does too.
func (n *node) unfused(slot int) {
	if a := n.activation(slot); a != ops.ActivationNone {
		n.fail("it cannot have the fused activation %v", a)
	}
}

// requantization describes the output if that is codes.
func (n *node) requantization() ops.Requantization {
	y := n.outputs[0]
	if !hasScale(y.Spec) {
		return ops.Requantization{}
	}
	if !rawmem.Is8Bit(y.DType) {
		n.fail("16-bit activations are not supported")
	}
	q := y.Quantization
	return ops.Requantization{OutputScale: q.ScaleOf(0), OutputZeroPoint: q.ZeroPointOf(0), Rounding: ops.RoundDouble}
}

// asOutput labels codes as the output is, for a kernel that takes their scales to be the same.
func (n *node) asOutput(v *graph.Value) *graph.Value { return labelled(v, n.outputs[0].Quantization) }

package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// unary is the rule of an operator whose further inputs are settings, which do not broadcast.
func unary(c *call) error {
	c.join()
	return nil
}

func compare(c *call) error {
	c.out.element = boolElement
	return combine(c)
}

func arithmetic(mode ops.ElemwiseMode) rule {
	return func(c *call) error {
		c.build = func(in []ops.AnyTensor) (ops.Case, error) { return elemwiseCase(mode, in...), nil }
		return combine(c)
	}
}

// combine broadcasts all the inputs against each other.
func combine(c *call) error {
	if err := c.alignSecond(); err != nil {
		return err
	}
	for _, v := range c.in {
		if err := c.checkOperand(v); err != nil {
			return err
		}
		shape, ok := broadcast.Join(c.out.shape, v.shape)
		if !ok {
			return c.errorf("has shapes %v and %v, which do not broadcast", c.out.shape, v.shape)
		}
		c.out.shape = shape
	}
	if c.op == "Where" {
		c.out.element = c.in[len(c.in)-1].element
	}
	c.join()
	return nil
}

// join makes the step pointwise, if all inputs, aligned at the right, agree on the plane.
func (c *call) join() {
	var largest *value
	var plane []int
	for _, v := range c.activations() {
		var shifted []int
		for _, axis := range v.plane {
			shifted = append(shifted, axis+len(c.out.shape)-len(v.shape))
		}
		if largest != nil && !slices.Equal(plane, shifted) || len(v.shape) > len(c.out.shape) {
			c.unknownStep("combines values whose rows and columns do not line up")
			return
		}
		if size := v.size(); len(shifted) > 0 && size != (ops.HW{1, 1}) && size != pair(pick(c.out.shape, shifted), 1) {
			c.unknownStep("stretches the rows or columns of %q", v.name)
			return
		}
		plane = shifted
		if largest == nil || largest.size() == (ops.HW{1, 1}) {
			largest = v
		}
	}
	if largest != nil {
		c.follow(field.Pointwise, largest, plane)
	}
}

func elemwiseCase(mode ops.ElemwiseMode, in ...ops.AnyTensor) ops.Case {
	return ops.Case{Op: &ops.Elemwise{Mode: mode}, Inputs: in}
}

// scalar returns a number of like's type. An integer type takes an infinity as its bound.
func scalar(like ops.AnyTensor, v float64) ops.AnyTensor {
	dtype := like.Spec().DType
	t, _ := ops.New(ops.Spec{DType: dtype, Shape: ops.Shape{}}) // any tensor's dtype is valid
	switch lo, hi := dtype.Range(); {
	case dtype.IsFloat() || !math.IsInf(v, 0):
		t.SetFloat(0, v)
	case v < 0:
		t.SetInt(0, lo)
	default:
		t.SetInt(0, hi)
	}
	return t
}

func (c *call) float(name string, otherwise float64) float64 {
	if a, ok := c.attributes[name]; ok {
		return at(a.floats, 0)
	}
	return otherwise
}

func identity(c *call) error {
	c.keepOrder()
	return unary(c)
}

func batchNormalize(c *call) error {
	c.join()
	if c.integer("training_mode", 0) != 0 {
		c.unknownStep("is in training mode, and so normalizes over rows and columns")
	}
	return nil
}

func cast(c *call) error {
	if name := c.text("to", ""); name != "" {
		return c.errorf("casts to %q, which is no type of ONNX's", name)
	}
	c.out.element = element(c.integer("to", 0))
	// Half precision is held widened, so a cast to it would skip its rounding.
	if c.out.element != float16Element && c.out.element != bfloatElement {
		c.keepOrder()
	}
	return unary(c)
}

func clip(c *call) error {
	c.build = func(in []ops.AnyTensor) (ops.Case, error) {
		low, high := c.float("min", math.Inf(-1)), c.float("max", math.Inf(1))
		operands := []ops.AnyTensor{in[0], scalar(in[0], low), scalar(in[0], high)}
		for i := range operands {
			if at(in, i) == nil {
				continue
			}
			operands[i] = in[i]
			if i > 0 && c.in[i].shape.Len() != 1 {
				return ops.Case{}, c.errorf("has a bound of shape %v; it must be one number", c.in[i].shape)
			}
		}
		return elemwiseCase(ops.Clip, operands...), nil
	}
	return unary(c)
}

func leakyRelu(c *call) error {
	c.build = func(in []ops.AnyTensor) (ops.Case, error) {
		return elemwiseCase(ops.PReLU, in[0], scalar(in[0], c.float("alpha", 0.01))), nil
	}
	return unary(c)
}

func quantize(c *call) error {
	c.out.element = element(c.integer("output_dtype", 0))
	if c.input(2) != nil {
		c.out.element = c.in[2].element
	} else if c.out.element == 0 {
		c.out.element = uint8Element
	}
	lo, hi := encodings[c.out.element].dtype.Range()
	c.foldScaled(func(x, scale, zero float64) float64 {
		return min(max(math.RoundToEven(float64(float32(x/scale)))+zero, float64(lo)), float64(hi))
	})
	return unary(c)
}

func dequantize(c *call) error {
	c.out.element = float32Element
	if c.input(1) != nil {
		c.out.element = c.in[1].element
	}
	c.foldScaled(func(x, scale, zero float64) float64 { return (x - zero) * scale })
	return unary(c)
}

// foldScaled applies a scale and zero point, of the whole tensor or along one axis.
func (c *call) foldScaled(convert func(x, scale, zero float64) float64) {
	c.fold = func(in []ops.AnyTensor) (ops.AnyTensor, error) {
		scales, zeros := listOf(at(in, 1), ops.AnyTensor.Float), listOf(at(in, 2), ops.AnyTensor.Float)
		stride := 1
		if len(scales) != 1 {
			axis, err := c.axis(1)
			if err != nil || len(scales) != c.out.shape[axis] || c.integer("block_size", 0) != 0 {
				return nil, c.errorf("has %d scales; it needs one, or one for each index of its axis", len(scales))
			}
			stride = c.out.shape.Strides()[axis]
		}
		if len(zeros) != 0 && len(zeros) != len(scales) {
			return nil, c.errorf("has %d zero points for %d scales", len(zeros), len(scales))
		}
		return c.fill(func(out ops.AnyTensor, i int) {
			channel := i / stride % len(scales)
			out.SetFloat(i, convert(in[0].Float(i), scales[channel], at(zeros, channel)))
		})
	}
}

// normalize is pointwise as long as its statistics leave out the rows and columns.
func normalize(c *call) error {
	x, otherwise := c.in[0], -1
	// Before operator set 13, a softmax took in every axis from its own on.
	trailing := c.opset < 13 && slices.Contains([]string{"Softmax", "LogSoftmax", "Hardmax"}, c.op)
	if trailing || c.op == "LRN" {
		otherwise = 1
	}
	axis, err := c.axis(otherwise)
	over := []int{axis}
	if trailing || c.op == "LayerNormalization" {
		over = span(axis, len(x.shape))
	} else if c.op == "InstanceNormalization" || c.op == "GroupNormalization" {
		over = span(2, len(x.shape))
	}
	c.join()
	if overlap(over, x.plane) && x.size() != (ops.HW{1, 1}) {
		c.unknownStep("normalizes over rows or columns")
	}
	return err
}

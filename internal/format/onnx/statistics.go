package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// over reduces some axes to a length of 1.
func over(mode ops.ReduceMode, x value, axes ...int) value {
	return apply(&ops.Reduce{Mode: mode, Axes: axes, KeepDims: true}, x)
}

func (c *call) reduction(mode ops.ReduceMode, axes []int) *ops.Reduce {
	return &ops.Reduce{Mode: mode, Axes: c.axesOrAll(axes), KeepDims: c.integer("keepdims", 1) != 0}
}

func reduce(mode ops.ReduceMode) rule {
	return func(c *call) value {
		x, axes := c.in[0], c.ints("axes", 1)
		op := c.reduction(mode, axes)
		switch noop := c.flag("noop_with_empty_axes"); {
		case noop && len(axes) == 0: // Each cell is reduced by itself, which may still square it.
			return view(over(mode, view(x, x.Shape.Len(), 1), 1), x.Shape...)
		case isEmpty(x):
			return c.reduceNothing(op, x)
		}
		return apply(op, x)
	}
}

// ofNothing has the result of reducing no cells, where that is not 0.
var ofNothing = map[ops.ReduceMode]float64{
	ops.ReduceProd: 1, ops.ReduceMean: math.NaN(),
	ops.ReduceMin: math.Inf(1), ops.ReduceMax: math.Inf(-1), ops.ReduceLogSumExp: math.Inf(-1),
}

func (c *call) reduceNothing(op *ops.Reduce, x value) value {
	shape := ops.Shape{}
	for axis, length := range x.Shape {
		if !slices.Contains(op.Axes, axis) {
			shape = append(shape, length)
		} else if op.KeepDims {
			shape = append(shape, 1)
		}
	}
	if !x.DType.Holds(ofNothing[op.Mode]) {
		return c.fail("reduces no cells, and %v has no value for that", x.DType)
	}
	return c.filled(shape, like(x, ofNothing[op.Mode]))
}

func reduceLogSum(c *call) value { return elemwise(ops.Log, reduce(ops.ReduceSum)(c)) }

func argExtreme(mode ops.ReduceMode) rule {
	return func(c *call) value {
		op := c.reduction(mode, []int{c.integer("axis", 0)})
		op.Last = c.flag("select_last_index")
		return apply(op, c.in[0])
	}
}

// alongLines applies a function to the lines of a softmax. Before operator set 13, a line
// took in every axis from the attribute's on.
func (c *call) alongLines(x value, opset int, f func(x value, axis int) value) value {
	if opset >= 13 {
		return f(x, c.axis(x, -1))
	}
	axis := c.axis(x, 1)
	if c.err != nil || x.Shape[axis+1:].Len() == 1 {
		return f(x, axis)
	}
	lines := x.View(append(slices.Clone(x.Shape[:axis]), x.Shape[axis:].Len()), x.Quantization)
	return view(f(lines, axis), x.Shape...)
}

func softmax(log bool) rule {
	return func(c *call) value {
		return c.alongLines(c.in[0], c.opset, func(x value, axis int) value {
			return apply(&ops.Softmax{Axis: axis, Log: log}, x)
		})
	}
}

func hardmax(c *call) value {
	return c.alongLines(c.in[0], c.opset, func(x value, axis int) value {
		positions := c.sequence(at(x.Shape, axis), func(i int) int { return i })
		greatest := elemwise(ops.Equal, over(ops.ReduceArgMax, x, axis), along(positions, axis, len(x.Shape)))
		return convert(greatest, x.DType)
	})
}

// normalized applies a Normalize. Its weights are the Scale, Bias, Mean and Variance, or the first of them.
func (c *call) normalized(op *ops.Normalize, x value, weights ...value) value {
	op.Epsilon = float32(c.float("epsilon", 1e-5))
	named := graph.Weights{}
	for i, v := range weights {
		named[[]string{"Scale", "Bias", "Mean", "Variance"}[i]] = convert(v, x.DType)
	}
	return graph.Apply(op, named, x)
}

func batchNormalize(c *call) value {
	c.ignore("momentum", "is_test")
	x, weights := c.in[0], []value{c.input(1), c.input(2), c.input(3), c.input(4)}
	if c.flag("training_mode") || slices.ContainsFunc(c.outputs[1:], func(name string) bool { return name != "" }) {
		return c.fail("is in training mode, and so normalizes by the batch's own statistics")
	}
	if c.integer("spatial", 1) != 0 || len(x.Shape) < 2 || weights[0].Shape.Len() == x.Shape[1] {
		return c.normalized(&ops.Normalize{}, x, weights...)
	}
	// Every cell of an image has its own statistics.
	for i, v := range weights {
		weights[i] = view(v, v.Shape.Len())
	}
	return view(c.normalized(&ops.Normalize{}, view(x, x.Shape[0], x.Shape[1:].Len()), weights...), x.Shape...)
}

func instanceNormalize(c *call) value {
	return c.normalized(&ops.Normalize{Kind: ops.NormInstance}, c.in[0], c.input(1), c.input(2))
}

func groupNormalize(c *call) value {
	c.ignore("stash_type")
	x, groups, weights := c.in[0], c.integer("num_groups", 0), []value{c.input(1), c.input(2)}
	channels := at(x.Shape, 1)
	if groups < 1 || channels%groups != 0 {
		return c.fail("has num_groups %d; it must divide the %d channels", groups, channels)
	}
	for i, v := range weights {
		if c.opset < 21 && v.Shape.Len() == groups { // They were given for each group.
			weights[i] = view(c.stretch(view(v, groups, 1), ops.Shape{groups, channels / groups}), channels)
		}
	}
	return c.normalized(&ops.Normalize{Kind: ops.NormGroup, Groups: groups}, x, weights...)
}

func layerNormalize(c *call) value {
	c.ignore("stash_type")
	x, scale, bias := c.in[0], c.input(1), c.optional(2)
	axis := c.axis(x, -1)
	op, axes, shape := &ops.Normalize{Kind: ops.NormLayer, Axis: axis}, dims.Span(axis, len(x.Shape)), x.Shape[axis:]
	if len(c.outputs) > 1 {
		mean := over(ops.ReduceMean, x, axes...)
		variance := over(ops.ReduceMean, elemwise(ops.SquaredDifference, x, mean), axes...)
		c.others = []value{mean, elemwise(ops.Rsqrt, add(variance, like(x, c.float("epsilon", 1e-5))))}
	}
	if len(scale.Shape) > len(shape) || bias != nil && len(bias.Shape) > len(shape) {
		return plus(mul(c.normalized(op, x), scale), bias)
	}
	if bias != nil {
		bias = c.stretch(bias, shape)
	}
	return c.normalized(op, x, c.stretch(scale, shape), bias)
}

func rmsNormalize(c *call) value {
	c.ignore("stash_type")
	x := c.in[0]
	meanSquare := over(ops.ReduceMean, mul(x, x), dims.Span(c.axis(x, -1), len(x.Shape))...)
	return mul(div(x, elemwise(ops.Sqrt, add(meanSquare, like(x, c.float("epsilon", 1e-5))))), c.input(1))
}

func localResponse(c *call) value {
	c.need("size", 0)
	return apply(&ops.Normalize{
		Kind: ops.NormLocalResponse, Size: c.integer("size", 0), Epsilon: float32(c.float("bias", 1)),
		Alpha: float32(c.float("alpha", 1e-4)), Beta: float32(c.float("beta", 0.75)),
	}, c.in[0])
}

// lpNormalize divides each line by its norm. A line of zeros stays so.
func lpNormalize(c *call) value {
	x, p := c.in[0], c.integer("p", 2)
	mode, ok := map[int]ops.ReduceMode{1: ops.ReduceL1, 2: ops.ReduceL2}[p]
	if !ok {
		return c.fail("has p %d; it must be 1 or 2", p)
	}
	norm := over(mode, x, c.axis(x, -1))
	return div(x, elemwise(ops.Where, norm, norm, like(x, 1)))
}

func meanVarianceNormalize(c *call) value {
	x, axes := c.in[0], c.integers("axes")
	if len(axes) == 0 {
		axes = []int{0, 2, 3}
	}
	centred := sub(x, over(ops.ReduceMean, x, axes...))
	deviation := elemwise(ops.Sqrt, over(ops.ReduceMean, mul(centred, centred), axes...))
	return div(centred, add(deviation, like(x, 1e-9)))
}

// Package backward computes a gradient as a short chain of programs, most of them those of forward operators.
package backward

import (
	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// A chain may hold so many elements, and so many times those of its inputs and output on top.
const (
	spareElements = 1 << 24
	mostGrowth    = 16
)

// New prepares a checked gradient. It returns nil if the windows span far more cells than the tensors
// have, as a huge padding lets them.
func New(op *ops.Gradient, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	sizes, _ := spatial.Of(op.Of, inputs[0])
	if isSparse(sizes, inputs, output) {
		return nil
	}
	config.Direct = true // Winograd's rounding would reach the cells that get no term.
	c, operands := newChain(inputs)
	last := len(operands) - 1
	operands, upstream := operands[:last], operands[last]
	if activation := opfield.Get[ops.Activation](op.Of, "Activation"); activation != ops.ActivationNone {
		upstream = c.gated(upstream, c.apply(op.Of, operands...), activation)
	}
	var result value
	switch of := op.Of.(type) {
	case *ops.Elemwise:
		result = c.elemwise(of, operands, int(op.Input[0]-'a'), upstream)
	case *ops.MatMul:
		result = c.matMul(of, operands, op.Input, upstream)
	case *ops.Pad:
		result = c.pad(of, output.Shape, upstream)
	case *ops.Resize:
		result = c.resize(of, output.Shape, upstream)
	default:
		result = c.windowed(op, sizes, operands, upstream)
	}
	return c.finish(result, config)
}

func isSparse(sizes spatial.Sizes, inputs []ops.Spec, output ops.Spec) bool {
	elements := float64(output.Shape.Len())
	for _, input := range inputs {
		elements += float64(input.Shape.Len())
	}
	spanned := float64(sizes.Batch * sizes.Channels)
	for _, a := range sizes.Axes {
		spanned *= float64(a.Span(min(a.In, a.Out))) + float64(max(a.Before, 0)+max(a.After, 0))
	}
	return spanned > spareElements+mostGrowth*elements
}

// windowed is the gradient of a convolution or a pool.
func (c *chain) windowed(op *ops.Gradient, sizes spatial.Sizes, operands []value, upstream value) value {
	x := operands[0]
	w := windows{
		Sizes: sizes, layout: opfield.Get[ops.Layout](op.Of, "Layout"),
		mode: opfield.Get[ops.PadMode](op.Of, "PadMode"),
	}
	switch op.Of.(type) {
	case *ops.MaxPool, *ops.MaxPool2D:
		return c.maxPool(w, x, upstream)
	case *ops.AvgPool, *ops.AvgPool2D:
		return c.averagePool(w, opfield.Get[bool](op.Of, "CountIncludePad"), upstream)
	case *ops.MaskConv:
		mask := operands[1].reshaped(spatial.Join(w.layout, 1, 1, w.Out()...)...)
		upstream = c.mode(ops.Where, mask, upstream, c.scalar(0))
	}
	return c.convolution(op, w, x, upstream)
}

package codegen

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("normalize", (*script).normalizeInput) }

// normalizeInput works with the channels on axis 1, unless TensorFlow has a call for them last.
func (p *script) normalizeInput() error {
	op, shape := p.Op.(*ops.Normalize), p.inputShape()
	rank, local := len(shape), op.Kind == ops.NormLocalResponse
	last := op.Layout == ops.NHWC && op.Kind != ops.NormLayer && rank > 2
	finite := !holds(p.Inputs[0], func(v float64) bool { return math.IsNaN(v - v) })
	if !p.torch && local && last && rank == 4 && op.Size%2 == 1 && p.dtype == ops.Float32 && finite {
		p.line("y = tf.nn.local_response_normalization(x, %d, %v, %v / %d, %v)",
			op.Size/2, op.Epsilon, op.Alpha, op.Size, op.Beta)
		return nil
	}
	if last {
		p.moveAxes("x", []int{rank - 1}, []int{1}, rank)
		shape = slices.Insert(slices.Clone(shape[:rank-1]), 1, shape[rank-1])
	}
	if local {
		p.localResponse(op, shape)
	} else if !p.torch || !p.torchNormalize(op, shape) {
		p.standardize(op, shape)
	}
	if last {
		p.moveAxes("y", []int{1}, []int{rank - 1}, rank)
	}
	return nil
}

// exact spells a float32 so that the program's type reads the same number.
func (p *script) exact(v float32) any {
	if p.dtype == ops.Float64 {
		return float64(v)
	}
	return v
}

// moveAxes gives some axes of a variable new places, which ascend. The others keep their order.
func (p *script) moveAxes(v string, from, to []int, rank int) {
	var order []int
	for axis := range rank {
		if !slices.Contains(from, axis) {
			order = append(order, axis)
		}
	}
	for i, axis := range from {
		order = slices.Insert(order, to[i], axis)
	}
	if !slices.IsSorted(order) {
		p.update(v, p.permute, commas(order...))
	}
}

// torchNormalize reports false for what PyTorch refuses: statistics of one cell, or no epsilon.
func (p *script) torchNormalize(op *ops.Normalize, shape ops.Shape) bool {
	orNone := func(name string, t ops.AnyTensor) string {
		if t == nil {
			return "None"
		}
		return name
	}
	rest := fmt.Sprintf("weight=%s, bias=%s, eps=%v",
		orNone("scale", op.Scale), orNone("bias", op.Bias), p.exact(op.Epsilon))
	switch {
	case op.Kind == ops.NormLayer:
		p.line("y = F.layer_norm(x, [%s], %s)", commas(shape[dims.Resolve(op.Axis, len(shape)):]...), rest)
	case op.Epsilon == 0 || op.Mean == nil && shape[2:].Len() == 1:
		return false
	case op.Mean != nil:
		p.line("y = F.batch_norm(x, mean, variance, %s)", rest)
	case op.Kind == ops.NormBatch:
		p.line("y = F.batch_norm(x, None, None, training=True, %s)", rest)
	case op.Kind == ops.NormInstance:
		p.line("y = F.instance_norm(x, %s)", rest)
	default:
		p.line("y = F.group_norm(x, %d, %s)", max(op.Groups, 1), rest)
	}
	return true
}

// standardize writes out the formula, on a view whose axis 1 has the cells that do not share statistics.
func (p *script) standardize(op *ops.Normalize, shape ops.Shape) {
	view, axes, channels := []int{}, "2", slices.Repeat([]int{1}, max(len(shape)-1, 1))
	channels[0] = -1
	switch op.Kind {
	case ops.NormLayer:
		axis := dims.Resolve(op.Axis, len(shape))
		view, channels = []int{1, shape[:axis].Len(), -1}, shape[axis:]
	case ops.NormGroup:
		view = []int{shape[0], max(op.Groups, 1), -1}
	case ops.NormInstance:
		view = []int{shape[0], shape[1], -1}
	case ops.NormBatch:
		view, axes = []int{shape[0], shape[1], -1}, "0, 2"
	}
	p.update("x", p.reshape, commas(view...))
	if op.Mean != nil {
		p.line("mean, variance = mean[:, None], variance[:, None]")
	} else {
		p.line(p.either("variance, mean = torch.var_mean(x, [%s], correction=0, keepdim=True)",
			"mean, variance = tf.nn.moments(x, [%s], keepdims=True)"), axes)
	}
	p.line("y = (x - mean) / %s.sqrt(variance + %v)", p.module, p.exact(op.Epsilon))
	p.update("y", p.reshape, commas(shape...))
	if op.Scale != nil {
		p.line("y = y * "+p.reshape, "scale", commas(channels...))
	}
	if op.Bias != nil {
		p.line("y = y + "+p.reshape, "bias", commas(channels...))
	}
}

// localResponse writes out an even window, which in PyTorch's own function reaches further down than up.
func (p *script) localResponse(op *ops.Normalize, shape ops.Shape) {
	epsilon, alpha, beta := p.exact(op.Epsilon), p.exact(op.Alpha), p.exact(op.Beta)
	if p.torch && op.Size%2 == 1 && len(shape) > 2 {
		p.line("y = F.local_response_norm(x, %d, alpha=%v, beta=%v, k=%v)", op.Size, alpha, beta, epsilon)
		return
	}
	pads := make([][2]int, len(shape))
	pads[1] = [2]int{(op.Size - 1) / 2, op.Size / 2}
	p.line("squares = x * x")
	p.padConstant("squares", pads, "0")
	p.line("total = sum(squares[:, i:i + %d] for i in range(%d))", shape[1], op.Size)
	p.line("y = x / (%v + %v / %d * total) ** %v", epsilon, alpha, op.Size, beta)
}

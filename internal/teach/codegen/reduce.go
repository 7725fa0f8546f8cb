package codegen

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("reduce", func(p *script) error { return p.inFloats(p.Op.(*ops.Reduce).Requantization, p.reduceInput) })
}

// reductions has PyTorch's spelling and TensorFlow's, each a format of the arguments after x.
var reductions = [...][2]string{
	ops.ReduceSum:       {"torch.sum(x, %s)", "tf.reduce_sum(x, %s)"},
	ops.ReduceMean:      {"torch.mean(x, %s)", "tf.reduce_mean(x, %s)"},
	ops.ReduceMax:       {"torch.amax(x, %s)", "tf.reduce_max(x, %s)"},
	ops.ReduceMin:       {"torch.amin(x, %s)", "tf.reduce_min(x, %s)"},
	ops.ReduceProd:      {"torch.prod(x, %s)", "tf.reduce_prod(x, %s)"},
	ops.ReduceL1:        {"torch.sum(x.abs(), %s)", "tf.reduce_sum(tf.abs(x), %s)"},
	ops.ReduceSumSquare: {"torch.sum(x * x, %s)", "tf.reduce_sum(x * x, %s)"},
	ops.ReduceL2:        {"torch.sum(x * x, %s).sqrt()", "tf.sqrt(tf.reduce_sum(x * x, %s))"},
	ops.ReduceLogSumExp: {"torch.logsumexp(x, %s)", "tf.reduce_logsumexp(x, %s)"},
	ops.ReduceArgMax:    {"torch.argmax(x, %s)", "tf.argmax(x, %s)"},
	ops.ReduceArgMin:    {"torch.argmin(x, %s)", "tf.argmin(x, %s)"},
}

func (p *script) reduceInput() error {
	op, shape, output := p.Op.(*ops.Reduce), p.inputShape(), catalog.Output(p.Case)
	var axes []int
	for axis := range shape {
		if len(op.Axes) == 0 || slices.Contains(op.Axes, axis) || slices.Contains(op.Axes, axis-len(shape)) {
			axes = append(axes, axis)
		}
	}
	mode, cells, positions := op.Mode, shape.Len()/output.Shape.Len(), op.Mode >= ops.ReduceArgMax
	whole := !p.dtype.IsFloat()
	if whole && p.dtype != ops.Int64 {
		p.update("x", p.cast, ops.Int64)
	}
	if whole && mode == ops.ReduceMean {
		mode = ops.ReduceSum
	}

	arguments, reshapes := "["+commas(axes...)+"]", false
	if positions || p.torch && mode == ops.ReduceProd || len(shape) == 0 { // These take one axis.
		arguments, reshapes = p.joinAxes(axes, cells), op.KeepDims || len(axes) != 1
	} else if op.KeepDims {
		arguments += p.either(", keepdim=True", ", keepdims=True")
	}
	if positions && op.Last {
		p.line("x = %s(x, [%s])", p.either("torch.flip", "tf.reverse"), arguments)
	}
	p.line("y = "+p.either(reductions[mode][0], reductions[mode][1]), arguments)
	if positions && !p.torch && holds(p.Inputs[0], math.IsNaN) {
		p.line("nan = tf.math.is_nan(x)")
		p.line("y = tf.where(tf.reduce_any(nan, %s), tf.argmax(nan, %[1]s), y)", arguments)
	}
	if positions && op.Last {
		p.line("y = %d - y", cells-1)
	}
	if mode != op.Mode {
		p.line(p.either(`y = torch.div(y, %d, rounding_mode="trunc")`, "y = tf.truncatediv(y, %d)"), cells)
	}
	if reshapes {
		p.line("y = %s.reshape(y, [%s])", p.module, commas(output.Shape...))
	}
	if whole && output.DType != ops.Int64 {
		p.update("y", p.cast, output.DType)
	}
	return nil
}

// joinAxes makes one of some axes of x, and returns it.
func (p *script) joinAxes(axes []int, cells int) string {
	if len(axes) == 1 {
		return fmt.Sprint(axes[0])
	}
	rank := len(p.inputShape())
	p.moveAxes("x", axes, lastAxes(len(axes), rank), rank)
	p.update("x", p.reshape, commas(-1, cells))
	return "1"
}

func lastAxes(count, rank int) (axes []int) {
	for i := range count {
		axes = append(axes, rank-count+i)
	}
	return axes
}

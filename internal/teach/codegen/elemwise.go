package codegen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("elemwise", elemwise) }

// formulas spells the modes of a fixed number of operands. $ stands for the
// framework's module, and NN for its neural-network functions.
var formulas = map[ops.ElemwiseMode]string{
	ops.Sub: "a - b", ops.Mul: "a * b", ops.Div: "a / b", ops.Pow: "a**b",
	ops.FMA3: "a * b + c", ops.FMA4: "a * b + c * d",
	ops.PReLU: "$.where(a > 0, a, a * b)", ops.Clip: "$.minimum($.maximum(a, b), c)",
	ops.Neg: "-a", ops.Abs: "$.abs(a)", ops.ReLU: "NN.relu(a)", ops.ReLU6: "NN.relu6(a)",
	ops.Sigmoid: "$.sigmoid(a)", ops.Tanh: "$.tanh(a)", ops.Exp: "$.exp(a)", ops.HSwish: "a * (NN.relu6(a + 3) / 6)",
}

// tfBroadcastRank is the most axes over which TensorFlow is sure to broadcast.
const tfBroadcastRank = 5

func elemwise(p *script) error {
	mode, out := p.Op.(*ops.Elemwise).Mode, catalog.Output(p.Case)
	integers := !out.DType.IsFloat()
	if !p.torch && mode == ops.Pow && integers && holds(p.Inputs[1], func(v float64) bool { return v < 0 }) {
		return errors.New("TensorFlow refuses to raise an integer to a negative power")
	}
	flat := !p.torch && len(out.Shape) > tfBroadcastRank && len(p.tensors) > 1
	if flat {
		p.line("# TensorFlow broadcasts over at most %d axes, so gather flat operands.", tfBroadcastRank)
		p.line("def flat(t):")
		p.line("    index = np.broadcast_to(np.arange(tf.size(t)).reshape(t.shape), [%s])", commas(out.Shape...))
		p.line("    return tf.gather(tf.reshape(t, [-1]), index.ravel())\n")
	}
	widen := !p.torch && integers && out.DType.Size() < 4 &&
		!slices.Contains([]ops.ElemwiseMode{ops.Add, ops.Sub, ops.Mul, ops.Min, ops.Max, ops.Where}, mode)
	if widen {
		p.line("# Narrow integers lack some kernels. The cast back wraps as they would.")
	}
	var operands []string
	for _, t := range p.tensors {
		operands = append(operands, t.name)
		if flat {
			p.update(t.name, "flat(%s)")
		}
		if widen {
			p.update(t.name, p.cast, ops.Int32)
		}
	}
	modules := strings.NewReplacer("$", p.module, "NN", p.either("F", "tf.nn"))
	p.line("y = %s", modules.Replace(p.formula(mode, operands, integers)))
	if widen {
		p.update("y", p.cast, out.DType)
	}
	if flat {
		p.update("y", p.reshape, commas(out.Shape...))
	}
	return nil
}

func (p *script) formula(mode ops.ElemwiseMode, operands []string, integers bool) string {
	switch extreme := mode == ops.Min || mode == ops.Max; {
	case mode == ops.Add:
		return strings.Join(operands, " + ")
	case extreme && len(operands) == 2:
		return fmt.Sprintf("$.%vimum(a, b)", mode)
	case extreme:
		return fmt.Sprintf("reduce($.%vimum, [%s])", mode, commas(operands...))
	case mode == ops.Where:
		return "$.where(" + fmt.Sprintf(p.cast, "a", ops.Bool) + ", b, c)"
	case mode == ops.Div && integers:
		return p.either(`torch.div(a, b, rounding_mode="trunc")`, "tf.truncatediv(a, b)")
	}
	return formulas[mode]
}

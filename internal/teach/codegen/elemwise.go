package codegen

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("elemwise", elemwise) }

// formulas spells the modes of a fixed number of operands. $ stands for the
// framework's module, NN for its neural-network functions and MATH for its rarer ones.
var formulas = map[ops.ElemwiseMode]string{
	ops.Sub: "a - b", ops.Mul: "a * b", ops.Div: "a / b", ops.Pow: "a**b",
	ops.FMA3: "a * b + c", ops.FMA4: "a * b + c * d",
	ops.PReLU: "$.where(a > 0, a, a * b)", ops.Clip: "$.minimum($.maximum(a, b), c)",
	ops.Neg: "-a", ops.Abs: "$.abs(a)", ops.ReLU: "NN.relu(a)", ops.ReLU6: "NN.relu6(a)",
	ops.Sigmoid: "$.sigmoid(a)", ops.Tanh: "$.tanh(a)", ops.Exp: "$.exp(a)", ops.HSwish: "a * (NN.relu6(a + 3) / 6)",
	ops.SquaredDifference: "(a - b) * (a - b)", ops.Equal: "a == b", ops.Less: "a < b", ops.LessOrEqual: "a <= b",
	ops.LeakyReLU: "$.where(a > 0, a, α * a)", ops.ELU: "β * $.where(a > 0, a, α * MATH.expm1(a))",
	ops.CELU: "$.where(a > 0, a, α * MATH.expm1(a / α))", ops.SiLU: "NN.silu(a)", ops.GELU: "NN.gelu(a)",
	ops.Sign: "$.sign(a)", ops.Erf: "MATH.erf(a)", ops.Log: "MATH.log(a)",
	ops.Sqrt: "$.sqrt(a)", ops.Rsqrt: "MATH.rsqrt(a)",
	ops.Sin: "$.sin(a)", ops.Cos: "$.cos(a)", ops.Floor: "$.floor(a)", ops.Ceil: "MATH.ceil(a)", ops.Round: "$.round(a)",
}

// ownFormulas spells the modes for which PyTorch, and then TensorFlow, has a way of its own.
var ownFormulas = map[ops.ElemwiseMode][2]string{
	ops.Mod:         {"torch.remainder(a, b)", "tf.math.floormod(a, b)"},
	ops.Rem:         {"torch.fmod(a, b)", "tf.truncatemod(a, b)"},
	ops.HardSigmoid: {"torch.clamp(α * a + β, 0, 1)", "tf.clip_by_value(α * a + β, 0, 1)"},
	ops.GELUTanh:    {`F.gelu(a, approximate="tanh")`, "tf.nn.gelu(a, approximate=True)"},
	ops.Softplus:    {"F.softplus(a, threshold=40)", "tf.maximum(a, 0) + tf.math.log1p(tf.exp(-abs(a)))"},
	ops.Mish:        {"F.mish(a)", "a * tf.tanh(tf.math.log1p(tf.exp(a)))"},
}

// tfBroadcastRank is the most axes over which TensorFlow is sure to broadcast.
const tfBroadcastRank = 5

func elemwise(p *script) error {
	op := p.Op.(*ops.Elemwise)
	return p.inFloats(op.Requantization, func() error { return p.elemwise(op) })
}

func (p *script) elemwise(op *ops.Elemwise) error {
	mode, out := op.Mode, catalog.Output(p.Case)
	dtype := p.tensors[len(p.tensors)-1].Spec().DType
	integers := !dtype.IsFloat() && op.OutputScale == 0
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
	widen := !p.torch && integers && dtype.Size() < 4 &&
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
	beta := op.Beta
	if mode == ops.ELU && beta == 0 {
		beta = 1
	}
	modules := strings.NewReplacer("$", p.module, "NN", p.either("F", "tf.nn"), "MATH", p.either("torch", "tf.math"),
		"α", coefficient(op.Alpha, dtype), "β", coefficient(beta, dtype))
	p.line("y = %s", modules.Replace(p.formula(mode, operands, integers)))
	if widen {
		p.update("y", p.cast, out.DType)
	}
	if flat {
		p.update("y", p.reshape, commas(out.Shape...))
	}
	if mode == ops.Sign && p.torch && holds(p.Inputs[0], math.IsNaN) {
		p.line("y = torch.where(a.isnan(), a, y)")
	}
	p.clampY(op.Activation, integers && dtype == ops.Uint8)
	return nil
}

// coefficient spells a float32 so that it keeps its value in the operands' type.
func coefficient(value float32, dtype ops.DType) string {
	if dtype == ops.Float64 {
		return fmt.Sprint(float64(value))
	}
	return fmt.Sprint(value)
}

// clampY applies an activation to floats or to integers.
func (p *script) clampY(a ops.Activation, unsigned bool) {
	lo, hi := kernel.Limits(a)
	if unsigned {
		lo = 0
	}
	switch {
	case a == ops.ActivationNone:
	case a == ops.ActivationReLU:
		p.line("y = %s", p.either("torch.relu(y)", "tf.maximum(y, 0)"))
	case p.backward: // On its limits, clamp has the slope 1.
		p.line("y = F.hardtanh(y, %v, %v)", lo, hi)
	default:
		p.line("y = %s", p.clamp("y", lo, hi))
	}
}

func (p *script) formula(mode ops.ElemwiseMode, operands []string, integers bool) string {
	switch extreme := mode == ops.Min || mode == ops.Max; {
	case p.backward && differentiableFormula(mode, operands) != "":
		return differentiableFormula(mode, operands)
	case mode == ops.Add:
		return strings.Join(operands, " + ")
	case mode == ops.Mean:
		return fmt.Sprintf("(%s) / %d", strings.Join(operands, " + "), len(operands))
	case ownFormulas[mode][0] != "":
		return p.either(ownFormulas[mode][0], ownFormulas[mode][1])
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

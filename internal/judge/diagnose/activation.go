package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// activation is a function of one number: an operator on one operand, or else a formula.
type activation struct {
	name         string
	op           ops.Elemwise
	formula      func(x float64) float64
	torch, keras string
}

var noActivation = ops.Elemwise{Mode: ops.Add} // the sum of one operand

func leaky(slope float64) activation {
	text := decimal(slope)
	return activation{
		name: "leaky_relu with the slope " + text, op: ops.Elemwise{Mode: ops.LeakyReLU, Alpha: float32(slope)},
		torch: "F.leaky_relu(x, " + text + ")", keras: "tf.nn.leaky_relu(x, " + text + ")",
	}
}

func hardSigmoid(slope, offset float32) activation {
	line := fmt.Sprintf("%g * x + %g", slope, offset)
	return activation{
		name:  fmt.Sprintf("hard_sigmoid with the slope %.4g and the offset %g", slope, offset),
		op:    ops.Elemwise{Mode: ops.HardSigmoid, Alpha: slope, Beta: offset},
		torch: "(" + line + ").clamp(0, 1)", keras: "tf.clip_by_value(" + line + ", 0, 1)",
	}
}

func elu(alpha float64) activation {
	return activation{
		name: "elu with the alpha " + decimal(alpha), op: ops.Elemwise{Mode: ops.ELU, Alpha: float32(alpha), Beta: 1},
		torch: "F.elu(x, " + decimal(alpha) + ")", keras: "keras.activations.elu(x, " + decimal(alpha) + ")",
	}
}

func plainActivation(mode ops.ElemwiseMode, torch, keras string) activation {
	return activation{name: mode.String(), op: ops.Elemwise{Mode: mode}, torch: torch, keras: keras}
}

func clamp(x, least, most float64) float64 { return min(max(x, least), most) }

// activations starts with those that an operator can have fused, in the order of ops.Activation.
var activations = []activation{
	{name: "none", op: noActivation},
	plainActivation(ops.ReLU, "F.relu(x)", "tf.nn.relu(x)"),
	plainActivation(ops.ReLU6, "F.relu6(x)", "tf.nn.relu6(x)"),
	{
		name: "relu_n1_to_1", op: ops.Elemwise{Mode: ops.Add, Activation: ops.ActivationReLUN1To1},
		torch: "F.hardtanh(x)", keras: "tf.clip_by_value(x, -1, 1)",
	},
	leaky(0.01), leaky(0.1), leaky(0.2), leaky(0.3), // the defaults of PyTorch, Darknet, TensorFlow and Keras
	plainActivation(ops.HSwish, "F.hardswish(x)", "x * tf.nn.relu6(x + 3) / 6"),
	plainActivation(ops.SiLU, "F.silu(x)", "tf.nn.silu(x)"),
	plainActivation(ops.Sigmoid, "torch.sigmoid(x)", "tf.sigmoid(x)"),
	hardSigmoid(0.2, 0.5), hardSigmoid(1.0/6, 0.5),
	plainActivation(ops.GELU, `F.gelu(x, approximate="none")`, "tf.nn.gelu(x, approximate=False)"),
	plainActivation(ops.GELUTanh, `F.gelu(x, approximate="tanh")`, "tf.nn.gelu(x, approximate=True)"),
	plainActivation(ops.Tanh, "torch.tanh(x)", "tf.tanh(x)"),
	elu(1),
	{
		name: "selu", op: ops.Elemwise{Mode: ops.ELU, Alpha: 1.6732632, Beta: 1.050701},
		torch: "F.selu(x)", keras: "tf.nn.selu(x)",
	},
	plainActivation(ops.Mish, "F.mish(x)", "keras.activations.mish(x)"),
	plainActivation(ops.Softplus, "F.softplus(x)", "tf.nn.softplus(x)"),
	leaky(0.25), leaky(0.02), leaky(0.05),
	{name: "x·hard_sigmoid(x) with the slope 0.2", formula: func(x float64) float64 {
		return x * clamp(0.2*x+0.5, 0, 1)
	}},
	{name: "x·sigmoid(1.702·x), the quick gelu", formula: func(x float64) float64 {
		return x / (1 + math.Exp(-1.702*x))
	}},
	{name: "relu6(x + 3), not divided by 6", formula: func(x float64) float64 { return clamp(x+3, 0, 6) }},
}

// fusedActivation returns none for an operator that cannot have one.
func (v *variant) fusedActivation() ops.Activation {
	return param.Named(v.get("activation"), ops.ActivationReLUN1To1)
}

// ownActivation returns what v applies, and whether that is all that it does.
func (v *variant) ownActivation() (own activation, alone bool) {
	op, elementwise := v.Op.(*ops.Elemwise)
	if elementwise && op.Activation == ops.ActivationNone {
		known := slices.IndexFunc(activations[1:], func(a activation) bool {
			return a.formula == nil && a.op.Mode != ops.Add && a.op.Mode == op.Mode &&
				a.op.Alpha == op.Alpha && cmp.Or(a.op.Beta, 1) == cmp.Or(op.Beta, 1)
		})
		switch {
		case known >= 0:
			return activations[1+known], true
		case op.Mode == ops.LeakyReLU:
			return leaky(float64(op.Alpha)), true
		case op.Mode == ops.HardSigmoid:
			return hardSigmoid(op.Alpha, op.Beta), true
		case op.Mode == ops.ELU || op.Mode == ops.CELU:
			return activation{name: fmt.Sprintf("%v with the alpha %g", op.Mode, op.Alpha), op: *op}, true
		case op.Mode == ops.PReLU:
			return activation{name: "prelu", op: *op, torch: "F.prelu(x, slopes)", keras: "keras.layers.PReLU"}, true
		case op.Mode == ops.Clip:
			return clipping(v.Inputs[1].Float(0), v.Inputs[2].Float(0)), true
		}
	}
	fused := cmp.Or(v.get("activation"), "none")
	return activations[slices.IndexFunc(activations, func(a activation) bool { return a.name == fused })], false
}

func clipping(least, most float64) activation {
	limits := decimal(least) + ", " + decimal(most)
	return activation{
		name: "a clip to [" + limits + "]", formula: func(x float64) float64 { return clamp(x, least, most) },
		torch: "x.clamp(" + limits + ")", keras: "tf.clip_by_value(x, " + limits + ")",
	}
}

// unactivated returns v without its activation.
func (v *variant) unactivated() *variant {
	switch own, alone := v.ownActivation(); {
	case alone:
		return v.applying(noActivation)
	case own.name == "none":
		return v
	}
	return v.set("activation", "none")
}

// applying returns an elementwise v with another function of its first operand.
func (v *variant) applying(op ops.Elemwise) *variant {
	op.Requantization = v.Op.(*ops.Elemwise).Requantization
	return v.withOp(&op, v.Inputs[0])
}

// activated returns v with another activation in place of its own.
func (v *variant) activated(a activation) *variant {
	_, alone := v.ownActivation()
	fusable := slices.ContainsFunc(activations[:ops.ActivationReLUN1To1+1],
		func(b activation) bool { return b.name == a.name })
	switch dtype := v.output().DType; {
	case alone && a.formula == nil:
		return v.applying(a.op)
	case fusable && v.get("activation") != "":
		return v.set("activation", a.name)
	case !dtype.IsFloat():
		return nil
	case a.formula != nil:
		return v.unactivated().followedBy(plainCurve(a.formula))
	}
	return v.unactivated().followedBy(func() func(float64) float64 {
		x := &ops.Tensor[float64]{Shape: ops.Shape{1}, Data: []float64{0}}
		d, err := ref.Define(&a.op, x)
		return func(value float64) float64 {
			if err != nil {
				return math.NaN()
			}
			x.Data[0] = value
			cell, _ := d.Cell(0) // Float cells have no errors.
			return cell.Float
		}
	})
}

// activationWords says that another activation takes the place of v's, and how to mend that.
func (v *variant) activationWords(theirs string) (text, fix string) {
	own, _ := v.ownActivation()
	fix = v.advise("apply "+own.name, how{PyTorch: own.torch, Keras: own.keras})
	switch {
	case own.name == "none":
		return "the output passes through " + theirs + ", which the original lacks here",
			"apply no activation here; if the next layer works in place, copy this output before dumping it"
	case theirs == "none":
		return "the activation, " + own.name + ", is dropped", fix
	}
	return "the activation is " + theirs + ", not " + own.name, fix
}

func otherActivation(v *variant, add variants) {
	if op, isSoftmax := v.Op.(*ops.Softmax); isSoftmax {
		otherSoftmax(v, add, *op)
		return
	}
	own, alone := v.ownActivation()
	others := activations
	if own.name == "none" && v.goal == nil {
		others = others[:ops.ActivationReLU6+1] // Any layer might have any, and most have none.
	}
	for _, a := range others {
		// What droppedActivation offers is not offered again.
		if a.name != own.name && (alone || a.name != "none" && (a.name != "relu" || own.name != "relu6")) {
			text, fix := v.activationWords(a.name)
			add(v.activated(a), text, fix)
		}
	}
}

func otherSoftmax(v *variant, add variants, op ops.Softmax) {
	names := map[bool]string{false: "softmax", true: "log_softmax"}
	own, fix := names[op.Log], "apply "+names[op.Log]+", once"
	other := op
	other.Log = !op.Log
	add(v.withOp(&other), "the activation is "+names[other.Log]+", not "+own, fix)
	if !v.output().DType.IsFloat() {
		return
	}
	add(v.withOp(new(noActivation)), "the activation, "+own+", is dropped", fix)
	add(v.withOp(&ops.Elemwise{Mode: ops.Sigmoid}), "the activation is sigmoid, not "+own, fix)
	if shares, err := fast.Run(&ops.Softmax{Axis: op.Axis, Beta: op.Beta}, fast.Options{}, v.Inputs[0]); err == nil {
		add(v.withInput(shares), "the "+own+" is taken of a softmax, not of the input", fix)
	}
	if op.Beta != 0 && op.Beta != 1 {
		add(v.set("beta", "1"), fmt.Sprintf("the softmax's factor %g is dropped", op.Beta), softmaxFactorFix(op))
	}
}

func softmaxFactorFix(op ops.Softmax) string {
	return fmt.Sprintf("multiply the input by %g before the softmax", cmp.Or(op.Beta, 1))
}

func solveActivation(s *search, add variants) {
	v := s.origin
	if op, isSoftmax := v.Op.(*ops.Softmax); isSoftmax {
		own := float64(cmp.Or(op.Beta, 1))
		at := func(x float64) *variant { return v.set("beta", decimal(x)) }
		if !s.dtype.IsFloat() {
			return // Another factor is another input scale.
		}
		for _, x := range s.solve(own, at) {
			add(at(x), fmt.Sprintf("the softmax multiplies its input by %s, not %s", decimal(x), decimal(own)),
				softmaxFactorFix(*op))
		}
		return
	}
	own, alone := v.ownActivation()
	shaped := leaky
	switch own.op.Mode {
	case ops.HardSigmoid:
		shaped = func(x float64) activation { return hardSigmoid(float32(x), own.op.Beta) }
	case ops.ELU:
		shaped = elu
	}
	if alone || s.dtype.IsFloat() {
		for _, x := range s.solve(0.1, func(x float64) *variant { return v.activated(shaped(x)) }) {
			text, fix := v.activationWords(shaped(x).name)
			add(v.activated(shaped(x)), text, fix)
		}
	}
	solveLimits(s, add)
}

// solveLimits tries a clip to got's least and greatest value. Every wrong cell but one then bears out a limit.
func solveLimits(s *search, add variants) {
	v := s.origin
	if s.wrongOffsets() == nil || s.dtype == ops.Bool {
		return
	}
	least, most := math.Inf(1), math.Inf(-1)
	for offset := range s.got.Spec().Shape.Len() {
		least, most = min(least, s.got.Float(offset)), max(most, s.got.Float(offset))
	}
	if !compare.IsFinite(least) || !compare.IsFinite(most) {
		return
	}
	for _, limits := range [][2]float64{{least, math.Inf(1)}, {math.Inf(-1), most}, {least, most}} {
		a := clipping(limits[0], limits[1])
		text, fix := v.activationWords(a.name)
		if q := v.output().Quantization; len(q.Scale) > 0 {
			text += "; these are codes"
			fix = fmt.Sprintf("turn the limits into codes first: real 0 is the code %d, and a step is %g",
				q.ZeroPointOf(0), q.ScaleOf(0))
		}
		add(v.unactivated().followedBy(plainCurve(a.formula)), text, fix)
	}
}

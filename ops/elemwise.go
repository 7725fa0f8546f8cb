package ops

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
)

// Elemwise applies a function to one to six inputs, a to f, that share one
// type. Their shapes align at the right, and an axis of length 1 repeats.
//
// Integer arithmetic wraps, integer division truncates, and dividing an
// integer by zero is an error. Min, Max, Clip and the ReLUs keep a NaN.
//
// With an output scale the inputs are 8-bit codes, for any mode but Where and the
// comparisons. RoundDouble takes every mode of one operand, Clip, and one or two
// operands of Add, Sub, Mul, Min, Max, PReLU and SquaredDifference.
type Elemwise struct {
	Mode ElemwiseMode
	// Alpha and Beta are the α and β of the modes that have them, and otherwise zero.
	Alpha, Beta float32
	Activation  Activation // applied to the mode's result
	Requantization
}

// ElemwiseMode is the function of an [Elemwise].
type ElemwiseMode uint8

// The modes. Sigmoid, Tanh, Exp, HSwish, Mean and all from LeakyReLU on take floats or
// codes, but no plain integers.
const (
	Add     ElemwiseMode = iota // a + b + … + f
	Sub                         // a − b
	Mul                         // a · b
	Div                         // a / b
	Pow                         // a to the power b
	Min                         // the least of a … f
	Max                         // the greatest of a … f
	PReLU                       // a if a > 0, otherwise a · b
	FMA3                        // a·b + c, in one pass but with any rounding
	FMA4                        // a·b + c·d, likewise
	Clip                        // min(max(a, b), c)
	Where                       // b if a is nonzero, otherwise c; a may be of any type
	Neg                         // −a
	Abs                         // |a|
	ReLU                        // max(a, 0)
	ReLU6                       // min(max(a, 0), 6)
	Sigmoid                     // 1 / (1 + exp(−a))
	Tanh                        // tanh(a)
	Exp                         // exp(a)
	HSwish                      // a · ReLU6(a + 3) / 6

	Mean              // (a + b + … + f) / their number
	Mod               // a − b·⌊a / b⌋, which has b's sign
	Rem               // a − b·trunc(a / b), which has a's sign
	SquaredDifference // (a − b)²
	Equal             // a = b, as a bool
	Less              // a < b, as a bool
	LessOrEqual       // a ≤ b, as a bool
	Sign              // −1, 0 or 1
	LeakyReLU         // a if a > 0, otherwise α·a
	ELU               // β·a if a > 0, otherwise β·α·(exp(a) − 1), where a zero β means 1; with both, SELU
	CELU              // a if a > 0, otherwise α·(exp(a/α) − 1)
	HardSigmoid       // min(max(α·a + β, 0), 1)
	SiLU              // a · Sigmoid(a)
	GELU              // a · (1 + erf(a/√2)) / 2
	GELUTanh          // a · (1 + tanh(√(2/π)·(a + 0.044715·a³))) / 2
	Softplus          // log(1 + exp(a))
	Mish              // a · tanh(Softplus(a))
	Erf               // erf(a)
	Log               // the natural logarithm
	Sqrt              // √a
	Rsqrt             // 1 / √a
	Sin               // sin(a)
	Cos               // cos(a)
	Floor             // ⌊a⌋
	Ceil              // ⌈a⌉
	Round             // the nearest whole number, with ties to even
)

var modeNames = []string{
	"add", "sub", "mul", "div", "pow", "min", "max", "prelu", "fma3", "fma4", "clip", "where",
	"neg", "abs", "relu", "relu6", "sigmoid", "tanh", "exp", "hswish",
	"mean", "mod", "rem", "squared_difference", "equal", "less", "less_or_equal", "sign",
	"leaky_relu", "elu", "celu", "hard_sigmoid", "silu", "gelu", "gelu_tanh", "softplus", "mish",
	"erf", "log", "sqrt", "rsqrt", "sin", "cos", "floor", "ceil", "round",
}

var operandNames = []string{"a", "b", "c", "d", "e", "f"}

// String returns the name that case files use.
func (m ElemwiseMode) String() string { return enumName(modeNames, m) }

// Operands returns the fewest and the most inputs that the mode takes.
func (m ElemwiseMode) Operands() (least, most int) {
	switch m {
	case Add, Min, Max, Mean:
		return 1, len(operandNames)
	case Sub, Mul, Div, Pow, PReLU, Mod, Rem, SquaredDifference, Equal, Less, LessOrEqual:
		return 2, 2
	case FMA3, Clip, Where:
		return 3, 3
	case FMA4:
		return 4, 4
	}
	return 1, 1
}

func (m ElemwiseMode) needsFloats() bool {
	return m >= Sigmoid && m <= Mean || m >= LeakyReLU
}

func (m ElemwiseMode) compares() bool { return m == Equal || m == Less || m == LessOrEqual }

// Name returns "elemwise".
func (*Elemwise) Name() string { return "elemwise" }

func (*Elemwise) inputNames() []string { return operandNames }

// Output implements [Operator].
func (op *Elemwise) Output(inputs ...Spec) (Spec, error) {
	if op == nil {
		return Spec{}, errNilOperator()
	}
	c := checker{op: op}
	c.enum("mode", uint8(op.Mode), modeNames)
	least, most := op.Mode.Operands()
	if len(inputs) < least || len(inputs) > most {
		c.fail("mode", "%v takes the operands %v, but has %d", op.Mode, operandNames[:most], len(inputs))
	}
	if !c.inputs(inputs, least) {
		return Spec{}, c.err
	}
	op.checkSettings(&c)
	var output Spec
	if op.OutputScale != 0 {
		output = op.codedOutput(&c, inputs)
	} else {
		output = op.plainOutput(&c, inputs)
	}
	last := len(inputs) - 1
	for i, input := range inputs {
		if dtype := inputs[last].DType; input.DType != dtype && (op.Mode != Where || i > 0) {
			c.fail(operandNames[i], "is %v but %s is %v; operands share one type", input.DType, operandNames[last], dtype)
		}
		shape, ok := broadcast.Join(output.Shape, input.Shape)
		if !ok {
			c.fail(operandNames[i], "has shape %v, which does not broadcast with %v: "+
				"aligned at the right, lengths must match or be 1", input.Shape, output.Shape)
		}
		output.Shape = shape
	}
	if output.DType == Bool && op.Activation != ActivationNone {
		c.fail("activation", "%v needs numbers, and the output is bool", op.Activation)
	}
	return c.result(output)
}

func (op *Elemwise) checkSettings(c *checker) {
	c.enum("activation", uint8(op.Activation), activationNames)
	c.enum("rounding", uint8(op.Rounding), roundingNames)
	coefficient := func(field string, value float32, modes ...ElemwiseMode) {
		if !(math.Abs(float64(value)) <= math.MaxFloat32) {
			c.fail(field, "%v must be finite", value)
		} else if value != 0 && !slices.Contains(modes, op.Mode) {
			c.fail(field, "%v is only for the modes %v, and mode is %v", value, modes, op.Mode)
		}
	}
	coefficient("alpha", op.Alpha, LeakyReLU, ELU, CELU, HardSigmoid)
	coefficient("beta", op.Beta, ELU, HardSigmoid)
	if op.Mode == CELU && op.Alpha == 0 {
		c.fail("alpha", "must not be 0, since celu divides by it")
	}
}

// plainOutput returns the type of the output for inputs that are not codes.
func (op *Elemwise) plainOutput(c *checker, inputs []Spec) Spec {
	for i, input := range inputs {
		if !input.Quantization.isZero() {
			c.fail(operandNames[i], "has a scale or zero_point; without an output_scale, elemwise takes plain numbers")
		}
	}
	dtype, takesBool := inputs[len(inputs)-1].DType, op.Mode == Where || op.Mode == Equal
	if op.Mode.needsFloats() && !dtype.IsFloat() || dtype == Bool && !takesBool {
		c.fail("mode", "%v does not take %v operands; use a float type", op.Mode, dtype)
	}
	if op.OutputZeroPoint != 0 {
		c.fail("output_zero_point", "%d needs an output_scale", op.OutputZeroPoint)
	}
	if op.Mode.compares() {
		return Spec{DType: Bool}
	}
	return Spec{DType: dtype}
}

// codedOutput returns the type and the quantization of the output for inputs that are codes.
func (op *Elemwise) codedOutput(c *checker, inputs []Spec) Spec {
	if op.Mode == Where || op.Mode.compares() {
		c.fail("output_scale", "%v is for codes, which %v does not take; dequantize them first", op.OutputScale, op.Mode)
	}
	output := c.floatsOrCodes(op.Requantization, inputs...)
	pairs := []ElemwiseMode{Add, Sub, Mul, Min, Max, PReLU, SquaredDifference}
	defined := len(inputs) == 1 || op.Mode == Clip || len(inputs) == 2 && slices.Contains(pairs, op.Mode)
	if op.Rounding == RoundDouble && !defined {
		c.fail("rounding", "double is not defined for %v of %d operands; use float", op.Mode, len(inputs))
	}
	return output
}

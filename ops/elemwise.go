package ops

import "github.com/opexplorer/opexplorer/internal/base/broadcast"

// Elemwise applies a function to one to six inputs, a to f, that share one
// type. Their shapes align at the right, and an axis of length 1 repeats.
//
// Integer arithmetic wraps, integer division truncates, and dividing an
// integer by zero is an error. Min, Max, Clip and the ReLUs keep a NaN.
type Elemwise struct {
	Mode ElemwiseMode
	// Alpha and Beta are the α and β of the modes that have them, and otherwise zero.
	Alpha, Beta float32
	Activation  Activation // follows the mode
	Requantization
}

// ElemwiseMode is the function of an [Elemwise].
type ElemwiseMode uint8

// The modes. Sigmoid, Tanh, Exp and HSwish take only floats.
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
	last := len(inputs) - 1
	output := Spec{DType: inputs[last].DType}
	c.enum("activation", uint8(op.Activation), activationNames)
	codes := op.OutputScale != 0
	if codes {
		output = c.floatsOrCodes(op.Requantization, inputs...)
	}
	takesBool := op.Mode == Where || op.Mode == Equal
	if op.Mode.needsFloats() && !output.DType.IsFloat() && !codes || output.DType == Bool && !takesBool {
		c.fail("mode", "%v does not take %v operands; use a float type", op.Mode, output.DType)
	}
	for i, input := range inputs {
		if input.DType != output.DType && (op.Mode != Where || i > 0) {
			c.fail(operandNames[i], "is %v but %s is %v; operands share one type", input.DType, operandNames[last], output.DType)
		}
		if !input.Quantization.isZero() && !codes {
			c.fail(operandNames[i], "has a scale or zero_point; without an output_scale, elemwise takes plain numbers")
		}
		shape, ok := broadcast.Join(output.Shape, input.Shape)
		if !ok {
			c.fail(operandNames[i], "has shape %v, which does not broadcast with %v: "+
				"aligned at the right, lengths must match or be 1", input.Shape, output.Shape)
		}
		output.Shape = shape
	}
	if op.Mode.compares() {
		output.DType = Bool
	}
	return c.result(output)
}

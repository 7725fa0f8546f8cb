package ops

import "github.com/opexplorer/opexplorer/internal/base/broadcast"

// Elemwise applies a function to one to six inputs, a to f, that share one
// type. Their shapes align at the right, and an axis of length 1 repeats.
//
// Integer arithmetic wraps, integer division truncates, and dividing an
// integer by zero is an error. Min, Max, Clip and the ReLUs keep a NaN.
type Elemwise struct {
	Mode ElemwiseMode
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
)

var modeNames = []string{
	"add", "sub", "mul", "div", "pow", "min", "max", "prelu", "fma3", "fma4", "clip", "where",
	"neg", "abs", "relu", "relu6", "sigmoid", "tanh", "exp", "hswish",
}

var operandNames = []string{"a", "b", "c", "d", "e", "f"}

// String returns the name that case files use.
func (m ElemwiseMode) String() string { return enumName(modeNames, m) }

// Operands returns the fewest and the most inputs that the mode takes.
func (m ElemwiseMode) Operands() (least, most int) {
	switch m {
	case Add, Min, Max:
		return 1, len(operandNames)
	case Sub, Mul, Div, Pow, PReLU:
		return 2, 2
	case FMA3, Clip, Where:
		return 3, 3
	case FMA4:
		return 4, 4
	}
	return 1, 1
}

func (m ElemwiseMode) needsFloats() bool { return m == Sigmoid || m == Tanh || m == Exp || m == HSwish }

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
	if op.Mode.needsFloats() && !output.DType.IsFloat() || output.DType == Bool && op.Mode != Where {
		c.fail("mode", "%v does not take %v operands; use a float type", op.Mode, output.DType)
	}
	for i, input := range inputs {
		if input.DType != output.DType && (op.Mode != Where || i > 0) {
			c.fail(operandNames[i], "is %v but %s is %v; operands share one type", input.DType, operandNames[last], output.DType)
		}
		if !input.Quantization.isZero() {
			c.fail(operandNames[i], "has a scale or zero_point; elemwise takes plain numbers")
		}
		shape, ok := broadcast.Join(output.Shape, input.Shape)
		if !ok {
			c.fail(operandNames[i], "has shape %v, which does not broadcast with %v: "+
				"aligned at the right, lengths must match or be 1", input.Shape, output.Shape)
		}
		output.Shape = shape
	}
	return c.result(output)
}

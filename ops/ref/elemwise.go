package ref

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(elemwise) }

func elemwise(op *ops.Elemwise, inputs []ops.AnyTensor) *Definition {
	if op.OutputScale != 0 {
		return elemwiseOnCodes(op, inputs)
	}
	return elemwiseOnNumbers(op, inputs)
}

func elemwiseOnNumbers(op *ops.Elemwise, inputs []ops.AnyTensor) *Definition {
	dtype := inputs[len(inputs)-1].Spec().DType
	output := ops.Spec{DType: dtype}
	if comparisons[op.Mode] != nil {
		output.DType = ops.Bool
	}
	d := broadcasting(inputs, output, func(cells operandCells, at []int, t *Trace) (Cell, error) {
		operands := cells[:len(inputs)]
		y, ok := apply(op, dtype, operands)
		if !ok {
			reason := fmt.Sprintf("%v divides an integer by zero at output %v", op.Mode, at)
			return Cell{}, &ops.ParamError{Op: op.Name(), Field: "mode", Reason: reason}
		}
		if t != nil {
			t.step(op.Mode.String(), y.Float, "%s", formula(op, dtype, operands))
		}
		if clamped := activate(op.Activation, y.Float, t); dtype.IsFloat() {
			y.Float = clamped
		} else if clamped != y.Float {
			y = intCell(int64(clamped))
		}
		return y, nil
	})
	d.adjoint = func(name string) adjoint { return elemwiseAdjoint(op, inputs, int(name[0]-'a'), d.output) }
	return d
}

// operandCells starts with one element of each input. It is an array, since a slice would be allocated for each cell.
type operandCells [6]Cell

// broadcasting defines an output, of which it finds the shape, by a function of one element of each input.
func broadcasting(
	inputs []ops.AnyTensor, output ops.Spec, combine func(operands operandCells, at []int, t *Trace) (Cell, error),
) *Definition {
	// Shapes align at the right, and the longer length wins.
	output.Shape = ops.Shape{}
	for _, input := range inputs {
		shape := input.Spec().Shape
		for len(output.Shape) < len(shape) {
			output.Shape = slices.Insert(output.Shape, 0, 1)
		}
		tail := output.Shape[len(output.Shape)-len(shape):]
		for axis, length := range shape {
			tail[axis] = max(tail[axis], length)
		}
	}
	cell := func(at []int, t *Trace) (Cell, error) {
		var operands operandCells
		for i, input := range inputs {
			shape := input.Spec().Shape
			offset := repeatedOffset(shape, at)
			operands[i] = copyCell(input, offset)
			if t != nil {
				index, x := shape.Index(offset), operands[i].Float
				t.Terms = append(t.Terms, Term{Input: i, At: index, Source: index, X: x, Value: x})
			}
		}
		return combine(operands, at, t)
	}
	return &Definition{output: output, cell: cell}
}

// repeatedOffset returns the element that an output reads of an operand, whose axes of length 1 repeat.
func repeatedOffset(shape ops.Shape, at []int) (offset int) {
	for axis, position := range at[len(at)-len(shape):] {
		offset = offset*shape[axis] + position%shape[axis]
	}
	return offset
}

var comparisons = map[ops.ElemwiseMode]func(less, equal bool) bool{
	ops.Equal:       func(_, equal bool) bool { return equal },
	ops.Less:        func(less, _ bool) bool { return less },
	ops.LessOrEqual: func(less, equal bool) bool { return less || equal },
}

// apply reports false for an integer division by zero.
func apply(op *ops.Elemwise, dtype ops.DType, operands []Cell) (Cell, bool) {
	mode := op.Mode
	if holds := comparisons[mode]; holds != nil {
		a, b := operands[0], operands[1]
		// A float's Int is 0, and large integers may share a Float.
		if holds(a.Float < b.Float || a.Int < b.Int, a.Float == b.Float && a.Int == b.Int) {
			return intCell(1), true
		}
		return intCell(0), true
	}
	if mode == ops.Where {
		if operands[0].Float != 0 {
			return operands[1], true
		}
		return operands[2], true
	}
	var floats [6]float64
	var ints [6]int64
	for i, operand := range operands {
		floats[i], ints[i] = operand.Float, operand.Int
	}
	if dtype.IsFloat() {
		return applyFloat(op, formatOf(dtype), floats[:len(operands)]), true
	}
	y, ok := applyInt(mode, ints[:len(operands)])
	return intCell(wrap(y, dtype)), ok
}

// choose computes the modes that only compare and negate, which never round.
// Go's min and max keep a NaN.
func choose[T int64 | float64](mode ops.ElemwiseMode, x []T) T {
	switch mode {
	case ops.Min:
		return slices.Min(x)
	case ops.Max:
		return slices.Max(x)
	case ops.Clip:
		return min(max(x[0], x[1]), x[2])
	case ops.Neg:
		return -x[0]
	case ops.Abs:
		return max(x[0], -x[0])
	case ops.ReLU:
		return max(x[0], 0)
	case ops.Sign:
		if x[0] > 0 {
			return 1
		} else if x[0] < 0 {
			return -1
		}
		return x[0]
	}
	return min(max(x[0], 0), 6) // ReLU6
}

// applyInt computes in int64, whose low bits are those of any narrower type.
func applyInt(mode ops.ElemwiseMode, x []int64) (y int64, ok bool) {
	switch mode {
	case ops.Add:
		for _, term := range x {
			y += term
		}
	case ops.FMA3:
		y = x[0]*x[1] + x[2]
	case ops.FMA4:
		y = x[0]*x[1] + x[2]*x[3]
	case ops.Sub:
		y = x[0] - x[1]
	case ops.Mul:
		y = x[0] * x[1]
	case ops.Div:
		if x[1] == 0 {
			return 0, false
		}
		y = x[0] / x[1]
	case ops.Mod, ops.Rem:
		if x[1] == 0 {
			return 0, false
		}
		y = x[0] % x[1]
		if mode == ops.Mod {
			y = withDivisorsSign(y, x[1])
		}
	case ops.SquaredDifference:
		y = (x[0] - x[1]) * (x[0] - x[1])
	case ops.PReLU:
		y = x[0]
		if y <= 0 {
			y *= x[1]
		}
	case ops.Pow:
		return power(x[0], x[1])
	default:
		y = choose(mode, x)
	}
	return y, true
}

// withDivisorsSign turns the remainder of a division that truncates into that of one that floors.
func withDivisorsSign[T int64 | float64](remainder, divisor T) T {
	if remainder != 0 && (remainder < 0) != (divisor < 0) {
		return remainder + divisor
	}
	return remainder
}

// power treats a negative exponent as a division, which truncates.
func power(base, exponent int64) (int64, bool) {
	switch {
	case exponent == 0:
		return 1, true
	case exponent < 0 && base == 0:
		return 0, false
	case exponent < 0:
		return power(1/base, 2-exponent%2) // 1/base is 0, 1 or −1, so only the parity matters
	}
	y, _ := power(base*base, exponent/2)
	if exponent%2 == 1 {
		y *= base
	}
	return y, true
}

// wrap keeps the bits of v that the type has.
func wrap(v int64, dtype ops.DType) int64 {
	if dtype == ops.Uint8 {
		return v & 0xff
	}
	unused := 64 - 8*dtype.Size()
	return v << unused >> unused
}

var formulas = map[ops.ElemwiseMode]string{
	ops.Sub: "A − B", ops.Mul: "A · B", ops.Div: "A / B", ops.Pow: "A ^ B",
	ops.PReLU: "A > 0 ? A : A · B", ops.FMA3: "A · B + C", ops.FMA4: "A · B + C · D",
	ops.Clip: "min(max(A, B), C)", ops.Where: "A ? B : C",
	ops.Neg: "−A", ops.Abs: "|A|", ops.ReLU: "max(A, 0)", ops.ReLU6: "min(max(A, 0), 6)",
	ops.Sigmoid: "1 / (1 + exp(−A))", ops.Tanh: "tanh(A)", ops.Exp: "exp(A)", ops.HSwish: "A · relu6(A + 3) / 6",
	ops.Mod: "A − B · ⌊A / B⌋", ops.Rem: "A − B · trunc(A / B)", ops.SquaredDifference: "(A − B)²",
	ops.Equal: "A == B", ops.Less: "A < B", ops.LessOrEqual: "A ≤ B",
	ops.LeakyReLU: "A > 0 ? A : α · A", ops.ELU: "β · (A > 0 ? A : α · (exp(A) − 1))",
	ops.CELU: "A > 0 ? A : α · (exp(A / α) − 1)", ops.HardSigmoid: "min(max(α · A + β, 0), 1)",
	ops.SiLU: "A / (1 + exp(−A))", ops.GELU: "A · (1 + erf(A / √2)) / 2",
	ops.GELUTanh: "A · (1 + tanh(√(2/π) · (A + 0.044715 · A³))) / 2",
	ops.Softplus: "log(1 + exp(A))", ops.Mish: "A · tanh(log(1 + exp(A)))",
	ops.Sqrt: "√A", ops.Rsqrt: "1 / √A", ops.Floor: "⌊A⌋", ops.Ceil: "⌈A⌉", ops.Round: "A, ties to even",
}

// formula writes a mode's function with its operands' values.
func formula(op *ops.Elemwise, dtype ops.DType, operands []Cell) string {
	var values, replacements []string
	for i, operand := range operands {
		text := fmt.Sprintf("%.7g", operand.Float)
		if !dtype.IsFloat() && float64(operand.Int) == operand.Float {
			text = fmt.Sprint(operand.Int)
		}
		if operand.Float < 0 {
			text = "(" + text + ")"
		}
		values, replacements = append(values, text), append(replacements, string(rune('A'+i)), text)
	}
	switch {
	case op.Mode == ops.Add:
		return strings.Join(values, " + ")
	case op.Mode == ops.Mean:
		return fmt.Sprintf("(%s) / %d", strings.Join(values, " + "), len(values))
	case formulas[op.Mode] == "":
		return op.Mode.String() + "(" + strings.Join(values, ", ") + ")"
	case op.Mode == ops.ELU && (op.Beta == 0 || op.Beta == 1):
		replacements = append(replacements, "β · (", "", "1))", "1)")
	}
	replacements = append(replacements, "α", fmt.Sprint(op.Alpha), "β", fmt.Sprint(op.Beta))
	return strings.NewReplacer(replacements...).Replace(formulas[op.Mode])
}

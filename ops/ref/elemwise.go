package ref

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(elemwise) }

func elemwise(op *ops.Elemwise, inputs []ops.AnyTensor) *Definition {
	// Shapes align at the right, and the longer length wins.
	output := ops.Spec{DType: inputs[len(inputs)-1].Spec().DType, Shape: ops.Shape{}}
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
		operands := make([]Cell, 0, 6)
		for i, input := range inputs {
			shape := input.Spec().Shape
			offset := 0
			for axis, position := range at[len(at)-len(shape):] {
				offset = offset*shape[axis] + position%shape[axis] // an axis of length 1 repeats
			}
			operands = append(operands, copyCell(input, offset))
			if t != nil {
				index, x := shape.Index(offset), operands[i].Float
				t.Terms = append(t.Terms, Term{Input: i, At: index, Source: index, X: x, Value: x})
			}
		}
		y, ok := apply(op.Mode, output.DType, operands)
		if !ok {
			reason := fmt.Sprintf("%v divides an integer by zero at output %v", op.Mode, at)
			return Cell{}, &ops.ParamError{Op: op.Name(), Field: "mode", Reason: reason}
		}
		if t != nil {
			t.step(op.Mode.String(), y.Float, "%s", formula(op.Mode, output.DType, operands))
		}
		return y, nil
	}
	return &Definition{output: output, cell: cell}
}

// apply reports false for an integer division by zero.
func apply(mode ops.ElemwiseMode, dtype ops.DType, operands []Cell) (Cell, bool) {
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
		return applyFloat(mode, formatOf(dtype), floats[:len(operands)]), true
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
	}
	return min(max(x[0], 0), 6) // ReLU6
}

func applyFloat(mode ops.ElemwiseMode, f format, x []float64) Cell {
	relative := func(y, roundings float64) Cell { return f.rounded(y, math.Abs(y), roundings) }
	absolute := func(y float64) Cell { return f.rounded(y, max(1, math.Abs(y)), 8) }
	var s sum
	switch mode {
	case ops.Add:
		s.addend(x[0])
		for _, term := range x[1:] {
			s.add(term, 1)
		}
		return s.cell(f)
	case ops.FMA3:
		s.add(x[0], x[1])
		s.addend(x[2])
		return s.cell(f)
	case ops.FMA4:
		s.add(x[0], x[1])
		s.add(x[2], x[3])
		return s.cell(f)
	case ops.Sub:
		return sensitive(relative(x[0]-x[1], 2), math.Abs(x[0])+math.Abs(x[1]))
	case ops.Mul:
		return relative(x[0]*x[1], 2)
	case ops.Div:
		return relative(x[0]/x[1], 2)
	case ops.PReLU:
		if x[0] > 0 {
			return relative(x[0], 2)
		}
		return relative(x[0]*x[1], 2)
	case ops.Pow:
		y := math.Pow(x[0], x[1])
		return sensitive(relative(y, 8), math.Abs(y*x[1])*(1+math.Abs(math.Log(math.Abs(x[0])))))
	case ops.Exp:
		return sensitive(relative(math.Exp(x[0]), 8), math.Abs(x[0])*math.Exp(x[0]))
	case ops.Sigmoid:
		return absolute(1 / (1 + math.Exp(-x[0])))
	case ops.Tanh:
		return absolute(math.Tanh(x[0]))
	case ops.HSwish:
		return absolute(x[0] * (min(max(x[0]+3, 0), 6) / 6))
	}
	return Cell{Float: choose(mode, x)}
}

// sensitive raises the Magnitude of a function that magnifies its inputs' errors.
func sensitive(cell Cell, magnitude float64) Cell {
	if finite(magnitude) {
		cell.Magnitude = max(cell.Magnitude, magnitude)
	}
	return cell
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
}

// formula writes a mode's function with its operands' values.
func formula(mode ops.ElemwiseMode, dtype ops.DType, operands []Cell) string {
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
	switch mode {
	case ops.Add:
		return strings.Join(values, " + ")
	case ops.Min, ops.Max:
		return mode.String() + "(" + strings.Join(values, ", ") + ")"
	}
	return strings.NewReplacer(replacements...).Replace(formulas[mode])
}

package ref

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// realOf is the float32 that a code stands for.
func realOf(code, zero int64, scale float32) float64 { return float64(float32(code-zero) * scale) }

// dequantized shows codes of one scale as float32. It offers only Spec and Float.
type dequantized struct {
	ops.AnyTensor
	shape ops.Shape
	scale float32
	zero  int64
}

func (d *dequantized) Spec() ops.Spec { return ops.Spec{DType: ops.Float32, Shape: d.shape} }

func (d *dequantized) Float(offset int) float64 { return realOf(d.Int(offset), d.zero, d.scale) }

// formula writes the real value of a term's code.
func (d *dequantized) formula() string {
	return fmt.Sprintf("%.4g·%s", d.scale, cmp.Or(minus(d.zero).formula(), "%s"))
}

// throughFloats defines an operator on codes as ONNX does: it dequantizes the inputs,
// takes the definition on float32 that define makes of them, and quantizes each cell.
func throughFloats(
	r ops.Requantization, inputs []ops.AnyTensor, define func(floats []ops.AnyTensor) *Definition,
) *Definition {
	floats := make([]ops.AnyTensor, len(inputs))
	for i, input := range inputs {
		spec := input.Spec()
		floats[i] = &dequantized{input, spec.Shape, spec.Quantization.ScaleOf(0), int64(spec.Quantization.ZeroPointOf(0))}
	}
	d, q := define(floats), quantizerOf(r, inputs[0].Spec().DType)
	floatCell := d.cell
	d.output = q.spec(d.output.Shape)
	d.cell = func(at []int, t *Trace) (Cell, error) {
		y, err := floatCell(at, t)
		if err != nil {
			return Cell{}, err
		}
		if t != nil {
			t.restoreCodes(floats)
		}
		return q.cell(y, t), nil
	}
	return d
}

// restoreCodes puts the stored codes into the terms of a trace on floats, and says how they were dequantized.
func (t *Trace) restoreCodes(floats []ops.AnyTensor) {
	var first Trace
	for i := range t.Terms {
		term := &t.Terms[i]
		input, value := floats[term.Input].(*dequantized), term.X
		term.X = float64(input.zero)
		if term.Source != nil {
			term.X = float64(input.Int(input.shape.Offset(term.Source...)))
		}
		if t.Combine == CombineOperands {
			first.step("dequantize", value, "%v · (%v %s)", input.scale, term.X, minus(input.zero))
		}
	}
	if t.Combine != CombineOperands {
		t.XFormula = fmt.Sprintf(cmp.Or(t.XFormula, "%s"), floats[0].(*dequantized).formula())
	}
	t.Steps, t.Gather = slices.Concat(first.Steps, t.Steps), t.Gather+len(first.Steps)
}

// quantizer turns real values into the codes of one scale.
type quantizer struct {
	dtype    ops.DType
	scale    float32
	zero     int64
	lo, hi   int64
	rounding ops.Rounding
}

func quantizerOf(r ops.Requantization, dtype ops.DType) quantizer {
	lo, hi := dtype.Range()
	return quantizer{dtype, r.OutputScale, int64(r.OutputZeroPoint), lo, hi, r.Rounding}
}

func (q quantizer) spec(shape ops.Shape) ops.Spec {
	quantization := ops.Quantization{Scale: []float32{q.scale}, ZeroPoint: []int32{int32(q.zero)}}
	return ops.Spec{DType: q.dtype, Shape: shape, Quantization: quantization}
}

// round makes a whole number of the steps from the zero point.
func (q quantizer) round(steps float64, t *Trace) int64 {
	whole, ties := math.Round(steps), "away from zero"
	if q.rounding == ops.RoundFloat {
		whole, ties = math.RoundToEven(steps), "to even"
	}
	t.step("round", whole, "%v, ties %s", steps, ties)
	return int64(min(max(whole, -1<<53), 1<<53))
}

// code adds the zero point, and clamps.
func (q quantizer) code(steps int64, t *Trace) Cell {
	if t != nil {
		t.step("zero point", float64(steps+q.zero), "%d %s", steps, signed(int(q.zero)))
	}
	return clampCode(steps+q.zero, q.lo, q.hi, t)
}

// exact is the code of a float32.
func (q quantizer) exact(y float32, t *Trace) Cell {
	steps := float64(y / q.scale)
	if t != nil {
		t.step("scale", steps, "%v / %v in float32", y, q.scale)
	}
	return q.nearest(steps, t)
}

func (q quantizer) nearest(steps float64, t *Trace) Cell {
	if math.IsNaN(steps) {
		return q.unspecified("NaN has no code", t)
	}
	return q.code(q.round(steps, t), t)
}

func (q quantizer) unspecified(reason string, t *Trace) Cell {
	t.step("unspecified", float64(q.lo), "%s", reason)
	return Cell{Float: float64(q.lo), Int: q.lo, Bound: math.Inf(1)}
}

// zeroPointSize is a zero point's magnitude, or if greater, that which it has where a library makes the codes unsigned.
func zeroPointSize(zero int64, dtype ops.DType) float64 {
	lo, _ := dtype.Range()
	return float64(max(-zero, zero-lo))
}

// cell is the code of a computed float. Its bound is 0 unless rounding can take the float
// past a tie. Besides the float's own error, a library may fold the scales into one, which
// moves each input by 2 roundings, and add the zero point before it rounds.
func (q quantizer) cell(y Cell, t *Trace) Cell {
	var cell Cell
	if q.rounding == ops.RoundFloat {
		cell = q.exact(float32(y.Float), t)
	} else { // TFLite fills its tables so.
		steps := float64(float32(y.Float) * (1 / q.scale))
		t.step("scale", steps, "%v · (1 / %v) in float32", y.Float, q.scale)
		cell = q.nearest(steps, t)
	}
	if !finite(y.Float) {
		return cell
	}
	const unit = 0x1p-24
	steps := y.Float / float64(q.scale)
	reach := (y.Bound+2*unit*y.Magnitude)/float64(q.scale) + unit*(4*math.Abs(steps)+3*zeroPointSize(q.zero, q.dtype))
	least, most := q.nearest(steps-reach, nil), q.nearest(steps+reach, nil)
	cell.Bound = max(cell.Bound, cell.Float-least.Float, most.Float-cell.Float)
	if !finite(reach) {
		cell.Bound = math.Inf(1)
	}
	return cell
}

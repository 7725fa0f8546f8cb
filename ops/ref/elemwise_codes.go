package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func elemwiseOnCodes(op *ops.Elemwise, inputs []ops.AnyTensor) *Definition {
	kernel := fixedPointKernels[op.Mode]
	if op.Rounding == ops.RoundFloat || kernel == nil {
		return throughFloats(op.Requantization, inputs, func(floats []ops.AnyTensor) *Definition {
			return elemwiseOnReals(op, floats)
		})
	}
	q := quantizerOf(op.Requantization, inputs[0].Spec().DType)
	q.lo, q.hi = activatedRange(op.Activation, q.dtype, op.OutputScale, op.OutputZeroPoint)
	return broadcasting(inputs, q.spec(nil), func(operands operandCells, _ []int, t *Trace) (Cell, error) {
		k := fixedPoint{op: op, t: t}
		for i, operand := range operands[:len(inputs)] {
			quantization := inputs[i].Spec().Quantization
			zero := int64(quantization.ZeroPointOf(0))
			k.x, k.scales = append(k.x, operand.Int-zero), append(k.scales, quantization.ScaleOf(0))
			t.step(string(rune('a'+i))+" in steps", float64(k.x[i]), "%d %s", operand.Int, minus(zero))
		}
		if op.Mode == ops.Rsqrt && k.x[0] < 0 {
			return q.unspecified("a negative number has no root", t), nil
		}
		return q.code(kernel(k), t), nil
	})
}

// elemwiseOnReals is the definition on dequantized codes, with what libraries do differently there.
func elemwiseOnReals(op *ops.Elemwise, floats []ops.AnyTensor) *Definition {
	d := elemwiseOnNumbers(op, floats)
	plain := d.cell
	d.cell = func(at []int, t *Trace) (Cell, error) {
		y, err := plain(at, t)
		switch {
		case op.Mode == ops.Add || op.Mode == ops.Sub:
			// ONNX Runtime scales the codes as they are, and takes off the zero points afterwards.
			for _, input := range floats {
				codes := input.(*dequantized)
				y.Magnitude += 2 * zeroPointSize(codes.zero, codes.AnyTensor.Spec().DType) * float64(codes.scale)
			}
		case op.Mode == ops.Sigmoid && op.Rounding == ops.RoundDouble:
			// TFLite rounds each step to float32.
			a := floats[0].Float(d.output.Shape.Offset(at...))
			y.Float = float64(1 / (1 + float32(math.Exp(-a))))
		}
		return y, err
	}
	return d
}

// fixedPoint is one cell of a kernel that TFLite computes in integers. Its multipliers are
// made in float32 or in float64, as TFLite's are.
type fixedPoint struct {
	op     *ops.Elemwise
	x      []int64 // each operand's code, less its zero point
	scales []float32
	t      *Trace
}

// fixedPointKernels return the output's code, less its zero point. The other
// modes of one operand are tables, which TFLite fills in float32.
var fixedPointKernels = map[ops.ElemwiseMode]func(fixedPoint) int64{
	ops.Add: fixedPoint.add, ops.Sub: fixedPoint.add, ops.SquaredDifference: fixedPoint.squaredDifference,
	ops.Mul: fixedPoint.mul, ops.PReLU: fixedPoint.leak, ops.LeakyReLU: fixedPoint.leak,
	ops.Min: fixedPoint.choose, ops.Max: fixedPoint.choose, ops.Clip: fixedPoint.choose,
	ops.ReLU: fixedPoint.choose, ops.ReLU6: fixedPoint.relu6, ops.Abs: fixedPoint.abs,
	ops.HSwish: fixedPoint.hardSwish, ops.Rsqrt: fixedPoint.rsqrt,
}

// times records a whole rescaling as one step.
func (k fixedPoint) times(name string, v int64, m float64) int64 {
	y := rescale(v, m, nil)
	k.t.step(name, float64(y), "%d · %v, in fixed point", v, m)
	return y
}

// toOutput rescales v from an operand's scale to the output's.
func (k fixedPoint) toOutput(operand int, v int64) int64 {
	return k.times("rescale", v, float64(k.scales[operand]/k.op.OutputScale))
}

// common brings two operands to one finer scale, which it returns: twice the larger, over 2^bits.
func (k fixedPoint) common(bits int) (a, b int64, scale float64) {
	twice := 2 * float64(max(k.scales[0], k.scales[1], math.SmallestNonzeroFloat32))
	rescaled := func(name string, operand int) int64 {
		m := float64(k.scales[operand]) / twice
		y := rescale(k.x[operand]<<bits, m, nil)
		k.t.step(name, float64(y), "%d · 2^%d · %v, to a common scale", k.x[operand], bits, m)
		return y
	}
	return rescaled("rescale a", 0), rescaled("rescale b", 1), math.Ldexp(twice, -bits)
}

func (k fixedPoint) add() int64 {
	if len(k.x) == 1 {
		return k.toOutput(0, k.x[0])
	}
	a, b, scale := k.common(20)
	if k.op.Mode == ops.Sub {
		b = -b
	}
	k.t.step(k.op.Mode.String(), float64(a+b), "%d %s", a, minus(-b))
	return k.times("rescale", a+b, scale/float64(k.op.OutputScale))
}

func (k fixedPoint) squaredDifference() int64 {
	a, b, scale := k.common(7)
	k.t.step("square", float64((a-b)*(a-b)), "(%d %s)²", a, minus(b))
	return k.times("rescale", (a-b)*(a-b), scale*scale/float64(k.op.OutputScale))
}

func (k fixedPoint) mul() int64 {
	k.t.step("mul", float64(k.x[0]*k.x[1]), "%d · %d", k.x[0], k.x[1])
	return k.times("rescale", k.x[0]*k.x[1], float64(float32(k.scales[0]*k.scales[1])/k.op.OutputScale))
}

func (k fixedPoint) leak() int64 {
	switch {
	case k.x[0] >= 0:
		return k.toOutput(0, k.x[0])
	case k.op.Mode == ops.PReLU:
		return k.mul()
	}
	return k.times("leak", k.x[0], float64(float32(k.scales[0]*k.op.Alpha)/k.op.OutputScale))
}

// choose compares on the output's scale. An operand that already has it keeps its value.
func (k fixedPoint) choose() int64 {
	var operands []Cell
	for i := range k.x {
		k.x[i] = k.toOutput(i, k.x[i])
		operands = append(operands, intCell(k.x[i]))
	}
	y := choose(k.op.Mode, k.x)
	if k.t != nil {
		k.t.step(k.op.Mode.String(), float64(y), "%s", formula(k.op, ops.Int64, operands))
	}
	return y
}

func (k fixedPoint) relu6() int64 {
	v, six := k.toOutput(0, k.x[0]), int64(min(math.Round(float64(6/k.op.OutputScale)), 256))
	y := min(max(v, 0), six)
	k.t.step("relu6", float64(y), "%d into [0, %d]", v, six)
	return y
}

func (k fixedPoint) abs() int64 {
	v := max(k.x[0], -k.x[0])
	k.t.step("abs", float64(v), "|%d|", k.x[0])
	return k.toOutput(0, v)
}

func (k fixedPoint) rsqrt() int64 {
	if k.x[0] == 0 {
		k.t.step("rsqrt", 256, "1 / √0 is beyond every code")
		return 256
	}
	root := qInverseRoot(k.x[0])
	k.t.step("rsqrt", float64(root), "2^20 / √%d, in fixed point", k.x[0])
	return k.times("rescale", root, 0x1p-20/float64(float32(math.Sqrt(float64(k.scales[0])))*k.op.OutputScale))
}

// hardSwish works in 16 bits, on the input times 128. The gate is a/3, saturated to ±1 and moved to 0 to 1.
func (k fixedPoint) hardSwish() int64 {
	saturate := func(v int64) int64 { return min(max(v, math.MinInt16), math.MaxInt16) }
	split16 := func(m float32) (fraction int64, exponent int) {
		fraction, exponent = split(min(float64(m), 1<<30))
		return saturate((fraction + 1<<15) >> 16), exponent
	}
	times16 := func(a, b int64) int64 { return (a*b + 1<<14) >> 15 }
	x, scale := k.x[0]<<7, k.scales[0]/128

	fraction, exponent := split16(scale / (3.0 / 32768))
	gate := times16(saturate(x<<max(exponent-1, 0)), fraction)
	gate = (saturate(qShift(gate, min(exponent, 1))) + 1<<15) >> 1
	k.t.step("gate", float64(gate), "2^15 · relu6(%v · %d + 3) / 6, in 16 bits", k.scales[0], k.x[0])

	fraction, exponent = split16(scale / k.op.OutputScale)
	y := qShift(gate*times16(x, fraction)/(1<<15), exponent)
	k.t.step("hswish", float64(y), "%d · %d / 2^15 · %v, in 16 bits", k.x[0], gate, k.scales[0]/k.op.OutputScale)
	return y
}

package elemwise

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/ops"
)

// The bits by which TFLite lifts the operands of a sum, and of a squared difference, before it rescales them.
const sumBits, squareBits = 20, 7

// fixed is an operator of several operands under [ops.RoundDouble]. A table takes each operand's
// code to a number, the numbers are combined, and a multiplier brings that to the output's scale.
type fixed struct {
	outputCodes
	tables      [3][256]int32
	multipliers [3]fixedpoint.Multiplier // that made the tables
	last        fixedpoint.Multiplier
}

// ratio is a multiplier that TFLite divides in float32.
func ratio(above, below float32) fixedpoint.Multiplier {
	return fixedpoint.NewMultiplier(float64(above / below))
}

func newFixed(op *ops.Elemwise, inputs []ops.Spec) *fixed {
	f, out := &fixed{outputCodes: outputOf(op, inputs[0].DType)}, op.OutputScale
	fill := func(i int, input ops.Spec, bits int, m fixedpoint.Multiplier) {
		f.multipliers[i] = m
		for code := range f.tables[i] {
			f.tables[i][code] = int32(min(max(m.Times(centred(input, code)<<bits), math.MinInt32), math.MaxInt32))
		}
	}
	a, b := inputs[0].Quantization.ScaleOf(0), inputs[1].Quantization.ScaleOf(0)
	switch op.Mode {
	case ops.Mul, ops.PReLU:
		fill(0, inputs[0], 0, ratio(1, 1))
		fill(1, inputs[1], 0, ratio(1, 1))
		fill(2, inputs[0], 0, ratio(a, out)) // for PReLU, where a is not negative
		f.last = ratio(a*b, out)
	case ops.Add, ops.Sub, ops.SquaredDifference:
		common := 2 * float64(max(a, b, math.SmallestNonzeroFloat32))
		bits, step := sumBits, common/(1<<sumBits)
		if op.Mode == ops.SquaredDifference {
			bits, step = squareBits, common*common/(1<<(2*squareBits))
		}
		fill(0, inputs[0], bits, fixedpoint.NewMultiplier(float64(a)/common))
		fill(1, inputs[1], bits, fixedpoint.NewMultiplier(float64(b)/common))
		f.last = fixedpoint.NewMultiplier(step / float64(out))
	default:
		for i, input := range inputs {
			fill(i, input, 0, ratio(input.Quantization.ScaleOf(0), out))
		}
	}
	return f
}

func (f *fixed) loop(mode ops.ElemwiseMode) loop {
	return byRows(map[ops.ElemwiseMode]func(y []byte, a, b, c, d row[byte]){
		ops.Add: f.add, ops.Sub: f.sub, ops.Mul: f.mul, ops.SquaredDifference: f.squaredDifference,
		ops.PReLU: f.prelu, ops.Min: f.least, ops.Max: f.greatest, ops.Clip: f.clip,
	}[mode]).inGo(goCodesName)
}

func (f *fixed) rescaled(v int32) byte { return f.code(f.last.Times(int64(v))) }

func (f *fixed) add(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		y[i] = f.rescaled(f.tables[0][a.at(i)] + f.tables[1][b.at(i)])
	}
}

func (f *fixed) sub(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		y[i] = f.rescaled(f.tables[0][a.at(i)] - f.tables[1][b.at(i)])
	}
}

func (f *fixed) mul(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		y[i] = f.rescaled(f.tables[0][a.at(i)] * f.tables[1][b.at(i)])
	}
}

func (f *fixed) squaredDifference(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		difference := f.tables[0][a.at(i)] - f.tables[1][b.at(i)]
		y[i] = f.rescaled(difference * difference)
	}
}

func (f *fixed) prelu(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		// One of the two terms is 0, which spares a branch on data.
		leak := min(f.tables[0][a.at(i)], 0) * f.tables[1][b.at(i)]
		y[i] = f.code(f.last.Times(int64(leak)) + int64(max(f.tables[2][a.at(i)], 0)))
	}
}

func (f *fixed) least(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		y[i] = f.code(int64(min(f.tables[0][a.at(i)], f.tables[1][b.at(i)])))
	}
}

func (f *fixed) greatest(y []byte, a, b, _, _ row[byte]) {
	for i := range y {
		y[i] = f.code(int64(max(f.tables[0][a.at(i)], f.tables[1][b.at(i)])))
	}
}

func (f *fixed) clip(y []byte, a, b, c, _ row[byte]) {
	for i := range y {
		y[i] = f.code(int64(min(max(f.tables[0][a.at(i)], f.tables[1][b.at(i)]), f.tables[2][c.at(i)])))
	}
}

// fixedFunction takes a centred code to a centred code, if TFLite computes the mode in integers. Otherwise it is nil.
func fixedFunction(op *ops.Elemwise, scale float32) func(x int64) int64 {
	if op.Rounding != ops.RoundDouble {
		return nil
	}
	out := op.OutputScale
	same, leak, six := ratio(scale, out), ratio(scale*op.Alpha, out), convert.Round(6/out, false)
	switch op.Mode {
	case ops.Add, ops.Min, ops.Max:
		return same.Times
	case ops.ReLU:
		return func(x int64) int64 { return same.Times(max(x, 0)) }
	case ops.ReLU6:
		return func(x int64) int64 { return min(same.Times(max(x, 0)), six) }
	case ops.Abs:
		return func(x int64) int64 { return same.Times(max(x, -x)) }
	case ops.LeakyReLU:
		return func(x int64) int64 { return same.Times(max(x, 0)) + leak.Times(min(x, 0)) }
	case ops.HSwish:
		return fixedHardSwish(scale, out)
	case ops.Rsqrt:
		m := fixedpoint.NewMultiplier(1 / float64(out*float32(math.Sqrt(float64(scale)))) / (1 << 20))
		return func(x int64) int64 {
			if x <= 0 {
				return math.MaxInt32
			}
			return m.Times(int64(fixedpoint.InverseRoot(int32(x))))
		}
	}
	return nil
}

// fixedHardSwish computes in 16 bits, with the input lifted by 7.
func fixedHardSwish(scale, out float32) func(x int64) int64 {
	const one = 1 << 15
	saturated := func(v int64) int32 { return int32(min(max(v, -one), one-1)) }
	// times takes the top 16 bits of a multiplier's fraction, and none of its shifts.
	times := func(v int32, m fixedpoint.Multiplier) int32 {
		return fixedpoint.Mul(v, saturated((int64(m.Fraction)+one)>>16)<<16)
	}
	toGate, toOutput := ratio(scale/128, 3.0/one), ratio(scale/128, out)
	return func(x int64) int64 {
		lastBit := min(toGate.Left, 1) // Only the last bit of the left shift comes after the product.
		gate := times(saturated(x<<7<<(toGate.Left-lastBit)), toGate)
		gate = fixedpoint.Divide(saturated(int64(gate)<<lastBit), int(toGate.Right))
		product := (gate + one) >> 1 * times(int32(x<<7), toOutput) / one
		return int64(fixedpoint.Divide(product, int(toOutput.Right))) << toOutput.Left
	}
}

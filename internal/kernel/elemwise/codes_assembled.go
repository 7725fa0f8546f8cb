package elemwise

import (
	"bytes"
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	floatCodeLoops = newFamily("q8-float")
	fixedCodeLoops = newFamily("q8-fixed")
)

// codeConstants is what the assembly for two operands of codes loads. It XORs the codes with flip,
// so that they and the zero points are unsigned, and at last clamps and flips its own. In float32:
//
//	add   y = round(a·factor + (b·factor + offset))
//	mul   y = round((a − zero)·(b − zero)·factor + offset)
//
// In fixed point, where a and b are less their zero points, and >>> shifts in zeros:
//
//	add   y = zero + last(term(a) + term(b))
//	mul   y = zero + last(a·b)
//	prelu y = zero + last(min(a, 0)·b) + above(max(a, 0) << left)
//	term(x) = (x·high + (x·low + nudge)>>11 − x>>>signShift) >> right
//	last(v) = ((v·fraction + addend)>>31 − v>>>signShift) >> right
type codeConstants struct {
	flip, lo, hi, zero vector // in bytes, and zero in 16 bits
	operands           [2]operandConstants
	offset             vector
	last, above        rescaling
	left               vector
}

type rescaling struct {
	fraction, addend vector // in 64 bits
	signShift, right vector
}

type operandConstants struct{ zero, factor, high, low, nudge, signShift, right vector }

// vector is as wide as the widest register.
type vector [8]uint64

// repeated fills a vector with a value of so many bits.
func repeated[T byte | int32 | uint32 | int64](value T, bits int) (v vector) {
	mask := uint64(math.MaxUint64) >> (64 - bits)
	for i := range v {
		v[i] = uint64(value) & mask * (math.MaxUint64 / mask)
	}
	return v
}

func repeatedFloat(value float32) vector { return repeated(math.Float32bits(value), 32) }

// unsignedZeros returns the zero points of a, b and the output, once flipped.
func unsignedZeros(op *ops.Elemwise, inputs []ops.Spec) (a, b, y byte) {
	flip := convert.Flip(inputs[0].DType)
	return byte(inputs[0].Quantization.ZeroPointOf(0)) ^ flip, byte(inputs[1].Quantization.ZeroPointOf(0)) ^ flip,
		byte(op.OutputZeroPoint) ^ flip
}

func newCodeConstants(op *ops.Elemwise, inputs []ops.Spec) *codeConstants {
	flip, o := convert.Flip(inputs[0].DType), outputOf(op, inputs[0].DType)
	a, b, y := unsignedZeros(op, inputs)
	return &codeConstants{
		flip: repeated(flip, 8), lo: repeated(byte(o.lo)^flip, 8), hi: repeated(byte(o.hi)^flip, 8), zero: repeated(y, 16),
		operands: [2]operandConstants{{zero: repeated(a, 32)}, {zero: repeated(b, 32)}},
	}
}

func (c *codeConstants) setFloats(first, second, offset float32) {
	c.operands[0].factor, c.operands[1].factor = repeatedFloat(first), repeatedFloat(second)
	c.offset = repeatedFloat(offset)
}

// mostFactor keeps a result in float32 within int32.
const mostFactor = 1 << 14

// assembledInFloat folds the scales as ONNX Runtime does.
func assembledInFloat(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec) (loop, bool) {
	mode := op.Mode
	if mode == ops.Sub {
		mode = ops.Add
	}
	l, ok := floatCodeLoops.find(isa, mode)
	if !ok || len(inputs) != 2 {
		return loop{}, false
	}
	l.codes = newCodeConstants(op, inputs)
	a, b := inputs[0].Quantization.ScaleOf(0), inputs[1].Quantization.ScaleOf(0)
	zeroA, zeroB, zero := unsignedZeros(op, inputs)
	if mode == ops.Mul {
		factor := a * b / op.OutputScale
		l.codes.setFloats(factor, 0, float32(zero))
		return l, factor <= mostFactor
	}
	a, b = a/op.OutputScale, b/op.OutputScale
	fits := max(a, b) <= mostFactor
	if op.Mode == ops.Sub {
		b = -b
	}
	l.codes.setFloats(a, b, float32(zero)-(float32(a*float32(zeroA))+float32(b*float32(zeroB))))
	return l, fits
}

// shifts returns half a step of a multiplier's right shift, the shift itself, and
// that which leaves of a negative number the 1 that takes a tie away from zero.
func shifts(m fixedpoint.Multiplier) (half int64, right, signShift vector) {
	return 1 << m.Right >> 1, repeated(m.Right, 32), repeated(32-min(m.Right, 1), 32)
}

// rescalingOf leaves out the left shift. It reports whether the addend keeps the result within int32.
func rescalingOf(m fixedpoint.Multiplier) (rescaling, bool) {
	half, right, signShift := shifts(m)
	return rescaling{repeated(m.Fraction, 64), repeated(1<<30+half<<31, 64), signShift, right}, m.Right <= 30
}

func assembledInFixedPoint(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec, f *fixed) (loop, bool) {
	l, ok := fixedCodeLoops.find(isa, op.Mode)
	if !ok || f.last.Left > 0 {
		return loop{}, false
	}
	c := newCodeConstants(op, inputs)
	l.codes = c
	c.last, ok = rescalingOf(f.last)
	switch op.Mode {
	case ops.Add:
		ok = ok && c.operands[0].setTerm(f.multipliers[0]) && c.operands[1].setTerm(f.multipliers[1])
	case ops.PReLU:
		const mostLeft = 31 - 8
		m, fits := f.multipliers[2], false
		c.above, fits = rescalingOf(m)
		c.left, ok = repeated(m.Left, 32), ok && fits && m.Left <= mostLeft
	}
	return l, ok
}

// setTerm reports whether the nudge fits.
func (c *operandConstants) setTerm(m fixedpoint.Multiplier) bool {
	const lowBits, mostRight = 31 - sumBits, 19
	var half int64
	half, c.right, c.signShift = shifts(m)
	c.high, c.low = repeated(m.Fraction>>lowBits, 32), repeated(m.Fraction%(1<<lowBits), 32)
	c.nudge = repeated(half<<lowBits+1<<(lowBits-1), 32)
	return m.Right <= mostRight
}

// cheaperSum looks for constants with which the sum in float32, at a third of the instructions,
// gives the code of an exact loop for every one of the 65,536 pairs. Most scales have some.
// The candidates lie a few roundings apart; the last ones stretch the sum, to take ties away from zero.
func cheaperSum(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec, exact loop) loop {
	const candidates = 5 * 5 * 5
	l, ok := floatCodeLoops.find(isa, ops.Add)
	out := float64(op.OutputScale)
	a, b := float64(inputs[0].Quantization.ScaleOf(0))/out, float64(inputs[1].Quantization.ScaleOf(0))/out
	if !ok || max(a, b) > mostFactor {
		return exact
	}
	if op.Mode == ops.Sub {
		b = -b
	}
	codes, want, got := convert.AllCodes()[:], make([]byte, 256*256), make([]byte, 256)
	t := &tile{dst: want, rows: 256, n: 256, src: [4]operand{{codes, 1, 0}, {codes, 0, 1}}}
	exact.compute(t)
	l.codes, t.dst, t.rows = newCodeConstants(op, inputs), got, 1
	zeroA, zeroB, zero := unsignedZeros(op, inputs)
	row := 0 // A row that has refuted one candidate is likely to refute the next.
	matches := func(first, second float32, nudge float64) bool {
		offset := float64(zero) - float64(first)*float64(zeroA) - float64(second)*float64(zeroB)
		l.codes.setFloats(first, second, float32(offset+nudge))
		for range 256 {
			t.src[0].data = codes[row:][:1]
			l.compute(t)
			if !bytes.Equal(got, want[row*256:][:256]) {
				return false
			}
			row = (row + 1) % 256
		}
		return true
	}
	for i := range candidates {
		step := func(digit int) float64 { return [...]float64{0, 1, -1, 2, -2}[digit%5] }
		if matches(float32(a*(1+step(i/5)*0x1p-23)), float32(b*(1+step(i/25)*0x1p-23)), step(i)*0x1p-17) {
			return l
		}
	}
	for stretch := 0x1p-10; stretch > 0x1p-22; stretch /= 2 {
		if matches(float32(a*(1+stretch)), float32(b*(1+stretch)), 0) {
			return l
		}
	}
	return exact
}

package elemwise

import (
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
// so that they and the zero points are unsigned, and takes the same way back. In float32:
//
//	add   y = round(a·factors[0] + (b·factors[1] + offset))
//	mul   y = round((a − zeros[0])·(b − zeros[1])·factors[0] + offset)
//
// In fixed point, where each x is an operand less its zero point:
//
//	add   y = zero + last(Σ (x·high + (x·low + nudge) >> 11 − x >>> signShift) >> right)
//	mul   y = zero + last(x[0]·x[1])
//	last(v) = ((v·fraction + addend) >> 31 − v >>> signShift) >> right
type codeConstants struct {
	flip, lo, hi byte
	zero         int16
	zeros        [2]int32

	factors [2]float32
	offset  float32

	terms    [2]struct{ high, low, nudge, signShift, right int32 }
	fraction int64
	addend   int64
	last     struct{ signShift, right int32 }
}

func newCodeConstants(op *ops.Elemwise, inputs []ops.Spec) *codeConstants {
	flip, o := convert.Flip(inputs[0].DType), outputOf(op, inputs[0].DType)
	c := &codeConstants{flip: flip, lo: byte(o.lo) ^ flip, hi: byte(o.hi) ^ flip, zero: int16(byte(o.zero) ^ flip)}
	for i, input := range inputs {
		c.zeros[i] = int32(byte(input.Quantization.ZeroPointOf(0)) ^ flip)
	}
	return c
}

// mostFactor keeps a result in float32 within int32, and near to its exact value.
const mostFactor = 256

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
	c := newCodeConstants(op, inputs)
	a, b := inputs[0].Quantization.ScaleOf(0), inputs[1].Quantization.ScaleOf(0)
	if op.Mode == ops.Sub {
		b = -b
	}
	if mode == ops.Mul {
		c.factors[0], c.offset = float32(a*b)/op.OutputScale, float32(c.zero)
	} else {
		c.factors = [2]float32{a / op.OutputScale, b / op.OutputScale}
		c.offset = float32(c.zero) - (float32(c.factors[0]*float32(c.zeros[0])) + float32(c.factors[1]*float32(c.zeros[1])))
	}
	l.codes = c
	return l, c.factors[0] <= mostFactor && max(c.factors[1], -c.factors[1]) <= mostFactor
}

// signShift returns how far to shift a number right to get the 1 that takes a tie away from zero.
func signShift(m fixedpoint.Multiplier) int32 {
	if m.Right == 0 {
		return 32
	}
	return 31
}

func assembledInFixedPoint(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec, f *fixed) (loop, bool) {
	const lowBits, mostRight = 31 - sumBits, 19 // so that nudge fits
	l, ok := fixedCodeLoops.find(isa, op.Mode)
	if !ok || f.last.Left > 0 || f.last.Right > 30 {
		return loop{}, false
	}
	half := func(m fixedpoint.Multiplier) int32 { return 1 << m.Right >> 1 }
	c := newCodeConstants(op, inputs)
	c.fraction, c.addend = int64(f.last.Fraction), 1<<30+int64(half(f.last))<<31
	c.last.signShift, c.last.right = signShift(f.last), int32(f.last.Right)
	l.codes = c
	if op.Mode == ops.Mul {
		return l, true
	}
	for i, m := range f.multipliers[:2] {
		if m.Right > mostRight {
			return loop{}, false
		}
		term := &c.terms[i]
		term.high, term.low = m.Fraction>>lowBits, m.Fraction%(1<<lowBits)
		term.nudge, term.signShift, term.right = (2*half(m)+1)<<(lowBits-1), signShift(m), int32(m.Right)
	}
	return l, true
}

package ref

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// codedLine is what the cells of a line of codes have in common.
type codedLine struct {
	largest int64
	total   int64 // Σ exp(β·scale·(x − largest)), in Q12
}

// softmaxInFixedPoint is TFLite's reference kernel.
func softmaxInFixedPoint(op *ops.Softmax, x ops.AnyTensor) *Definition {
	spec, l := x.Spec(), softmaxLines(op, x.Spec().Shape)
	q := quantizerOf(op.Requantization, spec.DType)
	step := float64(cmp.Or(op.Beta, 1)) * float64(spec.Quantization.ScaleOf(0))
	fraction, shift := split(min(step*(1<<26), math.MaxInt32))
	// exponent is in Q5. A code that is too far below the largest has none, and counts for nothing.
	exponent := func(code, largest int64) (int64, bool) {
		shifted := (code - largest) << shift
		return qTimes(max(shifted, math.MinInt32), fraction), shifted >= inQ(5, -31)
	}
	term := func(code, largest int64) int64 {
		if e, ok := exponent(code, largest); ok {
			return qShift(qExp(e), -12)
		}
		return 0
	}
	lineFrom := perLine(l, x, func(codes []float64) codedLine {
		line := codedLine{largest: int64(slices.Max(codes))}
		for _, code := range codes {
			line.total += term(int64(code), line.largest)
		}
		return line
	})

	cell := func(at []int, t *Trace) (Cell, error) {
		offset := spec.Shape.Offset(at...)
		first := l.first(offset)
		line, own := lineFrom(first), x.Int(offset)
		total := math.Ldexp(float64(line.total), -19)
		if t != nil {
			l.list(t, x, first, func(code float64) float64 { return float64(term(int64(code), line.largest)) / (1 << 19) })
			t.XFormula = fmt.Sprintf("exp(%.4g·(%%s %s))", step, minus(line.largest))
			t.step("max", float64(line.largest), "of the %d codes in its line", l.length())
			t.gather(CombineSum, "sum", total, "Σ exp(%v·(x %s)), in fixed point", step, minus(line.largest))
		}
		e, counts := exponent(own, line.largest)
		switch {
		case !fitsInt32(line.total):
			return q.unspecified("the sum overflows the fixed point, which ends at 4096", t), nil
		case !counts:
			t.step("cut off", float64(q.lo), "%d is too far below %d, and gets the least code", own, line.largest)
			return intCell(q.lo), nil
		case op.Log:
			logarithm := qLog(line.total)
			steps := qShift(e-logarithm, 4-26)
			t.step("log", math.Ldexp(float64(logarithm), -26), "log(%v), in fixed point", total)
			t.step("round", float64(steps), "16 · (%v − %v)", math.Ldexp(float64(e), -26), math.Ldexp(float64(logarithm), -26))
			return q.code(steps, t), nil
		}
		// The sum is 2^(11 − spare) times a number from 1 to 2.
		spare, power := spareBits(line.total), qExp(e)
		steps := qShift(qTimes(qReciprocal(line.total<<(spare+1)-1<<31), power), 8-31-(11-spare))
		t.step("exp", math.Ldexp(float64(power), -31), "exp(%v·(%d %s))", step, own, minus(line.largest))
		t.step("round", float64(steps), "256 · %v / %v", math.Ldexp(float64(power), -31), total)
		return q.code(steps, t), nil
	}
	return &Definition{output: q.spec(spec.Shape), terms: float64(l.length()), cell: cell}
}

package softmax

import (
	"cmp"
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/ops"
)

var fixedName = kernel.Declare(kernel.Generic, "softmax/codes")

// fixed is TFLite's reference kernel. Its tables go by how far a code is below the largest of its line.
type fixed struct {
	flip      byte
	exponents [256]int32 // in Q5
	powers    [256]int32 // in Q0
	terms     [256]int32 // the same in Q12
}

func inFixedPoint(op *ops.Softmax, input ops.Spec) routine {
	const mostExponent = 31 << 26
	f := &fixed{flip: convert.Flip(input.DType)}
	step := float64(cmp.Or(op.Beta, 1)) * float64(input.Quantization.ScaleOf(0))
	m := fixedpoint.NewMultiplier(min(math.Ldexp(step, 26), math.MaxInt32))
	for distance := range f.powers {
		f.exponents[distance] = math.MinInt32 // Beyond the reach of Q5, a code counts for nothing.
		if int64(distance)<<m.Left <= mostExponent {
			f.exponents[distance] = int32(m.Times(int64(-distance)))
			f.powers[distance] = fixedpoint.Exp(f.exponents[distance])
			f.terms[distance] = fixedpoint.Divide(f.powers[distance], 12)
		}
	}
	return routine{fixedName, f.run}
}

func (f *fixed) run(b *block) {
	span := (b.length-1)*b.inner + 1
	for line := range b.lines {
		x, y := b.src[b.start(line):][:span], b.dst[b.start(line):][:span]
		largest, sum := byte(0), int64(0)
		for i := 0; i < span; i += b.inner {
			largest = max(largest, x[i]^f.flip)
		}
		for i := 0; i < span; i += b.inner {
			sum += int64(f.terms[largest-(x[i]^f.flip)])
		}
		total := int32(min(sum, math.MaxInt32)) // TFLite's overflows.
		if b.log {
			logarithm := int64(fixedpoint.Log(total))
			for i := 0; i < span; i += b.inner {
				difference := max(int64(f.exponents[largest-(x[i]^f.flip)])-logarithm, math.MinInt32)
				y[i] = byte(min(max(255+fixedpoint.Divide(int32(difference), 22), 0), 255)) ^ f.flip
			}
			continue
		}
		headroom := fixedpoint.Headroom(total)
		reciprocal := fixedpoint.Reciprocal(total << (headroom + 1) & math.MaxInt32)
		for i := 0; i < span; i += b.inner {
			share := fixedpoint.Mul(reciprocal, f.powers[largest-(x[i]^f.flip)])
			y[i] = byte(min(fixedpoint.Divide(share, 34-headroom), 255)) ^ f.flip
		}
	}
}

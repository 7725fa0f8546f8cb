package convert

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	quantizeName   = kernel.Declare(kernel.Generic, "convert/quantize")
	requantizeName = kernel.Declare(kernel.Generic, "convert/requantize")
)

// NewQuantize prepares a checked operator.
func NewQuantize(op *ops.Quantize, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	input := inputs[0]
	q := &quantizer{channels: channelsOf(output, op.Axis), toEven: op.Rounding == ops.RoundFloat, input: input}
	q.lo, q.hi = op.To.Range()
	convert := [...]func(*quantizer) conversion{
		ops.Int8: quantizeTo[int8], ops.Uint8: quantizeTo[uint8], ops.Int16: quantizeTo[int16], ops.Int32: quantizeTo[int32],
	}[op.To](q)
	r := table.For(config.ISA)
	switch {
	case rawmem.Is8Bit(input.DType) && rawmem.Is8Bit(op.To) && len(q.scales) == 1:
		codes := AllCodes()
		convert(codes[:], codes[:], 0)
		return NewLookup(codes, config.ISA).Program(input, config)
	case input.DType != ops.Float32:
		return newProgram(requantizeName, convert, input, op.To, config)
	case r.quantizeEven == nil || !rawmem.Is8Bit(op.To) || q.run < leastRun:
		return newProgram(quantizeName, convert, input, op.To, config)
	}
	routine, name := r.quantizeAway, r.awayName
	if q.toEven {
		routine, name = r.quantizeEven, r.evenName
	}
	twin := func(y []byte, x []float32, first int) { convert(y, rawmem.Cast[byte](x), first) }
	return newProgram(name, byRuns(q.channels, Flip(op.To), routine, twin), input, op.To, config)
}

type quantizer struct {
	channels
	lo, hi int64
	toEven bool
	input  ops.Spec
}

// Round makes a whole number of some steps, with ties to even or away from zero.
// It stops far beyond any code, and takes a NaN to the lower end.
func Round(steps float32, toEven bool) int64 {
	const far = 1 << 40
	switch v := float64(steps); {
	case !(v > -far):
		return -far
	case v > far:
		return far
	case toEven:
		return int64(math.RoundToEven(v))
	default:
		return int64(v + math.Copysign(0.5, v)) // A float32 and a half are summed closely enough in float64.
	}
}

func quantizeTo[To code](q *quantizer) conversion {
	return [...]func(*quantizer) conversion{
		ops.Float32: quantize[To], ops.Int8: requantize[To, int8], ops.Uint8: requantize[To, uint8],
		ops.Int16: requantize[To, int16], ops.Int32: requantize[To, int32],
	}[q.input.DType](q)
}

func quantize[To code](q *quantizer) conversion {
	return typed(func(y []To, x []float32, first int) {
		at := q.at(first)
		for i, value := range x {
			y[i] = To(q.code(Round(value/q.scales[at.channel], q.toEven), at.channel))
			at = at.next(1)
		}
	})
}

func (q *quantizer) code(steps int64, channel int) int64 {
	return min(max(steps+int64(q.zeros[channel]), q.lo), q.hi)
}

func requantize[To, From code](q *quantizer) conversion {
	scale, zero := q.input.Quantization.ScaleOf(0), int64(q.input.Quantization.ZeroPointOf(0))
	var multipliers []fixedpoint.Multiplier
	for _, outputScale := range q.scales {
		multipliers = append(multipliers, fixedpoint.NewMultiplier(float64(scale)/float64(outputScale)))
	}
	return typed(func(y []To, x []From, first int) {
		at := q.at(first)
		for i, code := range x {
			steps := int64(code) - zero
			if q.toEven {
				steps = Round(float32(float32(steps)*scale)/q.scales[at.channel], true)
			} else {
				steps = multipliers[at.channel].Times(steps)
			}
			y[i] = To(q.code(steps, at.channel))
			at = at.next(1)
		}
	})
}

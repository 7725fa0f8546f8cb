package reduce

import (
	"math"
	"math/bits"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

// mostCodes always add up within int32.
const mostCodes = 1 << 23

// foldBytes plans a fold of the input's bytes, each ^ flip, and a function that makes the output of its results.
func (p *planner) foldBytes(kind rows.Kind, flip byte, finish func(dst []byte, results []int32)) rows.Pass {
	var results []int32
	kernel.Reserve(p.Scratch, &results, p.results())
	f := p.foldOf(kind)
	f.Flip = uint32(flip)
	fold := p.Fold(f)
	return func(dst, src []byte) {
		fold(rawmem.Cast[byte](results), src)
		finish(dst[:len(results)], results)
	}
}

func (p *planner) extremeBytes() rows.Pass {
	flip := convert.Flip(p.input.DType)
	if p.op.Mode == ops.ReduceMin || p.op.Mode == ops.ReduceArgMin {
		flip = ^flip
	}
	if p.op.Mode >= ops.ReduceArgMax {
		f := p.foldOf(rows.ArgMaxBytesAlong)
		f.Flip = uint32(flip)
		return p.Fold(f)
	}
	return p.foldBytes(rows.MaxBytesAlong, flip, func(dst []byte, results []int32) {
		for i, v := range results {
			dst[i] = byte(v) ^ flip
		}
	})
}

// sumCodes scales each exact sum once, with the division of a mean in its multiplier.
func (p *planner) sumCodes() rows.Pass {
	op, q, flip := &p.op, p.input.Quantization, convert.Flip(p.input.DType)
	zeros := int32(p.length) * int32(byte(q.ZeroPointOf(0))^flip)
	ratio, divisor := float64(q.ScaleOf(0))/float64(op.OutputScale), 1
	if op.Mode == ops.ReduceMean {
		divisor = p.length
	}
	lo, hi := p.input.DType.Range()
	zero := int64(op.OutputZeroPoint)
	if op.Rounding == ops.RoundFloat {
		factor, least, most := ratio/float64(divisor), float64(lo-zero), float64(hi-zero)
		return p.foldBytes(rows.SumBytesAlong, flip, func(dst []byte, sums []int32) {
			for i, sum := range sums {
				dst[i] = byte(zero + int64(math.RoundToEven(min(max(float64(sum-zeros)*factor, least), most))))
			}
		})
	}
	m := divided(fixedpoint.NewMultiplier(ratio), divisor)
	return p.foldBytes(rows.SumBytesAlong, flip, func(dst []byte, sums []int32) {
		for i, sum := range sums {
			dst[i] = byte(min(max(zero+m.Times(int64(sum-zeros)), lo), hi))
		}
	})
}

// divided returns m/n as TFLite has it: truncated, and not brought back to 31 bits.
func divided(m fixedpoint.Multiplier, n int) fixedpoint.Multiplier {
	exponent := int(m.Left) - int(m.Right)
	kept := min(bits.Len(uint(n))-1, 31+exponent)
	m.Fraction = int32(int64(m.Fraction) << kept / int64(n))
	m.Left, m.Right = uint8(max(exponent-kept, 0)), uint8(max(kept-exponent, 0))
	return m
}

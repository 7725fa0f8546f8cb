package reduce

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

type integer interface {
	int8 | uint8 | int16 | int32 | int64
}

var linesName = kernel.Declare(kernel.Generic, "reduce/lines")

// lines plans the modes and the types that networks seldom use, one result at a time.
func (p *planner) lines() rows.Pass {
	return p.Named(linesName, [...]func(*planner) rows.Pass{
		ops.Float32: floatLines[float32], ops.Float64: floatLines[float64],
		ops.Int8: integerLines[int8], ops.Uint8: integerLines[uint8], ops.Bool: integerLines[uint8],
		ops.Int16: integerLines[int16], ops.Int32: integerLines[int32], ops.Int64: integerLines[int64],
	}[p.input.DType](p))
}

// eachLine spreads a function for one result, whose elements are step apart in x.
func eachLine[T, Result any](p *planner, fold func(x []T, step int) Result) rows.Pass {
	lineBytes := p.length * rawmem.SizeOf[T]()
	blocks := rows.CutInto(p.results(), rows.TaskBytes/lineBytes)
	do := func(_ *rows.Worker, task int, dst, src []byte) {
		y, x := rawmem.Cast[Result](dst), rawmem.Cast[T](src)
		first, count := blocks.Part(task)
		for i := first; i < first+count; i++ {
			y[i] = fold(x[i/p.inner*p.length*p.inner+i%p.inner:][:(p.length-1)*p.inner+1], p.inner)
		}
	}
	return p.Spread(rows.Work{Tasks: blocks.Parts, Bytes: 4 * p.results() * lineBytes, Do: do})
}

// extreme returns the offset in x of the greatest or the least.
func extreme[T integer | rows.Float](x []T, step int, least, last bool) (best int) {
	for i := step; i < len(x); i += step {
		high, low := x[i], x[best] // in that order if x[i] is better
		if least {
			high, low = low, high
		}
		nan, bestIsNaN := math.IsNaN(float64(x[i])), math.IsNaN(float64(x[best]))
		if high > low || nan && !bestIsNaN || last && (high == low || nan) {
			best = i
		}
	}
	return best
}

func positions[T integer | rows.Float](p *planner) rows.Pass {
	least, last := p.op.Mode == ops.ReduceArgMin, p.op.Last
	return eachLine(p, func(x []T, step int) int64 { return int64(extreme(x, step, least, last) / step) })
}

// accumulate returns the sum or the product of a mode's terms.
func accumulate[Total int64 | float64, T integer | rows.Float](mode ops.ReduceMode, x []T, step int) (total Total) {
	if mode == ops.ReduceProd {
		total = 1
	}
	for i := 0; i < len(x); i += step {
		switch v := Total(x[i]); mode {
		case ops.ReduceProd:
			total *= v
		case ops.ReduceL1:
			total += max(v, -v)
		case ops.ReduceSumSquare:
			total += v * v
		default:
			total += v
		}
	}
	return total
}

func integerLines[T integer](p *planner) rows.Pass {
	mode := p.op.Mode
	if mode >= ops.ReduceArgMax {
		return positions[T](p)
	}
	return eachLine(p, func(x []T, step int) T {
		switch mode {
		case ops.ReduceMax, ops.ReduceMin:
			return x[extreme(x, step, mode == ops.ReduceMin, false)]
		case ops.ReduceMean:
			return T(accumulate[int64](mode, x, step) / int64(p.length))
		}
		return T(accumulate[int64](mode, x, step))
	})
}

func floatLines[T rows.Float](p *planner) rows.Pass {
	switch mode := p.op.Mode; mode {
	case ops.ReduceArgMax, ops.ReduceArgMin:
		return positions[T](p)
	case ops.ReduceLogSumExp:
		return eachLine(p, logSumExp[T])
	default:
		return eachLine(p, func(x []T, step int) T { return T(accumulate[float64](mode, x, step)) })
	}
}

func logSumExp[T rows.Float](x []T, step int) T {
	largest, total := float64(x[extreme(x, step, false, false)]), 0.0
	if math.IsInf(largest, 0) {
		return T(largest)
	}
	for i := 0; i < len(x); i += step {
		total += math.Exp(float64(x[i]) - largest)
	}
	return T(largest + math.Log(total))
}

func roots[T rows.Float](memory []byte) {
	values := rawmem.Cast[T](memory)
	for i, v := range values {
		values[i] = T(math.Sqrt(float64(v)))
	}
}

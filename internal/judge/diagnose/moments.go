package diagnose

import (
	"math"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// withDeviation returns v with another divisor, given the variance and the number of cells that it is of.
func (v *variant) withDeviation(deviation func(variance, count float64) float64) *variant {
	switch own := v.normalization(); {
	case own.Kind == ops.NormLocalResponse:
		return nil
	case own.Variance == nil:
		return v.standardized(v.ownLines(), func(m moments) (float64, float64) {
			return m.mean, deviation(m.variance, m.count)
		})
	}
	return v.normalizing(func(op *ops.Normalize) {
		op.Epsilon, op.Variance = 0, mapped(op.Variance, func(x float64) float64 {
			d := deviation(x, math.Inf(1))
			return d * d
		})
	})
}

// lines says which cells share their statistics: those whose indices are equal once divided by these lengths.
type lines ops.Shape

func linesAlong(shape ops.Shape, axes []int) lines {
	l := slices.Repeat(lines{1}, len(shape))
	for _, axis := range axes {
		l[axis] = shape[axis]
	}
	return l
}

func (v *variant) ownLines() lines {
	op, shape := v.normalization(), v.Inputs[0].Spec().Shape
	l, channel := lines(slices.Clone(shape)), channelAxisOf(op, shape)
	switch op.Kind {
	case ops.NormLayer:
		for axis := range dims.Resolve(op.Axis, len(shape)) {
			l[axis] = 1
		}
	case ops.NormBatch:
		l[channel] = 1
	case ops.NormInstance:
		l[0], l[channel] = 1, 1
	default:
		l[0], l[channel] = 1, shape[channel]/max(op.Groups, 1)
	}
	return l
}

// of numbers the line of a cell.
func (l lines) of(shape ops.Shape, at []int) (line int) {
	for axis, i := range at {
		line = line*(shape[axis]/l[axis]) + i/l[axis]
	}
	return line
}

type moments struct{ mean, variance, count float64 }

// measure returns the moments of each line, by Welford's method.
func (l lines) measure(x ops.AnyTensor) []moments {
	shape := x.Spec().Shape
	all := make([]moments, shape.Len()/ops.Shape(l).Len())
	for offset, at := range fill.Cells(shape) {
		m, value := &all[l.of(shape, at)], x.Float(offset)
		step := value - m.mean
		m.count++
		m.mean += step / m.count
		m.variance += (step*(value-m.mean) - m.variance) / m.count
	}
	return all
}

// standardized returns v with y = (x − centre) / deviation · gamma + beta, for numbers that follow from each line.
func (v *variant) standardized(l lines, rule func(moments) (centre, deviation float64)) *variant {
	op, x := v.normalization(), v.Inputs[0]
	shape, unit := x.Spec().Shape, unitOf(x.Spec().DType)
	measured := sync.OnceValue(func() []moments { return l.measure(x) })
	constantAt := func(t ops.AnyTensor, at []int, missing float64) float64 {
		switch {
		case t == nil:
			return missing
		case op.Kind == ops.NormLayer:
			return t.Float(shape.Offset(at...) % t.Spec().Shape.Len())
		}
		return t.Float(at[channelAxisOf(op, shape)])
	}
	next := *v
	next.arithmetic = func(*ref.Definition) compare.Evaluator {
		return func(at ...int) (ref.Cell, error) {
			m, value := measured()[l.of(shape, at)], x.Float(shape.Offset(at...))
			centre, deviation := rule(m)
			gain, beta := constantAt(op.Scale, at, 1)/deviation, constantAt(op.Bias, at, 0)
			// The sums round relative to the root mean square, and move both the centre and the deviation.
			size := math.Sqrt(m.variance + m.mean*m.mean)
			spread := max(m.variance, float64(op.Epsilon), unit*size*size)
			stretch := size * size / max(spread, math.SmallestNonzeroFloat64)
			magnitude := math.Abs(gain)*(math.Abs(value)+size+math.Abs(value-centre)*stretch) + math.Abs(beta)
			cell := ref.Cell{Float: (value-centre)*gain + beta}
			if compare.IsFinite(magnitude) {
				cell.Magnitude, cell.Bound = magnitude, (8+math.Sqrt(m.count))*unit*magnitude
			}
			return cell, nil
		}
	}
	return &next
}

// Package normalize runs the normalizations. It takes the mean first and then the
// variance about it, which stays accurate when the mean is large.
package normalize

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

// planner sees the input as [images, before, channels, after], where before or after is 1.
type planner[T rows.Float] struct {
	*rows.Program
	op                              ops.Normalize
	dtype                           ops.DType
	size                            int // the bytes of an element
	images, before, channels, after int
}

// New prepares a checked normalization.
func New(op *ops.Normalize, _ []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	p := &rows.Program{Config: config}
	if output.DType == ops.Float32 {
		p.Pass = plan[float32](p, op, output)
	} else {
		p.Pass = plan[float64](p, op, output)
	}
	return p
}

func plan[T rows.Float](program *rows.Program, op *ops.Normalize, spec ops.Spec) rows.Pass {
	shape, rank := spec.Shape, len(spec.Shape)
	p := &planner[T]{Program: program, op: *op, dtype: spec.DType, size: spec.DType.Size()}
	p.images, p.before, p.after = shape[0], 1, 1
	switch {
	case op.Kind == ops.NormLayer:
		axis := dims.Resolve(op.Axis, rank)
		p.images, p.channels = shape[:axis].Len(), shape[axis:].Len()
		return p.layer()
	case op.Layout == ops.NHWC:
		p.before, p.channels = shape[1:rank-1].Len(), shape[rank-1]
	default:
		p.channels, p.after = shape[1], shape[2:].Len()
	}
	if p.after == 1 && (op.Kind == ops.NormBatch || op.Kind == ops.NormLocalResponse) {
		p.images, p.before = 1, p.images*p.before // To these, images are only more pixels.
	}
	if op.Kind == ops.NormLocalResponse {
		return p.response()
	}
	return p.byChannel()
}

func (p *planner[T]) bytes() int { return p.images * p.before * p.channels * p.after * p.size }

// table returns n values, which repeat those of t for each channel, or if t is nil are all one value.
func (p *planner[T]) table(t ops.AnyTensor, otherwise T, n int) []byte {
	return rawmem.LaidOut(n, func(i int) T {
		if t == nil {
			return otherwise
		}
		return kernel.Data[T](t)[i%p.channels]
	})
}

// gain returns scale/√(variance + ε).
func (p *planner[T]) gain(scale T, variance float64) T {
	return T(float64(scale) / math.Sqrt(variance+float64(p.op.Epsilon)))
}

// layer finishes each block of rows while it is in the cache.
func (p *planner[T]) layer() rows.Pass {
	n, pitch := p.channels, p.channels*p.size
	scale, bias, epsilon := p.table(p.op.Scale, 1, n), p.table(p.op.Bias, 0, n), T(p.op.Epsilon)
	mean, variance := p.Routine(rows.SumAlong, p.dtype, n), p.Routine(rows.SquaresAlong, p.dtype, n)
	standardize, blocks := p.Routine(rows.Standardize, p.dtype, n), rows.CutInto(p.images, rows.TaskBytes/2/pitch)
	do := func(w *rows.Worker, task int, dst, src []byte) {
		row, count := blocks.Part(task)
		means, gains := w.Scratch[:count*p.size], w.Scratch[count*p.size:][:count*p.size]
		w.Block = rows.Block{
			Dst: means, Src: src[row*pitch:][:count*pitch], DstPitch: pitch, SrcPitch: pitch, Rows: count, N: n,
			Center: means, Gain: gains, Scale: scale, Bias: bias, Divisor: float64(n),
		}
		mean.Run(&w.Block)
		w.Dst = gains
		variance.Run(&w.Block)
		values := rawmem.Cast[T](gains)
		for i, v := range values {
			values[i] = 1 / T(math.Sqrt(float64(v+epsilon)))
		}
		w.Dst = dst[row*pitch:][:count*pitch]
		standardize.Run(&w.Block)
	}
	return p.Spread(rows.Work{Tasks: blocks.Parts, Bytes: 2 * p.bytes(), Scratch: 2 * blocks.Longest() * p.size, Do: do})
}

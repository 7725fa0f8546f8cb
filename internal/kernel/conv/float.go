package conv

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

type float interface{ float32 | float64 }

// transposer sets dst[j·dstPitch+i] = src[i·srcPitch+j] for i < rows, j < cols.
type transposer[T float] struct {
	name kernel.Name
	side int // the least rows and cols that run takes; 0 for the portable one
	run  func(dst []T, dstPitch int, src []T, srcPitch, rows, cols int)
}

var transposers = everywhere(transposer[float32]{run: transposeGo[float32]})

func (t *transposer[T]) transpose(dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
	if min(rows, cols) < t.side {
		transposeGo(dst, dstPitch, src, srcPitch, rows, cols)
		return
	}
	t.run(dst, dstPitch, src, srcPitch, rows, cols)
}

func transposeGo[T float](dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
	if rows > cols {
		for j := range cols {
			line := dst[j*dstPitch:][:rows]
			for i := range line {
				line[i] = src[i*srcPitch+j]
			}
		}
		return
	}
	for i := range rows {
		for j, x := range src[i*srcPitch:][:cols] {
			dst[j*dstPitch+i] = x
		}
	}
}

// floatFormat copies pixels, or transposes them from and to channel planes.
type floatFormat[T float] struct {
	transposer[T]
	in, out  view
	channels int
}

func newFloat[T float](v *kernel.Conv, config kernel.Config, kernels []microKernel[T, T], t transposer[T]) kernel.Program {
	p := newProgram(v, config, kernels, true)
	p.format = &floatFormat[T]{t, p.in, p.out, v.Channels}
	weights := kernel.Data[T](v.Op.Kernel)
	packPanels(v, p.panels, len(p.threads[0].runs), func(_, offset int) T { return weights[offset] })

	limits := [2]T{0, T(math.Inf(1))}
	if v.Op.Activation == ops.ActivationReLU6 {
		limits[1] = 6
	}
	for i := range p.threads {
		p.threads[i].clamp, p.threads[i].limits = v.Op.Activation != ops.ActivationNone, limits
	}
	if t.side > 0 && !p.direct && min(p.panels[0].filters, p.extent.cols) >= t.side {
		p.kernels = append(p.kernels, t.name)
	}
	return p
}

func (f *floatFormat[T]) read(stage []T, pitch int, input []byte, at, pixels int) {
	in := kernel.Cast[T](input)[at:]
	switch {
	case f.in.channel != 1:
		f.transpose(stage, pitch, in, f.in.channel, f.channels, pixels)
	case pitch == f.channels:
		copy(stage, in[:pixels*pitch])
	default:
		for i := range pixels {
			copy(stage[i*pitch:], in[i*f.channels:][:f.channels])
		}
	}
}

func (f *floatFormat[T]) write(_ int, output []byte, at int, sums []T, pixels, first, filters int) {
	f.transpose(kernel.Cast[T](output)[at+first*f.out.channel:], f.out.channel, sums, maxWidth, pixels, filters)
}

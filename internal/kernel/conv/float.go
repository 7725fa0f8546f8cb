package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
)

type float interface{ float32 | float64 }

// floatFormat copies pixels, or transposes them from and to channel planes.
type floatFormat[T float] struct {
	transposer[T]
	in, out   kernel.View
	channels  int
	sumsPitch int
}

func newFloat[T float](
	v *kernel.Conv, config kernel.Config, kernels kernel.Table[[]gemm.Kernel[T, T]], t transposer[T],
) kernel.Program {
	p := newProgram(v, config, kernels.For(config.ISA), native{true, true})
	t.log = config.Log
	p.format = &floatFormat[T]{t, p.in, p.out, v.Channels, p.sumsPitch}
	packPanels(v, p.panels, len(p.threads[0].Runs))

	clamps, lo, hi := v.Limits()
	for i := range p.threads {
		p.threads[i].Clamp, p.threads[i].Limits = clamps, [2]T{T(lo), T(hi)}
	}
	if t.side > 0 && !p.direct && min(p.panels[0].filters, p.extent.cols) >= t.side {
		p.info.Add(t.name)
	}
	if t.interleave != nil && !p.direct && p.panels[len(p.panels)-1].filters < t.side && p.extent.cols >= t.side {
		p.info.Add(t.narrowName)
	}
	return p
}

func (f *floatFormat[T]) Stage(_ int, stage []T, pitch int, input []byte, at, pixels int) {
	in := rawmem.Cast[T](input)[at:]
	switch {
	case f.in.Channel != 1:
		f.toPixels(stage, pitch, in, f.in.Channel, f.channels, pixels)
	case pitch == f.channels:
		copy(stage, in[:pixels*pitch])
	default:
		for i := range pixels {
			copy(stage[i*pitch:], in[i*f.channels:][:f.channels])
		}
	}
}

func (f *floatFormat[T]) Deliver(_ int, output []byte, at int, sums []T, pixels, first, filters int) {
	f.toPlanes(rawmem.Cast[T](output)[at+first*f.out.Channel:], f.out.Channel, sums, f.sumsPitch, filters, pixels)
}

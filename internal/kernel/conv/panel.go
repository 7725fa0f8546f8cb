package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
)

// panel is a range of filters, packed for one micro-kernel.
type panel[X gemm.Operand, S gemm.Sum] struct {
	*gemm.Kernel[X, S]
	first, filters int // any further lanes hold zeros
	channel        int // the first that the first filter reads
	weights        []X
	bias           []S
}

// cutPanels covers the filters with panels.
func cutPanels[X gemm.Operand, S gemm.Sum](v *kernel.Conv, kernels []gemm.Kernel[X, S]) []panel[X, S] {
	var panels []panel[X, S]
	cover, _ := gemm.Cover(kernels, shapeOf(v))
	for _, p := range cover {
		channel := p.First / (v.Filters / v.Groups) * (v.Channels / v.Groups)
		panels = append(panels, panel[X, S]{Kernel: p.Kernel, first: p.First, filters: p.Columns, channel: channel})
	}
	return panels
}

// shapeOf returns the matrix product of a convolution. The taps of a row are one run if they adjoin.
func shapeOf(v *kernel.Conv) gemm.Shape {
	s := gemm.Shape{Groups: v.Groups, Columns: v.Filters / v.Groups, Runs: v.Window[0], Depth: v.Channels / v.Groups}
	if v.Groups == 1 && v.Dilation[1] == 1 {
		s.Depth *= v.Window[1]
	} else {
		s.Runs *= v.Window[1]
	}
	return s
}

// Cycles estimates the time that the direct path takes for one position of a float32 convolution.
func Cycles(v *kernel.Conv, isa *kernel.ISA) float64 {
	_, cycles := gemm.Cover(gemm.Float32.For(isa), shapeOf(v))
	return cycles
}

// allotPanels gives the panels zeros for some runs of a depth. They lie in memory in the order of their use.
func allotPanels[X gemm.Operand, S gemm.Sum](panels []panel[X, S], runs, depth int) {
	total := 0
	for i := range panels {
		total += runs * panels[i].RunSize(depth)
	}
	memory := rawmem.Aligned[X](total)
	for i := range panels {
		p, size := &panels[i], runs*panels[i].RunSize(depth)
		p.weights, p.bias, memory = memory[:size], make([]S, p.Width), memory[size:]
	}
}

// packPanels fills the panels for a window that is read as the given number of equal runs.
func packPanels[T float](v *kernel.Conv, panels []panel[T, T], runs int) {
	// A stretch of so many channels is taken from all of a panel's filters at once, and stays in the nearest cache.
	const stretch = 16
	weights, channels, taps := kernel.Data[T](v.Op.Kernel), v.Channels/v.Groups, v.Window[0]*v.Window[1]
	tapsPerRun, origin := taps/runs, v.WeightOffset(0, 0, 0, 0)
	filterStride, channelStride := v.WeightOffset(1, 0, 0, 0)-origin, v.WeightOffset(0, 1, 0, 0)-origin
	allotPanels(panels, runs, tapsPerRun*channels)
	for i := range panels {
		p := &panels[i]
		for lane := range p.filters {
			p.bias[lane] = T(v.Bias(p.first + lane))
		}
		for first := 0; first < channels; first += stretch {
			for tap := range taps {
				from := v.WeightOffset(p.first, first, tap/v.Window[1], tap%v.Window[1])
				run, start := p.weights[tap/tapsPerRun*p.RunSize(tapsPerRun*channels):], tap%tapsPerRun*channels+first
				for c := range min(stretch, channels-first) {
					packRow(&p.Tile, run, start+c, weights[from+c*channelStride:], filterStride, p.filters)
				}
			}
		}
	}
}

// packRow puts weight k of some filters, which lie a stride apart, into a run.
func packRow[T float](t *gemm.Tile, run []T, k int, weights []T, stride, filters int) {
	if t.Step > 1 || t.Crossed != 0 {
		for f := range filters {
			run[t.Place(k, f)] = weights[f*stride]
		}
		return
	}
	row := run[t.Place(k, 0):][:filters]
	for f := range row {
		row[f] = weights[f*stride]
	}
}

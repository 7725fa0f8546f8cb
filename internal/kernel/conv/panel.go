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
	for f := 0; f < v.Filters; {
		k, filters := choose(v, kernels, f)
		group := f / (v.Filters / v.Groups)
		channel := group * (v.Channels / v.Groups)
		panels = append(panels, panel[X, S]{Kernel: k, first: f, filters: filters, channel: channel})
		f += filters
	}
	return panels
}

// choose returns the kernel of the panel that begins at filter f, and how many
// filters it takes.
func choose[X gemm.Operand, S gemm.Sum](v *kernel.Conv, kernels []gemm.Kernel[X, S], f int) (*gemm.Kernel[X, S], int) {
	channels, filters := v.Channels/v.Groups, v.Filters/v.Groups
	left, depth := filters-f%filters, channels
	if v.Groups == 1 && v.Dilation[1] == 1 {
		depth *= v.Window[1]
	}
	// Folding pays only if a run is several steps deep.
	single := func(k *gemm.Kernel[X, S]) bool { return k.Groups == 1 && (!k.Folded || depth >= 2*k.Step) }
	var narrowest *gemm.Kernel[X, S]
	for i := range kernels {
		if k := &kernels[i]; single(k) && (narrowest == nil || k.Width < narrowest.Width) {
			narrowest = k
		}
	}
	for i := range kernels {
		k := &kernels[i]
		lanes, spare := k.Width/k.Groups, k.Width/2
		if narrowest.Folded && narrowest.Width <= k.Width/4 {
			spare = k.Width / 4 // A half and a quarter waste less.
		}
		if single(k) && k.Width-left < spare {
			return k, min(left, k.Width)
		}
		square := channels == lanes && filters == lanes
		if k.Groups > 1 && left == lanes && f+k.Width <= v.Filters && (square || !k.Square) {
			return k, k.Width
		}
	}
	return narrowest, min(left, narrowest.Width)
}

// packPanels fills the panels for a window that is read as the given number of
// equal runs. The panels lie in memory in the order of their use.
func packPanels[X gemm.Operand, S gemm.Sum](v *kernel.Conv, panels []panel[X, S], runs int, weight func(f, at int) X) {
	channels, taps := v.Channels/v.Groups, v.Window[0]*v.Window[1]
	tapsPerRun, size := taps/runs, 0
	for i := range panels {
		size += runs * panels[i].RunSize(tapsPerRun*channels)
	}
	memory := rawmem.Aligned[X](size)
	channelStride := v.WeightOffset(0, 1, 0, 0) - v.WeightOffset(0, 0, 0, 0)
	for i := range panels {
		p := &panels[i]
		runSize := p.RunSize(tapsPerRun * channels)
		p.weights, p.bias, memory = memory[:runs*runSize], make([]S, p.Width), memory[runs*runSize:]
		for lane := range p.filters {
			f := p.first + lane
			p.bias[lane] = S(v.Bias(f))
			for tap := range taps {
				from := v.WeightOffset(f, 0, tap/v.Window[1], tap%v.Window[1])
				run, start := p.weights[tap/tapsPerRun*runSize:], tap%tapsPerRun*channels
				for c := range channels {
					run[p.Place(start+c, lane)] = weight(f, from+c*channelStride)
				}
			}
		}
	}
}

package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// panel is a range of filters, packed for one micro-kernel.
type panel[X operand, S sum] struct {
	*microKernel[X, S]
	first, filters int // any further lanes hold zeros
	channel        int // the first that the first filter reads
	depth          int // of a run, as the kernel takes it
	weights        []X
	bias           []S
}

// cutPanels covers the filters with panels.
func cutPanels[X operand, S sum](v *kernel.Conv, kernels []microKernel[X, S]) []panel[X, S] {
	var panels []panel[X, S]
	for f := 0; f < v.Filters; {
		k, filters := choose(v, kernels, f)
		group := f / (v.Filters / v.Groups)
		panels = append(panels, panel[X, S]{microKernel: k, first: f, filters: filters, channel: group * (v.Channels / v.Groups)})
		f += filters
	}
	return panels
}

// choose returns the kernel of the panel that begins at filter f, and how many
// filters it takes.
func choose[X operand, S sum](v *kernel.Conv, kernels []microKernel[X, S], f int) (*microKernel[X, S], int) {
	channels, filters := v.Channels/v.Groups, v.Filters/v.Groups
	left, depth := filters-f%filters, channels
	if v.Groups == 1 && v.Dilation[1] == 1 {
		depth *= v.Window[1]
	}
	// Folding pays only if a run is several steps deep.
	single := func(k *microKernel[X, S]) bool { return k.groups == 1 && (!k.folded || depth >= 2*k.step) }
	var narrowest *microKernel[X, S]
	for i := range kernels {
		if k := &kernels[i]; single(k) && (narrowest == nil || k.width < narrowest.width) {
			narrowest = k
		}
	}
	for i := range kernels {
		k := &kernels[i]
		lanes, spare := k.width/k.groups, k.width/2
		if narrowest.folded && narrowest.width <= k.width/4 {
			spare = k.width / 4 // A half and a quarter waste less.
		}
		if single(k) && k.width-left < spare {
			return k, min(left, k.width)
		}
		if k.groups > 1 && left == lanes && f+k.width <= v.Filters && (!k.square || channels == lanes && filters == lanes) {
			return k, k.width
		}
	}
	return narrowest, min(left, narrowest.width)
}

// packPanels fills the panels for a window that is read as the given number of
// equal runs. The panels lie in memory in the order of their use.
func packPanels[X operand, S sum](v *kernel.Conv, panels []panel[X, S], runs int, weight func(f, offset int) X) {
	channels, taps := v.Channels/v.Groups, v.Window[0]*v.Window[1]
	tapsPerRun, size := taps/runs, 0
	rounded := func(p *panel[X, S]) int { return intmath.CeilDiv(tapsPerRun*channels, p.step) * p.step }
	for i := range panels {
		size += runs * rounded(&panels[i]) * panels[i].width
	}
	memory := rawmem.Aligned[X](size)
	channelStride := v.WeightOffset(0, 1, 0, 0) - v.WeightOffset(0, 0, 0, 0)
	for i := range panels {
		p := &panels[i]
		p.depth = rounded(p)
		if p.folded {
			p.depth = tapsPerRun * channels
		}
		size := runs * rounded(p) * p.width
		p.weights, p.bias, memory = memory[:size], make([]S, p.width), memory[size:]
		for lane := range p.filters {
			f := p.first + lane
			if v.Op.Bias != nil {
				p.bias[lane] = S(v.Op.Bias.Float(f))
			}
			for tap := range taps {
				from := v.WeightOffset(f, 0, tap/v.Window[1], tap%v.Window[1])
				start := tap/tapsPerRun*rounded(p) + tap%tapsPerRun*channels
				for c := range channels {
					p.weights[p.place(start+c, lane)] = weight(f, from+c*channelStride)
				}
			}
		}
	}
}

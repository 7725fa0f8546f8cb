package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

// panel is a range of filters, packed for one micro-kernel.
type panel[X operand, S sum] struct {
	*microKernel[X, S]
	first, filters int // any further lanes hold zeros
	channel        int // the first that the first filter reads
	depth          int // of a run, rounded up to the kernel's step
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
	left := filters - f%filters
	for i := range kernels {
		k := &kernels[i]
		lanes := k.width / k.groups
		if k.groups == 1 && left > k.width/2 {
			return k, min(left, k.width)
		}
		if k.groups > 1 && left == lanes && f+k.width <= v.Filters && (!k.square || channels == lanes && filters == lanes) {
			return k, k.width
		}
	}
	return &kernels[len(kernels)-1], left
}

// packPanels fills the panels for a window that is read as the given number of
// equal runs. The panels lie in memory in the order of their use.
func packPanels[X operand, S sum](v *kernel.Conv, panels []panel[X, S], runs int, weight func(f, offset int) X) {
	channels, taps := v.Channels/v.Groups, v.Window[0]*v.Window[1]
	tapsPerRun, size := taps/runs, 0
	for i := range panels {
		p := &panels[i]
		p.depth = ceilDiv(tapsPerRun*channels, p.step) * p.step
		size += runs * p.depth * p.width
	}
	memory := kernel.Aligned[X](size)
	channelStride := v.WeightOffset(0, 1, 0, 0) - v.WeightOffset(0, 0, 0, 0)
	for i := range panels {
		p := &panels[i]
		size := runs * p.depth * p.width
		p.weights, p.bias, memory = memory[:size], make([]S, p.width), memory[size:]
		for lane := range p.filters {
			f := p.first + lane
			if v.Op.Bias != nil {
				p.bias[lane] = S(v.Op.Bias.Float(f))
			}
			for tap := range taps {
				from := v.WeightOffset(f, 0, tap/v.Window[1], tap%v.Window[1])
				start := tap/tapsPerRun*p.depth + tap%tapsPerRun*channels
				for c := range channels {
					k := start + c
					within := k & (p.step - 1)
					p.weights[(k-within)*p.width+lane*p.step+within] = weight(f, from+c*channelStride)
				}
			}
		}
	}
}

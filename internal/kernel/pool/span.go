package pool

import (
	"sort"

	"github.com/opexplorer/opexplorer/ops"
)

// span is a run of outputs along one axis whose windows are alike: each has as
// many taps inside the input, a stride further on than the one before. The
// interior of an axis is one span, and most outputs at its border are one each.
type span struct {
	start, end int // the outputs
	first      int // the first input cell that output start reads
	taps       int // inside the input
	counted    int // toward an average's divisor
}

func spansOf(g ops.Geometry, axis int, includePad bool) (spans []span) {
	stride, dilation := g.Stride[axis], g.Dilation[axis]
	for o := range g.Out[axis] {
		origin := o*stride - g.Before[axis]
		tapsBelow := func(limit int) int { return min(max(limit-origin+dilation-1, 0)/dilation, g.Window[axis]) }
		skipped := tapsBelow(0)
		s := span{start: o, end: o + 1, first: origin + skipped*dilation, taps: tapsBelow(g.In[axis]) - skipped}
		s.counted = s.taps
		if includePad {
			s.counted = tapsBelow(g.In[axis] + g.After[axis])
		}
		if o > 0 {
			last := &spans[len(spans)-1]
			if last.taps == s.taps && last.counted == s.counted && last.first+(o-last.start)*stride == s.first {
				last.end++
				continue
			}
		}
		spans = append(spans, s)
	}
	return spans
}

// spanAt returns the span that holds an output.
func spanAt(spans []span, o int) *span {
	return &spans[sort.Search(len(spans), func(i int) bool { return spans[i].end > o })]
}

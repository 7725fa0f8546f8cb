package pool

import (
	"sort"

	"github.com/opexplorer/opexplorer/internal/base/window"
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
	a := window.Along(g, axis)
	for o := range a.Out {
		skipped := a.TapsBelow(o, 0)
		s := span{start: o, end: o + 1, first: a.Position(o, skipped), taps: a.TapsBelow(o, a.In) - skipped}
		s.counted = s.taps
		if includePad {
			s.counted = a.TapsBelow(o, a.In+a.After)
		}
		if o > 0 {
			last := &spans[len(spans)-1]
			if last.taps == s.taps && last.counted == s.counted && last.first+(o-last.start)*a.Stride == s.first {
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

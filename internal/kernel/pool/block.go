package pool

// block is the output of one task.
type block struct {
	dst, src    []byte // from the first plane and lane
	planes      int
	top, bottom int // the output rows of each plane
	lanes       int
}

// Do implements [parallel.Job].
func (p *pass) Do(thread, task int) {
	w, index, lane := &p.workers[thread], task/p.pieces, task%p.pieces*p.pieceLanes
	plane, top := index/p.blocksDown*p.blockPlanes, index%p.blocksDown*p.blockRows
	b := block{
		dst:    p.dst[plane*p.down.out*p.outRow+lane*p.size:],
		src:    p.src[plane*p.down.in*p.inRow+lane*p.size:],
		planes: min(p.blockPlanes, p.planes-plane),
		top:    top, bottom: min(top+p.blockRows, p.down.out),
		lanes: min(p.pieceLanes, p.lanes-lane),
	}
	for _, s := range p.down.from(top) {
		if s.start >= b.bottom {
			break
		}
		start := max(s.start, top)
		s.first, s.start, s.end = p.down.firstCell(&s, start), start, min(s.end, b.bottom)
		if p.separate {
			p.foldRows(w, &b, &s)
		}
		if p.patterns == nil {
			p.foldWindows(w, &b, &s)
		}
	}
	if p.patterns != nil {
		p.sweepRows(w, b.dst[top*p.outRow:], b.planes*(b.bottom-top))
	}
}

// foldRows folds the input rows of each output row of a span into one.
func (p *pass) foldRows(w *worker, b *block, s *span) {
	height := b.bottom - b.top
	p.foldNest(w, &nest{
		dst: w.folded[margin+(s.start-b.top)*p.inRow:], src: b.src[s.first*p.inRow:],
		outputs: [...]level{
			{count: 1},
			{b.planes, height * p.inRow, p.down.in * p.inRow},
			{s.end - s.start, p.inRow, p.down.stride * p.inRow},
		},
		n:       p.across.in * p.lanes,
		tapRows: taps{count: 1}, taps: taps{s.taps, p.down.dilation * p.inRow},
		divisor: 1,
	})
	if w.rowsCounts == nil {
		return
	}
	for plane := range b.planes {
		counts := w.rowsCounts[plane*height+s.start-b.top:][:s.end-s.start]
		for i := range counts {
			counts[i] = float32(s.counted)
		}
	}
}

// foldWindows writes the output rows of a span, from the input or from the folded rows.
func (p *pass) foldWindows(w *worker, b *block, s *span) {
	src, planePitch, rowPitch := b.src[s.first*p.inRow:], p.down.in*p.inRow, p.down.stride*p.inRow
	tapRows := taps{s.taps, p.down.dilation * p.inRow}
	if p.separate {
		src, planePitch, rowPitch = w.folded[margin+(s.start-b.top)*p.inRow:], (b.bottom-b.top)*p.inRow, p.inRow
		tapRows = taps{count: 1}
	}
	for i := range p.across.spans {
		columns := &p.across.spans[i]
		p.foldNest(w, &nest{
			dst: b.dst[s.start*p.outRow+columns.start*p.pixel:], src: src[columns.first*p.pixel:],
			outputs: [...]level{
				{b.planes, p.down.out * p.outRow, planePitch},
				{s.end - s.start, p.outRow, rowPitch},
				{columns.end - columns.start, p.pixel, p.across.stride * p.pixel},
			},
			n:       b.lanes,
			tapRows: tapRows, taps: taps{columns.taps, p.across.dilation * p.pixel},
			divisor: s.counted * columns.counted,
		})
	}
}

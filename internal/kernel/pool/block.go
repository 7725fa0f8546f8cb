package pool

// Do implements [parallel.Job]. It writes one block of output rows, which may
// run on from one plane into the next.
func (p *program[T]) Do(thread, block int) {
	w, start := &p.workers[thread], block*p.blockRows
	rows := min(p.blockRows, p.rows-start)
	dst, folded := p.dst[start*p.outWidth:][:rows*p.outWidth], w.folded[:rows*p.inWidth]
	for r := 0; r < rows; {
		s, first, count, pitch := p.alike(start+r, rows-r)
		w.fold(folded[r*p.inWidth:], count, p.inWidth,
			p.src[first*p.inWidth:], pitch*p.inWidth, s.taps, p.Dilation[0]*p.inWidth)
		r += count
	}
	for i := range p.across {
		switch s := &p.across[i]; {
		case p.wide:
			p.log.Note(wideName)
			p.foldWide(w, dst, folded, rows, s)
		case s == p.dense:
			p.log.Note(denseName)
			p.foldDense(w, dst, folded, rows, s)
		default:
			p.log.Note(narrowName)
			p.foldNarrow(dst, folded, rows, s)
		}
	}
	for r := 0; p.average && r < rows; {
		s, _, count, _ := p.alike(start+r, rows-r)
		sums := dst[r*p.outWidth:]
		w.divide.Run(sums, count, p.outWidth, sums, p.outWidth, p.divisors(w, s.counted), 0)
		r += count
	}
}

// alike returns the span of an output row, the first input row that it reads,
// and how many rows from it on, up to most, read theirs a pitch apart.
func (p *program[T]) alike(row, most int) (s *span, first, count, pitch int) {
	if p.Out[0] == 1 {
		return &p.down[0], row*p.In[0] + p.down[0].first, most, p.In[0]
	}
	plane, o := row/p.Out[0], row%p.Out[0]
	s = spanAt(p.down, o)
	return s, plane*p.In[0] + s.first + (o-s.start)*p.Stride[0], min(s.end-o, most), p.Stride[0]
}

// fold sets dst[i·n + j] to the maximum or sum of src[i·pitch + j + t·step] over the taps t.
func (w *worker[T]) fold(dst []T, rows, n int, src []T, pitch, taps, step int) {
	if taps == 1 {
		for i := range rows {
			copy(dst[i*n:][:n], src[i*pitch:])
		}
		return
	}
	w.combine.Run(dst, rows, n, src, pitch, src[step:], pitch)
	for t := 2; t < taps; t++ {
		w.combine.Run(dst, rows, n, dst, n, src[t*step:], pitch)
	}
}

// foldWide folds a span's columns with vectors along each pixel's lanes.
func (p *program[T]) foldWide(w *worker[T], dst, folded []T, rows int, s *span) {
	for r := range rows {
		w.fold(dst[r*p.outWidth+s.start*p.lanes:], s.end-s.start, p.lanes,
			folded[r*p.inWidth+s.first*p.lanes:], p.Stride[1]*p.lanes, s.taps, p.Dilation[1]*p.lanes)
	}
}

// foldDense folds the block as one long row at stride 1, and keeps the span's
// outputs. Windows that straddle two rows are among those it drops.
func (p *program[T]) foldDense(w *worker[T], dst, folded []T, rows int, s *span) {
	lanes, step, pitch := p.lanes, p.Dilation[1]*p.lanes, p.Stride[1]*p.lanes
	w.fold(w.dense, 1, len(folded)-(s.taps-1)*step, folded, 0, s.taps, step)
	for r := range rows {
		y, x := dst[r*p.outWidth:][s.start*lanes:s.end*lanes], w.dense[r*p.inWidth+s.first*lanes:]
		switch {
		case pitch == lanes:
			copy(y, x)
		case lanes == 1:
			pick(y, x, pitch)
		default:
			for j := range s.end - s.start {
				copy(y[j*lanes:][:lanes], x[j*pitch:])
			}
		}
	}
}

// pick sets y[j] = x[j·pitch]. Inlined, its loop would keep its variables on the stack.
//
//go:noinline
func pick[T number](y, x []T, pitch int) {
	for j := range y {
		y[j] = x[j*pitch]
	}
}

// foldNarrow folds a span's columns an element at a time.
func (p *program[T]) foldNarrow(dst, folded []T, rows int, s *span) {
	for o := s.start; o < s.end; o++ {
		first := s.first + (o-s.start)*p.Stride[1]
		for lane := range p.lanes {
			p.foldColumn(dst[o*p.lanes+lane:], folded[first*p.lanes+lane:], rows, s.taps)
		}
	}
}

// foldColumn computes the first element of each row of y from the same row of x.
func (p *program[T]) foldColumn(y, x []T, rows, taps int) {
	step, average := p.Dilation[1]*p.lanes, p.average
	for r := range rows {
		window := x[r*p.inWidth:][:(taps-1)*step+1]
		v := window[0]
		for i := step; i < len(window); i += step {
			if average {
				v += window[i]
			} else {
				v = max(v, window[i])
			}
		}
		y[r*p.outWidth] = v
	}
}

// divisors returns the divisor of each element of an output row whose windows count some rows.
func (p *program[T]) divisors(w *worker[T], rowsCounted int) []T {
	if w.rowsCounted != rowsCounted {
		w.rowsCounted = rowsCounted
		for _, s := range p.across {
			part, divisor := w.divisors[s.start*p.lanes:s.end*p.lanes], T(rowsCounted*s.counted)
			for i := range part {
				part[i] = divisor
			}
		}
	}
	return w.divisors
}

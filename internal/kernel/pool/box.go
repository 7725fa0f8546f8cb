package pool

// level is one loop over outputs. Its pitches are in bytes.
type level struct{ count, dst, src int }

// taps is one loop over the taps of a window. Its step is in bytes.
type taps struct{ count, step int }

// box is the work of one call to a loop. For each of the rows and pixels, and each i < n,
//
//	dst[row, pixel, i] = (the fold of src[row, pixel, tapRow, tap, i] over tapRows and taps) / divisor
//
// A maximum ignores the divisor.
type box struct {
	dst, src      []byte // exactly the bytes that the box reaches
	rows, pixels  level
	n             int
	tapRows, taps taps
	divisor       int
	floatDivisor  float32 // A reciprocal would be faster, but make the average of 41 ones less than 1.
}

// nest is a box with one more loop, as a block describes it. The outermost loop comes first.
type nest struct {
	dst, src      []byte
	outputs       [3]level
	n             int
	tapRows, taps taps
	divisor       int
}

// simplify joins loops that continue each other, and moves those that are left inward.
func (t *nest) simplify(size int) {
	switch {
	case t.taps.count == 1:
		t.tapRows, t.taps = t.taps, t.tapRows
	case t.tapRows.step == t.taps.count*t.taps.step:
		t.tapRows, t.taps = taps{count: 1}, taps{t.tapRows.count * t.taps.count, t.taps.step}
	}
	kept := len(t.outputs)
	for i := kept - 1; i >= 0; i-- {
		l := t.outputs[i]
		t.outputs[i] = level{count: 1}
		switch {
		case l.count == 1:
		case kept == len(t.outputs) && l.dst == t.n*size && l.src == l.dst:
			t.n *= l.count
		case kept < len(t.outputs) && l.continues(t.outputs[kept]):
			t.outputs[kept].count *= l.count
		default:
			kept--
			t.outputs[kept] = l
		}
	}
}

func (l level) continues(inner level) bool {
	return l.dst == inner.count*inner.dst && l.src == inner.count*inner.src
}

// foldNest computes a nest, a box at a time.
func (p *pass) foldNest(w *worker, t *nest) {
	t.simplify(p.size)
	b, outer := &w.box, t.outputs[0]
	b.rows, b.pixels, b.tapRows, b.taps = t.outputs[1], t.outputs[2], t.tapRows, t.taps
	b.divisor, b.floatDivisor = t.divisor, float32(t.divisor)
	l := p.fold
	if p.reduce != nil && t.n == 1 && t.tapRows.count == 1 && t.taps.step == p.size && 2*t.taps.count > p.vector {
		l = p.reduce
	}
	p.log.Note(l.name)

	// Without masks, ragged runs end with a vector that overlaps the one before.
	n, ragged := t.n, !p.masks && t.n > p.vector && t.n&(p.vector-1) != 0
	if ragged {
		n &^= p.vector - 1
	}
	for i := range outer.count {
		dst, src := t.dst[i*outer.dst:], t.src[i*outer.src:]
		l.run(b.over(dst, src, n, p.size))
		if ragged {
			last := (t.n - p.vector) * p.size
			l.run(b.over(dst[last:], src[last:], p.vector, p.size))
		}
	}
}

// over points the box at runs of n elements. Its slicing proves the bounds for the assembly.
func (b *box) over(dst, src []byte, n, size int) *box {
	window := (b.tapRows.count-1)*b.tapRows.step + (b.taps.count-1)*b.taps.step
	b.dst = dst[: (b.rows.count-1)*b.rows.dst+(b.pixels.count-1)*b.pixels.dst+n*size : len(dst)]
	b.src = src[: (b.rows.count-1)*b.rows.src+(b.pixels.count-1)*b.pixels.src+window+n*size : len(src)]
	b.n = n
	return b
}

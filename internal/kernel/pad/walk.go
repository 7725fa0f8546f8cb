package pad

import (
	"bytes"
	"slices"
	"unsafe"
)

const (
	// stripBytes of output stay in the first-level cache, with their input,
	// while the moves take turns.
	stripBytes = 8 << 10
	// smallBlock is the largest block of several padded axes: a strip should
	// hold many blocks.
	smallBlock = 1 << 10
	maxMoves   = 256
	// fillBytes is the most that one move takes from the constant when filling.
	// It is a multiple of every cell's size.
	fillBytes = 1 << 10
)

// walk writes a padded array. The innermost axes form a block, which a short
// list of moves makes. The next axis forms a line of blocks, and is cut into
// strips wherever its input changes direction. The outer axes choose the line.
type walk struct {
	outer []axis
	line  axis
	moves []move
	size  int // of a block, in bytes
	reach int // how far into its input a block reads
	// constant repeats the constant cell, so any move that starts at the right
	// byte of the first cell can read it.
	constant []byte
	run      func(*strip)
}

// newWalk pads an array whose cells are each made by the given moves, or are
// the given constant.
func newWalk(axes []axis, cell []move, constant []byte, run func(*strip)) *walk {
	w := &walk{moves: cell, size: len(constant), run: run}
	axes = fuse(axes)
	for len(axes) > 0 && w.absorb(&axes[len(axes)-1], len(constant)) {
		axes = axes[:len(axes)-1]
	}
	if len(axes) == 0 {
		axes = []axis{{in: 1, out: 1, kept: 1}}
	}
	w.outer, w.line = axes[:len(axes)-1], axes[len(axes)-1]
	// The longest move streams the strip into the cache, where the others find it.
	w.moves = slices.SortedStableFunc(slices.Values(w.moves), func(a, b move) int { return b.size - a.size })
	longest := fillBytes
	for _, m := range w.moves {
		if m.constant {
			longest = max(longest, m.src+m.size)
		} else {
			w.reach = max(w.reach, m.src+m.size)
		}
	}
	w.constant = bytes.Repeat(constant, (longest+len(constant)-1)/len(constant))
	return w
}

// fuse joins neighbouring axes that are untouched.
func fuse(axes []axis) (fused []axis) {
	for _, a := range axes {
		if last := len(fused) - 1; last >= 0 && a.untouched() && fused[last].untouched() {
			a, fused = newAxis(a.mode, a.in*fused[last].in, [2]int{}, a.stride), fused[:last]
		}
		fused = append(fused, a)
	}
	return fused
}

// absorb makes the block span one more axis, unless it would grow too large.
func (w *walk) absorb(a *axis, cellSize int) bool {
	limit := smallBlock
	if w.solid() {
		limit = stripBytes
	}
	if a.out*w.size > limit {
		return false
	}
	var moves []move
	for o := range a.out {
		cell := a.source(o)
		if cell < 0 {
			moves = appendMove(moves, move{dst: o * w.size, size: w.size, constant: true})
			continue
		}
		for _, m := range w.moves {
			m.dst += o * w.size
			m.src += cell * a.stride
			if m.constant {
				m.src = m.dst % cellSize
			}
			moves = appendMove(moves, m)
		}
		if len(moves) > maxMoves {
			return false
		}
	}
	w.moves, w.size = slices.Clip(moves), a.out*w.size
	return true
}

// appendMove adds the move that writes the next bytes, or lengthens the last one.
func appendMove(moves []move, m move) []move {
	if len(moves) > 0 {
		last := &moves[len(moves)-1]
		if last.constant == m.constant && (m.constant || last.src+last.size == m.src) {
			last.size += m.size
			return moves
		}
	}
	return append(moves, m)
}

// solid reports whether a block is a plain copy.
func (w *walk) solid() bool { return len(w.moves) == 1 && !w.moves[0].constant }

func (w *walk) workspace() int { return len(w.constant) + len(w.moves)*int(unsafe.Sizeof(move{})) }

// worker is one thread's scratch memory.
type worker struct {
	strip strip
	long  [1]move // a move that is no part of a block's list
	_     [64]byte
}

// write writes the blocks of dst that start at bytes lo to hi−1. A nil src
// makes them all the constant.
func (w *walk) write(k *worker, dst, src []byte, lo, hi int) {
	k.strip.src, k.strip.constant = src, w.constant
	block, end := (lo+w.size-1)/w.size, (hi+w.size-1)/w.size
	for line, o := block/w.line.out, block%w.line.out; block < end; line, o = line+1, 0 {
		offset := -1
		if src != nil {
			offset = w.lineOffset(line)
		}
		for o < w.line.out && block < end {
			first, step, count := -1, 0, w.line.out-o
			if offset >= 0 {
				first, step, count = w.line.run(o)
			}
			count = min(count, end-block)
			blocks := dst[block*w.size:][:count*w.size]
			if first < 0 {
				w.fillConstant(k, blocks)
			} else {
				w.copyBlocks(k, blocks, count, offset+first*w.line.stride, step*w.line.stride)
			}
			o, block = o+count, block+count
		}
	}
}

// lineOffset returns where a line's input starts, or −1 if it is all constant.
func (w *walk) lineOffset(line int) (offset int) {
	for i := len(w.outer) - 1; i >= 0; i-- {
		a := &w.outer[i]
		cell := a.source(line % a.out)
		if cell < 0 {
			return -1
		}
		offset, line = offset+cell*a.stride, line/a.out
	}
	return offset
}

func (w *walk) fillConstant(k *worker, dst []byte) {
	s := &k.strip
	for len(dst) > 0 {
		size := min(len(dst), fillBytes)
		k.long[0] = move{size: size, constant: true}
		s.dst, s.moves, s.count, s.size = dst, k.long[:], len(dst)/size, size
		w.run(s)
		dst = dst[s.count*size:]
	}
}

// copyBlocks writes count blocks, whose inputs start at first and lie pitch apart.
func (w *walk) copyBlocks(k *worker, dst []byte, count, first, pitch int) {
	s := &k.strip
	last := first + (count-1)*pitch
	_ = s.src[min(first, last) : max(first, last)+w.reach : len(s.src)] // the assembly checks no bounds
	s.moves, s.size, s.first, s.pitch = w.moves, w.size, first, pitch
	if w.solid() && pitch == w.size {
		k.long[0] = move{src: w.moves[0].src, size: len(dst)}
		s.moves, s.size, count = k.long[:], len(dst), 1
	}
	for most := max(stripBytes/s.size, 1); count > 0; count -= most {
		s.dst, s.count = dst, min(count, most)
		w.run(s)
		dst, s.first = dst[s.count*s.size:], s.first+s.count*pitch
	}
}

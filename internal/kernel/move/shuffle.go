package move

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pad"
)

const (
	pieceBytes  = 16
	mostWindows = 4
	// blockBytes is the most that a block takes of whole axes: a leaf should hold several blocks.
	blockBytes = 1 << 10
	// notHere, in a mask, gives a zero.
	notHere = 0x80
)

// piece makes 16 bytes of a block's output from a few windows, which are 16 bytes of its input.
// Byte i comes from byte masks[w][i] of the one window w that has it. To interleave three planes of floats:
//
//	windows  | r0 r1 r2 r3 |   | g0 g1 g2 g3 |   | b0 b1 b2 b3 |
//	pieces   | r0 g0 b0 r1 | g1 b1 r2 g2 | b2 r3 g3 b3 |
type piece struct {
	masks [mostWindows][pieceBytes]byte
	src   [mostWindows]int
	dst   int
}

// shuffleFunc makes each of n pieces in count blocks.
type shuffleFunc = func(dst *byte, dstPitch int, src *byte, srcPitch, count int, pieces *piece, n int)

// shuffler has a routine for each number of windows, from 1. Portable Go has none, and copies rows instead.
type shuffler struct {
	names    []kernel.Name
	routines []shuffleFunc
}

var shufflers = kernel.Table[shuffler]{}

func declareShuffler(isa *kernel.ISA, routines ...shuffleFunc) {
	s := shuffler{routines: routines}
	for i := range routines {
		s.names = append(s.names, kernel.Declare(isa, fmt.Sprint("move/shuffle-", i+1)))
	}
	shufflers[isa] = s
}

// planShuffle serves a copy of short units that fills its output. The innermost axes, or a few places
// of them, form a block of pieces, which repeats along the next axis: the line.
func planShuffle(s strided, config kernel.Config) *nest {
	shuffler, last := shufflers.For(config.ISA), len(s.axes)-1
	if shuffler.routines == nil || s.unit >= pieceBytes || s.axes[last].dst != s.unit {
		return nil
	}
	sources := spread([]int{0}, axis{n: s.unit, src: 1})
	for last > 0 && len(sources)*s.axes[last].n <= blockBytes {
		sources = spread(sources, s.axes[last])
		last--
	}
	line, group := s.axes[last], 1 // places of the line in a block
	if len(sources) < 4*pieceBytes {
		group = pieceBytes / intmath.GCD(pieceBytes, len(sources))
	}
	for group <= line.n && len(sources)*group <= blockBytes {
		b := newBlock(spread(sources, axis{n: group, src: line.src}))
		if b != nil {
			return &nest{
				name: shuffler.names[b.windows-1], workspace: len(b.pieces) * rawmem.SizeOf[piece](),
				loops:  around(s.axes[:last], newLoop(line, group*max(2*leafBytes/b.size, 1), 0)),
				kernel: b.along(line, group, shuffler.routines[b.windows-1]),
			}
		}
		group *= 2 // Repeated bytes may have been too few for a window.
	}
	return nil
}

// spread returns where each byte of a block comes from, once it also spans an axis.
func spread(sources []int, a axis) []int {
	all := make([]int, 0, a.n*len(sources))
	for i := range a.n {
		for _, source := range sources {
			all = append(all, i*a.src+source)
		}
	}
	return all
}

// block is size bytes of output, which read nothing outside the bytes lo to hi−1 of their input.
type block struct {
	pieces       []piece
	windows      int // the most that a piece has
	size, lo, hi int
}

// newBlock returns nil if the sources are too close together for a window, or too scattered.
func newBlock(sources []int) *block {
	b := &block{size: len(sources), lo: slices.Min(sources), hi: slices.Max(sources) + 1}
	if b.hi-b.lo < pieceBytes {
		return nil
	}
	for next := 0; next < b.size; next += pieceBytes {
		p := piece{dst: min(next, b.size-pieceBytes)}
		for w := range p.masks {
			p.src[w], p.masks[w] = b.lo, [pieceBytes]byte(bytes.Repeat([]byte{notHere}, pieceBytes))
		}
		wanted := sources[p.dst:][:pieceBytes]
		for w, left := 0, slices.Clone(wanted); len(left) > 0; w++ {
			if w == mostWindows {
				return nil
			}
			p.src[w] = min(slices.Min(left), b.hi-pieceBytes)
			for i, source := range wanted {
				if source < p.src[w]+pieceBytes && slices.Contains(left, source) {
					p.masks[w][i] = byte(source - p.src[w])
				}
			}
			left = slices.DeleteFunc(left, func(source int) bool { return source < p.src[w]+pieceBytes })
			b.windows = max(b.windows, w+1)
		}
		b.pieces = append(b.pieces, p)
	}
	for i := range b.pieces {
		for w := range mostWindows {
			b.pieces[i].src[w] -= b.lo
		}
	}
	return b
}

// along returns the kernel for blocks of a group of places each. The last is moved back to end with the leaf.
func (b *block) along(line axis, group int, routine shuffleFunc) func(*pad.Copier, []byte, []byte, leaf) {
	return func(_ *pad.Copier, dst, src []byte, l leaf) {
		last := l.sides[0] - group
		dst = dst[l.dst:][:last*line.dst+b.size]
		first := l.src + b.lo
		_, _ = src[first+min(last*line.src, 0)], src[l.src+max(last*line.src, 0)+b.hi-1]
		routine(&dst[0], b.size, &src[first], group*line.src, l.sides[0]/group, &b.pieces[0], len(b.pieces))
		if last%group != 0 {
			routine(&dst[last*line.dst], 0, &src[first+last*line.src], 0, 1, &b.pieces[0], len(b.pieces))
		}
	}
}

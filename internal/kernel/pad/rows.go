package pad

import "github.com/opexplorer/opexplorer/internal/kernel"

// Copier lends the loop of a strip to other families. Each thread needs its own.
type Copier struct {
	run func(*strip)
	worker
}

// NewCopier returns the best Copier of an instruction set.
func NewCopier(isa *kernel.ISA) Copier { return Copier{run: loops.For(isa).run} }

// Rows copies count rows of size bytes, row i from src[first + i·srcPitch] to dst[i·dstPitch].
func (c *Copier) Rows(dst []byte, dstPitch int, src []byte, first, srcPitch, size, count int) {
	last := first + (count-1)*srcPitch
	_, _, _ = dst[(count-1)*dstPitch+size-1], src[min(first, last)], src[max(first, last)+size-1]
	s := &c.strip
	c.long[0].size = size
	s.dst, s.size, s.src, s.first, s.pitch = dst, dstPitch, src, first, srcPitch
	s.moves, s.count = c.long[:], count
	c.run(s)
	s.dst, s.src = nil, nil
}

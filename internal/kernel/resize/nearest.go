package resize

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
)

var nearestName = kernel.Declare(kernel.Generic, "resize/nearest")

// level is an axis from the first that is resized to the last.
type level struct {
	cells              []int // the input's for each output
	dstPitch, srcPitch int
	next               *level
}

func (p *planner) nearest() rows.Pass {
	first := p.axes[0]
	var top *level
	for index := p.axes[len(p.axes)-1].index; index >= first.index; index-- {
		a := axis{index: index}
		top = &level{cells: make([]int, p.out[index]), dstPitch: p.pitch(p.out, a), srcPitch: p.pitch(p.in, a), next: top}
		for o := range top.cells {
			top.cells[o] = o
			for _, a := range p.axes {
				if a.index == index {
					top.cells[o] = a.nearest(o)
				}
			}
		}
	}
	bands := p.bands(first.out)
	do := func(_ *rows.Worker, task int, dst, src []byte) {
		outer := task / bands.Parts
		o, count := bands.Part(task % bands.Parts)
		top.fill(dst[(outer*first.out+o)*top.dstPitch:], src[outer*first.in*top.srcPitch:], top.cells[o:][:count])
	}
	tasks := p.in[:first.index].Len() * bands.Parts
	return p.Named(nearestName, p.Spread(rows.Work{Tasks: tasks, Bytes: p.bytes(), Do: do}))
}

// fill writes some outputs of the level. One that repeats the one before is copied from it.
func (l *level) fill(dst, src []byte, cells []int) {
	switch pitch := l.dstPitch; {
	case l.next != nil:
		for o, cell := range cells {
			if o > 0 && cell == cells[o-1] {
				copy(dst[o*pitch:], dst[(o-1)*pitch:][:pitch])
			} else {
				l.next.fill(dst[o*pitch:], src[cell*l.srcPitch:], l.next.cells)
			}
		}
	case pitch == 1:
		pick[[1]byte](dst, src, cells)
	case pitch == 3:
		pick[[3]byte](dst, src, cells)
	case pitch == 4:
		pick[[4]byte](dst, src, cells)
	default:
		for o, cell := range cells {
			copy(dst[o*pitch:], src[cell*pitch:][:pitch])
		}
	}
}

// pick copies pixels that are too small to repay a call.
func pick[Pixel any](dst, src []byte, cells []int) {
	y, x := rawmem.Cast[Pixel](dst)[:len(cells)], rawmem.Cast[Pixel](src)
	for o, cell := range cells {
		y[o] = x[cell]
	}
}

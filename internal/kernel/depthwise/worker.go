package depthwise

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// worker is one thread's scratch memory, and its arguments to the routines.
type worker struct {
	*program
	gathering   gathering
	convolution convolution
	scattering  scattering

	// The tile's ring rows hold the input columns in padded, of which those in
	// inside exist; the rest are padding.
	padded, inside interval
	blanked        interval // the value of padded for which the ring has its constant columns

	_ [64]byte // keeps the next worker off this cache line
}

// maxSpare holds the last rows of the narrow images that gathering overreads most.
const maxSpare = 32 << 10

func (w *worker) reserve(arena *kernel.Arena) {
	kernel.Reserve(arena, &w.gathering.ring, w.ringRows*w.ringRow)
	kernel.Reserve(arena, &w.scattering.sums, w.groupBlocks*w.sumsBlock)
	kernel.Reserve(arena, &w.gathering.spare, min(maxSpare, w.in.image+lanes*w.in.pixel+cellSize))
}

// run computes a tile from top to bottom.
func (w *worker) run(t tile) {
	w.enter(t)
	c, s := &w.convolution, &w.scattering
	turns := intmath.CeilDiv(t.rows.len(), w.stepRows)
	rows, longer := t.rows.len()/turns, t.rows.len()%turns
	gathered, slot := 0, 0 // the next row to gather, and its place in the ring
	top := t.rows.start*w.Stride[0] - w.Before[0]
	target := t.image*w.out.image + t.rows.start*w.out.row + t.columns.start*w.out.pixel
	c.top = 0
	for turn, done := 0, 0; turn < turns; turn++ {
		c.rows = rows
		if turn < longer {
			c.rows++
		}
		done += c.rows
		for needed := w.rowsUnder(done); gathered < needed; {
			n := w.gatherRows(t.image, top+gathered*w.rowSpacing, slot, min(needed-gathered, w.ringRows-slot))
			gathered += n
			slot += n
			if slot == w.ringRows {
				slot = 0
			}
		}
		w.log.Note(w.convolveName)
		if w.buffered {
			w.routines.convolve(c)
			s.output, s.rows, s.columns = w.output[target:], c.rows, c.columns
			if w.spans == 1 {
				s.rows, s.columns = 1, c.rows*c.columns
			}
			if w.scatter(s) {
				w.log.Note(w.scatterName)
			} else {
				w.log.Note(portable.scatterNames[s.form])
			}
		} else {
			c.output = w.output[target:]
			w.routines.convolve(c)
		}
		target += c.rows * w.out.row
		c.top += c.rows * c.ringStep
		for c.top >= len(c.ring) {
			c.top -= len(c.ring)
		}
	}
	w.gathering.input, c.output, s.output = nil, nil, nil
}

// enter sets the arguments that hold for a whole tile.
func (w *worker) enter(t tile) {
	g, c, s := &w.gathering, &w.convolution, &w.scattering
	left := t.columns.start*w.Stride[1] - w.Before[1]
	w.padded = interval{left, left + columnsUnder(&w.Geometry, t.columns.len())}
	w.inside.start = min(max(left, 0), w.padded.end)
	w.inside.end = max(min(w.padded.end, w.In[1]), w.inside.start)

	g.input, g.blocks = w.input, w.blocks[t.blocks.start:t.blocks.end]
	c.ring, c.columns, c.weights = g.ring, t.columns.len(), w.weights[t.blocks.start*c.blockWeights():]
	if w.buffered {
		c.output, c.outputRow = rawmem.Cast[byte](s.sums), c.columns*cellSize
		c.targets, s.blocks, s.sumsRow = w.targets[:len(g.blocks)], g.blocks, c.columns
		if w.scales != nil {
			s.scales = w.scales[t.blocks.start:]
		}
	} else {
		c.targets = w.targets[t.blocks.start:t.blocks.end]
	}
	if w.padMode == ops.PadConstant && w.blanked != w.padded {
		w.blanked = w.padded
		w.blankColumns(0, w.ringRows, interval{w.padded.start, w.inside.start})
		w.blankColumns(0, w.ringRows, interval{w.inside.end, w.padded.end})
	}
}

// blankColumns writes the constant padding to some columns of some ring rows.
func (w *worker) blankColumns(slot, rows int, columns interval) {
	ring, blank, step := w.gathering.ring[slot*w.ringRow:][:rows*w.ringRow], w.blank, w.ringBlock
	for x := columns.start; x < columns.end; x++ {
		for i := x - w.padded.start; i < len(ring); i += step {
			ring[i] = blank
		}
	}
}

// gatherRows fills at least one and at most limit ring rows, starting with
// input row y at the given slot, and returns how many.
func (w *worker) gatherRows(image, y, slot, limit int) int {
	g := &w.gathering
	below := y
	if w.paired {
		below += w.Dilation[0]
	}
	upper, lower := y, below
	g.rows, g.drop, g.flip = 1, 0, w.signFlip
	if y >= 0 && below < w.In[0] {
		g.rows = limit
		if below+(limit-1)*w.rowSpacing >= w.In[0] {
			g.rows = intmath.CeilDiv(w.In[0]-below, w.rowSpacing)
		}
	} else {
		upper, lower = kernel.Source(w.padMode, y, w.In[0]), kernel.Source(w.padMode, below, w.In[0])
		switch {
		case upper < 0 && lower < 0:
			row := g.ring[slot*w.ringRow:][:w.ringRow]
			row[0] = w.blank
			for done := 1; done < len(row); {
				done += copy(row[done:], row[:done])
			}
			return 1
		case upper < 0:
			upper, g.drop = lower, 0x0000ffff
		case lower < 0:
			lower, g.drop = upper, 0xffff0000
		}
		g.flip = g.flip&^g.drop | w.blank[0]&g.drop
	}
	g.lower = (lower - upper) * w.in.row
	row := image*w.in.image + upper*w.in.row
	aim := func(x, source, columns int) {
		g.source, g.target, g.columns = row+source*w.in.pixel, slot*w.ringRow+x-w.padded.start, columns
	}
	if n := w.inside.len(); n > 0 {
		aim(w.inside.start, w.inside.start, n)
		if w.routines.gather(g) {
			w.log.Note(w.gatherName)
		} else {
			w.log.Note(portable.gatherNames[g.form])
		}
		if n < lanes && w.padMode == ops.PadConstant {
			w.blankColumns(slot, g.rows, interval{w.inside.end, w.padded.end})
		}
	}
	if w.padMode != ops.PadConstant {
		for _, border := range [...]interval{{w.padded.start, w.inside.start}, {w.inside.end, w.padded.end}} {
			for x := border.start; x < border.end; x++ {
				aim(x, kernel.Source(w.padMode, x, w.In[1]), 1)
				w.log.Note(portable.gatherNames[g.form])
				gatherGo(g)
			}
		}
	}
	return g.rows
}

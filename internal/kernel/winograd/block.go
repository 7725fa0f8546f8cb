package winograd

import (
	"iter"
	"math"
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
)

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) {
	s := &p.threads[thread]
	block, panel := task/(p.Groups*p.panels), task%(p.Groups*p.panels)
	if held := task / p.panels; s.held != held {
		s.held = held
		p.load(s, block, panel/p.panels)
	}
	if panel == 0 {
		p.clearDead(block)
	}
	p.log.Note(p.name)
	p.multiply(s, panel)

	first, filters := p.filtersOf(panel)
	for i := range s.Count {
		to, products := &s.outputs[i], s.products[i*p.productSize():]
		if filters == p.set.width {
			p.transforms.output(to, first, p.tileStep()*p.Filters, products, &s.finishes[panel])
			continue
		}
		s.spill.keep = to.keep
		p.transforms.output(&s.spill, 0, 0, products, &s.finishes[panel])
		for cell, pixel := range to.pixels[:p.side*p.side] {
			copy(unsafe.Slice(pixel, p.Filters)[first:], unsafe.Slice(s.spill.pixels[cell], filters))
		}
	}
}

// multiply sets the products of a thread's block with a panel.
func (p *program) multiply(s *scratch, panel int) {
	m := p.multiplier
	p.log.Note(m.Name)
	for f := 0; f < p.set.width; f += m.Width {
		s.In, s.Out, s.Weights = s.tiles, s.products[f:], p.weights[panel*p.panelSize()+f*p.points()*p.depth:]
		m.Multiply(&s.Product)
	}
}

// load transforms one group's channels of a block, and finds its targets. The
// blocks share the strips evenly.
func (p *program) load(s *scratch, block, group int) {
	tiles, rows := p.Batch*p.liveTiles, p.multiplier.Rows
	strips, tilePitch, pointPitch := intmath.CeilDiv(tiles, rows), p.tilePitch(), p.pointPitch()
	first := block * strips / p.blocks * rows
	s.Count = min((block+1)*strips/p.blocks*rows, tiles) - first
	for i := range s.Count {
		s.Starts[i], s.Targets[i] = i*tilePitch, i*p.productSize()
		image, tile := (first+i)/p.liveTiles, (first+i)%p.liveTiles
		if p.route == masked {
			tile = int(p.order[tile])
		}
		top, left := p.corner(tile)
		p.findInputs(&s.pixels, p.input[image*p.In[0]*p.In[1]*p.Channels+group*p.depth:], top, left)
		p.findOutputs(&s.outputs[i], s.discard, image, top, left)
		p.transforms.input(s.tiles[s.Starts[i]:], pointPitch, &s.pixels, p.depth, p.tileStep()*p.Channels, s.products)
	}
	gemm.Extend(s.Starts, s.Count, rows)
	gemm.Extend(s.Targets, s.Count, rows)
}

// tileStep returns the columns from a tile to the next of its phase.
func (t *tiling) tileStep() int { return t.side * t.Dilation[1] }

// corner returns the first output of one of an image's tiles.
func (t *tiling) corner(tile int) (top, left int) {
	return t.origin(0, tile/t.along[1]), t.origin(1, tile%t.along[1])
}

// sources returns the offsets of the input rows or columns under a tile, each
// negative for zeros: constant padding, or cells that no output reads.
func (p *program) sources(axis, origin, stride int) (offsets [maxSpan]int) {
	d := p.Dilation[axis]
	if first := origin - p.Before[axis]; first >= 0 && first+(p.span()-1)*d < p.In[axis] {
		for i := range offsets {
			offsets[i] = (first + i*d) * stride
		}
		return offsets
	}
	for i := range p.span() {
		offsets[i] = -1
		if cell := origin + i*d; cell < p.Out[axis]+2*d {
			offsets[i] = kernel.Source(p.padMode, cell-p.Before[axis], p.In[axis]) * stride
		}
	}
	return offsets
}

func (p *program) findInputs(pixels *[maxPoints]*float32, image []float32, top, left int) {
	rows, cols, n := p.sources(0, top, p.In[1]*p.Channels), p.sources(1, left, p.Channels), p.span()
	zeros := &p.zeros[0]
	for i, row := range rows[:n] {
		line := pixels[i*n:][:n]
		for j, col := range cols[:n] {
			pixel := zeros
			if row|col >= 0 {
				pixel = &image[row+col]
			}
			line[j] = pixel
		}
	}
}

func (p *program) findOutputs(to *target, discard []float32, image, top, left int) {
	side, output := p.side, p.output[image*len(p.live)*p.Filters:]
	for i := range side {
		row := top + i*p.Dilation[0]
		for j := range side {
			pixel, keep := &discard[0], uint32(0)
			if col := left + j*p.Dilation[1]; row < p.Out[0] && col < p.Out[1] {
				position := row*p.Out[1] + col
				pixel, keep = &output[position*p.Filters], math.MaxUint32
				if p.route == masked {
					keep *= uint32(rawmem.Cast[uint8](p.live)[position])
				}
			}
			to.pixels[i*side+j], to.keep[i*side+j] = pixel, keep
		}
	}
}

// positions yields row·columns + column for each output of a tile.
func (t *tiling) positions(tile int) iter.Seq[int] {
	return func(yield func(int) bool) {
		top, left := t.corner(tile)
		for row := top; row < min(top+t.side*t.Dilation[0], t.Out[0]); row += t.Dilation[0] {
			for col := left; col < min(left+t.side*t.Dilation[1], t.Out[1]); col += t.Dilation[1] {
				if !yield(row*t.Out[1] + col) {
					return
				}
			}
		}
	}
}

// clearDead zeroes a block's share of the tiles without a live cell.
func (p *program) clearDead(block int) {
	dead := p.order[p.liveTiles:]
	all := p.Batch * len(dead)
	for i := block * all / p.blocks; i < (block+1)*all/p.blocks; i++ {
		image := p.output[i/len(dead)*len(p.live)*p.Filters:]
		for position := range p.positions(int(dead[i%len(dead)])) {
			clear(image[position*p.Filters:][:p.Filters])
		}
	}
}

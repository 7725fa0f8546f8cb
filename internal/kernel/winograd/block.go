package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
)

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) {
	s := &p.threads[thread]
	held, b := task/len(p.bands), &p.bands[task%len(p.bands)]
	block, group := held/p.Groups, held%p.Groups
	if s.held != held {
		s.held = held
		p.load(s, block, group)
	}
	if p.isMasked && group == 0 && b.first == 0 {
		p.clearDead(block)
	}
	p.multiply(s, group, b)
	p.store(s, group*p.Filters/p.Groups+b.first, b.filters)
}

// load transforms one group's channels of a block, and finds its outputs. The
// blocks share the strips evenly.
func (p *program) load(s *scratch, block, group int) {
	p.log.Note(p.rows.names[0])
	p.log.Note(p.cols.names[1])
	tiles := p.Batch * p.liveTiles
	strips, tilePitch, productPitch := intmath.CeilDiv(tiles, p.stripRows), p.tilePitch(), p.productPitch()
	first := block * strips / p.blocks * p.stripRows
	s.Count = min((block+1)*strips/p.blocks*p.stripRows, tiles) - first
	for i := range s.Count {
		s.Starts[i], s.Targets[i] = i*tilePitch, i*productPitch
		image, tile := (first+i)/p.liveTiles, (first+i)%p.liveTiles
		if p.isMasked {
			tile = int(p.order[tile])
		}
		rows, cols := p.spans(tile)
		p.rows.findInputs(&s.inputs.along, rows)
		p.cols.findInputs(&s.inputs.across, cols)
		p.spread(s, s.tiles[s.Starts[i]:], p.input[image*p.In[0]*p.rows.inStep+group*p.depth:])

		outputs := &s.outputs[i]
		p.rows.findOutputs(&outputs.across, rows, image*p.outImage)
		p.cols.findOutputs(&outputs.along, cols, 0)
		p.findKept(outputs, rows, cols)
	}
	gemm.Extend(s.Starts, s.Count, p.stripRows)
	gemm.Extend(s.Targets, s.Count, p.stripRows)
}

// spread transforms the inputs that a thread has found in an image.
func (p *program) spread(s *scratch, tile, image []float32) {
	for c := 0; c < p.depth; c += s.first.channels {
		channels := p.depth - c
		if channels >= chunk+p.set.least {
			channels = chunk
		}
		s.first.scattered, s.first.channels = image[c:], channels
		p.rows.spread(&s.first)
		s.second.packed, s.second.channels = tile[c:], channels
		p.cols.spread(&s.second)
	}
}

// multiply sets the products of a thread's block with a band.
func (p *program) multiply(s *scratch, group int, b *band) {
	for i := range b.panels {
		panel := &b.panels[i]
		p.log.Note(panel.Name)
		weights, products := p.weightsOf(p.weights, group, panel), s.products[panel.First-b.first:]
		for _, batch := range p.batches {
			s.In, s.Out = s.tiles[batch.point*s.InPitch:], products[batch.point*s.OutPitch:]
			s.Weights, s.WeightPitch, s.Batch = weights[batch.matrix*panel.size:], batch.step*panel.size, batch.points
			panel.Multiply(&s.Product)
		}
	}
}

// store turns a thread's products into the outputs of some filters.
func (p *program) store(s *scratch, first, filters int) {
	s.third.channels, s.third.peaks = filters, s.productPeaks[first:]
	s.last.channels, s.last.peaks = filters, s.outputPeaks[first:]
	s.last.scattered, s.last.bias = p.output[first:], p.bias[first:]
	for i := range s.Count {
		s.third.packed, s.last.grid = s.products[s.Targets[i]:], &s.outputs[i]
		p.rows.collect(&s.third)
		p.cols.finish(&s.last)
	}
}

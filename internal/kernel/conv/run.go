package conv

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/ops"
)

// Run implements [kernel.Program].
func (p *program[X, S]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.input, p.output = rawmem.Bytes(inputs[0]), rawmem.Bytes(output)
	if len(inputs) > 1 {
		p.mask = inputs[1]
		p.log.Note(pathMasked)
	}
	if p.shared() {
		p.log.Note(pathThreads)
	}
	for i := range p.threads {
		s := &p.threads[i]
		// Scratch memory does not outlast a Run.
		s.index, s.listed, s.earlier.listed, s.spanned = -1, extent{}, extent{}, [2]int{}
	}
	p.team.Run(p, p.tasks())
	p.input, p.output, p.mask = nil, nil, nil
	for i := range p.threads {
		p.threads[i].In, p.threads[i].Out = nil, nil
	}
	return nil
}

// Do implements [parallel.Job].
func (p *program[X, S]) Do(thread, task int) {
	s := &p.threads[thread]
	index, slice := task/p.slices, task%p.slices
	if s.index != index {
		s.index, s.block, s.Totals = index, p.blockAt(index), s.Totals[:0]
		if s.listed != s.block.extent {
			s.listing, s.earlier = s.earlier, s.listing
		}
		if p.mask != nil || s.listed != s.block.extent {
			p.list(s)
		}
		if s.live > 0 {
			p.log.Note(p.path())
		}
		if p.images != nil {
			p.images.Begin(s)
		}
		if !p.inPlace && s.live > 0 {
			p.stage(thread)
		}
	}
	panels := p.panels[slice*len(p.panels)/p.slices : (slice+1)*len(p.panels)/p.slices]
	source := s.stage
	b := s.block
	if p.inPlace {
		source = rawmem.Cast[X](p.input)[p.in.Offset(b.image, b.row*p.rows.stride, b.col*p.cols.stride):]
	}
	if p.direct {
		out := rawmem.Cast[S](p.output)[p.out.Offset(s.block.image, s.block.row, s.block.col):]
		if slice == 0 && s.live < s.block.positions() {
			p.clearDead(s, out)
		}
		s.multiplyDirect(source, out, panels)
		if p.finish != nil {
			p.finishBlock(b, panels)
		}
		return
	}
	for i := range panels {
		panel := &panels[i]
		if s.live > 0 {
			s.multiply(panel, source, s.sums, s.slots)
		}
		p.flush(thread, panel)
	}
}

// finishBlock gives the epilogue what some panels have written of a block, in runs as long as they come.
func (p *program[X, S]) finishBlock(b block, panels []panel[X, S]) {
	first, last := panels[0].first, &panels[len(panels)-1]
	length, size := last.first+last.filters-first, rawmem.SizeOf[S]()
	if length == p.out.Pixel {
		length, b.cols = length*b.cols, 1
	}
	if length == p.out.Row {
		length, b.rows = length*b.rows, 1
	}
	for n := range b.images {
		for i := range b.rows {
			for j := range b.cols {
				start := p.out.Offset(b.image+n, b.row+i, b.col+j) + first
				p.finish(start*size, (start+length)*size)
			}
		}
	}
}

func (p *program[X, S]) blockAt(index int) block {
	b := block{
		image: index / p.blocks.cols / p.blocks.rows * p.extent.images,
		row:   index / p.blocks.cols % p.blocks.rows * p.extent.rows,
		col:   index % p.blocks.cols * p.extent.cols,
	}
	b.images = min(p.extent.images, p.batch-b.image)
	b.rows, b.cols = min(p.extent.rows, p.rows.out-b.row), min(p.extent.cols, p.cols.out-b.col)
	return b
}

// list finds the block's live positions. If sums go through scratch memory, it
// zeroes those of the dead ones, which no kernel then touches.
func (p *program[X, S]) list(s *scratch[X, S]) {
	b := s.block
	live, slot, step := 0, 0, p.cols.outputStep*p.source.Pixel
	windows, outputs, slots, pixel, sumsPitch := s.windows, s.outputs, s.slots, p.out.Pixel, p.sumsPitch
	if p.mask == nil {
		for i := range s.alive {
			s.alive[i] = 1
		}
	}
	for n := range b.images {
		for i := range b.rows {
			window := p.source.Offset(n, i*p.rows.outputStep, 0)
			output, cell := p.out.Offset(n, i, 0), (b.row+i)*p.cols.out+b.col
			if p.mask != nil {
				readMask(s.alive[:b.cols], p.mask, cell)
			}
			for _, alive := range s.alive[:b.cols] {
				windows[live], outputs[live], slots[live] = window, output, slot
				window, output, slot, live = window+step, output+pixel, slot+sumsPitch, live+int(alive)
			}
		}
	}
	s.live, s.listed = live, b.extent
	if live > 0 {
		gemm.Extend(windows, live, p.tileRows)
		gemm.Extend(outputs, live, p.tileRows)
		gemm.Extend(slots, live, p.tileRows)
	}
	if live < b.positions() && !p.direct {
		clear(s.sums)
	}
}

// clearDead zeroes all filters at the block's dead positions.
func (p *program[X, S]) clearDead(s *scratch[X, S], out []S) {
	b, live := s.block, s.outputs[:s.live]
	for n := range b.images {
		for i := range b.rows {
			at := p.out.Offset(n, i, 0)
			end := at + b.cols*p.filters
			for ; len(live) > 0 && live[0] < end; live = live[1:] {
				clear(out[at:live[0]])
				at = live[0] + p.filters
			}
			clear(out[at:end])
		}
	}
}

// multiplyDirect writes sums straight to an output with channels last. Only a
// panel with more unused lanes than its kernel can spare goes through scratch memory.
func (s *scratch[X, S]) multiplyDirect(source []X, out []S, panels []panel[X, S]) {
	if s.live == 0 {
		return
	}
	for i := range panels {
		panel := &panels[i]
		s.Unused = panel.Width - panel.filters
		if s.Unused <= panel.Spare {
			s.multiply(panel, source, out[panel.first:], s.outputs)
			continue
		}
		s.Unused = 0
		s.multiply(panel, source, s.sums, s.slots)
		scatter(out[panel.first:], s.outputs[:s.live], s.sums, s.slots, panel.filters)
	}
}

// scatter copies n elements from each slot to its target. They are too few to
// repay a call of copy.
func scatter[S gemm.Sum](out []S, targets []int, sums []S, slots []int, n int) {
	const piece = 4
	slots = slots[:len(targets)]
	if n < piece {
		for f := range n {
			for i, target := range targets {
				out[target+f] = sums[slots[i]+f]
			}
		}
		return
	}
	for f := 0; f < n; f += piece {
		at := min(f, n-piece)
		for i, target := range targets {
			part := [piece]S(sums[slots[i]+at:])
			*(*[piece]S)(out[target+at:]) = part
		}
	}
}

// multiply runs a panel's kernel on the live positions.
func (s *scratch[X, S]) multiply(panel *panel[X, S], source []X, out []S, targets []int) {
	s.In, s.Starts = source[panel.channel:], s.windows
	s.Out, s.Targets, s.Count = out, targets, s.live
	s.Weights, s.WeightPitch, s.Bias = panel.weights, len(panel.weights), panel.bias
	s.log.Note(panel.Name)
	panel.Multiply(&s.Product)
}

// flush writes one panel's sums for the whole block.
func (p *program[X, S]) flush(thread int, panel *panel[X, S]) {
	s := &p.threads[thread]
	b, sums := s.block, s.sums
	if b.cols*p.out.Pixel == p.out.Row {
		b.rows, b.cols = 1, b.rows*b.cols
	}
	for n := range b.images {
		for i := range b.rows {
			at := p.out.Offset(b.image+n, b.row+i, b.col)
			p.format.Deliver(thread, p.output, at, sums, b.cols, panel.first, panel.filters)
			sums = sums[b.cols*p.sumsPitch:]
		}
	}
}

// span is a stretch of a staged row: consecutive input columns, or with a
// source of −1, zeros.
type span struct{ cell, source, pixels int }

// appendSpans appends the spans of the cells under the outputs from first on.
func (a *stagedAxis) appendSpans(spans []span, mode ops.PadMode, first, cells int) []span {
	for cell, next := 0, 0; cell < cells; {
		source, pixels := a.source(mode, first, cell), 1
		if inside := first*a.stride - a.before + cell; !a.gathered && inside >= 0 && inside < a.in {
			pixels = min(cells-cell, a.in-inside)
		}
		if cell == 0 || source != next {
			spans = append(spans, span{cell: cell, source: source})
		}
		spans[len(spans)-1].pixels += pixels
		cell, next = cell+pixels, source
		if source >= 0 {
			next += pixels
		}
	}
	return spans
}

// stage copies the input under the block, with its padding.
func (p *program[X, S]) stage(thread int) {
	s := &p.threads[thread]
	b, pitch := s.block, p.source.Pixel
	cells := p.cols.cells(b.cols)
	if columns := [2]int{b.col, b.cols}; s.spanned != columns {
		s.spans, s.spanned = p.cols.appendSpans(s.spans[:0], p.padMode, b.col, cells), columns
	}
	for n := range b.images {
		for i := range p.rows.cells(b.rows) {
			row := s.stage[p.source.Offset(n, i, 0):][:cells*pitch]
			source := p.rows.source(p.padMode, b.row, i)
			for _, span := range s.spans {
				part := row[span.cell*pitch:][:span.pixels*pitch]
				if source < 0 || span.source < 0 {
					p.pad(part, b.image+n)
				} else {
					at := p.in.Offset(b.image+n, source, span.source)
					p.format.Stage(thread, part, pitch, p.input, at, span.pixels)
				}
			}
		}
	}
}

// padWith sets the value of constant padding in the stage.
func (p *program[X, S]) padWith(value X) {
	const stretch = 1024 // long enough to repay a call of copy
	if value != 0 {
		p.padding = slices.Repeat([]X{value}, stretch)
	}
}

func (p *program[X, S]) pad(part []X, image int) {
	if p.images != nil {
		p.images.Pad(part, image)
		return
	}
	if p.padding == nil {
		clear(part)
		return
	}
	for len(part) > 0 {
		part = part[copy(part, p.padding):]
	}
}

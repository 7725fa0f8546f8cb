package normalize

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

// coefficients are those of y = (x − center)·gain + bias. An image has an entry for each
// channel or, where narrow pixels are joined into one row, for each channel of each of those.
type coefficients struct {
	center, gain, bias []byte
	entries            int // of an image
	next               int // the bytes from an image's center and gain to the next one's; 0 if they are shared
}

// byChannel plans the kinds whose statistics are the same throughout a channel of an image.
func (p *planner[T]) byChannel() rows.Pass {
	c := &coefficients{entries: p.channels * rows.Join(p.before, p.channels)}
	c.bias = p.table(p.op.Bias, 0, c.entries)
	scale, apply := rawmem.Cast[T](p.table(p.op.Scale, 1, c.entries)), p.apply(c)
	if p.op.Mean != nil {
		c.center = p.table(p.op.Mean, 0, c.entries)
		c.gain = rawmem.LaidOut(c.entries, func(i int) T { return p.gain(scale[i], p.op.Variance.Float(i%p.channels)) })
		return apply
	}

	c.next = c.entries * p.size
	kernel.Reserve(p.Scratch, &c.center, p.images*c.next)
	kernel.Reserve(p.Scratch, &c.gain, p.images*c.next)
	fold := rows.Fold{Kind: rows.SumAlong, DType: p.dtype, Outer: p.images * p.channels, Length: p.after, Inner: 1}
	if p.after == 1 {
		fold.Outer, fold.Length, fold.Inner = p.images, p.before*p.channels/c.entries, c.entries
	}
	fold.Divisor = float64(fold.Length)
	var means, variances rows.Pass
	p.Scratch.Share(func() { means = p.Fold(fold) }, func() {
		fold.Kind, fold.Center = rows.SquaresAlong, &c.center
		variances = p.Fold(fold)
	})
	share := p.sharing(c.entries)
	return func(dst, src []byte) {
		means(c.center, src)
		share(rawmem.Cast[T](c.center))
		variances(c.gain, src)
		gains := rawmem.Cast[T](c.gain)
		share(gains)
		for i, variance := range gains {
			gains[i] = p.gain(scale[i%len(scale)], float64(variance))
		}
		apply(dst, src)
	}
}

// sharing returns a function that replaces each entry by the mean of those that share their statistics.
func (p *planner[T]) sharing(entries int) func(values []T) {
	span, group := entries, 1 // Within a span of entries, those of a group of channels go together.
	switch p.op.Kind {
	case ops.NormBatch:
		span *= p.images
	case ops.NormGroup:
		group = p.channels / max(p.op.Groups, 1)
	}
	count := float64(span / p.channels * group)
	return func(values []T) {
		for ; len(values) > 0 && count > 1; values = values[span:] {
			for first := 0; first < p.channels; first += group {
				total := 0.0
				for at := first; at < span; at += p.channels {
					for _, v := range values[at:][:group] {
						total += float64(v)
					}
				}
				for at := first; at < span; at += p.channels {
					for i := range group {
						values[at+i] = T(total / count)
					}
				}
			}
		}
	}
}

// apply plans the pass that writes the output. A row is a channel, or else some pixels.
func (p *planner[T]) apply(c *coefficients) rows.Pass {
	kind, count, n, rowEntry := rows.AffineAlong, p.channels, p.after, p.size
	if p.after == 1 {
		kind, count, n, rowEntry = rows.AffineDown, p.before*p.channels/c.entries, c.entries, 0
	}
	pitch, affine := n*p.size, p.Routine(kind, p.dtype, n)
	blocks := rows.CutInto(count, rows.TaskBytes/pitch)
	do := func(w *rows.Worker, task int, dst, src []byte) {
		image := task / blocks.Parts
		row, height := blocks.Part(task % blocks.Parts)
		start, entry := (image*count+row)*pitch, image*c.next+row*rowEntry
		w.Block = rows.Block{
			Dst: dst[start:][:height*pitch], Src: src[start:][:height*pitch], DstPitch: pitch, SrcPitch: pitch,
			Rows: height, N: n, Center: c.center[entry:], Scale: c.gain[entry:], Bias: c.bias[row*rowEntry:],
		}
		affine.Run(&w.Block)
	}
	return p.Spread(rows.Work{Tasks: p.images * blocks.Parts, Bytes: 2 * p.bytes(), Do: do})
}

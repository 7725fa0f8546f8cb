package normalize

import "github.com/opexplorer/opexplorer/internal/kernel/rows"

// leastStrip is the fewest pixels of a plane that a task takes.
const leastStrip = 32

// response copies some pixels to scratch memory, with zeros for the channels that do not exist:
//
//	channels last   0 0 a₀ a₁ a₂ 0 0 b₀ b₁ b₂ 0 0      a row for each pixel
//	channels first  0 0 0 0 a₀ b₀ a₁ b₁ a₂ b₂ 0 0 0 0  a row for each channel
func (p *planner[T]) response() rows.Pass {
	below, above := min((p.op.Size-1)/2, p.channels-1), min(p.op.Size/2, p.channels-1)
	kind, padded := rows.Response, below+p.channels+above
	if p.op.Beta == 0.75 {
		kind = rows.UsualResponse
	}
	constants := [3]float64{float64(p.op.Epsilon), float64(p.op.Alpha) / float64(p.op.Size), float64(p.op.Beta)}
	pixels, width := rows.CutInto(p.before, rows.TaskBytes/2/(padded*p.size)), p.channels
	if p.after > 1 {
		pixels = rows.CutInto(p.after, max(leastStrip, rows.TaskBytes/(padded*p.size)))
		width = pixels.Shortest()
	}
	routine := p.Routine(kind, p.dtype, width)
	do := func(w *rows.Worker, task int, dst, src []byte) {
		pixel, count := pixels.Part(task % pixels.Parts)
		b, start := &w.Block, pixel*p.channels*p.size
		*b = rows.Block{Rows: count, N: p.channels, DstPitch: p.channels * p.size, SrcPitch: padded * p.size, Step: p.size}
		if p.after > 1 {
			strip := count * p.size
			*b = rows.Block{Rows: p.channels, N: count, DstPitch: p.after * p.size, SrcPitch: strip, Step: strip}
			start = (task/pixels.Parts*p.channels*p.after + pixel) * p.size
		}
		b.Src, b.Taps, b.Constants = w.Scratch[:count*padded*p.size], below+1+above, constants
		b.Dst, b.Center = dst[start:][:(b.Rows-1)*b.DstPitch+b.N*p.size], b.Src[below*b.Step:]
		clear(b.Src)
		for r := range b.Rows {
			copy(b.Center[r*b.SrcPitch:], src[start+r*b.DstPitch:][:b.N*p.size])
		}
		routine.Run(b)
	}
	scratch := pixels.Longest() * padded * p.size
	return p.Spread(rows.Work{Tasks: p.images * pixels.Parts, Bytes: 4 * p.bytes(), Scratch: scratch, Do: do})
}

package resize

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
)

// narrow is the fewest elements in a step along an axis that make a vector.
const narrow = 8

// stage interpolates along one axis, once those inside it have their new lengths.
type stage struct {
	axis
	routine *rows.Routine
	block   rows.Block // for the whole axis, without Dst and Src
	pitch   int        // the bytes of one step along it
	repeats int        // of the axis, within one step along the outermost
}

// newStage gives each output a row of the block. With mayGather, narrow outputs are joined into one row.
func newStage[T rows.Float](p *planner, a axis, mayGather bool) *stage {
	n, taps := p.out[a.index+1:].Len(), a.taps()
	cells, weights := make([]int, a.out*taps), make([]float64, a.out*taps)
	for o := range a.out {
		a.weigh(o, cells[o*taps:][:taps], weights[o*taps:][:taps])
	}
	s := &stage{axis: a, pitch: p.pitch(p.out, a)}
	if width := a.out * n; mayGather && n < narrow && a.in*n <= math.MaxInt32 {
		tapOf := func(i int) int { return i%width/n*taps + i/width }
		s.block = rows.Block{
			DstPitch: a.out * s.pitch, SrcPitch: a.in * s.pitch, N: width, Taps: taps,
			Indexes: make([]int32, taps*width),
			Weights: rawmem.LaidOut(taps*width, func(i int) T { return T(weights[tapOf(i)]) }),
		}
		for i := range s.block.Indexes {
			s.block.Indexes[i] = int32(cells[tapOf(i)]*n + i%n)
		}
		s.routine = p.Routine(rows.Gather, p.dtype, width)
		return s
	}
	for i := range cells {
		cells[i] *= s.pitch
	}
	s.block = rows.Block{
		DstPitch: s.pitch, Rows: a.out, N: n, Taps: taps, Offsets: cells,
		Weights: rawmem.LaidOut(len(weights), func(i int) T { return T(weights[i]) }),
	}
	kind := rows.Blend
	if taps == 2 {
		kind = rows.BlendTwo
	}
	s.routine = p.Routine(kind, p.dtype, n)
	return s
}

// run computes the whole axis, for some lines that lie end to end.
func (s *stage) run(b *rows.Block, dst, src []byte, lines int) {
	*b = s.block
	dstLine, srcLine, atOnce := s.out*s.pitch, s.in*s.pitch, 1
	if b.Indexes != nil {
		b.Rows, atOnce = lines, lines
	}
	for line := 0; line < lines; line += atOnce {
		b.Dst, b.Src = dst[line*dstLine:][:atOnce*dstLine], src[line*srcLine:][:atOnce*srcLine]
		s.routine.Run(b)
	}
}

// alone plans the stage of the only axis.
func (s *stage) alone(p *planner) rows.Pass {
	blocks := rows.CutInto(p.in[:s.index].Len(), rows.TaskBytes/(s.out*s.pitch))
	return p.Spread(rows.Work{Tasks: blocks.Parts, Bytes: p.bytes(), Do: func(w *rows.Worker, task int, dst, src []byte) {
		line, lines := blocks.Part(task)
		s.run(&w.Block, dst[line*s.out*s.pitch:], src[line*s.in*s.pitch:], lines)
	}})
}

// band is the input rows that some outputs of the outermost axis read.
type band struct{ row, rows int }

// blend plans a linear or cubic resizing of floats. A task takes a band of input rows through the
// inner axes in scratch memory, innermost first, and then blends those rows into the output.
func blend[T rows.Float](p *planner) rows.Pass {
	top, inPitch := newStage[T](p, p.axes[0], len(p.axes) == 1), p.pitch(p.in, p.axes[0])
	if top.block.Indexes != nil {
		return top.alone(p)
	}
	taps := top.block.Taps
	var inner []*stage
	rowBytes := 0 // the most that an input row becomes
	for _, a := range slices.Backward(p.axes[1:]) {
		s := newStage[T](p, a, true)
		s.repeats = p.in[top.index+1 : a.index].Len()
		inner, rowBytes = append(inner, s), max(rowBytes, s.repeats*a.out*s.pitch)
	}

	bandRows := max(kernel.Caches.L2/8/max(rowBytes, 1), 2*taps)
	cut := p.bands(min(bandRows, top.in) * top.out / top.in)
	bands, half := make([]band, cut.Parts), 0
	for i := range bands {
		o, count := cut.Part(i)
		offsets := top.block.Offsets[o*taps:][:count*taps]
		start := slices.Min(offsets)
		bands[i] = band{start / top.pitch, (slices.Max(offsets)-start)/top.pitch + 1}
		for j := range offsets {
			offsets[j] -= start
		}
		half = max(half, bands[i].rows*rowBytes)
	}

	do := func(w *rows.Worker, task int, dst, src []byte) {
		outer, b := task/cut.Parts, bands[task%cut.Parts]
		from := src[(outer*top.in+b.row)*inPitch:][:b.rows*inPitch]
		for i, s := range inner {
			to := w.Scratch[i%2*half:]
			s.run(&w.Block, to, from, b.rows*s.repeats)
			from = to
		}
		o, count := cut.Part(task % cut.Parts)
		w.Block = top.block
		w.Dst, w.Src, w.Rows = dst[(outer*top.out+o)*top.pitch:][:count*top.pitch], from[:b.rows*top.pitch], count
		w.Offsets, w.Weights = w.Offsets[o*taps:], w.Weights[o*taps*p.dtype.Size():]
		top.routine.Run(&w.Block)
	}
	tasks := p.in[:top.index].Len() * cut.Parts
	return p.Spread(rows.Work{Tasks: tasks, Bytes: p.bytes(), Scratch: min(len(inner), 2) * half, Do: do})
}

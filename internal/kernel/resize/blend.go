package resize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
)

// stage interpolates along one axis, once those inside it have their new lengths.
type stage struct {
	axis
	routine *rows.Routine
	n       int // the elements of one step along the axis
	pitch   int // and their bytes
	repeats int // of the axis, within one step along the outermost
	offsets []int
	weights []byte
	taps    int
}

func newStage[T rows.Float](p *planner, a axis) *stage {
	s := &stage{axis: a, n: p.out[a.index+1:].Len(), pitch: p.pitch(p.out, a), taps: a.taps()}
	kind := rows.Blend
	if s.taps == 2 {
		kind = rows.BlendTwo
	}
	s.routine, s.offsets = p.Routine(kind, p.dtype, s.n), make([]int, a.out*s.taps)
	weights := make([]float64, a.out*s.taps)
	for o := range a.out {
		a.weigh(o, s.offsets[o*s.taps:][:s.taps], weights[o*s.taps:][:s.taps])
	}
	for i := range s.offsets {
		s.offsets[i] *= s.pitch
	}
	s.weights = rawmem.LaidOut(len(weights), func(i int) T { return T(weights[i]) })
	return s
}

// run computes some outputs, from o on.
func (s *stage) run(b *rows.Block, dst, src []byte, o, count int) {
	b.Dst, b.Src, b.DstPitch, b.Rows, b.N, b.Taps = dst[:count*s.pitch], src, s.pitch, count, s.n, s.taps
	b.Offsets, b.Weights = s.offsets[o*s.taps:], s.weights[o*s.taps*(s.pitch/s.n):]
	s.routine.Run(b)
}

// band is the input rows that some outputs of the outermost axis read.
type band struct{ row, rows int }

// blend plans a linear or cubic resizing of floats. A task takes a band of input rows through the
// inner axes in scratch memory, innermost first, and then blends those rows into the output.
func blend[T rows.Float](p *planner) rows.Pass {
	top, inPitch := newStage[T](p, p.axes[0]), p.pitch(p.in, p.axes[0])
	var inner []*stage
	rowBytes := 0 // the most that an input row becomes
	for _, a := range slices.Backward(p.axes[1:]) {
		s := newStage[T](p, a)
		s.repeats = p.in[top.index+1 : a.index].Len()
		inner, rowBytes = append(inner, s), max(rowBytes, s.repeats*a.out*s.pitch)
	}

	bandRows := max(kernel.Caches.L2/8/max(rowBytes, 1), 2*top.taps)
	cut := p.bands(min(bandRows, top.in) * top.out / top.in)
	bands, half := make([]band, cut.Parts), 0
	for i := range bands {
		o, count := cut.Part(i)
		offsets := top.offsets[o*top.taps:][:count*top.taps]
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
			for line := range b.rows * s.repeats {
				s.run(&w.Block, to[line*s.out*s.pitch:], from[line*s.in*s.pitch:][:s.in*s.pitch], 0, s.out)
			}
			from = to
		}
		o, count := cut.Part(task % cut.Parts)
		top.run(&w.Block, dst[(outer*top.out+o)*top.pitch:], from[:b.rows*top.pitch], o, count)
	}
	return p.Spread(rows.Work{Tasks: p.in[:top.index].Len() * cut.Parts, Bytes: p.bytes(), Scratch: min(len(inner), 2) * half, Do: do})
}

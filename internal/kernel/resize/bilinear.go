package resize

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

// whole is one cell, in the fixed point of TFLite's kernel for int8.
const whole = 1 << 10

// pairs returns the two taps of each output, as TFLite's kernel for a type has them.
func (a axis) pairs(dtype ops.DType, pitch int) (offsets []int, weights []float32) {
	r := a.rule()
	step := (whole*int(r.inputs) + int(r.outputs)/2) / int(r.outputs)
	for o := range a.out {
		if dtype == ops.Int8 {
			p := o * step
			if r.before > 0 {
				p += step/2 - whole/2
			}
			p = min(max(p, 0), (a.in-1)*whole)
			offsets = append(offsets, p/whole*pitch, a.inside(p/whole+1)*pitch)
			weights = append(weights, float32(whole-p%whole), float32(p%whole))
			continue
		}
		p := float32((float64(o)+r.before)*float64(float32(r.inputs)/float32(r.outputs)) - r.after)
		first := a.inside(int(p))
		offsets = append(offsets, first*pitch, a.inside(int(math.Ceil(float64(p))))*pitch)
		weights = append(weights, 1-(p-float32(first)), p-float32(first))
	}
	return offsets, weights
}

// bilinear plans TFLite's interpolation of codes. The input is [outer, down, between, across, n].
func (p *planner) bilinear() rows.Pass {
	down, across := p.axes[0], p.axes[1]
	n, between := p.pitch(p.in, across), p.in[down.index+1:across.index].Len()
	inPitch, outPitch := p.pitch(p.in, down), p.pitch(p.out, down)
	rowOffsets, rowWeights := down.pairs(p.dtype, inPitch)
	offsets, floats := across.pairs(p.dtype, n)
	kind, weights := rows.BilinearUint8, rawmem.Cast[byte](floats)
	if p.dtype == ops.Int8 {
		kind, weights = rows.BilinearInt8, rawmem.LaidOut(len(floats), func(i int) int32 { return int32(floats[i]) })
	}
	routine := p.Routine(kind, p.dtype, n)
	do := func(w *rows.Worker, row int, dst, src []byte) {
		o, image := row%down.out, src[row/down.out*down.in*inPitch:]
		w.Block = rows.Block{
			DstPitch: n, Rows: across.out, N: n, Offsets: offsets, Weights: weights,
			Step:      rowOffsets[2*o+1] - rowOffsets[2*o],
			Constants: [3]float64{float64(rowWeights[2*o]), float64(rowWeights[2*o+1])},
		}
		for line := range between {
			w.Dst = dst[row*outPitch+line*across.out*n:][:across.out*n]
			w.Src = image[rowOffsets[2*o]+line*across.in*n:][:w.Step+across.in*n]
			routine.Run(&w.Block)
		}
	}
	return p.Spread(rows.Work{Tasks: p.out[:down.index+1].Len(), Bytes: 4 * p.bytes(), Do: do})
}

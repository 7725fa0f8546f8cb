// Package winograd computes float32 3×3 convolutions of stride 1 with fewer
// multiplications. F(m,3) gives a tile of m×m outputs from (m+2)² inputs d as
//
//	y = Aᵀ·[Σ over channels (G·w·Gᵀ) ⊙ (Bᵀ·d·B)]·A
//
// which is one matrix product for each of the (m+2)² points. A dilation only
// spaces out the cells of a tile.
//
// Tiles are transformed a block at a time. Each panel of filters is then
// multiplied with the block and transformed back. No tile's arithmetic depends
// on the blocks or the threads.
//
//	block                    weights                           products
//	[point][tile][channel] × [panel][point][channel][filter] → [tile][point][filter]
//
// Rounding errors scale with the products at the points, which may dwarf the
// outputs: when a large input meets a large weight only outside the image or
// under a dead cell of a mask. So a run notes each filter's largest product and
// output, and is repeated on the direct kernels if they are too far apart or
// not finite.
package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// New prepares a convolution, or returns nil if the algorithm does not apply or
// would not pay. If Run is given a second input, that is the mask of an
// [ops.MaskConv].
func New(v *kernel.Conv, config kernel.Config) kernel.Program {
	set := table.For(config.ISA)
	if config.Direct || v.Input.DType != ops.Float32 ||
		v.Window != (ops.HW{3, 3}) || v.Stride != (ops.HW{1, 1}) || v.Channels/v.Groups < set.lanes {
		return nil
	}
	var best *tiling
	least, m := math.Inf(1), multiplierFor(config.ISA, set.width)
	for i := range set.schemes {
		t := newTiling(v, set, m, &set.schemes[i])
		if cost := t.cost(t.Batch * t.perImage()); cost < min(least, t.directCost()) {
			best, least = t, cost
		}
	}
	if best == nil {
		return nil
	}
	weights, ok := best.pack(v)
	if !ok {
		return nil
	}
	return newProgram(v, config, best, weights)
}

// pack returns G·w·Gᵀ, computed in float64. If the multiplier is narrower than
// a panel, the panel is stored as several of that width.
// It reports false for weights that are not finite, or so large or small that
// an underflow in a transform could show in the output.
func (t *tiling) pack(v *kernel.Conv) (packed []float32, ok bool) {
	const tiny, huge = 0x1p-120, 0x1p16
	packed = rawmem.Aligned[float32](t.Groups * t.panels * t.panelSize())
	weights, g, m := kernel.Data[float32](v.Op.Kernel), t.g, t.multiplier
	var taps [9]int
	for tap := range taps {
		taps[tap] = v.WeightOffset(0, 0, tap/3, tap%3) - v.WeightOffset(0, 0, 0, 0)
	}
	for panel := range t.Groups * t.panels {
		first, filters := t.filtersOf(panel)
		for i := range t.depth * filters {
			c, lane := i/filters, i%filters
			var w [9]float64
			from, size := v.WeightOffset(first+lane, c, 0, 0), 0.0
			for tap, offset := range taps {
				w[tap] = float64(weights[from+offset])
				size += math.Abs(w[tap])
			}
			if size != 0 && !(size >= tiny && size <= huge) {
				return nil, false
			}
			to := panel*t.panelSize() + lane/m.Width*t.points()*m.RunSize(t.depth) + m.Place(c, lane%m.Width)
			for _, p := range g {
				left := p[0]*w[0] + p[1]*w[3] + p[2]*w[6]
				middle := p[0]*w[1] + p[1]*w[4] + p[2]*w[7]
				right := p[0]*w[2] + p[1]*w[5] + p[2]*w[8]
				for _, q := range g {
					packed[to] = float32(q[0]*left + q[1]*middle + q[2]*right)
					to += t.depth * m.Width
				}
			}
		}
	}
	return packed, true
}

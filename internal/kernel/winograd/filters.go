package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

// band is neighbouring panels, whose products are transformed together.
type band struct {
	first, filters int
	panels         []panel
}

// panel is the filters that a micro-kernel takes at once.
type panel struct {
	gemm.Panel[float32, float32]
	// The weights of one point take size elements, and those of the panels before take start.
	start, size int
}

// filterCut is how the filters of each group are cut up.
type filterCut struct {
	bands     []band
	width     int     // holds the products of any band at one point
	size      int     // of all panels' weights at one point
	stripRows int     // the most tiles that a micro-kernel takes at once
	rowCycles float64 // to multiply one point of a tile with all panels
}

func cutFilters(v *kernel.Conv, set *routines, isa *kernel.ISA) *filterCut {
	shape := gemm.Shape{Groups: 1, Columns: v.Filters / v.Groups, Runs: 1, Depth: v.Channels / v.Groups}
	cover, cycles := gemm.Cover(gemm.Float32.For(isa), shape)
	c := &filterCut{rowCycles: cycles}
	for _, p := range cover {
		isFull := len(c.bands) == 0 || c.bands[len(c.bands)-1].filters+p.Columns > set.band
		if isFull && shape.Columns-p.First >= set.least {
			c.bands = append(c.bands, band{first: p.First})
		}
		b, size := &c.bands[len(c.bands)-1], p.RunSize(shape.Depth)
		b.panels = append(b.panels, panel{p, c.size, size})
		c.width = max(c.width, intmath.RoundUp(b.filters+p.Width, set.lanes))
		c.stripRows = max(c.stripRows, p.Rows)
		b.filters += p.Columns
		c.size += size
	}
	return c
}

// matrices returns the number of points that have weights of their own.
func (t *tiling) matrices() int { return len(t.rows.G) * len(t.cols.G) }

// weightsOf returns a panel's part of the packed weights, and all that follows.
func (t *tiling) weightsOf(packed []float32, group int, p *panel) []float32 {
	return packed[(group*t.size+p.start)*t.matrices():]
}

// pack returns G·w·Gᵀ, computed in float64. It reports false for weights that are
// not finite, or so large or small that an underflow in a transform could show in the output.
func (t *tiling) pack(v *kernel.Conv) (packed []float32, ok bool) {
	packed = rawmem.Aligned[float32](t.Groups * t.size * t.matrices())
	for group := range t.Groups {
		for _, b := range t.bands {
			for _, p := range b.panels {
				if !t.packPanel(t.weightsOf(packed, group, &p), v, group, &p) {
					return nil, false
				}
			}
		}
	}
	return packed, true
}

func (t *tiling) packPanel(packed []float32, v *kernel.Conv, group int, p *panel) bool {
	const tiny, huge = 0x1p-120, 0x1p16
	weights, first := kernel.Data[float32](v.Op.Kernel), group*t.Filters/t.Groups+p.First
	origin := v.WeightOffset(0, 0, 0, 0)
	rowStep, colStep := v.WeightOffset(0, 0, 1, 0)-origin, v.WeightOffset(0, 0, 0, 1)-origin
	var columns [scheme.MostTaps][scheme.MostTaps]float64
	for c := range t.depth {
		for lane := range p.Columns {
			from, size := v.WeightOffset(first+lane, c, 0, 0), 0.0
			for j := range t.cols.Taps {
				for i := range t.rows.Taps {
					columns[j][i] = float64(weights[from+i*rowStep+j*colStep])
					size += math.Abs(columns[j][i])
				}
			}
			if size != 0 && !(size >= tiny && size <= huge) {
				return false
			}
			t.transformWindow(packed[p.Place(c, lane):], p.size, columns[:t.cols.Taps])
		}
	}
	return true
}

// transformWindow writes G·w·Gᵀ for one channel of one filter, row by row.
func (t *tiling) transformWindow(packed []float32, pitch int, columns [][scheme.MostTaps]float64) {
	var row [scheme.MostTaps]float64
	at := 0
	for _, down := range t.rows.G {
		for j := range columns {
			row[j] = dot(down, &columns[j])
		}
		for _, across := range t.cols.G {
			packed[at] = float32(dot(across, &row))
			at += pitch
		}
	}
}

func dot(factors []float64, taps *[scheme.MostTaps]float64) (sum float64) {
	for i, tap := range taps[:len(factors)] {
		sum += factors[i] * tap
	}
	return sum
}

// batch is neighbouring points whose matrices follow each other, or with a step of 0, are the same.
type batch struct{ point, points, matrix, step int }

func (t *tiling) batches() []batch {
	var batches []batch
	for point := range t.points() {
		matrix := t.rows.RowOf[point/t.cols.Points]*len(t.cols.G) + t.cols.RowOf[point%t.cols.Points]
		if point > 0 {
			last := &batches[len(batches)-1]
			if last.points == 1 && matrix == last.matrix {
				last.step = 0
			}
			if matrix == last.matrix+last.points*last.step {
				last.points++
				continue
			}
		}
		batches = append(batches, batch{point, 1, matrix, 1})
	}
	return batches
}

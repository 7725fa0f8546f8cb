package winograd

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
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

// packPanel takes one channel of all the panel's filters at a time, so that it writes whole cache lines.
func (t *tiling) packPanel(packed []float32, v *kernel.Conv, group int, p *panel) bool {
	const tiny, huge = 0x1p-120, 0x1p16
	weights, first := kernel.Data[float32](v.Op.Kernel), group*t.Filters/t.Groups+p.First
	origin := v.WeightOffset(0, 0, 0, 0)
	rowStep, colStep := v.WeightOffset(0, 0, 1, 0)-origin, v.WeightOffset(0, 0, 0, 1)-origin
	// Each of these has a list of the filters' values: for each column and row of taps, for each column, and once.
	n := p.Columns
	window, row, point := make([]float64, t.cols.Taps*t.rows.Taps*n), make([]float64, t.cols.Taps*n), make([]float64, n)
	places := make([]int, n)
	for c := range t.depth {
		for lane := range n {
			from, size := v.WeightOffset(first+lane, c, 0, 0), 0.0
			for j := range t.cols.Taps {
				for i := range t.rows.Taps {
					w := float64(weights[from+i*rowStep+j*colStep])
					window[(j*t.rows.Taps+i)*n+lane] = w
					size += math.Abs(w)
				}
			}
			if size != 0 && !(size >= tiny && size <= huge) {
				return false
			}
			places[lane] = p.Place(c, lane)
		}
		matrix := 0
		for _, down := range t.rows.G {
			for j := range t.cols.Taps {
				weigh(row[j*n:][:n], down, window[j*t.rows.Taps*n:])
			}
			for _, across := range t.cols.G {
				weigh(point, across, row)
				for lane, place := range places {
					packed[matrix*p.size+place] = float32(point[lane])
				}
				matrix++
			}
		}
	}
	return true
}

// weigh sets sums to Σ factors[i]·lists[i], where the lists lie end to end.
func weigh(sums, factors, lists []float64) {
	clear(sums)
	for i, factor := range factors {
		if factor != 0 {
			floats.AddScaled(sums, factor, lists[i*len(sums):][:len(sums)])
		}
	}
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

package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// maxGrowth is how far a filter's largest product may exceed its largest
	// A = |bias| + Σ|x·w|. The bound of 2e-5·A is 335 roundings of A, which leaves 20
	// roundings of the product. Schemes of more than sturdyPoints to a phase need 40.
	maxGrowth    = 16
	sturdyPoints = 6
	// probes is the number of cells at which A is added up, if the outputs are too small to vouch for it.
	probes = 4
)

// guard decides whether a run has kept to the error bound.
type guard struct {
	growth     float32
	magnitudes []float32 // of the weights: [filter][row][column][channel]
	// The distances between neighbours in the caller's input.
	rowStep, pixelStep, channelStep int
}

func newGuard(v *kernel.Conv, t *tiling) guard {
	g := guard{growth: maxGrowth, rowStep: t.rows.inStep, pixelStep: t.cols.inStep, channelStep: 1}
	if max(t.rows.Points/t.rows.Stride, t.cols.Points/t.cols.Stride) > sturdyPoints {
		g.growth /= 2
	}
	if v.Op.Layout == ops.NCHW {
		g.rowStep, g.pixelStep, g.channelStep = v.In[1], 1, v.In[0]*v.In[1]
	}
	weights, taps := kernel.Data[float32](v.Op.Kernel), v.Window[0]*v.Window[1]
	step := v.WeightOffset(0, 1, 0, 0) - v.WeightOffset(0, 0, 0, 0)
	g.magnitudes = make([]float32, 0, len(weights))
	for i := range v.Filters * taps {
		from := v.WeightOffset(i/taps, 0, i%taps/v.Window[1], i%v.Window[1])
		for c := range t.depth {
			g.magnitudes = append(g.magnitudes, magnitude(weights[from+c*step]))
		}
	}
	return g
}

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }

// accurate reports whether the last run met only finite values, and kept every filter within its growth.
func (p *program) accurate(input []float32) bool {
	for f := range p.Filters {
		var productBits, outputBits uint32
		for i := range p.threads {
			s := &p.threads[i]
			productBits, outputBits = max(productBits, s.productPeaks[f]), max(outputBits, s.outputPeaks[f])
		}
		product, output := math.Float32frombits(productBits), math.Float32frombits(outputBits)
		if isFinite := max(product, output) <= math.MaxFloat32; !isFinite {
			return false
		}
		// No output exceeds its A, but one of many terms is far below it.
		if needed := product / p.growth; output < needed && !p.someCellReaches(needed, f, input) {
			return false
		}
	}
	return true
}

// someCellReaches looks for a live cell whose A is as needed, along the diagonal of the first image.
func (p *program) someCellReaches(needed float32, filter int, input []float32) bool {
	for i := range probes {
		row, col := (2*i+1)*p.Out[0]/(2*probes), (2*i+1)*p.Out[1]/(2*probes)
		if (!p.isMasked || p.live[row*p.Out[1]+col]) && p.cellReaches(needed, filter, input, row, col) {
			return true
		}
	}
	return false
}

func (p *program) cellReaches(needed float32, filter int, input []float32, row, col int) bool {
	group, taps := filter/(p.Filters/p.Groups), p.Window[0]*p.Window[1]
	var sum float32
	for tap := 0; tap < taps && sum < needed; tap++ {
		i, j := p.rows.source(row, tap/p.Window[1]), p.cols.source(col, tap%p.Window[1])
		if i < 0 || j < 0 {
			continue
		}
		pixel := input[i*p.rowStep+j*p.pixelStep+group*p.depth*p.channelStep:]
		for c, weight := range p.magnitudes[(filter*taps+tap)*p.depth:][:p.depth] {
			sum += weight * magnitude(pixel[c*p.channelStep])
		}
	}
	return sum >= needed
}

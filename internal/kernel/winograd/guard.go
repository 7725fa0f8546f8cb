package winograd

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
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
	magnitudes []leading // of the weights: [filter][row][column][channel]
	steps      kernel.View

	needed []float32 // for each filter, an A that is yet to be found, or 0
	window []float32 // the magnitudes of the inputs under a cell, for one group
}

func newGuard(v *kernel.Conv, t *tiling) guard {
	g := guard{growth: maxGrowth, steps: kernel.ViewOf(v.Op.Layout, v.In, v.Channels)}
	if max(t.rows.Points/t.rows.Stride, t.cols.Points/t.cols.Stride) > sturdyPoints {
		g.growth /= 2
	}
	weights, taps := kernel.Data[float32](v.Op.Kernel), v.Window[0]*v.Window[1]
	step := v.WeightOffset(0, 1, 0, 0) - v.WeightOffset(0, 0, 0, 0)
	g.magnitudes = make([]leading, 0, len(weights))
	for i := range v.Filters * taps {
		from := v.WeightOffset(i/taps, 0, i%taps/v.Window[1], i%v.Window[1])
		for c := range t.depth {
			g.magnitudes = append(g.magnitudes, leading(math.Float32bits(magnitude(weights[from+c*step]))>>16))
		}
	}
	return g
}

// leading is the upper half of a float32 that is not negative. It is less by under 1%, and takes half the memory.
type leading uint16

func (l leading) float() float32 { return math.Float32frombits(uint32(l) << 16) }

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }

// accurate reports whether the last run met only finite values, and kept every filter within its growth.
func (p *program) accurate(input []float32) bool {
	for f := range p.needed {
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
		p.needed[f] = product / p.growth
		if output >= p.needed[f] {
			p.needed[f] = 0
		}
	}
	for group := range p.Groups {
		if !p.probe(input, group) {
			return false
		}
	}
	return true
}

// probe reports whether live cells on the diagonal of the first image have the A that a group's filters need.
func (p *program) probe(input []float32, group int) bool {
	filters := p.Filters / p.Groups
	needed, magnitudes := p.needed[group*filters:][:filters], p.magnitudes[group*filters*len(p.window):]
	for i := 0; i < probes && slices.Max(needed) > 0; i++ {
		row, col := (2*i+1)*p.Out[0]/(2*probes), (2*i+1)*p.Out[1]/(2*probes)
		if p.isMasked && !p.live[row*p.Out[1]+col] {
			continue
		}
		p.readWindow(input[group*p.depth*p.steps.Channel:], row, col)
		for f, n := range needed {
			if dotReaches(n, p.window, magnitudes[f*len(p.window):]) {
				needed[f] = 0
			}
		}
	}
	return slices.Max(needed) == 0
}

func (p *program) readWindow(input []float32, row, col int) {
	clear(p.window)
	for tap := range p.Window[0] * p.Window[1] {
		i, j := p.rows.source(row, tap/p.Window[1]), p.cols.source(col, tap%p.Window[1])
		if i < 0 || j < 0 {
			continue
		}
		for c := range p.depth {
			p.window[tap*p.depth+c] = magnitude(input[i*p.steps.Row+j*p.steps.Pixel+c*p.steps.Channel])
		}
	}
}

// dotReaches adds up only as many products as it needs, and ignores the last few.
func dotReaches(needed float32, x []float32, w []leading) bool {
	var sum float32
	for ; len(x) >= 4 && sum < needed; x, w = x[4:], w[4:] {
		sum += (x[0]*w[0].float() + x[1]*w[1].float()) + (x[2]*w[2].float() + x[3]*w[3].float())
	}
	return sum >= needed
}

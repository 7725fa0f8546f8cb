package ref

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(normalize) }

// normalization sees its input as [images, before, channels, after]. NormLayer
// has the axes from Axis on for channels, and the others for images.
type normalization struct {
	*ops.Normalize
	x                               ops.AnyTensor
	f                               format
	images, before, channels, after int
}

func normalize(op *ops.Normalize, inputs []ops.AnyTensor) *Definition {
	spec := inputs[0].Spec()
	shape, last := spec.Shape, len(spec.Shape)-1
	v := &normalization{Normalize: op, x: inputs[0], f: formatOf(spec.DType), images: shape[0], before: 1, after: 1}
	switch {
	case op.Kind == ops.NormLayer:
		axis := mod(op.Axis, len(shape))
		v.images, v.channels = shape[:axis].Len(), shape[axis:].Len()
	case op.Layout == ops.NHWC:
		v.before, v.channels = shape[1:last].Len(), shape[last]
	default:
		v.channels, v.after = shape[1], shape[2:].Len()
	}
	compute, terms := v.givenCell, 1
	if op.Kind == ops.NormLocalResponse {
		compute, terms = v.responseCells(), min(op.Size, v.channels)
	} else if op.Mean == nil {
		compute, terms = v.measuredCells(), v.lines().length()
	}
	return &Definition{
		output: ops.Spec{DType: spec.DType, Shape: shape}, terms: float64(terms),
		cell: func(at []int, t *Trace) (Cell, error) { return compute(shape.Offset(at...), t), nil },
	}
}

func (v *normalization) channel(offset int) int { return offset / v.after % v.channels }

// lines returns the cells that share their statistics.
func (v *normalization) lines() lines {
	groups := v.channels
	switch v.Kind {
	case ops.NormLayer:
		groups = 1
	case ops.NormGroup:
		groups = max(v.Groups, 1)
	}
	shape := ops.Shape{v.images, v.before, groups, v.channels / groups, v.after}
	if v.Kind == ops.NormBatch {
		return linesAlong(shape, 0, 1, 4)
	}
	return linesAlong(shape, 1, 3, 4)
}

// givenCell uses the statistics that the operator holds.
func (v *normalization) givenCell(offset int, t *Trace) Cell {
	c := v.channel(offset)
	m := moments{mean: v.Mean.Float(c), variance: v.Variance.Float(c)}
	lines{}.list(t, v.x, offset, itself)
	t.step("mean", m.mean, "given for channel %d", c)
	t.step("variance", m.variance, "given for channel %d", c)
	cell := v.standardize(offset, m, t)
	if !finite(m.mean) || !finite(m.variance) {
		cell.Bound = math.Inf(1)
	}
	return cell
}

// measuredCells uses the statistics of each cell's line.
func (v *normalization) measuredCells() func(offset int, t *Trace) Cell {
	l := v.lines()
	momentsOf := perLine(l, v.x, v.f.moments)
	return func(offset int, t *Trace) Cell {
		first, n := l.first(offset), l.length()
		m := momentsOf(first)
		if t != nil {
			l.list(t, v.x, first, itself)
			t.gather(CombineSum, "sum", m.sum, "Σ x over %d cells", n)
			t.step("mean", m.mean, "%v / %d, for all of %s", m.sum, n, v.sharers(offset))
			t.step("variance", m.variance, "Σ (x %s)² / %d", less(m.mean), n)
		}
		return v.standardize(offset, m, t)
	}
}

// sharers names the cells that share the statistics of one.
func (v *normalization) sharers(offset int) string {
	c, image := v.channel(offset), offset/(v.before*v.channels*v.after)
	switch v.Kind {
	case ops.NormBatch:
		return fmt.Sprintf("channel %d in all images", c)
	case ops.NormInstance:
		return fmt.Sprintf("channel %d in image %d", c, image)
	case ops.NormGroup:
		size := v.channels / max(v.Groups, 1)
		return fmt.Sprintf("channels %d to %d in image %d", c-c%size, c-c%size+size-1, image)
	}
	return "its layer"
}

// standardize computes y = (x − mean) / √(variance + ε) · scale + bias.
func (v *normalization) standardize(offset int, m moments, t *Trace) Cell {
	x, scale, bias := v.x.Float(offset), 1.0, 0.0
	spread := m.variance + float64(v.Epsilon)
	deviation := math.Sqrt(spread)
	standard := (x - m.mean) / deviation
	if v.Scale != nil {
		scale = v.Scale.Float(v.channel(offset))
	}
	if v.Bias != nil {
		bias = v.Bias.Float(v.channel(offset))
	}
	y := standard*scale + bias
	if t != nil {
		t.step("deviation", deviation, "√(%v + %v)", m.variance, v.Epsilon)
		t.step("normalize", standard, "(%v %s) / %v", x, less(m.mean), deviation)
		if v.Scale != nil {
			t.step("scale", standard*scale, "%v · %v", standard, scale)
		}
		if v.Bias != nil {
			t.step("bias", y, "%v %s", standard*scale, less(-bias))
		}
	}

	// Libraries fold all this into x·gain + (bias − mean·gain), whose terms may cancel.
	f, gain, size := v.f, math.Abs(scale)/deviation, math.Abs(x)+math.Abs(m.mean)
	magnitude := size*gain + math.Abs(bias)
	overflows := finite(x) && max(magnitude, size, size/deviation) > f.largest || gain > f.largest ||
		m.squares > f.largest || spread > f.largest
	vanishes := math.Abs(spread) < f.tiny/f.unit || !finite(x) && gain < f.tiny
	if overflows || vanishes || !finite(scale) || !finite(bias) {
		return Cell{Float: y, Bound: math.Inf(1)}
	}
	cell := f.rounded(y, magnitude, 8)
	if finite(y) {
		stretch := m.stretch(spread)
		cell.Bound += gain*(m.meanError*(1+stretch)+math.Abs(x-m.mean)*stretch) + (size+math.Abs(scale))*f.tiny
		cell.Magnitude += gain * m.rootMeanSquare * (1 + math.Abs(standard))
	}
	return cell
}

// responseCells computes y = x / (ε + α/size · Σ x²)^β, over the neighbouring channels.
func (v *normalization) responseCells() func(offset int, t *Trace) Cell {
	pixels := lines{ops.Shape{v.channels}, []int{v.after}}
	peakOf := perLine(pixels, v.x, func(values []float64) (peak float64) {
		for _, x := range values {
			if finite(x) {
				peak = max(peak, x*x)
			}
		}
		return peak
	})
	f, epsilon, share, beta := v.f, float64(v.Epsilon), float64(v.Alpha)/float64(v.Size), float64(v.Beta)
	return func(offset int, t *Trace) Cell {
		c, x := v.channel(offset), v.x.Float(offset)
		lo, hi := max(c-(v.Size-1)/2, 0), min(c+v.Size/2, v.channels-1)
		window, first := lines{ops.Shape{hi - lo + 1}, []int{v.after}}, offset-(c-lo)*v.after
		squares := 0.0
		for neighbour := range window.offsets(first) {
			squares += square(v.x.Float(neighbour))
		}
		base := epsilon + share*squares
		divisor := math.Pow(base, beta)
		y := x / divisor
		if t != nil {
			window.list(t, v.x, first, square)
			t.XFormula = "%s²"
			t.gather(CombineSum, "sum", squares, "Σ x² over channels %d to %d", lo, hi)
			t.step("divisor", divisor, "(%v + %v/%d · %v)^%v", v.Epsilon, v.Alpha, v.Size, squares, v.Beta)
			t.step("div", y, "%v / %v", x, divisor)
		}
		if finite(squares) && (max(squares, base, divisor) > f.largest || min(base, divisor) < f.tiny/f.unit) {
			return Cell{Float: y, Bound: math.Inf(1)}
		}
		// Libraries slide the sum along the channels, so it keeps roundings of the largest that it has been.
		n := float64(window.length())
		slid := 2 * math.Sqrt(float64(c)) * (epsilon + share*n*peakOf(pixels.first(offset)))
		baseRoundings := n + 4 + (slid+share*n*f.tiny/f.unit)/base
		if !finite(squares) {
			return f.rounded(y, math.Abs(y), 0)
		}
		return f.rounded(y, math.Abs(y), 10+math.Abs(beta)*(baseRoundings+3*math.Abs(math.Log(base))))
	}
}

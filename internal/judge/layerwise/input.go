package layerwise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// inputRounding is what preparing an input may lose, as a share of its largest value.
const inputRounding = 2e-6

// compareInput returns a finding if the dump has another input than the original had.
func (c *checker) compareInput(v *graph.Value) *Finding {
	original := c.original(v)
	if original == nil || !c.isDumped(v) {
		return nil
	}
	got, err := c.portTensor(v)
	if err != nil { // The layers that read it say so.
		return nil
	}
	d := measure(original, got)
	limit := distance{}
	if v.DType.IsFloat() {
		limit.largest = max(inputRounding, c.Tolerance.Narrow.Unit()) * compare.Largest(original)
		limit.typical = limit.largest
	}
	if d.within(limit) {
		return nil
	}
	result := mismatch(original, got, d, limit)
	if causes := inputCauses(imageOf(original), got); causes != nil {
		result.Verdict, result.Causes = diagnose.Explained, causes
	}
	figures := figuresOf(original, got)
	layer := &graph.Layer{Op: InputOp, Outputs: []*graph.Value{v}}
	return &Finding{Layer: layer, Result: &result, Alone: figures, Accumulated: figures, Blamed: layer}
}

// inputCauses finds the simplest preparation that gives got, or returns nil.
func inputCauses(im image, got ops.AnyTensor) []diagnose.Cause {
	tries := im.orders()[1:]
	if im.Spec().Shape.Len() >= 2*leastEvidence*im.channels {
		for _, p := range im.orders() {
			tries = append(tries, p.fitted(im, got))
		}
	}
	before := measure(im.AnyTensor, got)
	for _, p := range tries {
		// A shift may cancel most of the value, and keep its rounding.
		limit := inputRounding * compare.Largest(got)
		for _, shift := range p.shifts {
			limit = max(limit, inputRounding*math.Abs(shift))
		}
		if !got.Spec().DType.IsFloat() && p.gains != nil {
			limit = 1
		}
		d := measure(p.of(im), got)
		if d.largest <= limit && d.typical <= mostLeft*before.typical && !slices.Contains(p.gains, 0) {
			return p.causes(im)
		}
	}
	for _, way := range narrowings[:2] {
		tolerance, _ := compare.ParseTolerance(way.format) // It is one of them.
		if compare.Identical(got, rounded(im.AnyTensor, tolerance.Narrow.Roundings()[0])) {
			return way.verdict().Causes
		}
	}
	return nil
}

// fitted adds each channel's line of least squares. Codes at the ends of their range may be clamped, and are left out.
func (p preparation) fitted(im image, got ops.AnyTensor) preparation {
	ordered, dtype := p.of(im), got.Spec().DType
	least, most := dtype.Range()
	xs, ys := make([][]float64, im.channels), make([][]float64, im.channels)
	for _, offset := range compare.Spread(got.Spec().Shape.Len(), 1<<16) {
		if dtype.IsFloat() || least < got.Int(offset) && got.Int(offset) < most {
			c := im.channel(offset)
			xs[c], ys[c] = append(xs[c], ordered.Float(offset)), append(ys[c], got.Float(offset))
		}
	}
	for c := range im.channels {
		shift, gain := stat.LinearRegression(xs[c], ys[c], nil, false)
		if !compare.IsFinite(gain) { // The channel is constant.
			shift, gain = 0, 0
		}
		p.gains, p.shifts = append(p.gains, gain), append(p.shifts, shift)
	}
	return p
}

// inputChanges lists the usual preparations of an input that the dump lacks.
func (t *trial) inputChanges(yield func(*change) bool) {
	for _, v := range t.assumed {
		im := imageOf(t.own[v])
		tries := im.orders()[1:]
		for _, s := range im.rescalings()[:2*(len(conventions)-1)] {
			tries = append(tries, s.preparation)
		}
		for _, p := range tries {
			if !yield(&change{Cause: p.causes(im)[0], rank: networkRank, sources: state{v: p.of(im)}}) {
				return
			}
		}
	}
}

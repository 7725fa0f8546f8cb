package layerwise

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// distance is the largest error in a tensor, and the root mean square of its errors.
type distance struct{ largest, typical float64 }

func (d distance) within(limit distance) bool {
	return d.largest <= limit.largest && d.typical <= limit.typical
}

func (d distance) times(factor float64) distance {
	return distance{factor * d.largest, factor * d.typical}
}

// difference compares two tensors in their own units: codes count from want's zero point.
type difference struct {
	distance
	want, got float64 // root mean squares, of the finite cells
}

// measure takes tensors of one length. NaN equals NaN, and is infinitely far from all else.
func measure(want, got ops.AnyTensor) (d difference) {
	spec := want.Spec()
	count, zero := spec.Shape.Len(), float64(spec.Quantization.ZeroPointOf(0))
	for offset := range count {
		w, g := want.Float(offset)-zero, got.Float(offset)-zero
		miss := math.Abs(g - w)
		if compare.IsFinite(miss) {
			d.want += w * w
			d.got += g * g
		} else {
			miss = gap(w, g)
		}
		d.typical += miss * miss
		if miss > d.largest {
			d.largest = miss
		}
	}
	root := func(sum float64) float64 { return math.Sqrt(sum / float64(max(count, 1))) }
	d.typical, d.want, d.got = root(d.typical), root(d.want), root(d.got)
	return d
}

func gap(want, got float64) float64 {
	if want == got || math.IsNaN(want) && math.IsNaN(got) {
		return 0
	}
	if miss := math.Abs(got - want); compare.IsFinite(miss) {
		return miss
	}
	return math.Inf(1)
}

package compare

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// driftBinades is how many powers of two below the peak matter to a drift.
const driftBinades = 6

// drift returns how far the roundings of a traced sum can go one way.
//
// A partial sum is a multiple of its last place, so adding a term rounds that
// term to such a multiple, whatever came before. These errors are not
// independent if terms repeat, lie close together, or are too small to count.
// They can be added up without knowing the order, for each size of the last place.
func drift(trace *ref.Trace, dtype ops.DType) float64 {
	terms, size := make([]float64, len(trace.Terms)), 0.0
	for i, term := range trace.Terms {
		terms[i] = term.X
		if term.Weight != nil {
			terms[i] *= term.W
		}
		size += math.Abs(terms[i])
	}
	if size == 0 || !IsFinite(size) {
		return 0
	}
	slices.Sort(terms)
	digits, sums := 24, 1.0
	if dtype == ops.Float64 {
		digits, sums = 53, 2 // The reference drifts too.
	}
	// An average's cell is its sum over the divisor, and a bias is no term.
	scale := min(trace.Cell.Magnitude/size, 1)
	_, exponent := math.Frexp(peak(trace.Cell) / scale)
	total := 0.0
	for binade := range driftBinades {
		total += driftAt(terms, math.Ldexp(1, exponent-digits-binade))
	}
	return sums * total * scale
}

// driftAt adds the errors of rounding sorted terms to multiples of a last place.
// An order may separate the signs, or the runs of equal terms, so those count apart.
func driftAt(terms []float64, lastPlace float64) float64 {
	var negative, positive, runs float64
	for len(terms) > 0 {
		term, count := terms[0], 1
		for count < len(terms) && terms[count] == term {
			count++
		}
		terms = terms[count:]
		lost := math.RoundToEven(term/lastPlace) - term/lastPlace
		if term < 0 {
			negative += float64(count) * lost
		} else {
			positive += float64(count) * lost
		}
		runs += float64(count*(count-1)) * lost * lost
	}
	return (math.Abs(negative) + math.Abs(positive) + 2*math.Sqrt(runs)) * lastPlace
}

package diagnose

import (
	"math"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// leastWrong is how many wrong cells it takes to solve for a number. Half are left out of the fit.
	leastWrong = 8
	// mostFitted bounds the cells that a float is fitted to, and the codes that are left out.
	mostFitted = 8
	// mostSteps bounds the iterations of either method.
	mostSteps = 40
	// scaleRange is the factor, either way, within which a number is looked for by bisection.
	scaleRange = 1024
)

// wrongOffsets returns some different cells at which got is wrong, or nil if they are too few to solve from.
func (s *search) wrongOffsets() []int {
	offsets := slices.Compact(slices.Sorted(slices.Values(s.wrong)))
	if len(offsets) < leastWrong {
		return nil
	}
	return offsets
}

// share returns some of the even or of the odd places of a list, from all over it.
func share(offsets []int, parity int) (some []int) {
	step := 2 * max(len(offsets)/(2*mostFitted), 1)
	for i := parity; i < len(offsets); i += step {
		some = append(some, offsets[i])
	}
	return some
}

// solve returns candidates for the positive number with which a variant gives got, the roundest first.
// Some wrong cells have no part in the fit, so that chance cannot make a candidate reproduce got.
func (s *search) solve(start float64, at func(x float64) *variant) []float64 {
	wrong := s.wrongOffsets()
	if wrong == nil {
		return nil
	}
	if s.dtype.IsFloat() {
		return roundings(s.descend(start, at, share(wrong, 0)))
	}
	// A cell that is left out may be the one that fixes the last digits, so two sets take turns.
	x := s.bisect(start, at, share(wrong, 0))
	if math.IsNaN(x) {
		return nil
	}
	return append(roundings(x), roundings(s.bisect(start, at, share(wrong, 1)))...)
}

// roundings lists a number rounded to ever more digits, as far as float32 has them.
func roundings(x float64) (all []float64) {
	for digits := 0; digits < 9 && compare.IsFinite(x); digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 32)
		all = append(all, rounded)
	}
	return slices.Compact(all)
}

// descend minimizes the squared errors at some cells, by Gauss and Newton's method. It returns NaN if it fails.
func (s *search) descend(x float64, at func(float64) *variant, offsets []int) float64 {
	values := func(x float64) (ys []float64) {
		v := at(x)
		if v == nil {
			return nil
		}
		cellAt := s.cells(v)
		for _, offset := range offsets {
			cell, _ := cellAt(offset) // Float cells have no errors.
			ys = append(ys, cell.Float)
		}
		return ys
	}
	for range mostSteps {
		x = float64(float32(x))
		beside := float64(float32(x*1.001 + 1e-12))
		here, there := values(x), values(beside)
		if here == nil || there == nil {
			return math.NaN()
		}
		var along, squares float64
		for i, offset := range offsets {
			slope := (there[i] - here[i]) / (beside - x)
			along, squares = along+slope*(s.got.Float(offset)-here[i]), squares+slope*slope
		}
		next := max(x+along/squares, x/16)
		if !(math.Abs(next-x) > 0x1p-24*x) {
			return next
		}
		x = next
	}
	return x
}

// bisect finds the number at which all codes but some are got's, if each only rises or falls with it.
// The codes that differ vote on the direction. It returns NaN if they disagree by more than a tie can explain.
func (s *search) bisect(start float64, at func(float64) *variant, leftOut []int) float64 {
	run := func(x float64) ops.AnyTensor {
		if v := at(x); v != nil {
			if y, err := v.run(s.Fast); err == nil {
				return y
			}
		}
		return nil
	}
	low, high := start/scaleRange, start*scaleRange
	lowest, highest := run(low), run(high)
	for range mostSteps {
		x := math.Sqrt(low * high)
		y := run(x)
		if lowest == nil || highest == nil || y == nil {
			return math.NaN()
		}
		var up, down, furthest int64
		for offset := range y.Spec().Shape.Len() {
			miss := s.got.Int(offset) - y.Int(offset)
			if miss == 0 || slices.Contains(leftOut, offset) {
				continue
			}
			furthest = max(furthest, miss, -miss)
			if trend := miss * (highest.Int(offset) - lowest.Int(offset)); trend > 0 {
				up++
			} else if trend < 0 {
				down++
			}
		}
		switch settled := 4*min(up, down) >= max(up, down) || float32(low) == float32(high); {
		case settled && furthest > 1:
			return math.NaN()
		case settled:
			return x
		case up > down:
			low = x
		default:
			high = x
		}
	}
	return math.NaN()
}

// decimal spells a setting that is kept in float32.
func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 32) }

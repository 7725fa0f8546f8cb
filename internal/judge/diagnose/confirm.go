package diagnose

import (
	"context"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// The number of cells of each kind, wrong and from everywhere, in the two trials.
const (
	probeCells  = 16
	sampleCells = 512
)

// trials are the offsets on which a variant is tried before all cells are.
type trials struct {
	// probes catch gross differences. One that rejects a variant moves to the front.
	probes []int
	// sample is enough cells for subtle ones. It starts with those of wrong.
	sample []int
	// wrong is some of the cells at which got differs from the case as it is.
	wrong []int
	// subtleErrors is the sum of the squared errors at the last of those, if they are all subtle.
	subtleErrors float64
}

func (s *search) chooseProbes(report compare.Report) {
	if report.SameKind() {
		s.wrong = append(report.Marks.Some(sampleCells), report.Worst)
		s.probes = append([]int{report.Worst}, report.Marks.Some(probeCells)...)
	}
	if report.Subtle {
		s.subtleErrors = s.squaredErrors(s.origin)
	}
	count := s.got.Spec().Shape.Len()
	s.probes = slices.Concat(s.probes, []int{count - 1}, compare.Spread(count, probeCells))
	s.sample = slices.Concat(s.wrong, compare.Spread(count, sampleCells))
}

// reproduces reports whether got passes as v's output.
func (s *search) reproduces(ctx context.Context, v *variant) bool {
	shape := v.output().Shape
	if !slices.Equal(shape, s.got.Spec().Shape) || !s.passesProbes(v) {
		return false
	}
	// A change that hardly moves the cells may still bring them just inside their bounds.
	if s.subtleErrors > 0 && 4*s.squaredErrors(v) > s.subtleErrors {
		return false
	}
	if shape.Len() > 4*len(s.sample) {
		claim := v.claim(s.dtype)
		claim.Offsets = slices.Compact(slices.Sorted(slices.Values(s.sample)))
		if report, err := compare.Judge(progress.Mute(ctx), claim, s.got, s.Tolerance); err != nil || !report.OK() {
			return false
		}
	}
	report, _, err := s.judge(ctx, v)
	// A probe is more generous than the judge, so the worst cell may already be one.
	if err == nil && !report.OK() && !slices.Contains(s.probes, report.Worst) {
		s.probes = slices.Insert(s.probes, 0, report.Worst)
		s.sample = append(s.sample, report.Worst)
	}
	return err == nil && report.OK() && !report.Unchecked()
}

func (s *search) squaredErrors(v *variant) (sum float64) {
	cellAt := s.cells(v)
	for _, offset := range s.wrong[max(len(s.wrong)-2*probeCells, 0):] {
		cell, _ := cellAt(offset) // Only integer cells fail, and their errors are never subtle.
		miss := s.got.Float(offset) - cell.Float
		sum += miss * miss
	}
	return sum
}

func (s *search) passesProbes(v *variant) bool {
	admits, cellAt := s.probe(v)
	for i, offset := range s.probes {
		if !admits(offset) {
			copy(s.probes[1:], s.probes[:i])
			s.probes[0] = offset
			return false
		}
	}
	// A variant that leaves the wrong cells unspecified would explain anything.
	return s.wrong == nil || slices.ContainsFunc(s.wrong, func(offset int) bool {
		cell, err := cellAt(offset)
		return err == nil && !math.IsInf(cell.Bound, 1)
	})
}

// probe returns v's cells by the reference, and a generous test of got against one.
func (s *search) probe(v *variant) (admits func(offset int) bool, cellAt func(offset int) (ref.Cell, error)) {
	cellAt, gauge := s.cells(v), compare.NewGauge(v.Case, s.dtype, s.Tolerance)
	return func(offset int) bool {
		cell, err := cellAt(offset)
		return err == nil && gauge.Admits(cell, s.largest(), s.got, offset)
	}, cellAt
}

// cells returns v's output by the reference, for one goroutine.
func (s *search) cells(v *variant) func(offset int) (ref.Cell, error) {
	d, err := ref.Define(v.Op, v.Inputs...)
	if err != nil {
		return func(int) (ref.Cell, error) { return ref.Cell{}, err }
	}
	claim := v.claim(s.dtype)
	cellAt := claim.Cells(d)
	return func(offset int) (ref.Cell, error) { return cellAt(claim.Spec.Shape.Index(offset)...) }
}

// judge compares all of got with v's output, and returns the estimate if the
// report rests on one. An estimate may confirm a cause, or show a gross error
// that the reference bears out. All else is left to the reference.
func (s *search) judge(ctx context.Context, v *variant) (compare.Report, *estimate, error) {
	claim := v.claim(s.dtype)
	if e := s.estimate(v); e != nil {
		claim.Known = e.settled
		report, err := compare.Judge(ctx, claim, s.got, s.Tolerance)
		if err != nil || report.OK() && v != s.origin {
			return report, e, err
		}
		if admits, cellAt := s.probe(v); !report.OK() && !admits(report.Worst) {
			cell, err := cellAt(report.Worst)
			report.WantValue, report.WantInt = cell.Float, cell.Int
			return report, e, err
		}
		claim.Known = nil
	}
	report, err := compare.Judge(ctx, claim, s.got, s.Tolerance)
	return report, nil, err
}

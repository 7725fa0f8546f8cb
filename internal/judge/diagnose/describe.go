package diagnose

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// describe says in one line how got differs from the case's output.
func (s *search) describe(ctx context.Context, report compare.Report, e *estimate) string {
	parts := []string{report.String()}
	switch {
	case s.evidence == 0:
		parts = append(parts, "got is all zeros, as if nothing was written")
	case report.SameKind():
		parts = slices.Concat(parts, s.places(report), s.commonError(ctx, report, e))
	case report.Got.DType == report.Want.DType && report.Got.Shape.Len() == report.Want.Shape.Len():
		reshaped := s.got.Reshape(report.Want.Shape, ops.Quantization{})
		if r, err := compare.Judge(ctx, s.origin.claim(s.dtype), reshaped, s.Tolerance); err == nil && r.OK() {
			parts = append(parts, "the values agree in memory order, so only the shape is wrong")
		} else {
			parts = append(parts, "it has as many cells, so its axes may be in another order")
		}
	}
	return strings.Join(parts, "; ")
}

// places says to which part of the output the errors keep.
func (s *search) places(report compare.Report) (parts []string) {
	if report.Wrong == 1 {
		return nil
	}
	shape := report.Want.Shape
	lowest, highest := slices.Clone(shape), make([]int, len(shape))
	g, windowed := catalog.Sizes(s.origin.Case)
	border, rows := windowed && report.Wrong < shape.Len(), s.origin.rowAxis()
	for offset, at := range fill.Cells(shape) {
		if !report.Marks.Has(offset) {
			continue
		}
		for axis, i := range at {
			lowest[axis], highest[axis] = min(lowest[axis], i), max(highest[axis], i)
		}
		border = border && onBorder(g.Axes, at[rows:])
	}
	for axis, length := range shape {
		name, count := s.origin.axisName(axis), highest[axis]-lowest[axis]+1
		switch {
		case count == length:
		case highest[axis] == length-1 && count <= (length+1)/2:
			parts = append(parts, "only in "+last(count, name))
		case count == 1:
			parts = append(parts, fmt.Sprintf("only in %s %d", name, lowest[axis]))
		case count <= length/2:
			parts = append(parts, fmt.Sprintf("only in %ss %d to %d", name, lowest[axis], highest[axis]))
		}
	}
	if border && slices.Min(g.Out()) > 2 {
		parts = append(parts, "only on the border")
	}
	return parts
}

// onBorder reports whether an output is outermost on some axis, or no further in than the padding reaches.
func onBorder(axes []window.Axis, place []int) bool {
	for i, a := range axes {
		if o := place[i]; o*a.Stride < max(a.Before, 1) || (a.Out-1-o)*a.Stride < max(a.After, 1) {
			return true
		}
	}
	return false
}

// wrongCell is a wrong value, the right one, and how far rounding may move that.
type wrongCell struct{ got, want, noise float64 }

// wrongCells returns a source of wrong cells for one goroutine. The estimate may be nil.
func (s *search) wrongCells(e *estimate) func(offset int) wrongCell {
	cellAt, gauge := s.cells(s.origin), compare.NewGauge(s.origin.Case, s.dtype, s.Tolerance)
	return func(offset int) wrongCell {
		_, cell, ok := e.cell(offset)
		if !ok {
			cell, _ = cellAt(offset) // The report has met every cell.
		}
		return wrongCell{s.got.Float(offset), cell.Float, 2*gauge.Likely(cell) + 0x1p-22*math.Abs(cell.Float)}
	}
}

var errException = errors.New("one cell is an exception")

// commonError says what the wrong values have in common.
func (s *search) commonError(ctx context.Context, report compare.Report, e *estimate) []string {
	nans := 0
	for offset := range report.Marks.All() {
		if math.IsNaN(s.got.Float(offset)) {
			nans++
		}
	}
	if nans > 0 {
		return []string{fmt.Sprintf("got has NaN in %d of them", nans)}
	}
	all := func(holds func(wrongCell) bool) bool {
		return nil == compare.Walk(ctx, report.Cells, func() func(start, end int) error {
			cellAt := s.wrongCells(e)
			return func(start, end int) error {
				for offset := start; offset < end; offset++ {
					if report.Marks.Has(offset) && !holds(cellAt(offset)) {
						return errException
					}
				}
				return nil
			}
		})
	}
	// A factor and a shift are measured where the noise matters least.
	cellAt := s.wrongCells(e)
	clearest, quietest := cellAt(report.Worst), cellAt(report.Worst)
	for _, offset := range s.wrong {
		c := cellAt(offset)
		if math.Abs(c.want)*clearest.noise > math.Abs(clearest.want)*c.noise {
			clearest = c
		}
		if c.noise < quietest.noise {
			quietest = c
		}
	}
	factor, factorNoise := clearest.got/clearest.want, clearest.noise/math.Abs(clearest.want)
	shift := quietest.got - quietest.want
	shiftNoise := quietest.noise + 0x1p-22*math.Abs(shift)
	switch {
	case all(func(c wrongCell) bool { return math.Abs(c.got-c.want) == 1 }):
		return []string{"all off by one"}
	case report.Wrong < leastEvidence:
		return nil
	case all(func(c wrongCell) bool { return c.got == clearest.got }):
		return []string{fmt.Sprintf("all of them hold %g", clearest.got)}
	case math.Abs(factor-1) > 4*factorNoise && all(func(c wrongCell) bool {
		return math.Abs(c.got-factor*c.want) <= (c.noise+factorNoise*math.Abs(c.want))*math.Abs(factor)
	}):
		return []string{fmt.Sprintf("all off by the factor %g", roundest(factor, factorNoise/2))}
	case math.Abs(shift) > 4*shiftNoise && all(func(c wrongCell) bool {
		return math.Abs(c.got-c.want-shift) <= c.noise+shiftNoise
	}):
		return []string{fmt.Sprintf("all off by %+g", roundest(shift, shiftNoise/2))}
	}
	return nil
}

// roundest returns the number of fewest digits within some distance of v.
func roundest(v, distance float64) float64 {
	for digits := range 9 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64)
		if math.Abs(rounded-v) <= distance {
			return rounded
		}
	}
	return v
}

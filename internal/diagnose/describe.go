package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// describe says in one line how got differs from the case's output.
func (s *search) describe(report compare.Report) string {
	parts := []string{report.String()}
	switch {
	case s.evidence() == 0:
		parts = append(parts, "got is all zeros, as if nothing was written")
	case report.SameKind():
		parts = append(append(parts, s.places()...), s.pattern()...)
	case report.Got.DType == report.Want.DType && report.Got.Shape.Len() == report.Want.Shape.Len():
		if s.want.Compare(s.got.Reshape(report.Want.Shape, ops.Quantization{}), s.Tolerance).OK() {
			parts = append(parts, "the values agree in memory order, so only the shape is wrong")
		} else {
			parts = append(parts, "it has as many cells, so its axes may be in another order")
		}
	}
	return strings.Join(parts, "; ")
}

// places says to which part of the output the errors keep.
func (s *search) places() (parts []string) {
	if len(s.wrong) == 1 {
		return nil
	}
	shape := s.want.Spec.Shape
	lowest, highest := slices.Clone(shape), make([]int, len(shape))
	g, windowed := catalog.Geometry(s.origin.Case)
	border, rows := windowed && len(s.wrong) < shape.Len(), s.origin.rowAxis()
	for _, offset := range s.wrong {
		at := shape.Index(offset)
		for axis, i := range at {
			lowest[axis], highest[axis] = min(lowest[axis], i), max(highest[axis], i)
		}
		border = border && (onBorder(g, 0, at[rows]) || onBorder(g, 1, at[rows+1]))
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
	if border && min(g.Out[0], g.Out[1]) > 2 {
		parts = append(parts, "only on the border")
	}
	return parts
}

// onBorder reports whether output o is outermost, or no further in than the padding reaches.
func onBorder(g ops.Geometry, axis, o int) bool {
	return o*g.Stride[axis] < max(g.Before[axis], 1) || (g.Out[axis]-1-o)*g.Stride[axis] < max(g.After[axis], 1)
}

// pattern says what the wrong values have in common.
func (s *search) pattern() []string {
	all := func(test func(got, want, bound float64) bool) bool {
		return !slices.ContainsFunc(s.wrong, func(offset int) bool {
			cell := s.want.Cells[offset]
			return !test(s.got.Float(offset), cell.Float, cell.Bound)
		})
	}
	nans, largest := 0, s.wrong[0]
	for _, offset := range s.wrong {
		if math.IsNaN(s.got.Float(offset)) {
			nans++
		}
		if math.Abs(s.want.Cells[offset].Float) > math.Abs(s.want.Cells[largest].Float) {
			largest = offset
		}
	}
	value, cell := s.got.Float(largest), s.want.Cells[largest]
	factor, shift := value/cell.Float, value-cell.Float
	slack := 2*cell.Bound + 4*unit32*math.Abs(cell.Float)
	switch {
	case nans > 0:
		return []string{fmt.Sprintf("got has NaN in %d of them", nans)}
	case all(func(got, want, _ float64) bool { return math.Abs(got-want) == 1 }):
		return []string{"all off by one"}
	case len(s.wrong) < leastEvidence:
		return nil
	case all(func(got, _, _ float64) bool { return got == value }):
		return []string{fmt.Sprintf("all of them hold %g", value)}
	case all(func(got, want, bound float64) bool {
		return math.Abs(got-factor*want) <= (bound+slack)*math.Abs(factor)
	}):
		return []string{fmt.Sprintf("all off by the factor %.6g", factor)}
	case all(func(got, want, bound float64) bool {
		return math.Abs(got-want-shift) <= bound+slack+4*unit32*math.Abs(shift)
	}):
		return []string{fmt.Sprintf("all off by %+.6g", shift)}
	}
	return nil
}

// widerPrecision names the first precision under which got would match, if any.
func (s *search) widerPrecision() string {
	for _, name := range compare.Precisions {
		if tolerance, err := compare.ParseTolerance(name); err == nil && s.want.Compare(s.got, tolerance).OK() {
			return "; it would match with --precision " + name
		}
	}
	return ""
}

package compare

import (
	"context"
	"math"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// suggestCells is how many cells are enough to tell what a residual looks like.
	suggestCells = 1024
	// A format's real errors are within this factor of those computed for it, as
	// root mean squares. Neighbouring formats differ by 8.
	suggestFactor = 4
	// winogradUnits is above the typical error of F(6,3), in roundings of a sum.
	winogradUnits = 128
)

// Suggest returns the precision that the errors of a wrong output look like, and
// under which it would match. It returns "" if there is none.
func Suggest(ctx context.Context, claim Claim, got ops.AnyTensor, wrong Report) string {
	if !wrong.SameKind() || !wrong.Want.DType.IsFloat() {
		return ""
	}
	matches := func(tolerance Tolerance) bool {
		report, err := Judge(ctx, claim, got, tolerance)
		return err == nil && report.OK()
	}
	// A format is known by the values that it stores, or else by rounded inputs alone.
	for _, way := range []struct {
		narrow Narrow
		stores bool
	}{{bfloat16, true}, {float16, true}, {tf32, false}, {bfloat16, false}, {float16, false}} {
		if looksLike(claim, got, way.narrow, way.stores) && matches(Tolerance{Narrow: way.narrow}) {
			return way.narrow.name
		}
	}
	if looksLikeWinograd(claim, got, wrong) && matches(Tolerance{Winograd: true}) {
		return "winograd"
	}
	return ""
}

// sample visits some cells from all over the output.
func (e *examiner) sample(visit func(offset int)) {
	for _, place := range Spread(e.count(), suggestCells) {
		visit(e.locate(e.at, place))
	}
}

// looksLike reports whether got's errors are those of a narrow format. If the
// format stores the output, got must hold only its numbers, with errors of the
// right size. If not, rounding the inputs must reproduce got.
func looksLike(claim Claim, got ops.AnyTensor, narrow Narrow, stores bool) bool {
	j, err := newJudge(claim, got, Tolerance{Narrow: narrow})
	if err != nil || stores && !holdsOnly(got, narrow) {
		return false
	}
	e := j.examiner()
	for _, d := range j.rounded() {
		roundedAt := j.Cells(d)
		var actual, computed, left float64 // sums of squares: of got's errors, the format's, and their differences
		e.sample(func(offset int) {
			exact, _ := e.cell(e.at...) // Float cells have no errors.
			rounded, _ := roundedAt(e.at...)
			if stores {
				rounded.Float = narrow.nearest(rounded.Float)
			}
			if y := got.Float(offset); IsFinite(y) && IsFinite(exact.Float) && IsFinite(rounded.Float) {
				actual += square(y - exact.Float)
				computed += square(rounded.Float - exact.Float)
				left += square(y - rounded.Float)
			}
		})
		similar := actual < square(suggestFactor)*computed && computed < square(suggestFactor)*actual
		if stores && similar || left*square(suggestFactor) < actual {
			return true
		}
	}
	return false
}

// StoredIn names the narrow format that has all of a float tensor's numbers, or returns "".
func StoredIn(t ops.AnyTensor) string {
	for _, narrow := range []Narrow{bfloat16, float16} {
		if t.Spec().DType.IsFloat() && holdsOnly(t, narrow) {
			return narrow.name
		}
	}
	return ""
}

func holdsOnly(t ops.AnyTensor, narrow Narrow) bool {
	for offset := range t.Spec().Shape.Len() {
		if v := t.Float(offset); math.Abs(v) > 0x1p-100 && narrow.nearest(v) != v {
			return false
		}
	}
	return true
}

// looksLikeWinograd reports whether the case suits that algorithm, and the errors
// are of its size, are spread over the cells, point both ways, and follow nothing.
func looksLikeWinograd(claim Claim, got ops.AnyTensor, wrong Report) bool {
	j, err := newJudge(claim, got, Tolerance{})
	geometry, _ := catalog.Geometry(claim.Case)
	if err != nil || !j.gauge.transforms || max(geometry.Stride[0], geometry.Stride[1]) > 2 || wrong.Subtle {
		return false
	}
	e, cells, inexact := j.examiner(), 0, signs{}
	var errors, sums float64 // sums of squares
	e.sample(func(offset int) {
		exact, _ := e.cell(e.at...)
		if exact.Magnitude > 0 {
			cells++
		}
		y := got.Float(offset)
		if y != float64(float32(exact.Float)) {
			inexact.include(y, exact.Float, j.gauge.biasOf(exact))
		}
		errors += square(y - exact.Float)
		sums += square(exact.Norm) + square(exact.Float)
	})
	oneWay := max(inexact.up, -inexact.up, inexact.output, -inexact.output, inexact.bias, -inexact.bias)
	return errors < square(winogradUnits*j.gauge.unit)*sums && 2*inexact.cells > cells && 10*oneWay < 9*inexact.cells
}

func square(v float64) float64 { return v * v }

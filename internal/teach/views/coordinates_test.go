package views

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestCoordinatesShowRefUnderEachRule(t *testing.T) {
	eachSuited(t, Coordinates, func(t *testing.T, s *explain.Subject, source Source, r *rand.Rand) {
		cursor := source.Find(s.Result.Shape.Index(r.IntN(s.Result.Shape.Len())))
		op, hasOwn := *s.Case.Op.(*ops.Resize), false
		own := op.Coordinates
		for op.Coordinates = range ops.CoordinatesHalfPixelUnshifted + 1 {
			for _, g := range titled(source, cursor, op.Coordinates.String()) {
				if g.Title != op.Coordinates.String() {
					continue
				}
				hasOwn = hasOwn || op.Coordinates == own && g.ID == cursor.Grid
				y, err := ref.Run(&op, s.Case.Inputs...)
				if err != nil {
					t.Fatal(err)
				}
				for _, at := range pointsIn(g.Bounds) {
					_, index := source.Element(diagram.Cursor{Grid: g.ID, At: at})
					if want := explain.Element(y, s.Result.Offset(index...), cellDigits); g.Cell(at).Text != want {
						t.Fatalf("%s shows %s at %v, and ref has %s", g.Title, g.Cell(at).Text, index, want)
					}
				}
			}
		}
		if !hasOwn {
			t.Errorf("the cursor is not on the case's own rule, %v", own)
		}
	})
}

func TestCoordinatesPlaceTheDots(t *testing.T) {
	source := openText(t, Coordinates,
		`{"op":"resize","params":{"size":[4],"interpolation":"linear"},"inputs":{"input":[10,40]}}`)
	want := map[string][]float64{
		"half_pixel": {-0.25, 0.25, 0.75, 1.25}, "align_corners": {0, 1.0 / 3, 2.0 / 3, 1},
		"asymmetric": {0, 0.5, 1, 1.5}, "half_pixel_unshifted": {0.25, 0.75, 1.25, 1.75},
	}
	grids := titled(source, source.Start(), "")
	if len(grids) != len(want) {
		t.Fatalf("there are %d grids, not %d", len(grids), len(want))
	}
	for _, g := range grids {
		var got []float64
		for column := range g.Bounds.Dx() {
			got = append(got, g.Ruler.Position(column))
		}
		if !slices.EqualFunc(got, want[g.Title], func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s samples at %v, not %v", g.Title, got, want[g.Title])
		}
		if g.Ruler.Margin != 0.5 { // Position 1.75 lies half a column past the grid.
			t.Errorf("%s has a margin of %v", g.Title, g.Ruler.Margin)
		}
	}
}

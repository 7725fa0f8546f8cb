package widget

import (
	"image"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

func TestGridDrawsOnlyWhatIsInSightAndFindsIt(t *testing.T) {
	asked := 0
	g := Grid{Size: image.Pt(1e6, 1e6), TextWidth: 1, Cursor: image.Pt(5000, 70000), Cell: func(image.Point) Cell {
		asked++
		return Cell{Text: "7"}
	}}
	screen := canvas.New(60, 20)
	g.Draw(screen.Sub(5, 3, 50, 12), theme.New(theme.Terminal{}), 0, true)
	if seen := g.Visible(); asked != seen.Dx()*seen.Dy() || !g.Cursor.In(seen) {
		t.Fatalf("asked for %d cells, and showed %v", asked, seen)
	}
	for y := range screen.Height() {
		for x, cell := range screen.Row(y) {
			if at, ok := g.At(image.Pt(x, y)); cell.Rune == Cursor[0] && (!ok || at != g.Cursor) {
				t.Errorf("the cursor's place maps to %v, %v", at, ok)
			}
		}
	}
}

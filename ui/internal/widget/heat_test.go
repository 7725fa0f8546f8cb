package widget

import (
	"image"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

func blank(image.Point) Cell { return Cell{} }

func TestAThinLineSurvivesShrinking(t *testing.T) {
	for _, c := range []struct {
		paper, line float64
		want        string
	}{{0, 9, "@"}, {9, 0, "@ @"}, {9, 6, "@*@"}, {1, -9, "="}} {
		g, screen := Grid{Size: image.Pt(960, 960), Cell: blank}, canvas.New(20, 10)
		g.DrawHeat(screen, theme.New(theme.Terminal{ASCII: true}), g.Fit(image.Pt(20, 10)),
			func(block image.Rectangle) (lo, hi float64) {
				if block.Min.X <= 500 && 500 < block.Max.X {
					return min(c.paper, c.line), max(c.paper, c.line)
				}
				return c.paper, c.paper
			}, false)
		if got := screen.String(); strings.Count(got, c.want) != 10 {
			t.Errorf("a line of %v on %v lacks %q on each row:\n%s", c.line, c.paper, c.want, got)
		}
	}
}

func TestAtFindsTheCellsOfAHeatMap(t *testing.T) {
	for scale := Scale(-3); scale < 9; scale++ {
		g := Grid{Size: image.Pt(500, 300), Origin: image.Pt(-3, -1), Cursor: image.Pt(251, 140), Cell: blank}
		screen, cursors := canvas.New(60, 20), 0
		g.DrawHeat(screen.Sub(5, 3, 50, 12), theme.New(theme.Terminal{}), scale,
			func(image.Rectangle) (lo, hi float64) { return 1, 1 }, true)
		for y := range screen.Height() {
			for x, cell := range screen.Row(y) {
				at, ok := g.At(image.Pt(x, y))
				if ok != (cell.Rune != ' ') || ok && !at.In(g.Visible()) {
					t.Fatalf("at %v, %q in column %d, line %d maps to %v, %v", scale, cell.Rune, x, y, at, ok)
				}
				if next, _ := g.At(image.Pt(x+1, y)); cell.Rune == Cursor[0] && next == g.Cursor {
					cursors++
				}
			}
		}
		if cursors == 0 {
			t.Errorf("at %v no mark points to the cursor", scale)
		}
	}
}

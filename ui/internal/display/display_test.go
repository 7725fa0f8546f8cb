package display

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// still is a source of one body, whose steps go along the first row of the grid "a".
type still struct{ body diagram.Part }

func (s still) Start() diagram.Cursor     { return s.Step(0) }
func (s still) Steps() int                { return 3 }
func (s still) Step(i int) diagram.Cursor { return diagram.Cursor{Grid: "a", At: image.Pt(i, 0)} }
func (s still) Draw(diagram.Frame) diagram.Diagram {
	return diagram.Diagram{Title: "still", Body: s.body}
}

// named returns a grid whose cells spell where they are.
func named(id string, width, height int) *diagram.Grid {
	return &diagram.Grid{ID: id, Bounds: image.Rect(0, 0, width, height), Range: diagram.Range{High: 1},
		Cell: func(at image.Point) diagram.Cell {
			return diagram.Cell{Text: fmt.Sprintf("%s%d,%d", id, at.Y, at.X)}
		}}
}

func show(body diagram.Part) *Display {
	d := &Display{Theme: theme.New(theme.Terminal{Colors: colorprofile.ASCII})}
	d.Show(still{body}, diagram.Cursor{})
	return d
}

func screen(d *Display, width, height int) string {
	c := canvas.New(width, height)
	d.Draw(c, true)
	return c.String()
}

// find returns the column and line after a text, or false.
func find(screen, text string) (image.Point, bool) {
	before, _, found := strings.Cut(screen, text)
	lines := strings.Split(before+text, "\n")
	return image.Pt(len([]rune(lines[len(lines)-1])), len(lines)-1), found
}

func TestTheCursorIsInSightAndAClickFindsItAgain(t *testing.T) {
	body := diagram.Column(
		diagram.Row(named("a", 20, 20), diagram.Sign("×"), diagram.Box{Title: "box", Framed: true, Part: named("b", 3, 3)}),
		diagram.Row(named("c", 9, 9), named("d", 9, 9), named("e", 9, 9), named("f", 400, 1)), named("g", 1, 30))
	for _, size := range []image.Point{{40, 8}, {80, 17}, {160, 56}} {
		d := show(body)
		d.Detail = Numbers
		for more := true; more; more = d.NextGrid(1) {
			for _, key := range []string{"end", "up", "left", "home"} {
				d.Keys().Press(key)
				text, want := screen(d, size.X, size.Y), d.Cursor()
				end, found := find(text, fmt.Sprintf("%s%d,%d◂", want.Grid, want.At.Y, want.At.X))
				if !found || !d.Click(end.Sub(image.Pt(2, 0))) || d.Cursor() != want {
					t.Fatalf("the cursor %v is out of sight, or a click on it gives %v:\n%s", want, d.Cursor(), text)
				}
			}
		}
	}
}

func TestAVectorStaysInLineWithItsMatrix(t *testing.T) {
	d := show(diagram.Column(named("vector", 30, 1), named("a", 30, 3)))
	d.MoveTo(diagram.Cursor{Grid: "a", At: image.Pt(17, 1)})
	text := screen(d, 80, 17)
	above, found := find(text, "vector0,17")
	if below, _ := find(text, "a1,17"); !found || above.X != below.X {
		t.Errorf("column 17 is not in line:\n%s", text)
	}
}

func TestMarksReadWithoutColour(t *testing.T) {
	cells := []diagram.Cell{
		{Text: "1"}, {Text: "2", Mark: diagram.Linked}, {Text: "3", Kind: diagram.Padding},
		{Text: "0", Kind: diagram.Padding}, {Kind: diagram.Absent}, {Text: "4", Kind: diagram.Pending},
	}
	g := named("a", len(cells), 1)
	g.Cell = func(at image.Point) diagram.Cell { return cells[at.X] }
	if text := strings.Join(strings.Fields(screen(show(g), 80, 17)), " "); text != "still ▸1◂ [2] (3) (0) ·" {
		t.Errorf("the screen reads %s", text)
	}
}

func TestAHeatMapKeepsAThinLine(t *testing.T) {
	g := named("a", 64, 64)
	g.Low, g.Cell = -1, func(at image.Point) diagram.Cell {
		if at.X == 33 {
			return diagram.Cell{Value: 1, Text: "1"}
		}
		return diagram.Cell{Text: "0"}
	}
	if text := screen(show(g), 80, 17); strings.Count(text, "#") < 8 || !strings.Contains(text, "one of every") {
		t.Errorf("no line down the map:\n%s", text)
	}
}

func TestPlayGoesOnFromTheCursor(t *testing.T) {
	d := show(named("a", 3, 3))
	d.Keys().Press("right")
	for _, want := range []int{2, 0, 1} {
		if d.Play(1); d.Cursor().At.X != want {
			t.Errorf("play reaches column %d, not %d", d.Cursor().At.X, want)
		}
	}
}

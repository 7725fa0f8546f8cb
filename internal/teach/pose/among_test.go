package pose

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func TestNoStepOfHomeworkAnswersAnother(t *testing.T) {
	const conv, stack = "op: conv2d|input: 7x9|kernel: 3x3|stride: 2", "stack: 7x9 conv3 s2"
	// Each has two steps. The second, veiled on its own, shows the answer to the first.
	for _, c := range []struct{ steps, secret string }{
		{conv + "|predict: size|step: B|select: 1,1|predict: value", "3×4"},
		{conv + "|predict: shape|step: B|view: matrix|predict: value", "1×12"},
		{conv + "|predict: size|step: B|" + stack + "|predict: field", "3×4"},
		{stack + "|predict: size|step: B", "3×4"},
		{"op: conv2d|input: [1 2; 3 4]|kernel: [9 9; 9 9]|predict: value|step: B", " 90 "},
		{"op: conv2d|input: 7x9|kernel: 5x5|predict: padding|step: B|input: 8x9|padding: 2", "12×13"},
		{"stack: 9x9 conv3, conv3|predict: field|step: B|stack: 8x8 conv3, conv3", "5×5"},
	} {
		text := "version: 2|title: T|step: A|say: S|" + strings.Replace(c.steps, "step: B", "step: B|say: S", 1)
		l, err := lesson.Parse("t", []byte(strings.ReplaceAll(text, "|", "\n")), limit.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		alone, err := Open(t.Context(), l.Steps[1], true, explain.Terminal)
		if err != nil {
			t.Fatal(err)
		}
		among, err := OpenAmong(t.Context(), l.Steps, 1, explain.Terminal)
		if err != nil {
			t.Fatal(err)
		}
		if a, b := allOf(alone), allOf(among); !strings.Contains(a, c.secret) || strings.Contains(b, c.secret) {
			t.Errorf("%s: only the first should have %q:\n%s\n%s", c.steps, c.secret, a, b)
		}
	}
}

func TestAWorkedExampleOfHomeworkStaysWhole(t *testing.T) {
	const text = "version: 2|title: T|step: A|say: S|op: conv2d|input: [1 2; 3 4]|kernel: [9 9; 9 9]|" +
		"step: B|say: S|input: 3x3|predict: value"
	l, err := lesson.Parse("t", []byte(strings.ReplaceAll(text, "|", "\n")), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if s, err := OpenAmong(t.Context(), l.Steps, 0, explain.Terminal); err != nil || !strings.Contains(allOf(s), " 90 ") {
		t.Errorf("the example has lost its output: %v", err)
	}
}

// allOf spells a source's words, and each grid's size and cells.
func allOf(s *Source) string {
	d := s.Draw(diagram.Frame{Room: image.Pt(100, 40)})
	text := fmt.Sprintln(d.Facts, d.Lines, d.Notes)
	for g := range diagram.Grids(d.Body) {
		rows, columns := g.Bounds.Dy(), g.Bounds.Dx()
		text += fmt.Sprintf("%s %s %d×%d %d×%d: ", g.Title, g.Caption, rows, columns, columns, rows)
		for at := range diagram.Points(g.Bounds) {
			text += g.Cell(at).Text + " "
		}
	}
	return text
}

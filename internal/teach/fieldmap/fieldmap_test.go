package fieldmap

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
)

func open(t *testing.T, line string, mode field.Mode) *Source {
	t.Helper()
	stack, err := field.Parse(line)
	if err != nil {
		t.Fatal(err)
	}
	n, err := stack.Network()
	if err != nil {
		t.Fatal(err)
	}
	size := n.Levels[n.Deepest()].Size
	s, err := New(n, Choice{mode, n.Deepest(), ops.HW{size[0] / 2, size[1] / 2}, map[ops.HW]bool{{1, 1}: true}, true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// sums adds up the values in sight of each grid.
func sums(d diagram.Diagram) (all []float64) {
	for g := range diagram.Grids(d.Body) {
		sum := 0.0
		for i := range g.Bounds.Dx() * g.Bounds.Dy() {
			sum += g.Cell(g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))).Value
		}
		all = append(all, sum)
	}
	return all
}

func TestMaps(t *testing.T) {
	for _, c := range []struct {
		line string
		mode field.Mode
		sums []float64
		says string
	}{
		{"9 conv3 x3", field.Trace, []float64{49, 25, 9, 1}, "Side = 1 + 2×1 + 2×1 + 2×1 = 7"},
		{"224 conv7 s2 p3", field.Trace, []float64{49, 1}, "7×7 cells of the input"},
		{"9 conv3 d2 same", field.Trace, []float64{9, 1}, "9 cells of the input, spread over 5×5"},
		{"40 conv3 same x8", field.Trace, []float64{9, 25, 49, 81, 121, 169, 225, 289}, "17×17 cells of the input"},
		{"5 pool2 s2", field.Uses, []float64{16, 4}, "1 path to layer 1, and 9 cells on none"},
		{"4 tconv3 s2", field.Overlap, []float64{16, 144}, "up to 4 paths"},
		{"5 conv3 same, add input", field.Padding, []float64{0, 16, 16}, "16 of the 25 cells of layer 2"},
		{"4 up2, conv3 same", field.Mask, []float64{1, 4, 16}, "16 of the 64 cells"},
	} {
		s := open(t, c.line, c.mode)
		d := s.Draw(diagram.Frame{Cursor: s.Start()})
		if got := sums(d); !slices.Equal(got, c.sums) || !strings.Contains(fmt.Sprint(d.Lines), c.says) {
			t.Errorf("%s: got %v and %v, want %v and %q", c.line, got, d.Lines, c.sums, c.says)
		}
	}
}

func TestEachFieldHasItsColour(t *testing.T) {
	for line, want := range map[string][]int{
		"13 conv3, conv3 s2, conv3":                  {3 * 3, 5*5 - 3*3, 9*9 - 5*5},
		"9 conv3, relu, conv3, relu":                 {3 * 3, 5*5 - 3*3},
		"12 conv3, conv2 d4":                         {3 * 3, 3 * 3 * 3}, // The middle of the second window is a hole.
		"9 conv3 same, conv3 same from input, conv1": {3 * 3},
	} {
		s, cells := open(t, line, field.Trace), make([]int, len(want))
		input := slices.Collect(diagram.Grids(s.Draw(diagram.Frame{Cursor: s.Start()}).Body))[0]
		for i := range input.Bounds.Dx() * input.Bounds.Dy() {
			if c := input.Cell(image.Pt(i%input.Bounds.Dx(), i/input.Bounds.Dx())); c.Mark == diagram.Linked {
				cells[slices.Index(fieldLinks, c.Link)]++
			}
		}
		if !slices.Equal(cells, want) {
			t.Errorf("%s: the colours have %v cells, want %v", line, cells, want)
		}
	}
}

func TestAnAnimationReachesEachStep(t *testing.T) {
	growth := open(t, "9 conv3 x2", field.Trace)
	trace, err := New(growth.net, Choice{Level: 2, Cell: growth.Cell})
	if err != nil {
		t.Fatal(err)
	}
	for s, steps := range map[*Source][][]float64{
		growth: {{9, 1, 0}, {25, 9, 1}},
		trace:  {{0, 0, 1}, {0, 9, 1}, {25, 9, 1}},
	} {
		for i, want := range steps {
			if got := sums(s.Draw(diagram.Frame{Cursor: s.Step(i), Unfinished: true})); !slices.Equal(got, want) {
				t.Errorf("step %d shows %v, want %v", i, got, want)
			}
		}
	}
	for mode := range field.Modes {
		s := open(t, "64 resnet18", field.Mode(mode))
		for i := range s.Steps() {
			d := s.Draw(diagram.Frame{Cursor: s.Step(i), Unfinished: true})
			isReached := func(g *diagram.Grid) bool { return g.Title == s.label(s.steps[i]) }
			if !slices.ContainsFunc(slices.Collect(diagram.Grids(d.Body)), isReached) {
				t.Errorf("%s: step %d does not show level %d", field.Modes[mode], i, s.steps[i])
			}
		}
	}
}

package views

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func drawWindow(t *testing.T, c ops.Case, at []int) (*windowView, diagram.Diagram) {
	t.Helper()
	s, err := explain.Open(c, explain.Notation{FactorDigits: 3, ResultDigits: 6, Plus: " + ", Times: "×"})
	if err != nil {
		t.Fatal(err)
	}
	source, err := OpenWindow(t.Context(), s, at, nil)
	if err != nil {
		t.Fatal(err)
	}
	return source.(*windowView), source.Draw(diagram.Frame{Cursor: source.Start()})
}

func TestWindowSaysWhatIsComputed(t *testing.T) {
	for _, test := range []struct {
		op, settings string
		at           []int
		want         string
	}{
		{"conv_transpose2d", "", []int{0, 0, 2, 2}, "output[0,0,2,2] = 12: 1×1 + 2×1 + 4×1 + 5×1 = 12"},
		{"max_pool2d", "", nil, "max(1, 3, 5, 7) = 7"},
		{"max_pool2d", "", nil, "⌈(5 + 0 + 0 − 2) / 2⌉ + 1 = 3"},
		{"elemwise", "mode=prelu", []int{1, 2, 1}, " > 0 ? "},
		{"softmax", "", nil, "max: of the 4 inputs in its line → 4 sum: exp(1 − 4) + exp(2 − 4) + exp(3 − 4)"},
		{"softmax", "shape=2x2x2 axis=0", nil, "input [1,:,:] of 2×2×2"},
		{"elemwise", "mode=max a_shape=2x3x4 b_shape=4", nil, "max: max("},
	} {
		_, d := drawWindow(t, catalogtest.Example(t, test.op, strings.Fields(test.settings)...), test.at)
		all := d.Facts
		for g := range diagram.Grids(d.Body) {
			all = append(all, g.Title, g.Caption)
		}
		for _, line := range d.Lines {
			all = append(all, line.String())
		}
		if got := strings.Join(strings.Fields(strings.Join(all, " ")), " "); !strings.Contains(got, test.want) {
			t.Errorf("%s %s: no %q in %s", test.op, test.settings, test.want, got)
		}
	}
}

func TestWindowKeepsAChannelsSubtotalApartFromTheTotal(t *testing.T) {
	_, d := drawWindow(t, ops.Case{
		Op:     &ops.Conv2D{Kernel: &ops.Tensor[float32]{Shape: ops.Shape{1, 3, 1, 2}, Data: []float32{1, 2, 3, 4, -5, -6}}},
		Inputs: []ops.AnyTensor{&ops.Tensor[float32]{Shape: ops.Shape{1, 3, 1, 2}, Data: []float32{1, 1, 1, 1, 1, 1}}},
	}, nil)
	for i, want := range []string{"channel 0:  1×1 + 1×2 = 3", "3 from channel 0 + (-4) from 2 other channels = -1"} {
		if !strings.Contains(d.Lines[i].String(), want) {
			t.Errorf("no %q in %v", want, d.Lines[i])
		}
	}
}

func TestWindowDrawsAPhotoWholeAndInColour(t *testing.T) {
	const side = 60
	photo := &ops.Tensor[float32]{Shape: ops.Shape{1, side, side, 3}}
	photo.Data = slices.Repeat([]float32{200, 100, 0}, side*side)
	_, d := drawWindow(t, ops.Case{
		Op: &ops.MaxPool2D{Window: ops.HW{2, 2}, Stride: ops.HW{2, 1}, Layout: ops.NHWC}, Inputs: []ops.AnyTensor{photo},
	}, nil)
	grids := slices.Collect(diagram.Grids(d.Body))
	for g, size := range map[*diagram.Grid]image.Point{grids[0]: {side, side}, grids[2]: {side - 1, side / 2}} {
		if g.Bounds.Size() != size || g.Picture == nil || g.Picture.At(size.X-1, size.Y-1) != (color.RGBA{200, 100, 0, 255}) {
			t.Errorf("%s is no photo of %v", g.Title, size)
		}
	}
}

func TestWindowShowsRefsNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, o := range catalog.All() {
		generator, err := generate.New(o)
		if err != nil {
			t.Fatal(err)
		}
		for range catalogtest.Share(o, 12) {
			c, err := generator.Case(rng)
			if err != nil {
				t.Fatal(err)
			}
			want, err := ref.Run(c.Op, c.Inputs...)
			if err != nil {
				continue // Some draws overflow int32 on purpose.
			}
			v, d := drawWindow(t, c, nil)
			grids := slices.Collect(diagram.Grids(d.Body))
			for i := range v.Steps() {
				_, index := v.Element(v.Step(i))
				got, want := grids[len(grids)-1].Cell(v.Step(i).At).Value, want.Float(v.Result.Offset(index...))
				if float32(got) != float32(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Fatalf("%s %s: output%v is %v, want %v", o.Name, describeSettings(v.Subject), index, got, want)
				}
			}
			if v.Operator.Is(catalog.Convolution) && v.Deep == nil && !isPicture(grids[0].Bounds) {
				checkWindowFactors(t, v, grids[0], grids[1])
			}
		}
	}
}

// checkWindowFactors requires the linked cells of the input and the kernel to hold the factors of ref's terms.
func checkWindowFactors(t *testing.T, v *windowView, input, kernel *diagram.Grid) {
	t.Helper()
	cell, err := v.trace(v.start)
	if err != nil {
		t.Fatal(err)
	}
	for _, term := range cell.Ordered {
		if term.Depth > 0 {
			continue
		}
		x, w := input.Cell(term.Point), kernel.Cell(image.Pt(term.Tap[1], term.Tap[0]))
		linked := x.Mark == diagram.Linked && w.Mark == diagram.Linked && x.Link == term.Link && w.Link == term.Link
		if !linked || slices.Compare([]float64{x.Value, w.Value}, []float64{term.X, term.W}) != 0 {
			t.Fatalf("%s: cells %+v and %+v for term %+v", describeSettings(v.Subject), x, w, term.Term)
		}
	}
}

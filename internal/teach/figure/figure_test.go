package figure

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// example lays out an operator's example under settings such as "stride=2".
func example(tb testing.TB, name, settings string, options Options) *Figure {
	tb.Helper()
	return must(New(catalogtest.Example(tb, name, strings.Fields(settings)...), options))
}

func TestSVGSaysWhatIsComputed(t *testing.T) {
	for _, test := range []struct {
		op, settings string
		at           []int
		want         string
	}{
		{"conv_transpose2d", "", []int{0, 0, 2, 2}, "output[0,0,2,2] = 12: 1×1 + 2×1 + 4×1 + 5×1 = 12"},
		{"pad", "", []int{0, 0}, "11 10 9 10 11 12 11 10 7 6 5"},
		{"max_pool2d", "", nil, "max(1, 3, 5, 7) = 7"},
		{"max_pool2d", "", nil, "ceil((5 + 0 + 0 − 2) / 2) + 1 = 3"},
		{"elemwise", "mode=prelu", []int{1, 2, 1}, " > 0 ? "},
		{"softmax", "", nil, "max: of the 4 inputs in its line → 4 sum: exp(1 − 4) + exp(2 − 4) + exp(3 − 4)"},
		{"softmax", "shape=2x2x2 axis=0", nil, "input [1,:,:] of 2×2×2"},
		{"elemwise", "mode=max a_shape=2x3x4 b_shape=4", nil, "max: max("},
		{"conv2d", "channels=3", nil, "+ 18 terms of other channels"},
		{"conv2d", "size=200", []int{0, 0, 50, 50}, "cropped to output rows"},
	} {
		var file bytes.Buffer
		must(0, example(t, test.op, test.settings, Options{At: test.at}).SVG(&file))
		var svg struct {
			Texts []struct {
				Runs []string `xml:"tspan"`
			} `xml:"text"`
		}
		must(0, xml.Unmarshal(file.Bytes(), &svg))
		var all []string
		for _, text := range svg.Texts {
			all = append(all, strings.Fields(strings.Join(text.Runs, ""))...)
		}
		if got := strings.Join(all, " "); !strings.Contains(got, test.want) {
			t.Errorf("%s %s: no %q in %s", test.op, test.settings, test.want, got)
		}
	}
}

func TestPNGHasItsWidthAndTheme(t *testing.T) {
	var file bytes.Buffer
	must(0, example(t, "conv2d", "", Options{Dark: true, Width: 800}).PNG(&file))
	if m := must(png.Decode(&file)); m.Bounds().Size() != image.Pt(800, 450) || m.At(0, 0) != dark.paper {
		t.Errorf("size %v, background %v", m.Bounds().Size(), m.At(0, 0))
	}
}

func TestGIFPlaysBackItsFrames(t *testing.T) {
	f := example(t, "conv2d", "", Options{Width: 640, Delay: time.Second / 2})
	var file bytes.Buffer
	must(0, f.GIF(&file))
	movie := must(gif.DecodeAll(&file))
	if len(movie.Image) != f.subject.Result.Shape.Len() || movie.Delay[0] != 50 {
		t.Fatalf("%d frames, delays %v", len(movie.Image), movie.Delay)
	}
	screen := image.NewRGBA(movie.Image[0].Rect)
	for i, frame := range movie.Image {
		if i > 0 && frame.Rect == screen.Rect {
			t.Errorf("frame %d covers the whole figure", i)
		}
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		for j, want := range f.raster(f.draw(f.steps[i])).Pix {
			if got := screen.Pix[j]; max(got, want)-min(got, want) > 48 { // the palette rounds the edges of letters
				t.Fatalf("frame %d: byte %d is %d, want %d", i, j, got, want)
			}
		}
	}
}

func TestALargeOutputHasBoundedSteps(t *testing.T) {
	f := example(t, "conv2d", "size=300", Options{})
	last := explain.LastTwo(f.steps[len(f.steps)-1].At, 0)
	if len(f.steps) != maxFrames || explain.Unit(last).Max != f.output.view.Max || len(f.Omissions(true)) != 3 {
		t.Errorf("%d steps to %v in %v; omissions %q", len(f.steps), last, f.output.view, f.Omissions(true))
	}
}

func TestRandomCasesShowTheirTermsAndFit(t *testing.T) {
	regular := must(opentype.Parse(goregular.TTF))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, o := range catalog.All() {
		generator := must(generate.New(o))
		for range catalogtest.Share(o, 12) {
			c := must(generator.Case(rng))
			if _, err := ref.Run(c.Op, c.Inputs...); err != nil {
				continue // Some draws overflow int32 on purpose.
			}
			f := must(New(c, Options{}))
			checkTerms(t, f)
			d := f.draw(f.still)
			for _, b := range d.boxes {
				if !b.In(d.boxes[0].Rectangle) {
					t.Fatalf("%s %v: a box at %v", o.Name, f.describeSettings(), b.Rectangle)
				}
			}
			for _, text := range d.texts {
				for _, r := range text.runs {
					if strings.ContainsFunc(r.words, func(r rune) bool { return must(regular.GlyphIndex(nil, r)) == 0 }) {
						t.Fatalf("%s: the font lacks a glyph of %q", o.Name, r.words)
					}
				}
			}
		}
	}
}

// checkTerms requires the marked cells of the input and the kernel to hold the factors of ref's terms.
func checkTerms(t *testing.T, f *Figure) {
	t.Helper()
	s := f.subject
	if !s.Operator.Is(catalog.Convolution) {
		return
	}
	c, input := s.Cell(f.still.Trace), f.grids[0]
	kernel := f.grids[slices.IndexFunc(f.grids, func(g *grid) bool { return g.plane.Role == catalog.Weights })]
	xs, ws := input.marks(c).Links, kernel.marks(c).Links
	terms := slices.DeleteFunc(slices.Clone(c.Ordered), func(term explain.Term) bool {
		return term.Depth > 0 || term.Slice != input.plane.Place
	})
	if len(xs) != len(terms) || len(ws) != len(terms) {
		t.Fatalf("%s: %d inputs and %d weights are marked for %d terms", f.describeSettings(), len(xs), len(ws), len(terms))
	}
	for _, term := range terms {
		got := []float64{input.cells[term.Point].value, kernel.cells[image.Pt(term.Tap[1], term.Tap[0])].value}
		if term.Point.In(input.view) && slices.Compare(got, []float64{term.X, term.W}) != 0 {
			t.Fatalf("%s: cells %v for term %+v", f.describeSettings(), got, term.Term)
		}
	}
}

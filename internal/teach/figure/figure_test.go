package figure

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// convolution opens the example in the window view, under settings such as "stride=2".
func convolution(t *testing.T, settings ...string) diagram.Source {
	t.Helper()
	s := must(explain.Open(catalogtest.Example(t, "conv2d", settings...), Notation))
	return must(views.Window.Open(t.Context(), s))
}

func saved(t *testing.T, name string, source diagram.Source, options Options) *bytes.Buffer {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(Save(t.Context(), path, source, options))
	return bytes.NewBuffer(must(os.ReadFile(path)))
}

func TestSVGKeepsItsTitleAsTextAndALargePlaneAsAnImage(t *testing.T) {
	const title = `<b>"R&D" -1 Inf</b>`
	file := saved(t, "a.SVG", convolution(t, "size=100"), Options{Title: title})
	var svg struct {
		Runs   []string   `xml:"text>tspan"`
		Images []struct{} `xml:"image"`
	}
	must(0, xml.Unmarshal(file.Bytes(), &svg))
	if svg.Runs[0] != title || len(svg.Images) != 4 || file.Len() > 200_000 { // two planes, and their legends
		t.Errorf("title %q, %d images, %d bytes", svg.Runs[0], len(svg.Images), file.Len())
	}
}

func TestALongTitleTakesTwoLegibleLines(t *testing.T) {
	f := newFigure(convolution(t), Options{Title: strings.Repeat("a long title ", 15)})
	if s, lines := f.title(f.frames[0]); len(lines) != 2 || s.size < factStyle.size {
		t.Errorf("%d lines of size %d", len(lines), s.size)
	}
}

func TestSaveNamesTheLettersThatTheFontLacks(t *testing.T) {
	for _, c := range []struct{ name, title, want string }{
		{"a.png", "Свёртка 卷积 卷积", `"卷积"`}, {"a.png", "Свёртка, Größe", ""}, {"a.svg", "卷积", ""},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		said := strings.Join(must(Save(t.Context(), path, convolution(t), Options{Title: c.title, Width: 400})), "")
		if !strings.Contains(said, c.want) || c.want == "" && said != "" {
			t.Errorf("%s in %s: %q", c.title, c.name, said)
		}
	}
}

func TestPNGHasItsWidthAndTheme(t *testing.T) {
	m := must(png.Decode(saved(t, "a.png", convolution(t), Options{Dark: true, Width: 800})))
	if m.Bounds().Size() != image.Pt(800, 450) || m.At(0, 0) != dark.paper {
		t.Errorf("size %v, background %v", m.Bounds().Size(), m.At(0, 0))
	}
}

func TestGIFPlaysBackItsFrames(t *testing.T) {
	source, options := convolution(t), Options{Width: 640, Delay: time.Second / 2}
	movie := must(gif.DecodeAll(saved(t, "a.gif", source, options)))
	if len(movie.Image) != source.Steps() || movie.Delay[0] != 50 {
		t.Fatalf("%d frames, delays %v", len(movie.Image), movie.Delay)
	}
	f := newFigure(source, options)
	must(0, f.animate(t.Context(), source))
	f.arrange()
	screen := image.NewRGBA(movie.Image[0].Rect)
	for i, frame := range movie.Image {
		if i > 0 && frame.Rect == screen.Rect {
			t.Errorf("frame %d covers the whole figure", i)
		}
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		for j, want := range f.raster(f.draw(f.frames[i])).Pix {
			if got := screen.Pix[j]; max(got, want)-min(got, want) > 48 { // the palette rounds the edges of letters
				t.Fatalf("frame %d: byte %d is %d, want %d", i, j, got, want)
			}
		}
	}
}

func TestAnAnimationOfManyStepsSaysSoAndReachesTheLast(t *testing.T) {
	source := convolution(t, "size=22")
	f := newFigure(source, Options{})
	must(0, f.animate(t.Context(), source))
	if f.omissions[0] != "100 of 121 steps shown" || f.frames[99].cursor != source.Step(120) {
		t.Errorf("omissions %q, last cursor %v", f.omissions, f.frames[len(f.frames)-1].cursor)
	}
}

func TestASignedScaleIsEvenAboutZero(t *testing.T) {
	s := scaleOf(&diagram.Grid{Range: diagram.Range{Low: -1, High: 4}})
	if light.heat(s, 0) != light.paper || light.heat(s, 4) != light.positive || s.share(-1) != -s.share(1) {
		t.Errorf("scale %+v", s)
	}
}

func TestTypesetTellsAMinusFromAHyphen(t *testing.T) {
	const want = "−1×(−2) 1e−05 −∞ ∞ 8-bit top-1 --flip Inference"
	if got := typeset("-1×(-2) 1e-05 -Inf +Inf 8-bit top-1 --flip Inference"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestEveryViewFitsTheSlideInTheFontsGlyphs(t *testing.T) {
	regular := must(opentype.Parse(goregular.TTF))
	missing := func(r rune) bool { return must(regular.GlyphIndex(nil, r)) == 0 }
	for _, o := range catalog.All() {
		s := must(explain.Open(catalogtest.Example(t, o.Name), Notation))
		for _, name := range views.Names(s) {
			f := newFigure(must(must(views.Choose(name, s)).Open(t.Context(), s)), Options{})
			f.arrange()
			d := f.draw(f.frames[0])
			for _, b := range d.boxes {
				if !b.In(d.boxes[0].Rectangle) {
					t.Errorf("%s in %s: a box at %v", o.Name, name, b.Rectangle)
				}
			}
			for _, text := range d.texts {
				for _, r := range text.runs {
					if strings.ContainsFunc(r.words, missing) {
						t.Errorf("%s in %s: the font lacks a glyph of %q", o.Name, name, r.words)
					}
				}
			}
		}
	}
}

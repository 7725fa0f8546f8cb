package figure

import (
	"context"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

func (f *figure) png(_ context.Context, w io.Writer) error {
	return png.Encode(w, f.raster(f.draw(f.frames[0])))
}

// scale turns a length on the slide into pixels.
func (f *figure) scale(length int) int { return (length*f.Width + slideWidth/2) / slideWidth }

func (f *figure) raster(d drawing) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, f.Width, f.scale(slideHeight)))
	for _, b := range d.boxes {
		r := image.Rect(f.scale(b.Min.X), f.scale(b.Min.Y), f.scale(b.Max.X), f.scale(b.Max.Y))
		if b.fill.A != 0 {
			fill(m, r, b.fill)
		}
		if b.picture != nil {
			draw.NearestNeighbor.Scale(m, r, b.picture, b.picture.Rect, draw.Over, nil)
		}
		if b.border > 0 {
			f.stroke(m, r, b)
		}
	}
	for _, s := range d.strokes {
		f.line(m, s)
	}
	for _, t := range d.texts {
		pen := font.Drawer{Dst: m, Face: f.fonts.face(t.style, float64(f.Width)/slideWidth)}
		if t.centred {
			t.at.X -= f.fonts.width(t.style, t.runs...) / 2
		}
		for _, r := range t.runs {
			pen.Src, pen.Dot = image.NewUniform(r.colour), fixed.P(f.scale(t.at.X), f.scale(t.at.Y))
			pen.DrawString(r.words)
			t.at.X += f.fonts.width(t.style, r)
		}
	}
	return m
}

// line shades each pixel by how far its centre lies from a stroke.
func (f *figure) line(m *image.RGBA, s stroke) {
	from, to := image.Pt(f.scale(s.from.X), f.scale(s.from.Y)), image.Pt(f.scale(s.to.X), f.scale(s.to.Y))
	radius := float64(s.width*f.Width) / slideWidth / 2
	dx, dy := float64(to.X-from.X), float64(to.Y-from.Y)
	for p := range diagram.Points(image.Rectangle{from, to}.Canon().Inset(-int(radius) - 2).Intersect(m.Rect)) {
		x, y := float64(p.X-from.X), float64(p.Y-from.Y)
		along := min(max((x*dx+y*dy)/max(dx*dx+dy*dy, 1), 0), 1)
		cover := min(max(radius+0.5-math.Hypot(x-along*dx, y-along*dy), 0), 1)
		m.SetRGBA(p.X, p.Y, mix(m.RGBAAt(p.X, p.Y), s.colour, cover))
	}
}

func fill(m *image.RGBA, r image.Rectangle, c color.RGBA) {
	draw.Draw(m, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// stroke paints the border of b, which covers the pixels r.
func (f *figure) stroke(m *image.RGBA, r image.Rectangle, b box) {
	thick := max(1, f.scale(b.border))
	r = r.Sub(image.Pt(thick/2, thick/2))
	length := max(r.Dx(), r.Dy()) + thick
	if b.dashed {
		length = max(1, f.scale(dash))
	}
	for x := r.Min.X; x < r.Max.X; x += 2 * length {
		for _, y := range []int{r.Min.Y, r.Max.Y} {
			fill(m, image.Rect(x, y, min(x+length, r.Max.X+thick), y+thick), b.stroke)
		}
	}
	for y := r.Min.Y; y < r.Max.Y; y += 2 * length {
		for _, x := range []int{r.Min.X, r.Max.X} {
			fill(m, image.Rect(x, y, x+thick, min(y+length, r.Max.Y+thick)), b.stroke)
		}
	}
}

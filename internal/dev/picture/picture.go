// Package picture draws a canvas as an image, in the Go Mono font.
package picture

import (
	"cmp"
	"image"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// The size of a character and of the border around the screen, in pixels.
const (
	CellWidth  = 12
	CellHeight = 24
	Margin     = 12

	fontSize, baseline = 20, 19
)

// Renderer draws canvases. It keeps its glyphs, and serves one goroutine at a time.
type Renderer struct {
	fg, bg canvas.Color
	faces  map[bool]font.Face // by boldness
	glyphs map[glyphKey]*image.Alpha
}

type glyphKey struct {
	r    rune
	bold bool
}

// NewRenderer returns a renderer for a terminal of the given default colours.
func NewRenderer(fg, bg canvas.Color) (*Renderer, error) {
	r := &Renderer{fg, bg, map[bool]font.Face{}, map[glyphKey]*image.Alpha{}}
	for bold, data := range map[bool][]byte{false: gomono.TTF, true: gomonobold.TTF} {
		parsed, err := opentype.Parse(data)
		if err != nil {
			return nil, err
		}
		if r.faces[bold], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72}); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Render returns a picture of c.
func (r *Renderer) Render(c canvas.Canvas) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, c.Width()*CellWidth+2*Margin, c.Height()*CellHeight+2*Margin))
	draw.Draw(img, img.Rect, image.NewUniform(r.bg), image.Point{}, draw.Src)
	for y := range c.Height() {
		for x, cell := range c.Row(y) {
			box := image.Rect(0, 0, CellWidth, CellHeight).Add(image.Pt(Margin+x*CellWidth, Margin+y*CellHeight))
			fg, bg := image.NewUniform(cmp.Or(cell.Style.FG, r.fg)), image.NewUniform(cmp.Or(cell.Style.BG, r.bg))
			if cell.Style.Reverse {
				fg, bg = bg, fg
			}
			draw.Draw(img, box, bg, image.Point{}, draw.Src)
			if cell.Rune > ' ' {
				draw.DrawMask(img, box, fg, image.Point{}, r.glyph(glyphKey{cell.Rune, cell.Style.Bold}), image.Point{}, draw.Over)
			}
			if cell.Style.Underline {
				draw.Draw(img, image.Rect(box.Min.X, box.Max.Y-3, box.Max.X, box.Max.Y-1), fg, image.Point{}, draw.Src)
			}
		}
	}
	return img
}

func (r *Renderer) glyph(key glyphKey) *image.Alpha {
	mask := r.glyphs[key]
	if mask == nil {
		mask = image.NewAlpha(image.Rect(0, 0, CellWidth, CellHeight))
		if !drawShape(mask, key.r) {
			pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: r.faces[key.bold], Dot: fixed.P(0, baseline)}
			pen.DrawString(string(key.r))
		}
		r.glyphs[key] = mask
	}
	return mask
}

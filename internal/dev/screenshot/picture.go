package main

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
	cellWidth  = 12
	cellHeight = 24
	margin     = 12

	fontSize, baseline = 20, 19
)

// render draws c in the Go Mono font, as a terminal of the given default colours would.
func render(c canvas.Canvas, text, background canvas.Color) *image.RGBA {
	faces := map[bool]font.Face{false: newFace(gomono.TTF), true: newFace(gomonobold.TTF)} // by boldness
	glyphs := map[canvas.Cell]*image.Alpha{}
	img := image.NewRGBA(image.Rect(0, 0, c.Width()*cellWidth+2*margin, c.Height()*cellHeight+2*margin))
	draw.Draw(img, img.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	for y := range c.Height() {
		for x, cell := range c.Row(y) {
			box := image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(margin+x*cellWidth, margin+y*cellHeight))
			fg, bg := image.NewUniform(cmp.Or(cell.Style.FG, text)), image.NewUniform(cmp.Or(cell.Style.BG, background))
			if cell.Style.Reverse {
				fg, bg = bg, fg
			}
			draw.Draw(img, box, bg, image.Point{}, draw.Src)
			if cell.Rune > ' ' {
				key := canvas.Cell{Rune: cell.Rune, Style: canvas.Style{Bold: cell.Style.Bold}}
				if glyphs[key] == nil {
					glyphs[key] = glyph(cell.Rune, faces[cell.Style.Bold])
				}
				draw.DrawMask(img, box, fg, image.Point{}, glyphs[key], image.Point{}, draw.Over)
			}
			if cell.Style.Underline {
				draw.Draw(img, image.Rect(box.Min.X, box.Max.Y-3, box.Max.X, box.Max.Y-1), fg, image.Point{}, draw.Src)
			}
		}
	}
	return img
}

// newFace takes one of the Go fonts, which are known to be good.
func newFace(data []byte) font.Face {
	parsed, _ := opentype.Parse(data)
	face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	return face
}

func glyph(r rune, face font.Face) *image.Alpha {
	mask := image.NewAlpha(image.Rect(0, 0, cellWidth, cellHeight))
	if !drawShape(mask, r) {
		pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(0, baseline)}
		pen.DrawString(string(r))
	}
	return mask
}

package figure

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/draw"
)

const fontFamily = "Go, Helvetica, Arial, Liberation Sans, sans-serif"

// svg keeps text as text.
func (f *figure) svg(_ context.Context, w io.Writer) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%d" height="%d" viewBox="0 0 %d %d" font-family="%s">`+"\n",
		f.Width, f.scale(slideHeight), slideWidth, slideHeight, fontFamily)
	if err := f.finishSVG(&b, f.draw(f.frames[0])); err != nil {
		return err
	}
	_, err := b.WriteTo(w)
	return err
}

// finishSVG writes all that follows the opening tag.
func (f *figure) finishSVG(b *bytes.Buffer, d drawing) error {
	for _, r := range d.boxes {
		if r.picture != nil {
			if err := embed(b, r); err != nil {
				return err
			}
		}
		fmt.Fprintf(b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"`,
			r.Min.X, r.Min.Y, r.Dx(), r.Dy(), paint(r.fill))
		if r.border > 0 {
			fmt.Fprintf(b, ` stroke="%s" stroke-width="%d"`, paint(r.stroke), r.border)
		}
		if r.dashed {
			fmt.Fprintf(b, ` stroke-dasharray="%d"`, dash)
		}
		b.WriteString("/>\n")
	}
	for _, s := range d.strokes {
		fmt.Fprintf(b, `<line x1="%d" y1="%d" x2="%d" y2="%d" stroke="%s" stroke-width="%d" stroke-linecap="round"/>`+"\n",
			s.from.X, s.from.Y, s.to.X, s.to.Y, paint(s.colour), s.width)
	}
	for _, t := range d.texts {
		if !slices.ContainsFunc(t.runs, func(r run) bool { return r.fill.A != 0 }) {
			f.writeText(b, t)
			continue
		}
		for _, r := range t.runs { // Each has its own place, so that it stays on its fill.
			f.writeText(b, text{t.at, t.style, false, []run{r}})
			t.at.X += f.fonts.width(t.style, r)
		}
	}
	b.WriteString("</svg>\n")
	return nil
}

// writeText gives a text its length, so that it keeps its place in any font. A title stays free to be edited.
// Some programs read the length from the text, and others from its only span.
func (f *figure) writeText(b *bytes.Buffer, t text) {
	length := ""
	if width := f.fonts.width(t.style, t.runs...); width > t.size && t.style != titleStyle {
		length = fmt.Sprintf(` textLength="%d" lengthAdjust="spacingAndGlyphs"`, width)
	}
	fmt.Fprintf(b, `<text xml:space="preserve" x="%d" y="%d" font-size="%d"%s`, t.at.X, t.at.Y, t.size, length)
	if len(t.runs) > 1 {
		length = ""
	}
	if t.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if t.centred {
		b.WriteString(` text-anchor="middle"`)
	}
	b.WriteString(">")
	for _, r := range t.runs {
		fmt.Fprintf(b, `<tspan fill="%s"%s>%s</tspan>`, paint(r.colour), length, html.EscapeString(r.words))
	}
	b.WriteString("</text>\n")
}

func paint(c color.RGBA) string {
	if c.A == 0 {
		return "none"
	}
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

// embed writes a box's picture as a PNG, or as a JPEG if that is large.
// A small one is enlarged first, since slide programs would blur its cells.
func embed(w io.Writer, b box) error {
	size := b.picture.Rect.Size()
	m := image.NewRGBA(image.Rectangle{Max: size.Mul(max(1, min(b.Dx()/size.X, b.Dy()/size.Y)/2))})
	draw.NearestNeighbor.Scale(m, m.Rect, b.picture, b.picture.Rect, draw.Src, nil)
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		return err
	}
	format := "png"
	if file.Len() > 100_000 {
		format = "jpeg"
		file.Reset()
		if err := jpeg.Encode(&file, m, &jpeg.Options{Quality: 85}); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, `<image x="%d" y="%d" width="%d" height="%d" preserveAspectRatio="none" `+
		`style="image-rendering:pixelated" xlink:href="data:image/%s;base64,%s"/>`+"\n",
		b.Min.X, b.Min.Y, b.Dx(), b.Dy(), format, base64.StdEncoding.EncodeToString(file.Bytes()))
	return err
}

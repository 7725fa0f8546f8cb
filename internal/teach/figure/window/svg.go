package figure

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"io"
)

// SVG writes the selected cell's frame, with its text as text.
func (f *Figure) SVG(w io.Writer) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" `+
		`font-family="Go, Helvetica, Arial, sans-serif">`+"\n",
		f.Width, f.scale(slideHeight), slideWidth, slideHeight)
	d := f.draw(f.still)
	for _, r := range d.boxes {
		fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"`,
			r.Min.X, r.Min.Y, r.Dx(), r.Dy(), paint(r.fill))
		if r.border > 0 {
			fmt.Fprintf(&b, ` stroke="%s" stroke-width="%d"`, paint(r.stroke), r.border)
		}
		if r.dashed {
			fmt.Fprintf(&b, ` stroke-dasharray="%d"`, dash)
		}
		b.WriteString("/>\n")
	}
	for _, t := range d.texts {
		fmt.Fprintf(&b, `<text xml:space="preserve" x="%d" y="%d" font-size="%d"`, t.at.X, t.at.Y, t.size)
		if t.bold {
			b.WriteString(` font-weight="bold"`)
		}
		if t.centred {
			b.WriteString(` text-anchor="middle"`)
		}
		b.WriteString(">")
		for _, r := range t.runs {
			fmt.Fprintf(&b, `<tspan fill="%s">%s</tspan>`, paint(r.colour), html.EscapeString(r.words))
		}
		b.WriteString("</text>\n")
	}
	b.WriteString("</svg>\n")
	_, err := b.WriteTo(w)
	return err
}

func paint(c color.RGBA) string {
	if c.A == 0 {
		return "none"
	}
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

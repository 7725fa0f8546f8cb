package figure

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// block is a part that has been measured.
type block struct {
	size  image.Point
	head  int // the height of its heading; parts in a row line up by the middle of the rest
	paint func(d *drawing, corner image.Point)
}

func (b block) middle() int { return (b.head + b.size.Y) / 2 }

// layout measures the body of one frame at some sizes.
type layout struct {
	*figure
	sizes
	cursor diagram.Cursor
	parts  int // measured so far
}

func (l *layout) measure(part diagram.Part) block {
	l.parts++
	switch p := part.(type) {
	case diagram.Table:
		return l.table(p)
	case diagram.Box:
		return l.box(p)
	case diagram.Text:
		return l.line(style{size: l.font}, l.theme.coloured(explain.Line(p))...)
	case diagram.Sign:
		return l.line(style{size: l.font * 3 / 2}, plain(typeset(string(p)), l.theme.muted))
	case *diagram.Grid:
		return l.grid(p)
	}
	return block{paint: func(*drawing, image.Point) {}}
}

// reserve returns the greatest width that the present part has had in any frame, so that an animation stands still.
func (l *layout) reserve(s style, width int) int {
	key := reservation{l.parts, s}
	l.reserved[key] = max(l.reserved[key], width)
	return l.reserved[key]
}

type reservation struct {
	part int
	style
}

func (l *layout) line(s style, runs ...run) block {
	width := l.fonts.width(s, runs...)
	size := image.Pt(l.reserve(s, width), s.size*12/10)
	return block{size: size, paint: func(d *drawing, corner image.Point) {
		l.fonts.write(d, corner.Add(image.Pt(size.X-width, size.Y).Div(2)), s, runs...)
	}}
}

func (l *layout) table(t diagram.Table) block {
	gap := image.Pt(l.font*8/10, l.font*6/10)
	blocks := make([][]block, len(t))
	above, below := make([]int, len(t)), make([]int, len(t)) // each row's middle
	var widths []int
	for y, row := range t {
		for x, part := range row {
			b := l.measure(part)
			if x == len(widths) {
				widths = append(widths, 0)
			}
			blocks[y], widths[x] = append(blocks[y], b), max(widths[x], b.size.X)
			above[y], below[y] = max(above[y], b.middle()), max(below[y], b.size.Y-b.middle())
		}
	}
	var whole block
	for _, width := range widths {
		whole.size.X += width + gap.X
	}
	for y := range t {
		whole.size.Y += above[y] + below[y] + gap.Y
	}
	if len(widths) > 0 {
		whole.size, whole.head = whole.size.Sub(gap), max(above[0]-below[0], 0)
	}
	whole.paint = func(d *drawing, corner image.Point) {
		for y, row := range blocks {
			left := corner.X
			for x, b := range row {
				b.paint(d, image.Pt(left+(widths[x]-b.size.X)/2, corner.Y+above[y]-b.middle()))
				left += widths[x] + gap.X
			}
			corner.Y += above[y] + below[y] + gap.Y
		}
	}
	return whole
}

func (l *layout) box(b diagram.Box) block {
	inner := l.measure(b.Part)
	if b.Framed {
		inner = l.framed(inner, b.Role)
	}
	return l.headed(inner, b.Role, b.Title, "")
}

func (l *layout) framed(inner block, role diagram.Role) block {
	inset := image.Pt(l.font/2, l.font/2)
	size := inner.size.Add(inset.Mul(2))
	return block{size, inner.head, func(d *drawing, corner image.Point) {
		frame := image.Rectangle{corner, corner.Add(size)}
		d.boxes = append(d.boxes, box{Rectangle: frame, stroke: l.theme.tint(l.theme.hues[role], 0.8), border: 2})
		inner.paint(d, corner.Add(inset))
	}}
}

// headed sets a title and a caption over a block. They wrap before they make it much wider.
func (l *layout) headed(inner block, role diagram.Role, title, caption string) block {
	var lines []text
	size := image.Pt(inner.size.X, 0)
	add := func(s style, words run) {
		for _, line := range l.fonts.wrap(s, max(inner.size.X, 9*l.font), words) {
			lines = append(lines, text{at: image.Pt(0, size.Y+s.size/2), style: s, runs: line})
			size = image.Pt(max(size.X, l.fonts.width(s, line...)), size.Y+s.size*5/4)
		}
	}
	if title != "" {
		add(style{l.font, true}, plain(typeset(title), l.theme.names[role]))
	}
	if caption != "" {
		add(style{size: max(l.font*4/5, min(l.font, 16))}, plain(typeset(caption), l.theme.muted))
	}
	if lines == nil {
		return inner
	}
	head := size.Y + l.font/5
	size.Y = head + inner.size.Y
	return block{size, head + inner.head, func(d *drawing, corner image.Point) {
		for _, line := range lines {
			d.centre(corner.Add(image.Pt(size.X/2, line.at.Y)), line.style, line.runs[0])
		}
		inner.paint(d, corner.Add(image.Pt((size.X-inner.size.X)/2, head)))
	}}
}

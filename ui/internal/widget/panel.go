package widget

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Panel is a frame with text in its edges.
type Panel struct {
	Title    string
	Subtitle string // follows the title if there is room
	Corner   Line   // at the right of the upper edge, if there is room
	Foot     Line   // at the right of the lower edge
	Focused  bool
}

// Draw frames c and returns the inside.
func (p Panel) Draw(c canvas.Canvas, t *theme.Theme) canvas.Canvas {
	edge, heading, mark := t.Border, t.Strong, " "
	if p.Focused {
		edge, heading, mark = t.Focus, t.Focus, "▸"
	}
	right, bottom := c.Width()-1, c.Height()-1
	Frame(c, image.Rect(0, 0, c.Width(), c.Height()), edge)
	edges := c.Sub(1, 0, right-1, c.Height())
	title := Text(heading, "%s%s ", mark, p.Title)
	if full := title.Add(t.Muted, "%s ", p.Subtitle); p.Subtitle != "" && full.Width() <= edges.Width() {
		title = full
	}
	if end := title.Draw(edges, 0, 0); len(p.Corner) > 0 && end+p.Corner.Width()+2 <= edges.Width() {
		p.Corner.spaced().DrawRight(edges, 0)
	}
	if len(p.Foot) > 0 && bottom > 0 {
		p.Foot.spaced().DrawRight(edges, bottom)
	}
	return c.Sub(1, 1, right-1, bottom-1)
}

// Frame draws the edge of a rectangle, which may reach beyond c.
func Frame(c canvas.Canvas, r image.Rectangle, edge canvas.Style) {
	left, top, right, bottom := r.Min.X, r.Min.Y, r.Max.X-1, r.Max.Y-1
	for x := left; x < right; x++ {
		c.Set(x, top, '─', edge)
		c.Set(x, bottom, '─', edge)
	}
	for y := top; y < bottom; y++ {
		c.Set(left, y, '│', edge)
		c.Set(right, y, '│', edge)
	}
	c.Set(left, top, '╭', edge)
	c.Set(right, top, '╮', edge)
	c.Set(left, bottom, '╰', edge)
	c.Set(right, bottom, '╯', edge)
}

// Pager shows lines in a panel, and scrolls if they do not fit.
type Pager struct {
	top, hidden int
}

// PagerMargin is the columns of a pager's panel that hold no text.
const PagerMargin = 4

// Scroll moves down by some lines.
func (p *Pager) Scroll(lines int) { p.top = min(max(p.top+lines, 0), p.hidden) }

// Overflows reports whether the last Draw left lines out.
func (p *Pager) Overflows() bool { return p.hidden > 0 }

// Draw shows the lines. If some are left out, the panel's foot names the keys that scroll.
func (p *Pager) Draw(c canvas.Canvas, t *theme.Theme, panel Panel, lines []Line, scrollKeys string) {
	p.hidden = max(len(lines)-max(c.Height()-2, 0), 0)
	p.Scroll(0)
	if p.top < p.hidden {
		if len(panel.Foot) > 0 {
			panel.Foot = panel.Foot.Add(t.Text, "  ")
		}
		panel.Foot = panel.Foot.Add(t.Muted, "%d more ", p.hidden-p.top).Add(t.Key, "%s", scrollKeys)
	}
	inside := panel.Draw(c, t)
	shown := lines[p.top:min(p.top+inside.Height(), len(lines))]
	DrawLines(inside.Sub(1, 0, inside.Width()-2, inside.Height()), 0, 0, shown)
}

package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// sideBySide shows any scene.Difference as three panes that scroll together.
type sideBySide struct {
	right, delta pane
	panes        []*pane
	// history says that right came before left: it stands first, and a difference is no fault.
	history bool
}

// arrange shows the plane that holds a logical index. The first pane
// is left, which keeps its foot, and which the other two follow.
func (s *sideBySide) arrange(t *theme.Theme, left *pane, d *scene.Difference, at []int, leftTitle, rightTitle string) {
	foot, cursor := left.foot, explain.LastTwo(at, 0)
	left.show(leftTitle, d.Left, at)
	s.right.show(rightTitle, d.Right, at)
	s.delta.show("Difference", d.Delta, at)
	left.foot, s.delta.subtitle = foot, ""
	s.delta.foot = widget.Text(t.Muted, "%s − %s", rightTitle, leftTitle)
	if s.history {
		s.delta.foot = widget.Text(t.Muted, "%s − %s", leftTitle, rightTitle)
	}

	// cellOf is a cell of any of the three. One that either side lacks is wrong.
	cellOf := func(p *pane, point image.Point) widget.Cell {
		index := explain.WithLastTwo(append([]int{0, 0}, at...), point)
		offset, inLeft := d.Left.Locate(index)
		_, inRight := d.Right.Locate(index)
		cell := widget.Cell{Text: "?", Style: t.Faint}
		if own, ok := p.tensor.Locate(index); ok && (inRight || p != &s.delta) {
			cell = valueCell(t, p.tensor, own)
		}
		wrong := !inLeft || !inRight || d.Wrong(offset)
		if wrong && s.history {
			cell.Style.Bold = true
			if !p.Tight { // There a star would join two numbers.
				cell.Mark = widget.Mark{0, '*'}
			}
		} else if wrong && p != left {
			cell.Mark, cell.Style = widget.Wrong, t.Wrong
		} else if p == &s.delta {
			cell.Style = t.Faint // Rounding is no news.
		} else if s.history && d.Differs() {
			cell.Style = t.Muted
		}
		if point == cursor {
			cell.Style = t.Selected
			if p.Tight {
				cell.Mark = widget.Cursor // Half a pair of brackets would puzzle.
			} else if cell.Mark == (widget.Mark{}) {
				cell.Mark = widget.Linked
			}
		}
		return cell
	}
	s.panes = []*pane{left, &s.right, &s.delta}
	for _, p := range s.panes {
		p.TextWidth = max(d.Left.Width, d.Right.Width, d.Delta.Width)
		p.Cell = func(point image.Point) widget.Cell { return cellOf(p, point) }
		p.MoveTo(cursor)
	}
	s.right.leader, s.delta.leader = left, left
	left.Keep = explain.Unit(cursor).Inset(-1)
}

// draw gives the panes one width, so that they show the same columns. It leaves
// at least some lines below them, and returns that room.
func (s *sideBySide) draw(c canvas.Canvas, t *theme.Theme, below int, focus *pane) canvas.Canvas {
	widest := slices.MaxFunc(s.panes, func(a, b *pane) int { return a.Size.X - b.Size.X })
	tallest := slices.MaxFunc(s.panes, func(a, b *pane) int { return a.Size.Y - b.Size.Y })
	all := pane{Grid: widest.Grid}
	all.Size.Y, all.Tight = tallest.Size.Y, false
	zoom, top, rest := split(c, [][]*pane{{&all, &all, &all}}, below)
	width := c.Width() / len(s.panes)
	loose := all.Wants(0).X
	all.Tight = true
	tight := s.history && loose > width-2 && all.Wants(0).X <= width-2
	for i, p := range s.panes {
		p.Tight = tight
		if s.history && i < 2 {
			i = 1 - i
		}
		p.draw(top.Sub(i*(c.Width()-width)/2, 0, width, top.Height()), t, zoom, p == focus)
	}
	return rest
}

// keepUp scrolls p to what its leader last showed. Where the leader's cursor is
// at its end, p goes on to the rows or columns that it alone has.
func (p *pane) keepUp() {
	p.Keep = p.leader.Visible()
	if p.leader.Cursor.X == p.leader.Size.X-1 {
		p.Keep.Min.X, p.Keep.Max.X = p.Size.X-1, p.Size.X
	}
	if p.leader.Cursor.Y == p.leader.Size.Y-1 {
		p.Keep.Min.Y, p.Keep.Max.Y = p.Size.Y-1, p.Size.Y
	}
}

// drawSideBySide lays out three grids above a panel of findings.
func (b *board) drawSideBySide(
	c canvas.Canvas, focused bool, s story,
	grids *sideBySide, panel widget.Panel, findings []widget.Line, introduction string,
) {
	t, width, focus := b.host.Theme(), c.Width(), b.focus
	panel.Focused = focused && focus == nil
	if !focused {
		focus = nil
	}
	b.introduction = introduction
	if width >= wideBoard {
		width /= 2
	}
	lines := widget.Wrap(width-widget.PagerMargin, findings...)
	// The least height keeps the grids still while the findings come and go.
	left, right := grids.draw(c, t, min(max(len(lines)+2, c.Height()/3), c.Height()*3/5), focus).SplitX(width)
	lines = withGuide(t, lines, introduction, width-widget.PagerMargin, left.Height()-2)
	b.detail.Draw(left, t, panel, lines, "tab ↓")
	if right.Width() > 0 {
		room := image.Pt(right.Width()-widget.PagerMargin, right.Height()-2)
		steps := widget.Panel{Title: b.outputName(), Subtitle: "step by step"}
		new(widget.Pager).Draw(right, t, steps, b.explanation(room, s.explain), "X")
	}
}

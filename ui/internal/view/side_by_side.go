package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// comparison shows a scene.Difference, with got or with a pinned case, as three panes that scroll together.
type comparison struct {
	right, delta pane // the left one is the board's output
	hidden       bool // the user has chosen the view's own panes
}

// comparing reports whether two outputs and their difference stand in for the view's own panes.
func (b *board) comparing() bool {
	return (b.scene.Difference != nil || b.pin != nil) && !b.comparison.hidden
}

// shown returns the panes on screen.
func (b *board) shown() []*pane {
	if b.comparing() {
		return []*pane{&b.output, &b.comparison.right, &b.comparison.delta}
	}
	return b.panes
}

// arrangeComparison shows the plane of the selected output, which leads the other two panes.
// A difference from a pinned case is no fault.
func (b *board) arrangeComparison() {
	t, at, d, pinned := b.theme, b.at, b.scene.Difference, b.pin != nil
	left, right, delta := &b.output, &b.comparison.right, &b.comparison.delta
	leftTitle, rightTitle, formula := "Expected", "Got", "Got − Expected"
	if pinned {
		b.updatePin()
		d, leftTitle, rightTitle, formula = b.pin.contrast.Difference, "Now", "Pinned", "Now − Pinned"
	}
	foot, cursor := left.foot, explain.LastTwo(at, 0)
	left.show(leftTitle, d.Left, at)
	right.show(rightTitle, d.Right, at)
	delta.show("Difference", d.Delta, at)
	left.foot, delta.subtitle, delta.foot = foot, "", widget.Text(t.Muted, "%s", formula)

	// cellOf is a cell of any of the three. One that either side lacks is wrong.
	cellOf := func(p *pane, point image.Point) widget.Cell {
		index := explain.WithLastTwo(append([]int{0, 0}, at...), point)
		offset, inLeft := d.Left.Locate(index)
		_, inRight := d.Right.Locate(index)
		cell := widget.Cell{Text: "?", Style: t.Faint}
		if own, ok := p.tensor.Locate(index); ok && (inRight || p != delta) {
			cell = valueCell(t, p.tensor, own)
		}
		wrong := !inLeft || !inRight || d.Wrong(offset)
		if wrong && pinned {
			cell.Style.Bold = true
			if !p.Tight { // There a star would join two numbers.
				cell.Mark = widget.Mark{0, '*'}
			}
		} else if wrong && p != left {
			cell.Mark, cell.Style = widget.Wrong, t.Wrong
		} else if p == delta {
			cell.Style = t.Faint // Rounding is no news.
		} else if pinned && d.Differs() {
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
	for _, p := range b.shown() {
		p.TextWidth = max(d.Left.Width, d.Right.Width, d.Delta.Width)
		p.Cell = func(point image.Point) widget.Cell { return cellOf(p, point) }
		p.MoveTo(cursor)
	}
	right.leader, delta.leader = left, left
	left.Keep = explain.Unit(cursor).Inset(-1)
}

// drawSideBySide gives the panes one width, so that they show the same columns, with a pinned one first.
// It leaves at least some lines below them, and returns that room.
func (b *board) drawSideBySide(c canvas.Canvas, below int, focused bool) canvas.Canvas {
	panes, pinned := b.shown(), b.pin != nil
	widest := slices.MaxFunc(panes, func(a, b *pane) int { return a.Size.X - b.Size.X })
	tallest := slices.MaxFunc(panes, func(a, b *pane) int { return a.Size.Y - b.Size.Y })
	all := pane{Grid: widest.Grid}
	all.Size.Y, all.Tight = tallest.Size.Y, false
	zoom, top, rest := split(c, [][]*pane{{&all, &all, &all}}, below)
	width := c.Width() / len(panes)
	loose := all.Wants(0).X
	all.Tight = true
	tight := pinned && loose > width-2 && all.Wants(0).X <= width-2
	for i, p := range panes {
		p.Tight = tight
		if pinned && i < 2 {
			i = 1 - i
		}
		p.draw(top.Sub(i*(c.Width()-width)/2, 0, width, top.Height()), b.theme, zoom, focused && p == b.focus)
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

// drawComparison lays out the three grids above the findings, or what has changed.
// A wide screen also has room for the selected cell's story.
func (b *board) drawComparison(c canvas.Canvas, focused bool, s story) {
	t, width, panel := b.theme, c.Width(), widget.Panel{Focused: focused && b.focus == nil}
	var findings []widget.Line
	if b.pin != nil {
		b.introduction, panel.Title, panel.Foot = pinGuide, "Pinned → now", b.cellChange()
		findings = append([]widget.Line{b.changedSettings(), b.changedOutput()}, b.parting()...)
	} else {
		b.introduction, panel.Title, panel.Foot = gotGuide, "Diagnosis", b.cellFinding()
		findings = b.findings()
	}
	if width >= wideBoard {
		width /= 2
	}
	lines := widget.Wrap(width-widget.PagerMargin, findings...)
	// The least height keeps the grids still while the findings come and go.
	left, right := b.drawSideBySide(c, min(max(len(lines)+2, c.Height()/3), c.Height()*3/5), focused).SplitX(width)
	lines = withGuide(t, lines, b.introduction, width-widget.PagerMargin, left.Height()-2)
	b.detail.Draw(left, t, panel, lines, "tab ↓")
	if right.Width() > 0 {
		room := image.Pt(right.Width()-widget.PagerMargin, right.Height()-2)
		steps := widget.Panel{Title: b.outputName(), Subtitle: "step by step"}
		new(widget.Pager).Draw(right, t, steps, b.explanation(room, s.explain), "X")
	}
}

package view

import (
	"cmp"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// story is the text under a board's panes.
type story struct {
	// explain writes out the trace, which is not nil, and tries to keep within the room.
	explain func(room image.Point) []widget.Line
	// facts hold for the whole case. The first is shown however small the screen.
	facts []widget.Line
	// guide says how to read the view, a paragraph each, where there is room.
	guide []string
}

const (
	wideBoard    = 120 // the columns from which the facts get a panel of their own
	tallBoard    = 30  // the lines from which many panes stand in two rows
	narrowestBox = 14
	insetHeight  = 11
)

// draw lays out the panes above the story.
func (b *board) draw(c canvas.Canvas, focused bool, s story) {
	b.shareMagnification()
	if b.comparing() {
		b.drawComparison(c, focused, s)
		return
	}
	t, wide := b.theme, c.Width() >= wideBoard
	b.introduction = s.guide[0]
	rows := [][]*pane{b.panes}
	half := (len(b.panes) + 1) / 2
	if len(b.panes) > 4 && c.Height() >= tallBoard && wants(rows, 0).X > c.Width() {
		rows = [][]*pane{b.panes[:half], b.panes[half:]}
	}
	if b.oneAxis() {
		rows = b.strips()
	}
	if b.scene.Deep != nil {
		rows = b.sliceRows(c)
	}
	detailWidth := c.Width()
	var side []widget.Line
	if wide {
		detailWidth = c.Width() * 3 / 5
		side = widget.Wrap(c.Width()-detailWidth-widget.PagerMargin, slices.Concat(s.facts, paragraphs(t, s.guide...))...)
	}
	spare := c.Height() - min(wants(rows, 0).Y, c.Height()*2/3)
	inset := 0
	if b.inset != nil && min(spare, c.Height()/2) >= insetHeight+7 {
		inset = insetHeight
	}
	spare -= inset
	room := image.Pt(detailWidth-widget.PagerMargin, min(spare, c.Height()/2-inset)-2)
	lines := b.explanation(room, s.explain)
	panel := widget.Panel{Title: cmp.Or(b.heading, b.outputName()), Subtitle: "step by step"}
	panel.Corner, panel.Focused = b.hint, focused && b.focus == nil
	if b.aside != nil {
		panel.Title, panel.Subtitle = b.aside.heading, b.aside.subject
	}
	if facts := widget.Wrap(room.X, s.facts...); !wide && len(lines)+len(facts) <= spare-2 {
		lines = append(lines, facts...)
	} else if !wide && len(s.facts) > 0 {
		panel.Foot = s.facts[0]
		for _, fact := range s.facts[1:] {
			if more := widget.Wrap(room.X, fact); len(lines)+len(more) <= spare-2 {
				lines = append(lines, more...)
			}
		}
	}

	zoom, top, bottom := split(c, rows, min(max(len(lines)+inset, min(len(side), c.Height()/3))+2, c.Height()*3/5))
	for i, row := range rows {
		var strip canvas.Canvas
		strip, top = top.SplitY(top.Height() / (len(rows) - i))
		b.drawRow(strip, row, zoom, focused)
	}
	left, right := bottom.SplitX(detailWidth)
	if inset > 0 {
		var below canvas.Canvas
		left, below = left.SplitY(min(max(len(lines)+2, left.Height()/3), left.Height()-inset))
		b.inset(below)
	}
	if !wide {
		lines = withGuide(t, lines, s.guide[0], room.X, left.Height()-2)
	}
	b.detail.Draw(left, t, panel, lines, "tab ↓")
	side = side[:min(len(side), max(right.Height()-2, 0))]
	new(widget.Pager).Draw(right, t, widget.Panel{Title: b.scene.Operator.Name, Subtitle: "at a glance"}, side, "")
}

// split parts c between rows of panes, at the largest zoom that fits, and at least some lines below.
func split(c canvas.Canvas, rows [][]*pane, below int) (zoom widget.Zoom, top, bottom canvas.Canvas) {
	for zoom = widget.MaxZoom; zoom > 0; zoom-- {
		if size := wants(rows, zoom); size.X <= c.Width() && size.Y <= c.Height()-below {
			break
		}
	}
	top, bottom = c.SplitY(min(max(wants(rows, zoom).Y, c.Height()*2/3-4), c.Height()-below))
	return zoom, top, bottom
}

// under returns the room that some lines leave.
func under(room image.Point, lines []widget.Line) image.Point {
	return image.Pt(room.X, room.Y-len(lines))
}

func paragraphs(t *theme.Theme, texts ...string) (lines []widget.Line) {
	for _, text := range texts {
		lines = append(lines, nil, widget.Text(t.Muted, "%s", text))
	}
	return lines
}

// withGuide adds a paragraph to some lines, if all of it fits.
func withGuide(t *theme.Theme, lines []widget.Line, guide string, width, height int) []widget.Line {
	if all := slices.Concat(lines, widget.Wrap(width, paragraphs(t, guide)...)); len(all) <= height {
		return all
	}
	return lines
}

// explanation puts what is wrong with the traced cell, if anything, before its story.
func (b *board) explanation(room image.Point, tell func(image.Point) []widget.Line) (lines []widget.Line) {
	t, s := b.theme, b.scene
	switch {
	case b.traceErr != nil:
		return widget.Wrap(room.X, widget.Text(t.Warning, "%v", b.traceErr))
	case b.trace == nil:
		return nil
	}
	if s.Wrong(s.Output.Spec.Shape.Offset(b.trace.At...)) {
		if offset, ok := s.Difference.Right.Locate(s.Logical(b.trace.At)); ok {
			got, want := s.Difference.Right.Exact(offset), s.Spell(b.trace.Trace, explain.Exact)
			lines = append(lines, widget.Text(t.Bad, "✗ got %s, but ref wants %s", got, want))
		}
	}
	return append(lines, widget.Wrap(room.X, b.retell(under(room, lines), tell)...)...)
}

// wants returns the room that shows rows of panes in full.
func wants(rows [][]*pane, zoom widget.Zoom) (size image.Point) {
	for _, row := range rows {
		width := 0
		for _, p := range row {
			width, size.Y = width+p.wants(zoom).X, max(size.Y, p.wants(zoom).Y)
		}
		size.X = max(size.X, width)
	}
	return image.Pt(size.X, size.Y*len(rows))
}

// drawRow gives each pane the width that it wants. If there is too little, the
// minor ones give way and then the widest, and all share what is left over.
func (b *board) drawRow(c canvas.Canvas, panes []*pane, zoom widget.Zoom, focused bool) {
	widths, spare := make([]int, len(panes)), c.Width()
	for i, p := range panes {
		widths[i] = min(max(p.wants(zoom).X, narrowestBox), c.Width())
		spare -= widths[i]
	}
	for i, p := range panes {
		if p.minor && p != b.focus && spare < 0 {
			least := min(widths[i], max(canvas.TextWidth(p.title)+4, p.TextWidth+7))
			spare, widths[i] = spare+widths[i]-least, least
		}
	}
	for ; spare < 0; spare++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for i, p := range panes {
		share := spare / (len(panes) - i)
		var box canvas.Canvas
		box, c = c.SplitX(widths[i] + share)
		spare -= share
		p.draw(box, b.theme, zoom, focused && p == b.focus)
	}
}

package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// ChannelQuiz is a view whose question may have more channels than fit.
type ChannelQuiz interface {
	// ChannelKey brings others into sight.
	ChannelKey() keys.Binding
}

func (b *board) DrawQuestion(c canvas.Canvas, predict string) {
	panes := b.questionPanes(predict)
	if predict != lesson.Value {
		const width = 18
		var box canvas.Canvas
		t := b.theme
		c, box = c.SplitX(c.Width() - width)
		box = widget.Panel{Title: "Output"}.Draw(box, t)
		text := widget.Text(t.Selected, " what %s? ", predict)
		text.Draw(box, (box.Width()-text.Width())/2, box.Height()/2)
	}
	b.drawFitted(c, panes)
}

// drawFitted draws a row of panes as large as it fits.
func (b *board) drawFitted(c canvas.Canvas, panes []*pane) {
	zoom, _, _ := split(c, [][]*pane{panes}, 0)
	b.drawRow(c, panes, zoom, false)
}

// questionPanes returns the given tensors and, if a value is asked for, the unknown output.
func (b *board) questionPanes(predict string) (panes []*pane) {
	for _, p := range b.panes {
		if p.editable {
			panes = append(panes, b.given(p))
		}
	}
	if predict != lesson.Value {
		// A size follows from the shapes, and a title is given room where a subtitle is not.
		for i, p := range panes {
			titled := *p
			titled.title, titled.subtitle, titled.foot = p.title+" "+p.subtitle, "", nil
			panes[i] = &titled
		}
		return panes
	}
	panes = append(panes, b.unknownValues())
	for _, p := range panes {
		p.magnification = magnification{numbers: true} // Nobody can add up a heat map.
	}
	return panes
}

// given returns a tensor's pane. A window keeps its marks, which pose the
// question. Elsewhere the marks, and the stretching of an operand, would answer it.
func (b *board) given(p *pane) *pane {
	if b.scene.Geometry.Channels > 0 {
		return p
	}
	plain := new(pane)
	needed := p.index(p.Cursor)
	plain.show(p.title, p.tensor, needed)
	plain.Cursor = explain.LastTwo(needed, 0) // It is not marked, but stays in sight.
	plain.Cell = func(at image.Point) widget.Cell { return tensorCell(b.theme, p.tensor, plain.offset(at)) }
	return plain
}

// unknownValues is the output with a ? in each cell, except where padding surrounds the input.
func (b *board) unknownValues() *pane {
	t, s, p := b.theme, b.scene, new(pane)
	p.show("Output", s.Output, b.at)
	p.Cursor, p.TextWidth, p.foot = explain.LastTwo(b.at, 0), 3, widget.Text(t.Focus, "%s = ?", b.outputName())
	p.Cell = func(at image.Point) widget.Cell {
		if at == p.Cursor {
			return widget.Cell{Text: " ? ", Style: t.Selected, Mark: widget.Cursor}
		}
		index := p.index(at)
		inside := len(s.Axes) == len(index) && s.Geometry.Channels == 0
		if inside {
			_, _, border := s.Origin(s.PadMode, index)
			inside = !border
		}
		if inside && s.Output.Width <= p.TextWidth {
			cell := valueCell(t, s.Output, p.offset(at))
			if len(cell.Text) < p.TextWidth {
				cell.Text += " "
			}
			return cell
		}
		return widget.Cell{Text: " ? ", Style: t.Faint}
	}
	return p
}

// Pose shows a stack and selects a cell of its last layer.
func (v *Field) Pose(n *network.Network, cell ops.HW) {
	v.start(n)
	last := len(n.Levels) - 1
	v.level, v.origin, v.cell = last, last, cell
	v.refresh()
}

// DrawQuestion lists the layers, the last without its figures. The planes would show them.
func (v *Field) DrawQuestion(c canvas.Canvas) {
	t, levels := v.theme, v.net.Levels
	var rows [][]widget.Line
	for _, l := range levels[:len(levels)-1] {
		rows = append(rows, widget.Texts(t.Text, l.Name, l.Op, ops.Shape(l.Size[:]).String(),
			sides(l.Field.Sides()[0]), sides(l.Field.Sides()[1])))
	}
	last := levels[len(levels)-1]
	rows = append(rows, widget.Texts(t.Focus, last.Name, last.Op, "?", "?", "?"))
	rows = slices.Insert(rows[max(len(rows)-max(c.Height()-3, 1), 0):],
		0, widget.Texts(t.Muted, "", "", "output", "field", "stride"))
	const legend = "conv3 has a 3x3 window, and s2 means stride 2. The field is how many inputs a side one cell sees, " +
		"and its stride how many inputs it moves from cell to cell."
	lines := withGuide(t, widget.Table(3, rows...), legend, c.Width()-widget.PagerMargin, c.Height()-2)
	foot := widget.Text(t.Muted, "the planes appear with the answer")
	new(widget.Pager).Draw(c, t, widget.Panel{Title: "Stack", Foot: foot}, lines, "")
}

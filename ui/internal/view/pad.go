package view

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newPad(host Host) View {
	v := &pad{}
	v.init(host, v.arrangePad, v.relateCopies)
	return v
}

// pad shows where each cell of a padded tensor comes from.
type pad struct {
	board
	input, memory pane
}

const lanes = 4 // of an NC4HW4 pixel

// source returns the input cell that an output cell copies, as explain.Subject.Origin does.
func (v *pad) source(at []int) (index []int, copied, border bool) {
	return v.scene.Origin(v.scene.PadMode, at)
}

func (v *pad) arrangePad() {
	s := v.scene
	input := s.Tensors["input"]
	source, copied, _ := v.source(v.at)
	v.input.show("Input", input, source)
	v.input.editable = true
	if len(source) > 2 {
		v.input.foot = widget.Text(v.theme.Muted, "plane %s", words.List(source[:len(source)-2]))
	}
	v.follow(&v.input, explain.LastTwo(source, 0), image.Rectangle{})
	v.input.Cell = func(at image.Point) widget.Cell {
		t := v.theme
		cell := widget.Cell{Text: input.Text(v.input.offset(at)), Style: t.LinkCell(views.PadLink(v.input.index(at)))}
		if copied && at == explain.LastTwo(source, 0) {
			cell.Mark, cell.Style = widget.Linked, t.Selected
		}
		return cell
	}
	v.output.Cell = func(at image.Point) widget.Cell { return v.markOutput(v.paddedCell(at, source, copied), at) }
	v.panes = []*pane{&v.input, &v.output}
	if s.Layout == ops.NC4HW4 {
		v.arrangeMemory()
		v.panes = append(v.panes, &v.memory)
	}
}

// paddedCell gives a border cell its source's colour, and an arrow toward it.
func (v *pad) paddedCell(at image.Point, selected []int, selectedCopies bool) widget.Cell {
	t, axes := v.theme, v.scene.Axes
	source, copied, border := v.source(v.output.index(at))
	cell := widget.Cell{Text: v.scene.Output.Text(v.output.offset(at)), Style: t.Faint}
	switch {
	case copied && border:
		home := make([]int, len(source))
		for axis, i := range source {
			home[axis] = i + axes[axis].Before
		}
		to, from := explain.LastTwo(home, 0), explain.LastTwo(source, 0)
		cell.Mark[0] = []rune("↖↑↗←•→↙↓↘")[3*cmp.Compare(to.Y, at.Y)+cmp.Compare(to.X, at.X)+4]
		cell.Style, cell.Note = t.LinkText(views.PadLink(source)), fmt.Sprintf("%d,%d", from.Y, from.X)
	case copied && selectedCopies && slices.Equal(source, selected):
		cell.Mark, cell.Style = widget.Linked, t.Selected
	case copied:
		cell.Style = t.LinkCell(views.PadLink(source))
	}
	return cell
}

// arrangeMemory lists the packed output as it is stored: a pixel's four lanes a row.
func (v *pad) arrangeMemory() {
	p, s, selected := &v.memory, v.scene, v.Selected()
	p.show("Memory", s.Output, nil)
	p.subtitle, p.foot = "by offset", widget.Text(v.theme.Muted, "(0) spare lane")
	p.Size, p.RowStep, p.list = image.Pt(lanes, s.Output.Spec.Shape.Len()/lanes), lanes, true
	p.Cursor = image.Pt(selected%lanes, selected/lanes)
	p.Cell = func(at image.Point) widget.Cell {
		t, offset := v.theme, at.Y*lanes+at.X
		cell := valueCell(t, s.Output, offset)
		channel := s.Logical(s.Output.Spec.Shape.Index(offset))[1]
		cell.Note = fmt.Sprintf("c%d", channel)
		switch {
		case s.Wrong(offset):
			cell.Mark, cell.Style = widget.Wrong, t.Wrong
		case offset == selected:
			cell.Mark, cell.Style = widget.Linked, t.Selected
		case channel >= s.Output.Shape[1]:
			cell.Mark, cell.Style, cell.Note = widget.Copy, t.Faint, ""
		}
		return cell
	}
}

func (v *pad) Draw(c canvas.Canvas, focused bool) {
	t := v.theme
	var sizes []string
	for _, a := range v.scene.Axes {
		if a.Before != 0 || a.After != 0 {
			sizes = append(sizes, fmt.Sprintf("%s = %d", a.Formula(), a.Out))
		} else {
			sizes = append(sizes, fmt.Sprint(a.Out))
		}
	}
	lengths := widget.Text(t.Muted, "lengths: ").Add(t.Text, "%s", strings.Join(sizes, ",  "))
	v.draw(c, focused, story{v.explainCopy, []widget.Line{lengths}, []string{
		"A border cell has the colour of the cell that it copies, and an arrow toward it. Press m for the next mode, " +
			"or V for all five.",
		"Negative padding crops. Press y for nc4hw4, which stores four channels side by side in each pixel, " +
			"and c for more channels.",
	}})
}

func (v *pad) explainCopy(image.Point) []widget.Line {
	t, s := v.theme, v.scene
	line := widget.Text(t.Text, "lies outside the input, and holds the constant ")
	if terms := v.trace.Terms; len(terms) > 0 && terms[0].Source != nil {
		line = widget.Text(t.Text, "position %s copies ", words.List(s.Logical(terms[0].At))).
			Add(t.Focus, "input%s", words.List(s.Logical(terms[0].Source))).Add(t.Text, " = ")
	}
	lines := []widget.Line{
		line.Add(t.Strong, "%s", s.Spell(v.trace.Trace, explain.Exact)),
		widget.Text(t.Focus, "%v ", s.PadMode).Add(t.Muted, "%s", views.PadRules[s.PadMode]),
	}
	at, shape := v.trace.At, s.Output.Spec.Shape
	if s.Layout == ops.NC4HW4 {
		lane := widget.Text(t.Text, "channel %d is block %d, lane %d: ", s.Logical(at)[1], at[1], at[4])
		lines = append(lines, lane.Add(t.Text, "offset (((%d·%d + %d)·%d + %d)·%d + %d)·4 + %d = ",
			at[0], shape[1], at[1], shape[2], at[2], shape[3], at[3], at[4]).Add(t.Strong, "%d", shape.Offset(at...)))
	}
	return lines
}

package view

import (
	"cmp"
	"errors"
	"image"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// layerList is where the list was last drawn.
type layerList struct {
	rows      image.Rectangle // on the screen
	firstRow  int
	names     []string // shortened to nameWidth
	nameWidth int
}

// Draw implements View.
func (v *Alive) Draw(c canvas.Canvas, _ bool) {
	t := v.host.Theme()
	if verdict := widget.Wrap(c.Width()-2, v.verdict()...); len(verdict) > 0 {
		var below canvas.Canvas
		c, below = c.SplitY(c.Height() - min(max(c.Height()/7, 1), 5))
		widget.DrawLines(below, 1, 0, verdict)
		if len(verdict) > below.Height() {
			widget.Text(t.Muted, " … ").Add(t.Key, "?").Add(t.Muted, " more ").DrawRight(below, below.Height()-1)
		}
	}
	c = v.drawList(c)
	switch {
	case v.err != nil:
		widget.DrawLines(c, 1, 1, widget.Wrap(c.Width()-2, widget.Text(t.Warning, "%s", v.err)))
	case v.source == nil:
		c.Write(1, 1, "computing…", t.Warning)
	default:
		v.display.Draw(c, true)
	}
}

// Restyle follows a change of the theme.
func (v *Alive) Restyle() { v.display.Restyle() }

// verdict says what became of the chosen layer in the port, if there is one.
func (v *Alive) verdict() []widget.Line {
	t := v.host.Theme()
	switch {
	case !v.net.HasPort() || v.repadded():
		return nil
	case v.report == nil:
		return widget.Texts(t.Warning, "checking the port, layer by layer…")
	}
	verdict := v.report.Verdicts[v.wanted.level]
	if len(verdict.Lines) == 0 {
		return widget.Texts(t.Muted, v.report.Summary)
	}
	lines := widget.Texts(t.Text, verdict.Lines...)
	if verdict.Wrong {
		lines[0] = widget.Text(t.Bad, "✗ %s", verdict.Lines[0])
	}
	return lines
}

// drawList draws the layers at the left of c, and returns the rest. A wide screen also has their operators and shapes.
func (v *Alive) drawList(c canvas.Canvas) canvas.Canvas {
	const wideFrom, figureWidth = 140, len("x 1.2e-07")
	t, levels, wide := v.host.Theme(), v.net.Levels, c.Width() >= wideFrom
	if width := min(c.Width()/7, 22); width != v.nameWidth {
		v.nameWidth, v.names = width, v.net.ShortNames(width)
	}
	var rows [][]widget.Line
	for i, l := range levels {
		row := []widget.Line{widget.Text(t.Text, " %s", v.names[i])}
		if i == v.wanted.level {
			row[0] = widget.Text(t.Selected, "▸%s", v.names[i])
		}
		op := widget.Text(t.Muted, "%.*s", figureWidth, l.Op)
		if wide {
			shape := "?"
			if l.Shape != nil {
				shape = strings.TrimPrefix(l.Shape.String(), "1x")
			}
			row = append(row, op, widget.Text(t.Muted, "%.14s", shape))
		}
		if figure := v.figure(i); figure != nil {
			row = append(row, append(figure, widget.Span{Text: strings.Repeat(" ", max(figureWidth-figure.Width(), 0))}))
		} else if !wide {
			row = append(row, widget.Text(t.Muted, "%-*s", figureWidth, op[0].Text))
		}
		rows = append(rows, row)
	}
	lines := widget.Table(1, rows...)
	box, rest := c.SplitX(min(widget.Widest(lines)+2, c.Width()/2))
	panel := widget.Panel{Title: "layers", Focused: v.inList || !v.onSheet()}
	switch {
	case v.repadded():
		panel.Corner = widget.Text(t.Muted, "changed")
	case v.net.HasPort():
		panel.Corner = widget.Text(t.Muted, "error")
	}
	panel.Foot = widget.Text(t.Muted, "%d of %d", v.wanted.level+1, len(levels))
	if v.shown != v.wanted || v.surveying != nil {
		panel.Foot = widget.Text(t.Warning, "computing…")
	}
	inside := panel.Draw(box, t)
	height := min(inside.Height(), len(lines))
	v.firstRow = min(max(v.wanted.level-height/2, 0), len(lines)-height)
	v.rows = inside.Sub(0, 0, inside.Width(), height).Bounds()
	widget.DrawLines(inside, 0, 0, lines[v.firstRow:][:height])
	return rest
}

// figure is a layer's share of changed cells, or the port's largest error in it. It is nil if the list has neither.
func (v *Alive) figure(level int) widget.Line {
	t := v.host.Theme()
	switch {
	case v.repadded() && v.survey != nil && v.survey.Changes[level].Known:
		change := v.survey.Changes[level]
		return append(widget.Text(t.Text, "%4s ", change.Percent()), widget.Bar(change.Share, 4, t.Warning, t.Border)...)
	case v.repadded() || v.net.HasPort() && v.report == nil:
		return widget.Line{}
	case v.report == nil:
		return nil
	}
	verdict, size := v.report.Verdicts[level], ""
	if f := verdict.Figures; f != nil && math.IsInf(f.MaxError, 1) {
		size = "inf"
	} else if f != nil {
		size = strconv.FormatFloat(f.MaxError, 'g', 2, 64)
	}
	switch {
	case verdict.Wrong:
		return widget.Text(t.Bad, "✗ %s", size)
	case len(verdict.Lines) == 0:
		return widget.Line{}
	case !verdict.Checked:
		return widget.Text(t.Warning, "? %s", size)
	case !verdict.Matches:
		return widget.Text(t.Faint, "·")
	}
	return widget.Text(t.Good, "✓").Add(t.Muted, " %s", size)
}

// Introduction implements View.
func (v *Alive) Introduction() string {
	parts := []string{
		"A map is one channel of the layer's output, on a scale of its own; differences share one. " +
			"The brackets on the input mark the patch that the chosen cell sees.",
	}
	if v.report != nil {
		parts = append(parts, v.report.Verdicts[v.wanted.level].Lines...)
		parts = append(append(parts, v.report.Summary), v.report.Notes...)
		parts = append(parts, "The list has each layer's largest error, from the port's own input to it: "+
			"✓ matches, ✗ differs, ? is not checked, · is not in the dump.")
	}
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(words.Plain(part), ".") + "."
	}
	return strings.Join(parts, " ")
}

// Picture implements Pictured.
func (v *Alive) Picture() (Picture, error) {
	if v.source == nil {
		return Picture{}, cmp.Or(v.err, errors.New("the layer is still being computed"))
	}
	name := strings.TrimSuffix(v.net.Name, filepath.Ext(v.net.Name)) + "-" + string(v.shown.view)
	return Drawn(name, v.source, v.display.Cursor()), nil
}

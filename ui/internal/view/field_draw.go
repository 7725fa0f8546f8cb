package view

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Draw implements View.
func (v *Field) Draw(c canvas.Canvas, _ bool) {
	const frameAndHeading = 3
	rows := max(c.Height()/3-frameAndHeading, 2)
	if v.net.IsModel() {
		rows = max(c.Height()*2/5-frameAndHeading+1, 2)
	}
	table, rest := c.SplitY(min(len(v.net.Levels), rows) + frameAndHeading)
	v.drawTable(table)
	v.placements = nil
	lines := widget.Wrap(c.Width()-2, v.explanation()...)
	planes, text := rest.SplitY(max(rest.Height()-max(len(lines), 2), 0))
	if v.err == nil {
		v.drawPlanes(planes)
	} else {
		text = rest
	}
	widget.DrawLines(text, 1, 0, lines)
}

// drawTable lists the levels around the chosen one.
func (v *Field) drawTable(c canvas.Canvas) {
	t, levels, isModel := v.theme, v.net.Levels, v.net.IsModel()
	count := min(max(c.Height()-3, 1), len(levels))
	v.firstRow = min(max(v.firstRow, v.level+1-count), v.level, len(levels)-count)
	heading := widget.Texts(t.Muted, "  layer", "", "output", "field", "stride", "pad", "mult-adds", "params")
	// Every row is laid out, so that the columns stand still while it scrolls.
	rows, labels := [][]widget.Line{heading}, make([]widget.Span, len(levels))
	for i, l := range levels {
		style, figure, mark := t.Text, t.Strong, " "
		if i == v.level {
			style, figure, mark = t.Focus, t.Focus, "▸"
		}
		label, shape, adds := cmp.Or(l.Op, l.Name), "?", ""
		if l.Shape != nil {
			shape = l.Shape.String()
		}
		if l.Work > 0 {
			adds = amount(l.Work)
		}
		number := fmt.Sprintf("%s%*d ", mark, len(strconv.Itoa(len(levels)-1)), i)
		labels[i] = widget.Span{Text: number + label, Style: style}
		row := []widget.Line{nil, nil, widget.Text(style, "%s", shape)}
		for k, figures := range l.Field.Sides() {
			switch {
			case l.Field.Why != "":
				row = append(row, widget.Text(t.Warning, "?"))
			case l.Field.Global != "" && k == 0:
				row = append(row, widget.Text(figure, "%s", sides(figures)).Add(t.Warning, "*"))
			default:
				row = append(row, widget.Text(figure, "%s", sides(figures)))
			}
		}
		rows = append(rows, append(row, widget.Text(style, "%9s", adds), widget.Text(style, "%7s", brief(l.Parameters))))
	}
	v.fillNames(rows, labels, c.Width())
	panel := widget.Panel{Title: "Stack", Focused: v.inTable}
	work, parameters := v.net.Totals()
	panel.Subtitle = fmt.Sprintf("%s, %s multiply-adds, %s parameters",
		words.Plural(len(levels)-1, "layer"), amount(work), amount(parameters))
	panel.Foot = v.modeLabel()
	if isModel {
		panel.Title = v.net.Graph.Format
	}
	if v.net.Name != "" {
		panel.Title += ": " + v.net.Name
	} else if v.Unsaved() {
		panel.Title += ", not saved"
	}
	if below := len(levels) - v.firstRow - count; below > 0 {
		panel.Corner = widget.Text(t.Muted, "%d more ↓", below)
	}
	inside, lines := panel.Draw(c, t), widget.Table(3, rows...)
	for gap := 2; gap > 0 && widget.Widest(lines) > inside.Width(); gap-- {
		lines = widget.Table(gap, rows...)
	}
	lines[0].Draw(inside, 0, 0)
	v.table = inside.Sub(0, 1, inside.Width(), count).Bounds()
	widget.DrawLines(inside, 0, 1, lines[1+v.firstRow:][:count])
}

// fillNames gives the room that the figures leave to the table's first two columns: each layer's operator,
// and its name in a model or a printout.
func (v *Field) fillNames(rows [][]widget.Line, labels []widget.Span, width int) {
	const frameAndMargin, least = 3, 8
	spare := func() int { return width - frameAndMargin - widget.Widest(widget.Table(1, rows...)) }
	room := max(spare()+rows[0][0].Width(), 2*least)
	if v.net.IsModel() {
		room = max(width/8, 12) + 2 + len(strconv.Itoa(len(labels)-1))
	}
	for i, label := range labels {
		rows[1+i][0] = widget.Text(label.Style, "%s", ansi.Truncate(label.Text, room, "…"))
	}
	room = min(width*3/4-50, spare())
	for i, l := range v.net.Levels {
		switch {
		case v.net.IsModel():
			rows[1+i][1] = widget.Text(v.theme.Muted, "%s", tail(l.Name, max(room, 1)))
		case i > 0 && room >= least:
			rows[1+i][1] = widget.Text(v.theme.Muted, "%s", tail(v.net.Stack.Layers[i-1].Path, room))
		}
	}
}

func (v *Field) modeLabel() widget.Line {
	t := v.theme
	line := widget.Text(t.Key, "m")
	for mode, name := range field.Modes {
		line = line.Add(t.Text, " ")
		if field.Mode(mode) == v.mode {
			line = line.Add(t.Selected, "[%s]", name)
		} else {
			line = line.Add(t.Muted, "%s", name)
		}
	}
	return line
}

// tail keeps the end of a name, where those of a model's layers differ.
func tail(name string, width int) string {
	if runes := []rune(name); len(runes) > width {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return name
}

// sides writes a figure for each axis.
func sides(figures []float64) string {
	var texts []string
	for _, x := range figures {
		texts = append(texts, strconv.FormatFloat(math.Round(x*1e4)/1e4+0, 'f', -1, 64))
	}
	return strings.Join(texts, "x")
}

// amount writes a count in at most nine columns.
func amount(n float64) string {
	switch {
	case n < 1e7:
		return words.Count(int64(n))
	case n < 1e9:
		return fmt.Sprintf("%.1f M", n/1e6)
	case n < 1e12:
		return fmt.Sprintf("%.2f G", n/1e9)
	}
	return fmt.Sprintf("%.2g", n)
}

// brief writes a count of parameters in at most seven columns, and 0 as nothing.
func brief(n float64) string {
	switch {
	case math.IsNaN(n):
		return "?"
	case n == 0:
		return ""
	case n >= 1e6 && n < 1e7:
		return fmt.Sprintf("%.2f M", n/1e6)
	}
	return amount(n)
}

func pathCount(n float64) string {
	if n == 1 {
		return "1 path"
	}
	return amount(n) + " paths"
}

// explanation says in words what the planes show of the chosen level.
func (v *Field) explanation() []widget.Line {
	t, l := v.theme, v.net.Levels[v.level]
	if v.err != nil {
		return []widget.Line{widget.Text(t.Strong, "%s", l.Name), widget.Text(t.Warning, "%s", words.Plain(v.err.Error()))}
	}
	at := v.cursor(v.level)
	plane, cell := v.planes[v.level], "Cell "+words.List(at[:])+" of "+l.Name
	share := float64(plane.Cells()) / float64(l.Size[0]) / float64(l.Size[1])
	var fact, guide string
	switch {
	case v.net.IsModel() && v.mode == field.Trace && l.Field.Why == "":
		fact, guide = boxStory(l, at, v.net.Levels[0].Size[0] == 1)
	case v.mode == field.Trace:
		fact, guide = v.traceStory()
	case v.mode == field.Uses:
		fact = fmt.Sprintf("%s is on %s; the most is %s.", cell, pathCount(plane.At(at[0], at[1])), amount(plane.Max()))
		guide = fmt.Sprintf("How often layer %d uses each cell: · never, ░▒▓█ seldom to most.", v.net.Deepest())
	case v.mode == field.Overlap:
		fact = fmt.Sprintf("%s sums %s; the most is %s.", cell, pathCount(plane.At(at[0], at[1])), amount(plane.Max()))
		guide = "Paths from the input to each cell: · none, ░▒▓█ few to most."
	case v.mode == field.Padding:
		fact = fmt.Sprintf("Padding has touched about %.0f%% of %s.", 100*share, l.Name)
		guide = "■ depends on padding, of its own layer or of an earlier one."
	default:
		fact = fmt.Sprintf("The mask covers %s of the %s of %s.", amount(float64(plane.Cells())),
			words.Plural(l.Size[0]*l.Size[1], "cell"), l.Name)
		guide = "■ depends on a painted input. x paints or clears the input under the cursor."
	}
	lines := []widget.Line{widget.Text(t.Strong, "%s", fact), widget.Text(t.Muted, "%s", guide)}
	switch {
	case l.Field.Why != "":
		lines[1] = widget.Text(t.Warning, "? No formula gives its field: %s.", words.Plain(l.Field.Why))
	case l.Field.Global != "" && (v.mode != field.Trace || !v.net.IsModel()):
		lines = append(lines, widget.Text(t.Muted, "* Besides, %s.", words.Plain(l.Field.Global)))
	}
	// The input has room for what was assumed, since it has little else to say.
	if assumed := v.net.Stack.Assumed; len(assumed) > 0 && v.level == 0 {
		lines[1] = widget.Text(t.Warning, "%s", strings.Join(assumed, " "))
	} else if len(assumed) > 0 {
		lines = append(lines, widget.Text(t.Warning, "A printout leaves things out. The input's row says what was assumed."))
	}
	return lines
}

// boxStory says where the field of a model's cell lies.
func boxStory(l field.Level, at ops.HW, oneRow bool) (fact, guide string) {
	first, last := l.Box(at)
	kind, guide := "field", l.Name
	if l.Field.Global != "" {
		kind, guide = "local field", "* Besides, "+words.Plain(l.Field.Global)+"."
	}
	spans := fmt.Sprintf("columns %.0f to %.0f", first[1], last[1])
	if !oneRow || first[0] != last[0] {
		spans = fmt.Sprintf("rows %.0f to %.0f, %s", first[0], last[0], spans)
	}
	if depth := l.Field.Depth; depth != nil {
		spans += fmt.Sprintf(", and a depth of %g", depth.Size)
	}
	return fmt.Sprintf("The %s of cell %s spans %s.", kind, words.List(at[:]), spans), guide
}

// traceStory relates the selected cell to the chosen level. If that is its own,
// it takes the input, or from the input the last level.
func (v *Field) traceStory() (fact, guide string) {
	other, verb := v.level, "depends on"
	if other == v.origin {
		other = 0
		if v.origin == 0 {
			other = len(v.net.Levels) - 1
		}
	}
	if other > v.origin {
		verb = "reaches"
	}
	paths := v.planes[other]
	fact = fmt.Sprintf("Cell %s of %s %s %s of %s", words.List(v.cell[:]), v.net.Levels[v.origin].Name, verb,
		words.Plural(paths.Cells(), "cell"), v.net.Levels[other].Name)
	first, last, found := paths.Bounds()
	if !found {
		return fact + ".", "No path joins them."
	}
	box := ops.HW{last[0] - first[0] + 1, last[1] - first[1] + 1}
	fact += fmt.Sprintf(": %v from %s.", box, words.List(first[:]))
	if box[0]*box[1] > paths.Cells() {
		return fact, fmt.Sprintf("That box has %s, which no path joins to the cell.",
			words.Plural(box[0]*box[1]-paths.Cells(), "hole"))
	}
	if v.level == 0 || v.net.IsModel() {
		return fact, "Each marked cell is on a path. The arrows select an input; ] steps forward."
	}
	l, before := v.net.Levels[v.level], v.net.Levels[v.level-1].Field
	if v.net.HasPhases(v.level) && l.Field.Why == "" {
		return fact, fmt.Sprintf("After upsampling, the fields of cells may differ; the widest is %g rows.", l.Field.Size[0])
	}
	layer := v.net.Stack.Layers[v.level-1]
	reach := (layer.Window[0] - 1) * max(layer.Dilation[0], 1)
	if !layer.Op.Has("window") || layer.From != "" || l.Field.Why != "" ||
		l.Field.Size[0] != before.Size[0]+float64(reach)*before.Stride[0] {
		return fact, "Each marked cell is on a path."
	}
	return fact, fmt.Sprintf("Field = prior field %g + (window %d − 1) · prior stride %g = %g rows.",
		before.Size[0], reach+1, before.Stride[0], l.Field.Size[0])
}

package view

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func init() {
	register(Kind{Name: "Transposed", Order: 70, Ops: []string{"conv_transpose2d"}, New: func(host Host) View {
		v := &transposed{}
		v.init(host, v.arrangeTransposed)
		v.relate = v.relateTransposed
		v.at = []int{0, 0, 2, 2} // where the example's first four stamps overlap
		return v
	}})
}

// transposed shows a transposed convolution both ways: what adds into the
// selected output, and the stamp that the input under the cursor leaves.
type transposed struct{ window }

// stamping says that the stamp, not the selected output, has the colours and the explanation.
func (v *transposed) stamping() bool { return v.focus == &v.input }

func (v *transposed) arrangeTransposed() {
	s, theme := v.scene, v.host.Theme
	input, kernel := s.Tensors["input"], s.Tensors["kernel"]
	v.input.show("Input", input, []int{v.at[0], v.channel(), 0, 0})
	v.kernel.show("Kernel", kernel, []int{v.channel(), v.at[1] % kernel.Shape[1], 0, 0})
	v.input.editable, v.kernel.editable, v.panes = true, true, []*pane{&v.input, &v.kernel}
	v.labelChannel()
	if s.Geometry.Filters > 1 {
		v.kernel.foot = widget.Text(theme().Muted, "filter %d", v.at[1])
	}
	if bias := s.Tensors["bias"]; bias != nil {
		v.arrangeBias(bias)
		v.panes = append(v.panes, &v.bias)
	}
	v.panes = append(v.panes, &v.output)

	sources, used := map[image.Point]int{}, map[int]bool{}
	var span image.Rectangle
	for _, term := range v.terms[v.channel()] {
		at := lastTwo(s.Logical(term.At), 0)
		sources[at], used[v.link(term)] = v.link(term), true
		span = span.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
	}
	if !span.Empty() {
		v.follow(&v.input, span.Min, span)
	}
	v.input.MoveTo(v.input.Cursor)
	v.input.Cell = func(at image.Point) widget.Cell {
		cell := valueCell(theme(), input, v.input.offset(at))
		if link, ok := sources[at]; ok && !v.stamping() && v.aside == nil {
			cell = linked(theme(), cell, link)
		}
		return cell
	}
	v.kernel.Cell = func(at image.Point) widget.Cell {
		cell := valueCell(theme(), kernel, v.kernel.offset(at))
		if link := v.tapLink(at); used[link] && v.aside == nil || v.stamping() {
			cell = linked(theme(), cell, link)
		}
		return cell
	}
	v.arrangeStamp()
}

// arrangeStamp marks the outputs that the input under the cursor adds to.
func (v *transposed) arrangeStamp() {
	rows, top, bottom := v.stampAlong(0, v.input.Cursor.Y)
	cols, left, right := v.stampAlong(1, v.input.Cursor.X)
	if v.stamping() && len(rows) > 0 && len(cols) > 0 {
		v.follow(&v.output, image.Pt(left, top), image.Rect(left, top, right, bottom))
	}
	v.output.Cell = func(at image.Point) widget.Cell {
		t := v.host.Theme()
		cell := valueCell(t, v.scene.Output, v.output.offset(at))
		p, onRow := rows[at.Y]
		q, onCol := cols[at.X]
		switch stamped := onRow && onCol; {
		case stamped && v.stamping():
			return linked(t, cell, v.tapLink(image.Pt(q, p)))
		case v.stamping():
			return cell
		case stamped:
			cell.Mark = widget.Mark{'(', ')'}
		}
		return v.markOutput(cell, at)
	}
}

// stampAlong returns the tap that falls on each output of an axis, and the range of those outputs.
func (v *transposed) stampAlong(axis, input int) (taps map[int]int, from, to int) {
	a := v.scene.Axes[axis]
	taps, from = map[int]int{}, a.Out
	for tap := range a.Window {
		if o, exists := a.Target(input, tap); exists {
			taps[o], from, to = tap, min(from, o), o+1
		}
	}
	return taps, from, to
}

// stamper names the input under the cursor, as in x[0,0,1,2].
func (v *transposed) stamper() string { return v.input.cellName("x") }

func (v *transposed) Draw(c canvas.Canvas, focused bool) {
	s := story{explain: v.explainGather, facts: append(v.sizeFacts(), v.workFact("multiply-add")), guide: []string{
		"Each input stamps itself times the kernel onto the output, a stride from its neighbour's stamp, and overlaps add up. " +
			"The [bracketed] inputs reach the selected output. Press tab to move a stamp.",
		"size = (input − 1) · stride + window − padding before − padding after + output_padding, " +
			"where the window spans (taps − 1) · dilation + 1 cells. Padding crops the output.",
		"If the stride does not divide the kernel's size, some outputs get more stamps than others: the checkerboard in generated pictures.",
	}}
	v.heading = ""
	if v.stamping() {
		v.heading, s.explain = "stamp of "+v.stamper(), v.explainStamp
	}
	v.draw(c, focused, s)
}

func (v *transposed) explainGather(room image.Point) []widget.Line {
	note := widget.Text(v.host.Theme().Muted, "(Parentheses) mark the stamp of %s.", v.stamper())
	if len(v.channels) == 0 {
		note = widget.Text(v.host.Theme().Text, "No stamp reaches this output: it holds the bias, or 0.")
	}
	return append(v.explainSum(room.Sub(image.Pt(0, 1))), note)
}

// explainStamp writes where each tap adds, laid out like the kernel.
func (v *transposed) explainStamp(image.Point) []widget.Line {
	const mostTaps = 11 // along an axis
	t, from := v.host.Theme(), v.input.Cursor
	x := v.input.tensor.Data.Float(v.input.offset(from))
	rows := make([][]widget.Line, min(v.kernel.Size.Y, mostTaps))
	for p := range rows {
		for q := range min(v.kernel.Size.X, mostTaps) {
			i, onRow := v.scene.Axes[0].Target(from.Y, p)
			j, onCol := v.scene.Axes[1].Target(from.X, q)
			item, tap := widget.Text(t.Faint, "cropped"), image.Pt(q, p)
			if onRow && onCol {
				term := ref.Term{Source: v.input.index(from), Weight: v.kernel.index(tap), X: x, W: v.kernel.tensor.Data.Float(v.kernel.offset(tap))}
				item = widget.Text(t.Muted, "y[%d,%d] += ", i, j).Add(t.LinkText(v.tapLink(tap)), "%s", v.product(term))
			}
			rows[p] = append(rows[p], item)
		}
	}
	lines := widget.Table(3, rows...)
	if rest := v.kernel.Size.X*v.kernel.Size.Y - len(rows)*len(rows[0]); rest > 0 {
		lines = append(lines, widget.Text(t.Muted, "and %s", words.Plural(rest, "more tap")))
	}
	return lines
}

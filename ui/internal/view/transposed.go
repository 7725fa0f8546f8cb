package view

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newTransposed(host Host) View {
	v := &transposed{}
	v.init(host, v.arrangeTransposed, v.relateWindow)
	v.at = []int{0, 0, 2, 2} // where the example's first four stamps overlap
	return v
}

// transposed shows a transposed convolution both ways: what adds into the
// selected output, and the stamp that the input under the cursor leaves.
type transposed struct{ window }

// stamping says that the stamp, not the selected output, has the colours and the explanation.
func (v *transposed) stamping() bool { return v.focus == &v.input && v.meetsSlice() }

func (v *transposed) arrangeTransposed() {
	v.arrangeWindow()
	v.input.MoveTo(v.input.Cursor)
	s, from := v.scene, v.input.Cursor
	span, stamp := s.Reached(s.Stamp(0, from.Y), s.Stamp(1, from.X))
	if v.stamping() {
		v.input.marks = explain.Marks{}
		v.highlight(&v.kernel, func(at image.Point) (int, bool) { return s.Link(at), true })
		if !span.Empty() {
			v.follow(&v.output, span.Min, span)
		}
	}
	v.output.Cell = func(at image.Point) widget.Cell {
		t := v.theme
		cell := valueCell(t, s.Output, v.output.offset(at))
		switch link, stamped := stamp(at); {
		case stamped && v.stamping():
			return linked(t, cell, link)
		case v.stamping():
			return cell
		case stamped && v.meetsSlice():
			cell.Mark = widget.Copy
		}
		return v.markOutput(cell, at)
	}
}

func (v *transposed) Draw(c canvas.Canvas, focused bool) {
	s := story{explain: v.explainGather, facts: append(v.sizeFacts(), v.workFact("multiply-add")), guide: []string{
		"Each input stamps itself times the kernel onto the output, a stride from its neighbour's stamp, " +
			"and overlaps add up. The [bracketed] inputs reach the selected output. Press tab to move a stamp.",
		"size = (input − 1) · stride + window − padding before − padding after + output_padding, " +
			"where the window spans (taps − 1) · dilation + 1 cells. Padding crops the output.",
		"If the stride does not divide the kernel's size, some outputs get more stamps than others: " +
			"the checkerboard in generated pictures.",
	}}
	s.guide[0], v.heading = v.withSliceGuide(s.guide[0]), ""
	if v.stamping() {
		v.heading, s.explain = "stamp of "+v.input.cellName("x"), v.explainStamp
	}
	v.draw(c, focused, s)
}

func (v *transposed) explainGather(room image.Point) []widget.Line {
	note := widget.Text(v.theme.Muted, "(Parentheses) mark the stamp of %s.", v.input.cellName("x"))
	if len(v.trace.Terms) == 0 {
		note = widget.Text(v.theme.Text, "No stamp reaches this output: it holds the bias, or 0.")
	}
	return append(v.explainSum(room.Sub(image.Pt(0, 1))), note)
}

// explainStamp writes where each tap adds, laid out like the kernel.
func (v *transposed) explainStamp(image.Point) []widget.Line {
	const mostTaps = 11 // along an axis
	t, from := v.theme, v.input.Cursor
	rows := make([][]widget.Line, min(v.kernel.Size.Y, mostTaps))
	for p := range rows {
		for q := range min(v.kernel.Size.X, mostTaps) {
			i, onRow := v.scene.Axes[0].Target(from.Y, p)
			j, onCol := v.scene.Axes[1].Target(from.X, q)
			item := widget.Text(t.Faint, "cropped")
			if onRow && onCol {
				item = v.use(image.Pt(j, i), image.Pt(q, p), from)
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

package view

import (
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/display"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// window is the board of an operator with a window. It knows no operator, and draws the planes that it is given.
type window struct {
	board
	input, kernel, bias pane
	// The slices on either side of the input's and the kernel's, under a window of three axes.
	inputSlices, kernelSlices spares
	overOutput                []*pane // other panes with a cell for each output
}

func (w *window) channel() int {
	first, count := w.scene.Reads(w.at)
	return first + min(w.depth, count-1)
}

func (w *window) convolves() bool { return w.scene.Operator.Is(catalog.Convolution) }

// arrangeWindow sets up the input, the kernel and the bias if there are any, and the output.
func (w *window) arrangeWindow() {
	s := w.scene
	w.followSlice()
	w.panes = w.showSlices(&w.input, &w.inputSlices, "Input", s.Input(0))
	if s.Geometry.Channels > 1 {
		if _, count := s.Reads(w.at); count > 1 {
			w.input.foot = widget.Text(w.theme.Key, "{} ")
		}
		w.input.foot = w.input.foot.Add(w.theme.Muted, "channel %d of %d", w.channel(), s.Geometry.Channels)
	}
	w.inset = nil
	if w.convolves() && s.Geometry.Channels*s.Geometry.Filters > 1 {
		w.inset = w.drawWiring
	}
	if kernel, ok := s.Find(catalog.Weights); ok {
		w.panes = append(w.panes, w.showSlices(&w.kernel, &w.kernelSlices, "Kernel", kernel)...)
		if s.Geometry.Filters > 1 {
			w.kernel.foot = widget.Text(w.theme.Muted, "filter %d", w.at[1])
		}
	}
	if bias, ok := s.Find(catalog.Bias); ok {
		w.arrangeBias(s.Tensors[bias.Name])
		w.panes = append(w.panes, &w.bias)
	}
	w.panes = append(w.panes, &w.output)
}

// arrangeBias stands the bias upright, a row for each filter.
func (w *window) arrangeBias(bias *scene.Tensor) {
	p := &w.bias
	p.show("Bias", bias, nil)
	p.editable, p.list, p.Size = true, true, image.Pt(1, bias.Shape[0])
	p.index = func(at image.Point) []int { return []int{at.Y} }
	w.follow(p, image.Pt(0, w.at[1]), image.Rectangle{})
	p.Cell = func(at image.Point) widget.Cell { return valueCell(w.theme, bias, at.Y) }
	p.bracket(image.Pt(0, w.at[1]))
}

// drawWiring maps the channels, with the selected filter marked.
func (w *window) drawWiring(c canvas.Canvas) {
	source, d := views.NewWiring(w.scene.Subject), display.Display{Theme: w.theme}
	d.Show(source, source.Find(w.at))
	d.Draw(widget.Panel{Title: "Wiring", Corner: widget.Text(w.theme.Key, "#")}.Draw(c, w.theme), false)
}

// Keys adds those of the terms and the channels.
func (w *window) Keys() keys.Table {
	return append(w.board.Keys(), w.termKey(), w.depthKey("input channel"))
}

// sizeFacts gives the size formula with its numbers: once if it holds for rows and columns.
func (w *window) sizeFacts() []widget.Line {
	t, rows, cols := w.theme, w.scene.Axes[0], w.scene.Axes[1]
	formula := func(name string, a ref.Axis) widget.Line {
		return widget.Text(t.Muted, "%s = ", name).Add(t.Text, "%s = ", explain.SizeFormula(a)).Add(t.Strong, "%d", a.Out)
	}
	if w.oneAxis() {
		return []widget.Line{formula("length", cols)}
	}
	deep := w.scene.Deep
	same := func(a ref.Axis) bool { return explain.SizeFormula(a) == explain.SizeFormula(rows) }
	if same(cols) && (deep == nil || same(*deep)) {
		return []widget.Line{formula("size", rows)}
	}
	if deep != nil {
		return []widget.Line{formula("D", *deep), formula("H", rows), formula("W", cols)}
	}
	if max(rows.Dilation, cols.Dilation) > 1 { // Two spans would not fit one line.
		return []widget.Line{formula("H", rows), formula("W", cols)}
	}
	return []widget.Line{append(formula("H", rows).Add(t.Text, "  "), formula("W", cols)...)}
}

// workFact says what the padding came to, and how much there is to do.
func (w *window) workFact(unit string) widget.Line {
	rows, cols := w.scene.Axes[0], w.scene.Axes[1]
	text := fmt.Sprintf("padding: top %d, bottom %d, left %d, right %d", rows.Before, rows.After, cols.Before, cols.After)
	if w.oneAxis() {
		text = fmt.Sprintf("padding: left %d, right %d", cols.Before, cols.After)
	}
	if deep := w.scene.Deep; deep != nil {
		text = strings.Replace(text, "top", fmt.Sprintf("front %d, back %d, top", deep.Before, deep.After), 1)
	}
	return widget.Text(w.theme.Muted, "%s; %s", text, words.Plural(int64(catalog.Work(w.scene.Case)), unit))
}

const sizeGuide = "size = ⌊(input + padding before + padding after − window) / stride⌋ + 1, " +
	"where the window spans (taps − 1) · dilation + 1 cells."

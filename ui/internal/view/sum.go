package view

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// maxWritten is the most terms of one channel that a sum writes out.
const maxWritten = 128

// explainSum writes out a weighted sum and the steps after it. It takes the
// fullest form that fits: every channel or the one in sight, its terms shaped
// like the window or run together.
func (w *window) explainSum(room image.Point) (lines []widget.Line) {
	if len(w.channels) == 0 {
		return w.steps(w.trace.Steps, room)
	}
	steps := slices.Clone(w.trace.Steps)
	total := widget.Text(w.host.Theme().Text, " = ")
	if i := slices.IndexFunc(steps, func(s ref.Step) bool { return s.Name == "sum" }); i >= 0 {
		total, steps = total.Add(w.host.Theme().Strong, "%s", number(steps[i].Value, 7)), steps[i+1:]
	}
	if !w.input.tensor.Spec.DType.IsFloat() {
		total = total.Add(w.host.Theme().Focus, " accumulator")
	}
	choices := [][]int{{w.channel()}}
	if len(w.channels) > 1 && len(w.channels) <= room.Y {
		choices = [][]int{w.channels, {w.channel()}}
	}
	for _, channels := range choices {
		for _, shaped := range []bool{true, false} {
			lines = w.products(channels, shaped, total, room.X)
			lines = append(lines, w.steps(steps, room.Sub(image.Pt(0, len(lines))))...)
			if len(lines) <= room.Y && widget.Widest(lines) <= room.X {
				return lines
			}
		}
	}
	return lines
}

// products writes the terms of some channels, and ends with the total of all.
func (w *window) products(channels []int, shaped bool, total widget.Line, width int) (lines []widget.Line) {
	t, written := w.host.Theme(), 0
	var rows [][]widget.Line
	for _, channel := range channels {
		terms := w.terms[channel]
		for i, term := range terms[:min(len(terms), maxWritten)] {
			if i == 0 || shaped && term.Tap[0] != terms[i-1].Tap[0] {
				rows = append(rows, nil)
				label := widget.Line(nil)
				if len(w.channels) > 1 {
					if i == 0 {
						label = widget.Text(t.Muted, "channel %d", channel)
					}
					rows[len(rows)-1] = []widget.Line{label}
				}
			}
			sign := "+ "
			if written++; written == 1 {
				sign = "  "
			}
			item := append(widget.Text(t.Faint, "%s", sign), w.written(term, w.product(term))...)
			rows[len(rows)-1] = append(rows[len(rows)-1], item)
		}
	}
	if shaped {
		lines = widget.Table(1, rows...)
	} else {
		for _, row := range rows {
			lines = append(lines, widget.Flow(width, 1, row...)...)
		}
	}
	if rest := len(w.trace.Terms) - written; rest > 0 {
		total = append(widget.Text(t.Muted, " + %s", words.Plural(rest, "more term")), total...)
	}
	last := len(lines) - 1
	return append(lines[:last], widget.Flow(width, 0, lines[last], total)...)
}

// product writes input·weight, each less its zero point.
func (w *window) product(term ref.Term) string {
	factor := func(v float64, zero int32) string {
		text := number(v, 4)
		if zero != 0 {
			return "(" + text + strings.Replace(fmt.Sprintf("%+d", -zero), "-", "−", 1) + ")"
		} else if v < 0 {
			return "(" + text + ")"
		}
		return text
	}
	zero := w.input.tensor.Spec.Quantization.ZeroPointOf(0)
	x := factor(term.X, zero)
	if term.Source == nil {
		x = "pad"
	}
	if term.Weight == nil {
		return x
	}
	return x + "·" + factor(term.W, w.kernel.tensor.Spec.Quantization.ZeroPointOf(w.at[1]))
}

// steps writes a trace's steps: a line each, or side by side if room is short.
func (b *board) steps(steps []ref.Step, room image.Point) []widget.Line {
	t := b.host.Theme()
	var rows [][]widget.Line
	var items []widget.Line
	for _, step := range steps {
		name := widget.Text(t.Focus, "%s", step.Name)
		formula := widget.Text(t.Text, "%s", step.Formula).Add(t.Faint, " → ").Add(t.Strong, "%s", number(step.Value, 7))
		rows, items = append(rows, []widget.Line{name, formula}), append(items, append(name.Add(t.Text, " "), formula...))
	}
	if len(steps) <= room.Y {
		return widget.Table(2, rows...)
	}
	return widget.Flow(room.X, 3, items...)
}

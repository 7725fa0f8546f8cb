package view

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// termMark stands around the current term in the input, the kernel and the sum.
var termMark = widget.Mark{'>', '<'}

// lastTerm is the last term of an output, however many its trace turns out to have.
const lastTerm = math.MaxInt

// stepper walks through the terms of the selected output, in the order in which the sum is written.
type stepper struct {
	byTerm  bool
	term    int
	ordered []ref.Term
	totals  []float64 // totals[i] is the result of the terms before i
}

func (w *window) seeksLargest() bool {
	_, ok := w.scene.Case.Op.(*ops.MaxPool2D)
	return ok
}

// worth returns what a term brings to the total.
func (w *window) worth(term ref.Term) float64 {
	x := 0.0
	switch kernel := w.scene.Tensors["kernel"]; {
	case kernel != nil:
		if term.Source != nil {
			x = term.X - float64(w.scene.Tensors["input"].Spec.Quantization.ZeroPointOf(0))
		}
		return x * (term.W - float64(kernel.Spec.Quantization.ZeroPointOf(w.scene.Logical(w.trace.At)[1])))
	case term.Source == nil && w.seeksLargest():
		x = math.Inf(-1)
	case term.Source == nil:
	case w.scene.Tensors["mask"] == nil:
		x = term.X
	case term.X != 0:
		x = 1
	}
	return x
}

// tally orders a new trace's terms and finds their running totals.
func (w *window) tally() {
	total, largest := 0.0, w.seeksLargest()
	if largest {
		total = math.Inf(-1)
	}
	w.totals = []float64{total}
	for _, channel := range w.channels {
		w.ordered = append(w.ordered, w.terms[channel]...)
	}
	for _, term := range w.ordered {
		if largest {
			total = max(total, w.worth(term))
		} else {
			total += w.worth(term)
		}
		w.totals = append(w.totals, total)
	}
}

// current returns the place of the current term, if the cursor is on one.
func (w *window) current() (place int, ok bool) {
	return min(w.term, len(w.ordered)-1), w.byTerm && len(w.ordered) > 0 && (w.focus == &w.output || w.focus == nil)
}

// seekTerm brings the current term's input channel into sight.
func (w *window) seekTerm() {
	if !w.byTerm || w.trace == nil {
		return
	}
	if w.ordered == nil {
		w.tally()
	}
	if place, ok := w.current(); ok && len(w.ordered[place].At) == 4 {
		w.depth = w.scene.Logical(w.ordered[place].At)[1] - w.channels[0]
	}
}

// stepTerm moves by one term, and reports false if that leaves the output.
func (w *window) stepTerm(step int) bool {
	place, ok := w.current()
	if w.term = place + step; ok && w.term >= 0 && w.term < len(w.ordered) {
		return true
	}
	w.term = 0
	if step < 0 {
		w.term = lastTerm
	}
	return false
}

func (w *window) termKey() keys.Binding {
	return keys.Action("", "step by term or output", func() {
		w.byTerm, w.term, w.focus = !w.byTerm, 0, &w.output
		w.refresh()
	}, ";")
}

// relateTerm marks the current term's input and weight, and says what it does to the total.
func (w *window) relateTerm() {
	t, other := w.host.Theme(), "term"
	if w.byTerm {
		other = "output"
	}
	w.hint = widget.Text(t.Key, ";").Add(t.Muted, " step by %s", other)
	place, ok := w.current()
	if !ok {
		return
	}
	term := w.ordered[place]
	point := func(p *pane, cell image.Point) {
		plain := p.Cell
		p.MoveTo(cell)
		p.Cell = func(at image.Point) widget.Cell {
			c := plain(at)
			if at == cell {
				c.Mark, c.Style = termMark, t.Selected
			}
			return c
		}
	}
	point(&w.input, lastTwo(w.scene.Logical(term.At), 0).Sub(w.input.Origin))
	before, worth, after := number(w.totals[place], 7), number(w.worth(term), 7), number(w.totals[place+1], 7)
	line := widget.Text(t.Focus, "term %d of %d", place+1, len(w.ordered)).Add(t.LinkText(w.link(term)), "  %s", w.product(term))
	if term.Weight != nil {
		point(&w.kernel, w.facing(image.Pt(term.Tap[1], term.Tap[0])))
		line = line.Add(t.Text, " = %s", worth)
	}
	if w.seeksLargest() {
		line = line.Add(t.Muted, "  largest so far ")
	} else if size, negative := strings.CutPrefix(worth, "-"); negative {
		line = line.Add(t.Muted, "  running total ").Add(t.Text, "%s − %s = ", before, size)
	} else {
		line = line.Add(t.Muted, "  running total ").Add(t.Text, "%s + %s = ", before, size)
	}
	w.preface = line.Add(t.Strong, "%s", after)
}

// written writes a term of the sum in its link's colour. The current one is
// marked, and those still to come are faint.
func (w *window) written(term ref.Term, text string) widget.Line {
	t := w.host.Theme()
	place, ok := w.current()
	if !ok {
		return widget.Text(t.LinkText(w.link(term)), "%s", text)
	}
	switch order := slices.Compare(w.scene.Logical(term.At), w.scene.Logical(w.ordered[place].At)); {
	case order == 0:
		return widget.Text(t.Selected, "%c%s%c", termMark[0], text, termMark[1])
	case order > 0:
		return widget.Text(t.Faint, " %s ", text)
	}
	return widget.Text(t.LinkText(w.link(term)), " %s ", text)
}

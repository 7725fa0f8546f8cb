package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// window is the board of an operator that slides a window over its input. It
// knows no operator: the padding comes from ref's axes, and the taps from its trace.
type window struct {
	board
	input, kernel, bias pane
	depth               int // which of the channels that the output reads is in sight

	indexed *ref.Trace
	// terms holds the trace's terms by input channel, in the order of channels.
	terms    map[int][]ref.Term
	channels []int

	stepper
	flipped    bool    // the kernel is turned by 180° before use
	overOutput []*pane // other panes with a cell for each output
}

func (w *window) init(host Host, arrange func()) {
	w.board.init(host, func() {
		w.sortTerms()
		w.seekTerm()
		arrange()
	})
	w.relate, w.within = w.relateWindow, w.stepTerm
}

// reads returns the input channels that the selected output reads.
func (w *window) reads() (first, count int) {
	g := w.scene.Geometry
	if len(w.at) < 4 {
		return 0, 1
	}
	count = g.Channels / g.Groups
	if len(w.channels) > 0 {
		return w.channels[0], count
	}
	return w.at[1] / (g.Filters / g.Groups) * count, count
}

func (w *window) channel() int {
	first, count := w.reads()
	return first + min(w.depth, count-1)
}

// sortTerms runs once for each trace, so that a frame need not visit every term.
func (w *window) sortTerms() {
	if w.indexed == w.trace {
		return
	}
	w.indexed, w.terms, w.channels, w.ordered = w.trace, map[int][]ref.Term{}, nil, nil
	if w.trace == nil {
		return
	}
	for _, term := range w.trace.Terms {
		channel := 0
		if len(term.At) == 4 {
			channel = w.scene.Logical(term.At)[1]
		}
		if w.terms[channel] == nil {
			w.channels = append(w.channels, channel)
		}
		w.terms[channel] = append(w.terms[channel], term)
	}
}

// link numbers a tap, for its colour.
func (w *window) link(term ref.Term) int { return term.Tap[0]*w.scene.Axes[1].Window + term.Tap[1] }

// arrangeWindow sets up the input, and the kernel and the bias if there are any.
func (w *window) arrangeWindow(title string, input *scene.Tensor) {
	w.arrangeInput(title, input)
	w.panes = []*pane{&w.input}
	if kernel := w.scene.Tensors["kernel"]; kernel != nil {
		w.arrangeKernel(kernel)
		w.panes = append(w.panes, &w.kernel)
	}
	if bias := w.scene.Tensors["bias"]; bias != nil {
		w.arrangeBias(bias)
		w.panes = append(w.panes, &w.bias)
	}
}

func (w *window) arrangeInput(title string, input *scene.Tensor) {
	p, s, plane := &w.input, w.scene, slices.Clone(w.at)
	rows, cols := s.Axes[0], s.Axes[1]
	if len(plane) == 4 {
		plane[1] = w.channel()
	}
	p.show(title, input, plane)
	inside := image.Rectangle{Max: p.Size}
	p.editable, p.Origin = true, image.Pt(-cols.Before, -rows.Before)
	p.Size = image.Pt(cols.Before+cols.In+cols.After, rows.Before+rows.In+rows.After)
	p.index = func(at image.Point) []int {
		if at = at.Add(p.Origin); at.In(inside) {
			return withLastTwo(plane, at)
		}
		return nil
	}
	w.labelChannel()

	taps := map[image.Point]int{}
	var span image.Rectangle
	for _, term := range w.terms[w.channel()] {
		at := lastTwo(s.Logical(term.At), 0).Sub(p.Origin)
		taps[at], span = w.link(term), span.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
	}
	if cells := span.Intersect(inside.Sub(p.Origin)); !cells.Empty() {
		w.follow(p, cells.Min, span)
	} else if !span.Empty() {
		w.follow(p, span.Min, span)
	}
	p.Cell = func(at image.Point) widget.Cell {
		t, position := w.host.Theme(), at.Add(p.Origin)
		cell := widget.Cell{Text: "·", Style: t.Faint}
		if source, exists := w.source(position); exists {
			cell = tensorCell(t, input, input.Offset(withLastTwo(plane, source)...))
			if !position.In(inside) {
				cell.Style, cell.Mark = t.Faint, widget.Mark{'(', ')'}
			}
		}
		link, ok := taps[at]
		if w.aside != nil {
			return cell
		} else if ok && input.Role == catalog.Mask {
			cell.Mark, cell.Style.Bold = widget.Linked, true // A tap's colour would hide whether it is live.
		} else if ok {
			cell = linked(t, cell, link)
		}
		return cell
	}
}

// labelChannel names the input channel in sight, and the keys that choose another.
func (w *window) labelChannel() {
	w.offerChannels()
	p, s := &w.input, w.scene
	t := w.host.Theme()
	if s.Geometry.Channels > 1 {
		if _, count := w.reads(); count > 1 {
			p.foot = widget.Text(t.Key, "{} ")
		}
		p.foot = p.foot.Add(t.Muted, "channel %d of %d", w.channel(), s.Geometry.Channels)
	}
}

func (w *window) arrangeKernel(kernel *scene.Tensor) {
	p := &w.kernel
	first, _ := w.reads()
	w.flipped = slices.ContainsFunc(w.scene.Settings, func(s param.Param) bool { return s.Name == "flip" && s.Get() == "true" })
	p.show("Kernel", kernel, []int{w.at[1], w.channel() - first, 0, 0})
	p.editable = true
	if kernel.Shape[0] > 1 {
		p.foot = widget.Text(w.host.Theme().Muted, "filter %d", w.at[1])
	}
	links := map[int]int{}
	for _, term := range w.terms[w.channel()] {
		links[kernel.Spec.Shape.Offset(term.Weight...)] = w.link(term)
	}
	p.Cell = func(at image.Point) widget.Cell {
		t := w.host.Theme()
		cell := valueCell(t, kernel, p.offset(at))
		if link, ok := links[p.offset(at)]; ok && w.aside == nil {
			cell.Style = t.LinkCell(link)
		}
		return cell
	}
}

// arrangeBias stands the bias upright, a row for each filter.
func (w *window) arrangeBias(bias *scene.Tensor) {
	p := &w.bias
	p.show("Bias", bias, nil)
	p.editable, p.list, p.Size = true, true, image.Pt(1, bias.Shape[0])
	p.index = func(at image.Point) []int { return []int{at.Y} }
	w.follow(p, image.Pt(0, w.at[1]), image.Rectangle{})
	p.Cell = func(at image.Point) widget.Cell {
		cell := valueCell(w.host.Theme(), bias, at.Y)
		if at.Y == w.at[1] {
			cell.Mark = widget.Linked
		}
		return cell
	}
}

func (w *window) Keys() []keys.Binding {
	return append(w.withChannelKeys(w.board.Keys()), w.termKey(), w.ChannelKey())
}

func (w *window) ChannelKey() keys.Binding {
	return keys.Pair("{", "}", "", "input channel", func(step int) {
		_, count := w.reads()
		w.chooseDepth((min(w.depth, count-1)+step+count)%count, count)
	})
}

// chooseDepth brings into sight one of the count channels that the output reads.
func (w *window) chooseDepth(depth, count int) {
	w.depth, w.term = depth, depth*len(w.ordered)/count // Every channel has as many terms.
	w.refresh()
}

// sizeFacts gives the size formula with its numbers: once if it holds for rows and columns.
func (w *window) sizeFacts() []widget.Line {
	t, rows, cols := w.host.Theme(), w.scene.Axes[0], w.scene.Axes[1]
	formula := func(name string, a ref.Axis) widget.Line {
		return widget.Text(t.Muted, "%s = ", name).Add(t.Text, "%s = ", a.Formula()).Add(t.Strong, "%d", a.Out)
	}
	if w.oneAxis() {
		return []widget.Line{formula("length", cols)}
	}
	if rows.Formula() == cols.Formula() {
		return []widget.Line{formula("size", rows)}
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
	return widget.Text(w.host.Theme().Muted, "%s; %s", text, words.Plural(int64(catalog.Work(w.scene.Case)), unit))
}

const sizeGuide = "size = ⌊(input + padding before + padding after − window) / stride⌋ + 1, " +
	"where the window spans (taps − 1) · dilation + 1 cells."

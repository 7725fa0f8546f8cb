package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// relateWindow shows what the cell under the cursor takes part in.
func (w *window) relateWindow() {
	switch w.focus {
	case &w.input:
		if w.scene.Slides() { // A transposed convolution shows the input's stamp.
			w.relateInput()
		}
	case &w.kernel:
		if w.meetsSlice() {
			w.relateWeight()
		}
	case &w.bias:
		w.relateBias()
	default:
		w.relateTerm()
	}
}

// position writes a row and a column, or a signal's one number.
func (w *window) position(at image.Point) string {
	if w.scene.IsSignal() {
		return fmt.Sprint(at.X)
	}
	return fmt.Sprintf("%d,%d", at.Y, at.X)
}

// use writes what a tap on a position gives to an output.
func (w *window) use(output, tap, position image.Point) widget.Line {
	t := w.theme
	name := widget.Text(t.Muted, "y[%s]", w.position(output))
	if w.scene.Skips(output) {
		return name.Add(t.Faint, " skipped")
	}
	if !w.convolves() {
		return name.Add(t.LinkText(w.scene.Link(tap)), " tap %s", w.position(tap))
	}
	return append(name.Add(t.Muted, " += "), w.styled(w.trace.Product(w.input.plane, w.kernel.plane, position, tap))...)
}

// relateInput marks the outputs that read the cell under the cursor, and the
// weights by which they do. An input is also read wherever the padding copies it.
func (w *window) relateInput() {
	t, s, p := w.theme, w.scene, &w.input
	position := p.Cursor.Add(p.Origin)
	source := p.plane.Source(position)
	ys, xs, inside := []int{position.Y}, []int{position.X}, p.index(p.Cursor) != nil
	if inside {
		ys, xs = s.Copies(0, position.Y), s.Copies(1, position.X)
		w.cursorAside(p, "x", "and what it feeds")
	} else {
		w.aside = &aside{heading: "padding at " + w.position(position), subject: "and its source",
			sentence: widget.Text(t.Text, "This cell copies no input, and")}
		if source != nil {
			w.aside.sentence = widget.Text(t.Text, "This cell copies ").
				Add(t.Strong, "x%s = %s", words.List(p.plane.Stored(source)), p.tensor.Text(p.tensor.Offset(source...))).
				Add(t.Text, " (%v), and", s.PadMode)
			p.Keep = explain.Unit(explain.LastTwo(source, 0).Sub(p.Origin))
		}
	}
	w.highlight(p, func(at image.Point) (int, bool) {
		same := source != nil && slices.Equal(p.plane.Source(at.Add(p.Origin)), source)
		return 0, same && (inside || p.index(at) != nil)
	})

	rows, cols := s.Reach(0, ys), s.Reach(1, xs)
	span, reached := s.Reached(rows, cols)
	for _, over := range append([]*pane{&w.output}, w.overOutput...) {
		if !span.Empty() {
			w.follow(over, span.Min, span)
		}
		if over.Cell != nil {
			w.highlight(over, reached)
		}
	}
	if w.convolves() {
		w.highlight(&w.kernel, func(at image.Point) (int, bool) {
			tap := s.Facing(at)
			return s.Link(tap), rows.Taps[tap.Y] && cols.Taps[tap.X]
		})
	}

	a := w.aside
	a.sentence = a.sentence.Add(t.Text, " %s", w.feeding(len(rows.FirstTap)*len(cols.FirstTap), len(ys)*len(xs)-1))
	a.count, a.item = len(rows.Readings)*len(cols.Readings), func(i int) widget.Line {
		row, col := rows.Readings[i/len(cols.Readings)], cols.Readings[i%len(cols.Readings)]
		return w.use(image.Pt(col.Output, row.Output), image.Pt(col.Tap, row.Tap), position)
	}
}

// feeding ends the sentence about a cell that some outputs read, and that the padding copies some times.
func (w *window) feeding(outputs, copies int) string {
	if outputs == 0 {
		return "lies under no tap, so no output reads it."
	}
	text := "feeds " + words.Plural(outputs, "output")
	if !w.convolves() || w.scene.Masked() {
		text = "is in the window of " + words.Plural(outputs, "output")
	}
	if w.scene.Deep != nil {
		text += fmt.Sprint(" of slice ", w.at[2])
	}
	if g := w.scene.Geometry; g.Filters > max(g.Groups, 1) {
		text += fmt.Sprintf(" in each of %d channels", g.Filters/max(g.Groups, 1))
	}
	if copies > 0 {
		text += fmt.Sprintf(", counting its %s in the padding", words.Plural(copies, "repeat"))
	}
	return text + "."
}

// relateWeight marks the inputs that the weight under the cursor multiplies: one for each window.
func (w *window) relateWeight() {
	t, s := w.theme, w.scene
	tap := s.Facing(w.kernel.Cursor)
	windows := s.Windows(tap)
	under := func(position image.Point) (int, bool) {
		window, ok := s.WindowAt(position, tap, windows)
		return s.Link(tap), ok && !s.Skips(window)
	}
	a := w.cursorAside(&w.kernel, "w", "and what it meets")
	a.count, a.item = windows.Dx()*windows.Dy(), func(i int) widget.Line {
		window := windows.Min.Add(image.Pt(i%windows.Dx(), i/windows.Dx()))
		if s.Slides() {
			return w.use(window, tap, s.Position(window, tap))
		}
		return w.use(s.Position(window, tap), tap, window)
	}
	if s.Slides() {
		w.highlight(&w.input, func(at image.Point) (int, bool) { return under(at.Add(w.input.Origin)) })
		first, last, each := s.Position(windows.Min, tap), s.Position(windows.Max.Sub(image.Pt(1, 1)), tap), "one per output"
		if s.Masked() {
			each += " unless skipped"
		}
		where := fmt.Sprintf("rows %d to %d, columns %d to %d", first.Y, last.Y, first.X, last.X)
		if s.IsSignal() {
			where = fmt.Sprintf("positions %d to %d", first.X, last.X)
		} else if s.Deep != nil {
			each += " of this slice"
		}
		a.sentence = a.sentence.Add(t.Text, " meets %s, %s: %s.", words.Plural(a.count, "cell"), each, where)
		return
	}
	w.output.Cell = w.outputCell // without the stamp
	w.highlight(&w.output, under)
	w.highlight(&w.input, func(at image.Point) (int, bool) { return s.Link(tap), at.In(windows) })
	a.sentence = a.sentence.Add(t.Text, " meets %s, and adds to one output for each.", words.Plural(a.count, "input"))
	if cropped := w.input.Size.X*w.input.Size.Y - a.count; cropped > 0 {
		a.sentence = a.sentence.Add(t.Muted, " Padding crops %d more.", cropped)
	}
}

func (w *window) relateBias() {
	filter := w.bias.Cursor.Y
	w.highlight(&w.output, func(at image.Point) (int, bool) { return 0, filter == w.at[1] && !w.scene.Skips(at) })
	a := w.cursorAside(&w.bias, "bias", "and what it feeds")
	a.sentence = a.sentence.Add(w.theme.Text, " is added to every sum of output channel %d.", filter)
}

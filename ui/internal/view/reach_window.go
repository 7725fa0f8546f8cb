package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// relateWindow shows what the cell under the cursor takes part in.
func (w *window) relateWindow() {
	switch w.focus {
	case &w.input:
		w.relateInput()
	case &w.kernel:
		w.relateWeight()
	case &w.bias:
		w.relateBias()
	default:
		w.relateTerm()
	}
}

// use writes what a tap on a position gives to an output.
func (w *window) use(output, tap, position image.Point) widget.Line {
	t := w.host.Theme()
	name := widget.Text(t.Muted, "y[%d,%d]", output.Y, output.X)
	if w.scene.Skips(output) {
		return name.Add(t.Faint, " skipped")
	}
	if !w.convolves() {
		return name.Add(t.LinkText(w.scene.Link(tap)), " tap %d,%d", tap.Y, tap.X)
	}
	return append(name.Add(t.Muted, " += "), w.styled(w.trace.Product(w.input.plane, w.kernel.plane, position, tap))...)
}

// relateInput marks the outputs that read the cell under the cursor, and the
// weights by which they do. An input is also read wherever the padding copies it.
func (w *window) relateInput() {
	t, s, p := w.host.Theme(), w.scene, &w.input
	position := p.Cursor.Add(p.Origin)
	source := p.plane.Source(position)
	ys, xs, inside := []int{position.Y}, []int{position.X}, p.index(p.Cursor) != nil
	if inside {
		ys, xs = s.Copies(0, position.Y), s.Copies(1, position.X)
		w.cursorAside(p, "x", "and what it feeds")
	} else {
		w.aside = &aside{heading: fmt.Sprintf("padding at %d,%d", position.Y, position.X), subject: "and its source",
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
			tap := w.scene.Facing(at)
			return w.scene.Link(tap), rows.Taps[tap.Y] && cols.Taps[tap.X]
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
	if g := w.scene.Geometry; g.Filters > max(g.Groups, 1) {
		text += fmt.Sprintf(" in each of %d channels", g.Filters/max(g.Groups, 1))
	}
	if copies > 0 {
		text += fmt.Sprintf(", counting its %s in the padding", words.Plural(copies, "repeat"))
	}
	return text + "."
}

// relateWeight marks the positions that the weight under the cursor multiplies: one for each output.
func (w *window) relateWeight() {
	t, rows, cols, tap := w.host.Theme(), w.scene.Axes[0], w.scene.Axes[1], w.scene.Facing(w.kernel.Cursor)
	under := func(output image.Point) image.Point {
		return image.Pt(explain.Position(cols, output.X, tap.X), explain.Position(rows, output.Y, tap.Y))
	}
	w.highlight(&w.input, func(at image.Point) (int, bool) {
		i, onRow := explain.WindowAt(rows, at.Y+w.input.Origin.Y, tap.Y, rows.Out)
		j, onCol := explain.WindowAt(cols, at.X+w.input.Origin.X, tap.X, cols.Out)
		return w.scene.Link(tap), onRow && onCol && !w.scene.Skips(image.Pt(j, i))
	})
	first, last := under(image.Point{}), under(image.Pt(cols.Out-1, rows.Out-1))
	a, each := w.cursorAside(&w.kernel, "w", "and what it meets"), "one per output"
	if w.scene.Masked() {
		each += " unless skipped"
	}
	a.sentence = a.sentence.Add(t.Text, " meets %s, %s: rows %d to %d, columns %d to %d.",
		words.Plural(rows.Out*cols.Out, "cell"), each, first.Y, last.Y, first.X, last.X)
	a.count, a.item = rows.Out*cols.Out, func(i int) widget.Line {
		output := image.Pt(i%cols.Out, i/cols.Out)
		return w.use(output, tap, under(output))
	}
}

func (w *window) relateBias() {
	filter := w.bias.Cursor.Y
	w.highlight(&w.output, func(at image.Point) (int, bool) { return 0, filter == w.at[1] && !w.scene.Skips(at) })
	a := w.cursorAside(&w.bias, "bias", "and what it feeds")
	a.sentence = a.sentence.Add(w.host.Theme().Text, " is added to every sum of output channel %d.", filter)
}

// relateTransposed leaves an input to its stamp. A weight meets every input whose product is not cropped.
func (v *transposed) relateTransposed() {
	if v.stamping() {
		return
	}
	if v.focus != &v.kernel {
		v.relateWindow()
		return
	}
	rows, cols, tap := v.scene.Axes[0], v.scene.Axes[1], v.kernel.Cursor
	kept := func(a ref.Axis, tap int) (inputs []int) {
		for i := range a.In {
			if _, exists := a.Target(i, tap); exists {
				inputs = append(inputs, i)
			}
		}
		return inputs
	}
	ys, xs := kept(rows, tap.Y), kept(cols, tap.X)
	v.highlight(&v.input, func(at image.Point) (int, bool) {
		_, onRow := slices.BinarySearch(ys, at.Y)
		_, onCol := slices.BinarySearch(xs, at.X)
		return v.scene.Link(tap), onRow && onCol
	})
	v.output.Cell = v.outputCell
	v.highlight(&v.output, func(at image.Point) (int, bool) {
		_, onRow := explain.WindowAt(rows, at.Y, tap.Y, rows.In)
		_, onCol := explain.WindowAt(cols, at.X, tap.X, cols.In)
		return v.scene.Link(tap), onRow && onCol
	})
	a := v.cursorAside(&v.kernel, "w", "and what it meets")
	a.count, a.item = len(ys)*len(xs), func(i int) widget.Line {
		input := image.Pt(xs[i%len(xs)], ys[i/len(xs)])
		return v.use(image.Pt(explain.Position(cols, input.X, tap.X), explain.Position(rows, input.Y, tap.Y)), tap, input)
	}
	a.sentence = a.sentence.Add(v.host.Theme().Text,
		" meets %s, and adds to one output for each.", words.Plural(a.count, "input"))
	if cropped := rows.In*cols.In - a.count; cropped > 0 {
		a.sentence = a.sentence.Add(v.host.Theme().Muted, " Padding crops %d more.", cropped)
	}
}

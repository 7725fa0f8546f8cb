package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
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

// source returns the input cell that a position holds, unless that is a constant.
func (w *window) source(position image.Point) (cell image.Point, exists bool) {
	row, rowExists := w.scene.Axes[0].Source(w.scene.PadMode, position.Y)
	col, colExists := w.scene.Axes[1].Source(w.scene.PadMode, position.X)
	return image.Pt(col, row), rowExists && colExists
}

// masked reports whether a mask lies over the output.
func (w *window) masked() bool {
	return w.scene.Tensors["mask"] != nil && w.scene.Tensors["kernel"] != nil
}

func (w *window) skips(output image.Point) bool {
	mask := w.scene.Tensors["mask"]
	return w.masked() && !isLive(mask, mask.Offset(output.Y, output.X))
}

func (w *window) tapLink(tap image.Point) int { return w.link(ref.Term{Tap: ops.HW{tap.Y, tap.X}}) }

// facing returns the weight that a tap uses, and equally the tap that uses a weight.
func (w *window) facing(at image.Point) image.Point {
	if w.flipped {
		return w.kernel.Size.Sub(at).Sub(image.Pt(1, 1))
	}
	return at
}

// use writes what a tap on a position gives to an output.
func (w *window) use(output, tap, position image.Point) widget.Line {
	t := w.host.Theme()
	name := widget.Text(t.Muted, "y[%d,%d]", output.Y, output.X)
	if w.skips(output) {
		return name.Add(t.Faint, " skipped")
	}
	if w.scene.Tensors["kernel"] == nil {
		return name.Add(t.LinkText(w.tapLink(tap)), " tap %d,%d", tap.Y, tap.X)
	}
	weight := w.facing(tap)
	term := ref.Term{Weight: w.kernel.index(weight), W: w.kernel.tensor.Data.Float(w.kernel.offset(weight))}
	if cell, exists := w.source(position); exists {
		at := cell.Sub(w.input.Origin)
		term.Source, term.X = w.input.index(at), w.input.tensor.Data.Float(w.input.offset(at))
	}
	return name.Add(t.Muted, " += ").Add(t.LinkText(w.tapLink(tap)), "%s", w.product(term))
}

// relateInput marks the outputs that read the cell under the cursor, and the
// weights by which they do. An input is also read wherever the padding copies it.
func (w *window) relateInput() {
	t, s, p := w.host.Theme(), w.scene, &w.input
	position := p.Cursor.Add(p.Origin)
	source, copied := w.source(position)
	ys, xs, inside := []int{position.Y}, []int{position.X}, p.index(p.Cursor) != nil
	if inside {
		ys, xs = copiesOf(s.Axes[0], s.PadMode, position.Y), copiesOf(s.Axes[1], s.PadMode, position.X)
		w.cursorAside(p, "x", "and what it feeds")
	} else {
		w.aside = &aside{heading: fmt.Sprintf("padding at %d,%d", position.Y, position.X), subject: "and its source",
			sentence: widget.Text(t.Text, "This cell copies no input, and")}
		home := source.Sub(p.Origin)
		if copied {
			w.aside.sentence = widget.Text(t.Text, "This cell copies ").
				Add(t.Strong, "x%s = %s", words.List(p.tensor.Spec.Shape.Index(p.offset(home))), p.tensor.Text(p.offset(home))).Add(t.Text, " (%v), and", s.PadMode)
			p.Keep = image.Rectangle{home, home.Add(image.Pt(1, 1))}
		}
	}
	w.highlight(p, func(at image.Point) (int, bool) {
		cell, exists := w.source(at.Add(p.Origin))
		return 0, copied && exists && cell == source && (inside || p.index(at) != nil)
	})

	rows, cols := reachOf(s.Axes[0], ys), reachOf(s.Axes[1], xs)
	span := spanOf(rows, cols)
	for _, over := range append([]*pane{&w.output}, w.overOutput...) {
		if !span.Empty() {
			w.follow(over, span.Min, span)
		}
		if over.Cell != nil {
			w.highlight(over, func(at image.Point) (int, bool) {
				p, onRow := rows.taps[at.Y]
				q, onCol := cols.taps[at.X]
				return w.tapLink(image.Pt(q, p)), onRow && onCol && !w.skips(at)
			})
		}
	}
	if s.Tensors["kernel"] != nil {
		rowTaps, colTaps := rows.usedTaps(), cols.usedTaps()
		w.highlight(&w.kernel, func(at image.Point) (int, bool) {
			tap := w.facing(at)
			return w.tapLink(tap), rowTaps[tap.Y] && colTaps[tap.X]
		})
	}

	a := w.aside
	a.sentence = a.sentence.Add(t.Text, " %s", w.feeding(len(rows.taps)*len(cols.taps), len(ys)*len(xs)-1))
	a.count, a.item = len(rows.readings)*len(cols.readings), func(i int) widget.Line {
		row, col := rows.readings[i/len(cols.readings)], cols.readings[i%len(cols.readings)]
		return w.use(image.Pt(col.output, row.output), image.Pt(col.tap, row.tap), position)
	}
}

func (r reach) usedTaps() map[int]bool {
	used := map[int]bool{}
	for _, reading := range r.readings {
		used[reading.tap] = true
	}
	return used
}

// feeding ends the sentence about a cell that some outputs read, and that the padding copies some times.
func (w *window) feeding(outputs, copies int) string {
	if outputs == 0 {
		return "lies under no tap, so no output reads it."
	}
	text := "feeds " + words.Plural(outputs, "output")
	if w.scene.Tensors["kernel"] == nil || w.masked() {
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
	t, rows, cols, tap := w.host.Theme(), w.scene.Axes[0], w.scene.Axes[1], w.facing(w.kernel.Cursor)
	under := func(output image.Point) image.Point {
		return image.Pt(positionOf(cols, output.X, tap.X), positionOf(rows, output.Y, tap.Y))
	}
	w.highlight(&w.input, func(at image.Point) (int, bool) {
		i, onRow := windowAt(rows, at.Y+w.input.Origin.Y, tap.Y, rows.Out)
		j, onCol := windowAt(cols, at.X+w.input.Origin.X, tap.X, cols.Out)
		return w.tapLink(tap), onRow && onCol && !w.skips(image.Pt(j, i))
	})
	first, last := under(image.Point{}), under(image.Pt(cols.Out-1, rows.Out-1))
	a, each := w.cursorAside(&w.kernel, "w", "and what it meets"), "one per output"
	if w.masked() {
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
	w.highlight(&w.output, func(at image.Point) (int, bool) { return 0, filter == w.at[1] && !w.skips(at) })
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
		return v.tapLink(tap), onRow && onCol
	})
	v.output.Cell = v.outputCell
	v.highlight(&v.output, func(at image.Point) (int, bool) {
		_, onRow := windowAt(rows, at.Y, tap.Y, rows.In)
		_, onCol := windowAt(cols, at.X, tap.X, cols.In)
		return v.tapLink(tap), onRow && onCol
	})
	a := v.cursorAside(&v.kernel, "w", "and what it meets")
	a.count, a.item = len(ys)*len(xs), func(i int) widget.Line {
		input := image.Pt(xs[i%len(xs)], ys[i/len(xs)])
		return v.use(image.Pt(positionOf(cols, input.X, tap.X), positionOf(rows, input.Y, tap.Y)), tap, input)
	}
	a.sentence = a.sentence.Add(v.host.Theme().Text, " meets %s, and adds to one output for each.", words.Plural(a.count, "input"))
	if cropped := rows.In*cols.In - a.count; cropped > 0 {
		a.sentence = a.sentence.Add(v.host.Theme().Muted, " Padding crops %d more.", cropped)
	}
}

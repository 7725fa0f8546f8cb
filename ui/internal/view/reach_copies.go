package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// relateCopies marks the outputs that copy the input under the cursor.
func (v *pad) relateCopies() {
	if v.focus != &v.input {
		return
	}
	t, s, index := v.theme, v.scene, v.input.index(v.input.Cursor)
	v.input.Cell = func(at image.Point) widget.Cell { return valueCell(t, v.input.tensor, v.input.offset(at)) }
	v.output.Cell = func(at image.Point) widget.Cell {
		source, copied, _ := v.source(v.output.index(at))
		if copied && slices.Equal(source, index) {
			return linked(t, v.outputCell(at), views.PadLink(index))
		}
		return v.outputCell(at)
	}
	a, reaches := v.cursorAside(&v.input, "input", "and its copies"), make([]explain.Reach, len(index))
	a.count = 1
	for axis, i := range index {
		reaches[axis] = s.Reach(axis, s.Copies(axis, i))
		a.count *= len(reaches[axis].Readings)
	}
	copyAt := func(i int) []int {
		at := make([]int, len(reaches))
		for axis, r := range slices.Backward(reaches) {
			at[axis], i = r.Readings[i%len(r.Readings)].Output, i/len(r.Readings)
		}
		return at
	}
	if a.count == 0 {
		a.sentence = a.sentence.Add(t.Text, " is cropped: no output copies it.")
		return
	}
	first := explain.LastTwo(copyAt(0), 0)
	v.follow(&v.output, first, image.Rectangle{first, explain.LastTwo(copyAt(a.count-1), 0).Add(image.Pt(1, 1))})
	a.sentence = a.sentence.Add(t.Text, " is copied to %s under %v padding.", words.Plural(a.count, "output"), s.PadMode)
	a.item = func(i int) widget.Line {
		return widget.Text(t.LinkText(views.PadLink(index)), "y%s", words.List(copyAt(i)))
	}
}

// relateUses marks the outputs that use the operand's element under the cursor.
func (v *stretch) relateUses() {
	operand := slices.Index(v.panes, v.focus)
	if operand < 0 || v.focus == &v.output {
		return
	}
	p, shape := v.focus, v.scene.Output.Shape
	index := p.index(p.Cursor)
	uses := func(at image.Point) (int, bool) { return operandLink(operand), slices.Equal(p.index(at), index) }
	for _, other := range v.panes {
		v.follow(other, p.Cursor, image.Rectangle{})
	}
	v.highlight(p, uses)
	v.highlight(&v.output, uses)
	outputs := make(explain.Slab, len(shape))
	for axis := range shape {
		outputs[axis] = explain.Every
		if own := axis - len(shape) + len(index); own >= 0 && p.tensor.Shape[own] == shape[axis] {
			outputs[axis] = index[own]
		}
	}
	v.slabAside(p, outputs, operandLink(operand), "along which it repeats")
}

package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// relateInput marks the outputs that read the cell under the cursor.
func (v *generic) relateInput() {
	p := v.focus
	if p == nil || p == &v.output {
		v.relateTerm()
		return
	}
	if outputs, known := v.scene.Feeds(p.plane.Tensor, p.index(p.Cursor)); known {
		v.follow(&v.output, p.Cursor, image.Rectangle{})
		v.highlight(&v.output, func(at image.Point) (int, bool) { return 0, outputs.Holds(v.output.index(at)) })
		why := "that " + v.scene.Operator.Name + " mixes"
		if p.plane.Role.IsConstant() {
			why = "along which it repeats"
		}
		v.slabAside(p, outputs, 0, why)
		return
	}
	if v.readers.Serves(v.scene.Subject, v.at) {
		v.relateReaders(p)
		return
	}
	v.cursorAside(p, p.tensor.Name, "and what it feeds")
	v.traceBack()
}

// traceBack asks for the scene's readers, unless some are on their way.
func (v *generic) traceBack() {
	if v.tracing {
		return
	}
	v.tracing = true
	subject, at := v.scene.Subject, slices.Clone(v.at)
	v.host.Compute(func(limit.Limits) func() {
		readers := subject.Readers(at)
		return func() {
			v.readers, v.tracing = readers, false
			v.refresh()
		}
	})
}

func (v *generic) relateReaders(p *pane) {
	t, s, a := v.theme, v.scene, v.cursorAside(p, p.tensor.Name, "and what it feeds")
	if v.readers.Among == nil {
		a.sentence = a.sentence.Add(t.Muted, ". This case is too large to find the outputs that it feeds.")
		return
	}
	outputs, where := v.readers.Of(p.plane.Tensor, p.index(p.Cursor)), ""
	if v.readers.IsPartial() {
		where = " in the plane y" + v.readers.Among.String()
	}
	v.highlight(&v.output, func(at image.Point) (int, bool) {
		_, reads := slices.BinarySearch(outputs, v.output.offset(at))
		return 0, reads
	})
	if len(outputs) == 0 {
		a.sentence = a.sentence.Add(t.Text, " feeds no output%s.", where)
		return
	}
	indexOf := func(i int) []int { return s.Output.Spec.Shape.Index(outputs[i]) }
	v.follow(&v.output, explain.LastTwo(s.Logical(indexOf(0)), 0), image.Rectangle{})
	a.sentence = a.sentence.Add(t.Text, " feeds %s%s:", words.Plural(len(outputs), "output"), where)
	a.count = len(outputs)
	a.item = func(i int) widget.Line { return widget.Text(t.LinkText(0), "y%s", words.List(indexOf(i))) }
}

package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Generic returns the view of every operator that none of Kinds claims.
func Generic() Kind {
	unclaimed := slices.DeleteFunc(catalog.Names(), func(name string) bool {
		return slices.ContainsFunc(kinds, func(k Kind) bool { return slices.Contains(k.Ops, name) })
	})
	return Kind{Name: "Other", Ops: unclaimed, New: func(host Host) View {
		v := &generic{}
		v.init(host, v.arrangeTensors)
		return v
	}}
}

// generic shows any operator from its trace alone.
type generic struct{ board }

func (v *generic) arrangeTensors() {
	v.panes = nil
	for _, name := range catalog.Of(v.scene.Case).Tensors {
		if t := v.scene.Tensors[name]; t != nil {
			p := &pane{editable: true}
			p.show(name, t, make([]int, len(t.Shape)))
			p.Cell = func(at image.Point) widget.Cell { return valueCell(v.host.Theme(), t, p.offset(at)) }
			v.panes = append(v.panes, p)
		}
	}
	v.panes = append(v.panes, &v.output)
}

func (v *generic) Draw(c canvas.Canvas, focused bool) {
	steps := func(room image.Point) []widget.Line { return v.steps(v.trace.Steps, room) }
	v.draw(c, focused, story{explain: steps, guide: []string{catalog.Of(v.scene.Case).Summary + "."}})
}

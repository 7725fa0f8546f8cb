package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const sliceGuide = "A volume is a stack of slices, and the window reaches through several. " +
	"Press < and > for the output's next slice, and tab to walk through those that it reads."

// spares are the panes of a tensor's slices in sight, but for the one that is the window's own.
type spares [explain.MostSlices]pane

// withSliceGuide adds to a window's first paragraph how its slices are shown, if it has any.
func (b *board) withSliceGuide(lead string) string {
	if b.scene.Deep == nil {
		return lead
	}
	return lead + " " + sliceGuide
}

// followSlice makes the slice that has taken the focus the window's own.
// While the user moves from output to output, that is the first one inside the input.
func (w *window) followSlice() {
	for own, others := range map[*pane]*spares{&w.input: &w.inputSlices, &w.kernel: &w.kernelSlices} {
		for i := range others {
			if p := &others[i]; p == w.focus {
				w.slice, w.focus, own.Cursor = p.plane.Place, own, p.Cursor
			}
		}
	}
	if w.focus == &w.output && !w.byTerm {
		w.slice = w.scene.FirstInside(w.at)
	}
	w.slice = max(min(w.slice, len(w.scene.Slices(w.at))-1), 0)
}

// meetsSlice reports whether the input and the kernel in sight add to the output in sight.
// They do not if that is a slice which no stamp reaches.
func (w *window) meetsSlice() bool { return w.scene.Deep == nil || len(w.scene.Slices(w.at)) > 0 }

// showSlices returns a pane for each of a tensor's planes in sight. Without slices that is own alone.
func (w *window) showSlices(own *pane, others *spares, title string, t explain.Tensor) (panes []*pane) {
	for i, plane := range w.scene.Planes(t, w.cursor()) {
		p := own
		if plane.Place != w.slice {
			p = &others[i]
		}
		w.showPlane(p, title, plane)
		p.spare, panes = p != own, append(panes, p)
		switch {
		case w.scene.Deep == nil:
		case plane.IsPadding():
			p.title, p.subtitle = "Padding", fmt.Sprint("slice ", plane.Index[2])
		default:
			p.title, p.subtitle = fmt.Sprint(title, " ", plane.Index[2]), fmt.Sprint("of ", t.Shape[2], " slices")
		}
	}
	return panes
}

// sliceRows lays the slices out in one row, or the input's above the others. Without room for either, it keeps one.
func (b *board) sliceRows(c canvas.Canvas) [][]*pane {
	inputs := slices.IndexFunc(b.panes, func(p *pane) bool { return p == &b.output || p.tensor.Role != catalog.Data })
	one, two := [][]*pane{b.panes}, [][]*pane{b.panes[:inputs], b.panes[inputs:]}
	switch {
	case wants(one, 0).X <= c.Width():
		return one
	case len(two[1]) > 1 && wants(two, 0).X <= c.Width() && wants(two, 0).Y <= c.Height()*2/3:
		return two
	case len(two[1]) > 1 && c.Height() >= tallBoard:
		return two
	}
	return [][]*pane{slices.DeleteFunc(slices.Clone(b.panes), func(p *pane) bool {
		if p.spare {
			p.bounds = image.Rectangle{}
		}
		return p.spare
	})}
}

// sliceLabel is planeLabel for a volume.
func (b *board) sliceLabel() (label widget.Line) {
	t, shape := b.theme, b.scene.Output.Shape
	label = label.Add(t.Key, "<>")
	if shape[0] > 1 {
		label = label.Add(t.Muted, " n=%d", b.at[0])
	}
	label = label.Add(t.Muted, " slice %d", b.at[2])
	if shape[1] > 1 {
		label = label.Add(t.Key, " []").Add(t.Muted, " channel %d", b.at[1])
	}
	return label
}

// sliceKeys step through the channels, and through the slices of one image after another.
func (b *board) sliceKeys() (channel, slice keys.Binding) {
	channel = keys.Pair("[", "]", "", "output channel", func(step int) { b.stepAxes(1, 2, step) })
	slice = keys.Pair("<", ">", "slice", "slice, then image", func(step int) {
		shape := b.scene.Output.Shape
		next := keys.Around(b.at[0]*shape[2]+b.at[2], step, shape[0]*shape[2])
		b.at[0], b.at[2] = next/shape[2], next%shape[2]
		b.refresh()
	})
	return channel, slice
}

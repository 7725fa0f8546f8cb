package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newMask(host Host) View {
	v := &mask{}
	v.init(host, v.arrangeMask, v.relateWindow)
	v.overOutput = []*pane{&v.other}
	v.focus, v.input.Cursor = &v.input, image.Pt(4, 4) // ready to paint
	return v
}

// mask shows a mask_propagate with the mask_conv that its output steers, or a mask_conv alone.
type mask struct {
	window
	// other is the operator's counterpart: the masked convolution, or its mask.
	other pane
}

// tensorCell draws a mask's cells as on or off, and any other by value.
func tensorCell(t *theme.Theme, tensor *scene.Tensor, offset int) widget.Cell {
	if tensor.Role == catalog.Mask {
		return maskCell(t, tensor, offset)
	}
	return valueCell(t, tensor, offset)
}

func maskCell(t *theme.Theme, mask *scene.Tensor, offset int) widget.Cell {
	cell := widget.Cell{Text: mask.Text(offset), Style: t.Live}
	if !isLive(mask, offset) {
		cell.Style = t.Value(0)
		cell.Style.FG = t.Faint.FG
	}
	return cell
}

func isLive(mask *scene.Tensor, offset int) bool {
	return mask.Data != nil && mask.Data.Float(offset) != 0
}

// computedCell is an output of a masked convolution: a dash where it is skipped.
func computedCell(t *theme.Theme, p *pane, mask *scene.Tensor, at image.Point) widget.Cell {
	if !isLive(mask, mask.Offset(at.Y, at.X)) {
		return widget.Cell{Text: "-", Style: t.Faint}
	}
	return valueCell(t, p.tensor, p.offset(at))
}

func (v *mask) arrangeMask() {
	s, t := v.scene, v.theme
	v.arrangeWindow()
	v.other.editable = v.convolves()
	if v.convolves() {
		v.other.show("Mask", s.Tensors["mask"], make([]int, 2))
		v.other.Cell = func(at image.Point) widget.Cell { return maskCell(t, v.other.tensor, v.other.offset(at)) }
		v.output.Cell = func(at image.Point) widget.Cell {
			return v.markOutput(computedCell(t, &v.output, v.other.tensor, at), at)
		}
		v.panes = slices.Insert(v.panes, len(v.panes)-1, &v.other)
	} else {
		v.input.title, v.output.title = "Input mask", "Propagated"
		v.output.Cell = func(at image.Point) widget.Cell {
			return v.markOutput(maskCell(t, s.Output, v.output.offset(at)), at)
		}
		if s.Masking.Conv == nil {
			return
		}
		v.other.show("Masked conv", s.Masking.Conv.Output, make([]int, 4))
		v.other.subtitle, v.other.foot = "", widget.Text(t.Muted, "- is skipped")
		v.other.Cell = func(at image.Point) widget.Cell { return computedCell(t, &v.other, s.Output, at) }
		v.panes = append(v.panes, &v.other)
	}
	v.follow(&v.other, v.output.Cursor, image.Rectangle{})
	v.other.bracket(v.output.Cursor)
}

func (v *mask) Keys() keys.Table {
	bindings := v.window.Keys()
	if conv := v.scene.Masking.Conv; conv != nil {
		bindings = append(bindings, keys.Action("", "open the masked conv", func() {
			v.host.Apply(scene.Replace(conv.Case, "This is the mask_conv itself; u goes back"))
		}, "o"))
	}
	return bindings
}

func (v *mask) Draw(c canvas.Canvas, focused bool) {
	s := story{explain: v.explainSum, facts: append(v.savings(), v.sizeFacts()...), guide: []string{
		"The mask lies over the output. Where it is 0 the output is 0 and nothing is computed. Paint it with x.", sizeGuide,
	}}
	if !v.convolves() {
		s.explain = v.explainPropagation
		s.guide[0] = "Paint the input mask with x. An output is live if any tap of its window is, and a masked " +
			"convolution computes only those: here of the mask itself, with a kernel of ones. Press o to open it."
	}
	v.draw(c, focused, s)
}

func (v *mask) explainPropagation(room image.Point) []widget.Line {
	verdict := "No tap is live, so the convolution skips this output."
	if v.trace.Cell.Int != 0 {
		verdict = "A tap is live, so the convolution computes this output."
	}
	return append(v.explainSum(room), widget.Text(v.theme.Text, "%s", verdict))
}

func (v *mask) savings() []widget.Line {
	facts := v.scene.Masking
	if facts.Positions == 0 {
		return nil
	}
	t, work := v.theme, catalog.Work(v.scene.Case)
	saved := 1 - float64(facts.Live)/float64(facts.Positions)
	return []widget.Line{
		widget.Bar(saved, 16, t.Good, t.Border).Add(t.Strong, " %.0f%% of the work saved", 100*saved),
		widget.Text(t.Muted, "%s of %s positions computed: %s of %s", words.Count(facts.Live), words.Count(facts.Positions),
			words.Count(int64(work)/int64(facts.Positions)*int64(facts.Live)), words.Plural(int64(work), "multiply-add")),
	}
}

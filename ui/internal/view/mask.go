package view

import (
	"context"
	"image"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func init() {
	claimed := []string{"mask_propagate", "mask_conv"}
	register(Kind{Name: "Mask", Order: 30, Ops: claimed, Derive: deriveMask, New: func(host Host) View {
		v := &mask{}
		v.init(host, v.arrangeMask)
		v.overOutput = []*pane{&v.other}
		v.focus, v.input.Cursor = &v.input, image.Pt(4, 4) // ready to paint
		return v
	}})
}

// mask shows a mask_propagate with the mask_conv that its output steers, or a mask_conv alone.
type mask struct {
	window
	// other is the operator's counterpart: the masked convolution, or its mask.
	other pane
}

// maskFacts is a mask scene's Derived.
type maskFacts struct {
	live, positions int
	// conv is the convolution that a propagated mask steers, or nil.
	conv *scene.Scene
}

func deriveMask(ctx context.Context, s *scene.Scene) any {
	var facts maskFacts
	outputs := s.Tensors["mask"].Data
	if op, ok := s.Case.Op.(*ops.MaskPropagate); ok {
		if outputs = s.Output.Data; outputs == nil {
			return nil
		}
		facts.conv = steeredConv(ctx, s, op)
	}
	facts.positions = outputs.Spec().Shape.Len()
	for offset := range facts.positions {
		if outputs.Float(offset) != 0 {
			facts.live++
		}
	}
	return facts
}

// steeredConv convolves the input mask itself with a kernel of ones, where the
// propagated mask is live. It is nil if the kernel would be larger than is worth making.
func steeredConv(ctx context.Context, s *scene.Scene, op *ops.MaskPropagate) *scene.Scene {
	const maxTaps = 1 << 16
	mask, window := s.Tensors["mask"].Data, ops.Shape{1, 1, op.Window[0], op.Window[1]}
	if window.Len() > maxTaps {
		return nil
	}
	// Both shapes are valid, as the mask's and the window's are.
	copied := func(t ops.AnyTensor, offset int, _ []int) { t.SetFloat(offset, mask.Float(offset)) }
	input, _ := fill.New(ops.Spec{Shape: append(ops.Shape{1, 1}, mask.Spec().Shape...)}, copied)
	kernel, _ := fill.New(ops.Spec{Shape: window}, fill.Ones)
	conv, err := scene.Open(ctx, ops.Case{
		Op:     &ops.MaskConv{Kernel: kernel, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding},
		Inputs: []ops.AnyTensor{input, s.Output.Data},
	}, s.Options)
	if err == nil && conv.Pending {
		conv = conv.Finish(ctx)
	}
	return conv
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

func (v *mask) propagates() bool { return !v.convolves() }

func (v *mask) arrangeMask() {
	s, theme := v.scene, v.host.Theme
	var otherCell func(at image.Point) widget.Cell
	v.other.editable = !v.propagates()
	if v.propagates() {
		v.arrangeWindow("Input mask")
		v.output.title, v.panes = "Propagated", append(v.panes, &v.output)
		v.output.Cell = func(at image.Point) widget.Cell {
			return v.markOutput(maskCell(theme(), s.Output, v.output.offset(at)), at)
		}
		facts, _ := s.Derived.(maskFacts)
		if facts.conv == nil {
			return
		}
		v.other.show("Masked conv", facts.conv.Output, make([]int, 4))
		v.other.subtitle, v.other.foot = "", widget.Text(theme().Muted, "- is skipped")
		otherCell = func(at image.Point) widget.Cell { return computedCell(theme(), &v.other, s.Output, at) }
		v.panes = append(v.panes, &v.other)
	} else {
		v.arrangeWindow("Input")
		v.other.show("Mask", s.Tensors["mask"], make([]int, 2))
		otherCell = func(at image.Point) widget.Cell { return maskCell(theme(), v.other.tensor, v.other.offset(at)) }
		v.output.Cell = func(at image.Point) widget.Cell {
			return v.markOutput(computedCell(theme(), &v.output, v.other.tensor, at), at)
		}
		v.panes = append(v.panes, &v.other, &v.output)
	}
	v.follow(&v.other, v.output.Cursor, image.Rectangle{})
	v.other.Cell = func(at image.Point) widget.Cell {
		cell := otherCell(at)
		if at == v.output.Cursor {
			cell.Mark = widget.Linked
		}
		return cell
	}
}

func (v *mask) Keys() []keys.Binding {
	bindings := v.window.Keys()
	if facts, _ := v.scene.Derived.(maskFacts); facts.conv != nil {
		bindings = append(bindings, keys.Action("", "open the masked conv", func() {
			v.host.Apply(scene.Replace(facts.conv.Case, "This is the mask_conv itself; u goes back"))
		}, "o"))
	}
	return bindings
}

func (v *mask) Draw(c canvas.Canvas, focused bool) {
	s := story{explain: v.explainSum, facts: append(v.savings(), v.sizeFacts()...), guide: []string{
		"The mask lies over the output. Where it is 0 the output is 0 and nothing is computed. Paint it with x.", sizeGuide,
	}}
	if v.propagates() {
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
	return append(v.explainSum(room), widget.Text(v.host.Theme().Text, "%s", verdict))
}

func (v *mask) savings() []widget.Line {
	facts, ok := v.scene.Derived.(maskFacts)
	if !ok {
		return nil
	}
	t, work := v.host.Theme(), catalog.Work(v.scene.Case)
	saved := 1 - float64(facts.live)/float64(facts.positions)
	return []widget.Line{
		widget.Bar(saved, 16, t.Good, t.Border).Add(t.Strong, " %.0f%% of the work saved", 100*saved),
		widget.Text(t.Muted, "%s of %s positions computed: %s of %s", words.Count(facts.live), words.Count(facts.positions),
			words.Count(int64(work)/int64(facts.positions)*int64(facts.live)), words.Plural(int64(work), "multiply-add")),
	}
}

package view

import (
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const (
	convGuide = "The kernel slides over the input. Each output is the sum of the [bracketed] inputs, " +
		"each times the weight of its colour. Padding shows as · or in (parentheses)."
	depthwiseGuide = "Channels never mix: each input channel has filters of its own, as many as the multiplier. " +
		"Step through the output channels with [ and ], and watch which input channel each one reads."
)

// conv shows a convolution: padded input, kernel and output, and one cell's sum.
type conv struct {
	window
	lead string // the guide's first paragraph
}

func newConv(lead string) func(Host) View {
	return func(host Host) View {
		v := &conv{lead: lead}
		v.init(host, v.arrangeWindow, v.relateWindow)
		return v
	}
}

func (v *conv) Draw(c canvas.Canvas, focused bool) {
	t, g := v.theme, v.scene.Geometry
	facts, guide := append(v.sizeFacts(), v.workFact("multiply-add")), []string{v.withSliceGuide(v.lead), sizeGuide}
	first, count := v.scene.Reads(v.at)
	if g.Filters > 1 || g.Channels > 1 {
		reads := widget.Text(t.Muted, "output channel %d reads input channel %d only", v.at[1], first)
		if count > 1 {
			reads = widget.Text(t.Muted, "output channel %d reads input channels %d to %d", v.at[1], first, first+count-1)
		}
		facts = append(facts, reads.Add(t.Muted, "; %s", words.Plural(v.kernel.tensor.Shape.Len(), "weight")))
	}
	if v.input.tensor.Spec.DType.IsFloat() {
		guide = append(guide, "Press t twice for uint8, and follow a quantized sum through its rounding.")
	} else {
		guide = append(guide, "A code stands for scale · (code − zero point), so padding adds nothing. "+
			"The int32 sum is scaled by input scale · kernel scale / output scale, rounded, "+
			"moved to the output's zero point and clamped.")
	}
	v.draw(c, focused, story{v.explainSum, facts, guide})
}

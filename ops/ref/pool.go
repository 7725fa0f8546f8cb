package ref

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// pool is a pooling of either kind, applied to its input.
type pool struct {
	x      ops.AnyTensor
	image  image
	window window
	taps   int // of one window
}

// newPool reads the settings that both kinds have.
func newPool(op *ops.MaxPool, x ops.AnyTensor) *pool {
	m := imageOf(x, op.Layout)
	w := newWindow(m.size, op.Window, op.Stride, op.Dilation, op.Padding).slide(op.AutoPad)
	if op.CeilMode {
		for i := range w {
			w[i].roundUp()
		}
	}
	return &pool{x, m, w, w.taps().Len()}
}

// roundUp sizes the axis in ceil mode, which drops a last window that starts past the input.
func (a *Axis) roundUp() {
	a.Out = -floorDiv(a.extent()-a.In-a.Before-a.After, a.Stride) + 1
	dropped := ""
	if a.position(a.Out-1, 0) >= a.In {
		a.Out, dropped = a.Out-1, " − 1"
	}
	a.formula = func(a Axis) string {
		return fmt.Sprintf("⌈(%d + %d + %d − %d) / %d⌉ + 1%s",
			a.In, a.Before, a.After, a.extent(), a.Stride, dropped)
	}
}

func (v *pool) definition(cell func(at []int, t *Trace) (Cell, error)) *Definition {
	output := v.x.Spec()
	output.Shape = v.outputShape()
	return &Definition{output: output, axes: v.window, terms: float64(v.taps), cell: cell}
}

// elements visits the offset of every input element in one output's window. The
// trace also gets the taps outside the input, as terms without a source that bring a neutral value.
func (v *pool) elements(at []int, neutral float64, t *Trace, visit func(offset int)) {
	n, c, place := v.image.split(at)
	v.window.walk(place, ops.PadConstant, t == nil, tap{}, func(k tap) {
		if k.pixel != noPixel {
			visit(v.image.offset(n, c, k.pixel))
		}
		if t != nil {
			term := v.window.term(place, k, func(p []int) []int { return v.image.join(n, c, p) })
			term.Value = neutral
			if k.pixel != noPixel {
				term.X = v.x.Float(v.image.offset(n, c, k.pixel))
				term.Value = term.X
			}
			t.Terms = append(t.Terms, term)
		}
	})
}

func (v *pool) outputShape() ops.Shape {
	return v.image.join(v.image.batch, v.image.channels, v.window.outputs())
}

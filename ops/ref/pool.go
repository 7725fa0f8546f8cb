package ref

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// pool is a pooling of either kind, applied to its input.
type pool struct {
	x          ops.AnyTensor
	image      image
	rows, cols Axis
}

func newPool(x ops.AnyTensor, layout ops.Layout, window, stride, dilation ops.HW, padding ops.Padding, ceil bool) *pool {
	m := imageOf(x, layout)
	axes := slide(m.size, window, stride, dilation, padding)
	if ceil {
		axes[0].roundUp()
		axes[1].roundUp()
	}
	return &pool{x, m, axes[0], axes[1]}
}

// roundUp sizes the axis in ceil mode, which drops a last window that starts past the input.
func (a *Axis) roundUp() {
	a.Out = -floorDiv(a.extent()-a.In-a.Before-a.After, a.Stride) + 1
	dropped := ""
	if a.position(a.Out-1, 0) >= a.In {
		a.Out, dropped = a.Out-1, " − 1"
	}
	a.formula = func(a Axis) string {
		return fmt.Sprintf("⌈(%d + %d + %d − %d) / %d⌉ + 1%s", a.In, a.Before, a.After, a.extent(), a.Stride, dropped)
	}
}

func (v *pool) definition(cell func(at []int, t *Trace) (Cell, error)) *Definition {
	output := v.x.Spec()
	output.Shape = v.image.join(v.image.batch, v.image.channels, v.rows.Out, v.cols.Out)
	return &Definition{output, []Axis{v.rows, v.cols}, area(v.rows, v.cols), cell}
}

// taps visits the offset of every input element in one output's window. The
// trace also gets the taps outside the input, as terms without a source that bring a neutral value.
func (v *pool) taps(at []int, neutral float64, t *Trace, visit func(offset int)) {
	n, c, i, j := v.image.split(at)
	top, bottom := v.rows.tapsToVisit(i, t)
	left, right := v.cols.tapsToVisit(j, t)
	for p := top; p < bottom; p++ {
		for q := left; q < right; q++ {
			h, w := v.rows.position(i, p), v.cols.position(j, q)
			inside := v.rows.inside(h) && v.cols.inside(w)
			if inside {
				visit(v.image.offset(n, c, h, w))
			}
			if t != nil {
				term := Term{At: v.image.join(n, c, h, w), Tap: ops.HW{p, q}, Value: neutral}
				if inside {
					term.Source, term.X = term.At, v.x.Float(v.image.offset(n, c, h, w))
					term.Value = term.X
				}
				t.Terms = append(t.Terms, term)
			}
		}
	}
}

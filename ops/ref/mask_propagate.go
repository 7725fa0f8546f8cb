package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(maskPropagate) }

func maskPropagate(op *ops.MaskPropagate, inputs []ops.AnyTensor) *Definition {
	mask := inputs[0]
	axes := slide(ops.HW(mask.Spec().Shape), op.Window, op.Stride, op.Dilation, op.Padding)
	rows, cols := axes[0], axes[1]
	cell := func(at []int, t *Trace) (Cell, error) {
		var live int64
		top, bottom := rows.tapsToVisit(at[0], t)
		left, right := cols.tapsToVisit(at[1], t)
		for p := top; p < bottom; p++ {
			for q := left; q < right; q++ {
				h, w := rows.position(at[0], p), cols.position(at[1], q)
				inside, x := rows.inside(h) && cols.inside(w), 0.0
				if inside {
					x = mask.Float(h*cols.In + w)
				}
				if x != 0 {
					live++
				}
				if t != nil {
					term := Term{At: []int{h, w}, Tap: ops.HW{p, q}, X: x}
					if inside {
						term.Source = term.At
					}
					if x != 0 {
						term.Value = 1
					}
					t.Terms = append(t.Terms, term)
				}
			}
		}
		t.gather(CombineAny, "any", float64(min(live, 1)), "%d of %d taps live", live, rows.Window*cols.Window)
		return intCell(min(live, 1)), nil
	}
	output := ops.Spec{DType: mask.Spec().DType, Shape: ops.Shape{rows.Out, cols.Out}}
	return &Definition{output, axes, area(rows, cols), cell}
}

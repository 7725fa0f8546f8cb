package ref

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(maskPropagate) }

func maskPropagate(op *ops.MaskPropagate, inputs []ops.AnyTensor) *Definition {
	mask := inputs[0]
	w := newWindow(mask.Spec().Shape, op.Window[:], op.Stride[:], op.Dilation[:], sidesOf(op.Padding))
	w.slide(op.Padding.Auto)
	taps := w.taps().Len()
	cell := func(at []int, t *Trace) (Cell, error) {
		var live int64
		w.walk(at, ops.PadConstant, t == nil, tap{}, func(k tap) {
			var x, value float64
			if k.pixel != noPixel {
				x = mask.Float(k.pixel)
			}
			if x != 0 {
				live, value = live+1, 1
			}
			if t != nil {
				term := w.term(at, k, slices.Clone)
				term.X, term.Value = x, value
				t.Terms = append(t.Terms, term)
			}
		})
		t.gather(CombineAny, "any", float64(min(live, 1)), "%d of %d taps live", live, taps)
		return intCell(min(live, 1)), nil
	}
	output := ops.Spec{DType: mask.Spec().DType, Shape: w.outputs()}
	return &Definition{output: output, axes: w, terms: float64(taps), cell: cell}
}

package ref

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(gather) }

func gather(op *ops.Gather, inputs []ops.AnyTensor) *Definition {
	x, indices := inputs[0], inputs[1]
	output, in, picks := x.Spec(), x.Spec().Shape, indices.Spec().Shape
	axis := mod(op.Axis, len(in))
	outer, length, inner := in[:axis], in[axis], in[axis+1:]
	output.Shape = slices.Concat(outer, picks, inner)

	cell := func(at []int, t *Trace) (Cell, error) {
		i, j, k := at[:axis], at[axis:axis+len(picks)], at[axis+len(picks):]
		index := indices.Int(picks.Offset(j...))
		if index < -int64(length) || index >= int64(length) {
			return Cell{}, &ops.ParamError{Op: op.Name(), Field: "indices", Reason: fmt.Sprintf(
				"holds %d; each must be from %d to %d, for axis %d of the input %v", index, -length, length-1, axis, in)}
		}
		position := mod(int(index), length)
		offset := (outer.Offset(i...)*length+position)*inner.Len() + inner.Offset(k...)
		y := copyCell(x, offset)
		if t != nil {
			from, pick := in.Index(offset), append([]int{}, j...)
			t.Terms = []Term{
				{Input: 1, At: pick, Source: pick, X: float64(index), Value: float64(index)},
				{At: from, Source: from, X: y.Float, Value: y.Float},
			}
			if index < 0 {
				t.step("index", float64(position), "%d, counted from the end of %d cells", index, length)
			}
			t.gather(CombineOperands, "copy", y.Float, "the cell at position %d of axis %d", position, axis)
		}
		return y, nil
	}
	return &Definition{output: output, terms: 2, cell: cell}
}

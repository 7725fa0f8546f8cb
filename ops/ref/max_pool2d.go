package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.MaxPool2D, inputs []ops.AnyTensor) *Definition {
		v := newPool(inputs[0], op.Layout, op.Window, op.Stride, op.Dilation, op.Padding, op.CeilMode)
		return v.definition(v.maxCell)
	})
}

// maxCell relies on Go's max, which gives NaN if either operand is NaN.
func (v *pool) maxCell(at []int, t *Trace) (Cell, error) {
	largest, inside := Cell{Float: math.Inf(-1), Int: math.MinInt64}, 0
	v.taps(at, t, func(offset int) {
		x := copyCell(v.x, offset)
		largest.Float, largest.Int = max(largest.Float, x.Float), max(largest.Int, x.Int)
		inside++
	})
	t.step("max", largest.Float, "over the %d of %d taps inside the input", inside, v.rows.Window*v.cols.Window)
	return largest, nil
}

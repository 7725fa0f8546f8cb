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
	largest, inside := Cell{Float: math.Inf(-1)}, 0
	whole := !v.x.Spec().DType.IsFloat()
	if whole {
		largest.Int = math.MinInt64
	}
	v.elements(at, math.Inf(-1), t, func(offset int) {
		largest.Float = max(largest.Float, v.x.Float(offset))
		if whole {
			largest.Int = max(largest.Int, v.x.Int(offset))
		}
		inside++
	})
	t.gather(CombineMax, "max", largest.Float, "over the %d of %d taps inside the input", inside, v.taps)
	return largest, nil
}

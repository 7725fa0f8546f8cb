package ref

import (
	"cmp"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(maxPool)
	register(func(op *ops.MaxPool2D, inputs []ops.AnyTensor) *Definition {
		return maxPool(&ops.MaxPool{
			Window: op.Window[:], Stride: op.Stride[:], Dilation: op.Dilation[:],
			Padding: sidesOf(op.Padding), AutoPad: op.Padding.Auto, Layout: op.Layout, CeilMode: op.CeilMode,
		}, inputs)
	})
}

func maxPool(op *ops.MaxPool, inputs []ops.AnyTensor) *Definition {
	v, spec := newPool(op, inputs[0]), inputs[0].Spec()
	d := v.definition(func(at []int, t *Trace) (Cell, error) {
		largest := v.maxCell(at, t)
		switch q := spec.Quantization; {
		case spec.DType.IsFloat():
			largest.Float = activate(op.Activation, largest.Float, t)
		case op.Activation != ops.ActivationNone:
			lo, hi := activatedRange(op.Activation, spec.DType, cmp.Or(q.ScaleOf(0), 1), q.ZeroPointOf(0))
			largest = clampCode(largest.Int, lo, hi, t)
		}
		return largest, nil
	})
	d.adjoint = func(string) adjoint { return v.maxAdjoint() }
	return d
}

// maxCell relies on Go's max, which gives NaN if either operand is NaN.
func (v *pool) maxCell(at []int, t *Trace) Cell {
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
	return largest
}

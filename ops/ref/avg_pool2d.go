package ref

import (
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.AvgPool2D, inputs []ops.AnyTensor) *Definition {
		v := newPool(inputs[0], op.Layout, op.Window, op.Stride, op.Dilation, op.Padding, op.CeilMode)
		return v.definition(func(at []int, t *Trace) (Cell, error) {
			return v.averageCell(at, op.CountIncludePad, t), nil
		})
	})
}

func (v *pool) averageCell(at []int, includePad bool, t *Trace) Cell {
	var s sum
	v.elements(at, 0, t, func(offset int) { s.add(v.x.Float(offset), 1) })
	_, _, place := v.image.split(at)
	counts := make(factors, len(place))
	for i, o := range place {
		counts[i] = v.window[i].counted(o, includePad)
	}
	divisor, where := float64(ops.Shape(counts).Len()), "inside the input"
	if includePad {
		where = "on input or padding"
	}
	t.gather(CombineSum, "sum", s.value, "Σ x over %d terms", s.products)
	t.step("divisor", divisor, "%v taps %s", counts, where)
	t.step("average", s.value/divisor, "%v / %v", s.value, divisor)

	// Even an exact sum is rounded when it is divided.
	s.fractional = true
	f := formatOf(v.x.Spec().DType)
	cell := s.cell(f)
	cell.Float, cell.Magnitude, cell.Norm = cell.Float/divisor, cell.Magnitude/divisor, cell.Norm/divisor
	if cell.Bound > 0 && !math.IsInf(cell.Bound, 1) {
		cell.Bound = (cell.Bound-f.tiny)/divisor + f.tiny
	}
	return cell
}

// factors is printed as in "2 × 3".
type factors []int

func (f factors) String() string { return strings.ReplaceAll(ops.Shape(f).String(), "x", " × ") }

// counted returns how many taps of output o count toward the divisor. Those
// that overhang the padding never do.
func (a *Axis) counted(o int, includePad bool) int {
	if includePad {
		return a.tapsBelow(o, a.In+a.After)
	}
	return a.tapsBelow(o, a.In) - a.tapsBelow(o, 0)
}

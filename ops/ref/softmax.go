package ref

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(softmax) }

func softmax(op *ops.Softmax, inputs []ops.AnyTensor) *Definition {
	x, spec := inputs[0], inputs[0].Spec()
	axis := (op.Axis + len(spec.Shape)) % len(spec.Shape)
	length, stride := spec.Shape[axis], spec.Shape.Strides()[axis]
	cell := func(at []int, t *Trace) (Cell, error) {
		first := spec.Shape.Offset(at...) - at[axis]*stride
		largest := math.Inf(-1)
		for j := range length {
			largest = max(largest, x.Float(first+j*stride))
		}
		// Rounding a distance d = m − x moves exp(−d) by d roundings.
		var total, distances float64
		for j := range length {
			value := x.Float(first + j*stride)
			power := math.Exp(value - largest)
			total += power
			if power > 0 {
				distances += power * (largest - value)
			}
			if t != nil {
				index := slices.Clone(at)
				index[axis] = j
				t.Terms = append(t.Terms, Term{At: index, Source: index, X: value, Value: power})
			}
		}
		if t != nil {
			t.XFormula = fmt.Sprintf("exp(%%s − %.4g)", largest)
		}
		own := x.Float(first + at[axis]*stride)
		power := math.Exp(own - largest)
		t.step("largest", largest, "of the %d inputs along axis %d", length, axis)
		t.gather(CombineSum, "total", total, "Σ exp(x − %v) over %d inputs", largest, length)
		t.step("exp", power, "exp(%v − %v)", own, largest)
		t.step("share", power/total, "%v / %v", power, total)

		// A distance may be rounded three times, on its way to a power of two. Each
		// exponential adds 8 roundings, the sum one for each term, and the quotient 2.
		roundings := 3*distances/total + 2*8 + float64(length) + 2
		if power > 0 {
			roundings += 3 * (largest - own)
		}
		return formatOf(spec.DType).rounded(power/total, power/total, roundings), nil
	}
	return &Definition{output: ops.Spec{DType: spec.DType, Shape: spec.Shape}, terms: float64(length), cell: cell}
}

package ref

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(softmax) }

// softmaxLine is what the cells of a line have in common.
type softmaxLine struct {
	largest, total float64 // m, and Σ exp(x − m)
	distances      float64 // Σ exp(x − m)·(m − x): rounding a distance d moves exp(−d) by d roundings
}

// shortLine is the longest line that is summed again for each of its cells.
const shortLine = 32

func sumLine(x ops.AnyTensor, first, length, stride int) softmaxLine {
	line := softmaxLine{largest: math.Inf(-1)}
	for j := range length {
		line.largest = max(line.largest, x.Float(first+j*stride))
	}
	for j := range length {
		distance := line.largest - x.Float(first+j*stride)
		power := math.Exp(-distance)
		line.total += power
		if power > 0 {
			line.distances += power * distance
		}
	}
	return line
}

func softmax(op *ops.Softmax, inputs []ops.AnyTensor) *Definition {
	x, spec := inputs[0], inputs[0].Spec()
	axis := (op.Axis + len(spec.Shape)) % len(spec.Shape)
	length, stride := spec.Shape[axis], spec.Shape.Strides()[axis]

	var summed sync.Map // the long lines, by their first offset
	lineFrom := func(first int) softmaxLine {
		if length <= shortLine {
			return sumLine(x, first, length, stride)
		}
		line, known := summed.Load(first)
		if !known {
			line = sumLine(x, first, length, stride)
			summed.Store(first, line)
		}
		return line.(softmaxLine)
	}

	cell := func(at []int, t *Trace) (Cell, error) {
		first := spec.Shape.Offset(at...) - at[axis]*stride
		line := lineFrom(first)
		largest, total := line.largest, line.total
		own := x.Float(first + at[axis]*stride)
		power := math.Exp(own - largest)
		if t != nil {
			for j := range length {
				index, value := slices.Clone(at), x.Float(first+j*stride)
				index[axis] = j
				t.Terms = append(t.Terms, Term{At: index, Source: index, X: value, Value: math.Exp(value - largest)})
			}
			sign, shift := "−", largest
			if largest < 0 && finite(largest) {
				sign, shift = "+", -largest
			}
			t.XFormula = fmt.Sprintf("exp(%%s %s %.4g)", sign, shift)
			t.step("max", largest, "of the %d inputs in its line", length)
			t.gather(CombineSum, "sum", total, "Σ exp(x %s %v) over %d inputs", sign, shift, length)
			t.step("exp", power, "exp(%v %s %v)", own, sign, shift)
			t.step("div", power/total, "%v / %v", power, total)
		}

		// A distance may be rounded three times, on its way to a power of two. Each
		// exponential adds 8 roundings, the sum one for each term, and the quotient 2.
		roundings := 3*line.distances/total + 2*8 + float64(length) + 2
		if power > 0 {
			roundings += 3 * (largest - own)
		}
		return formatOf(spec.DType).rounded(power/total, power/total, roundings), nil
	}
	return &Definition{output: ops.Spec{DType: spec.DType, Shape: spec.Shape}, terms: float64(length), cell: cell}
}

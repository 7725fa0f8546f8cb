package diagnose

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// usualEpsilons are the values that libraries have unasked, and others that people type.
var usualEpsilons = []struct {
	value float32
	whose string
}{
	{1e-5, "the default of PyTorch and ONNX"}, {1e-3, "the default of Keras"}, {0, ""}, {1e-6, ""}, {1e-4, ""},
	{1e-12, ""}, {1e-2, ""}, {2e-5, ""}, {1e-7, ""}, {1e-8, ""}, {0.1, ""},
}

func (v *variant) normalization() ops.Normalize { return *v.Op.(*ops.Normalize) }

func (v *variant) normalizing(change func(*ops.Normalize)) *variant {
	op := v.normalization()
	change(&op)
	return v.withOp(&op)
}

func (v *variant) withEpsilon(x float64) *variant {
	return v.normalizing(func(op *ops.Normalize) { op.Epsilon = float32(x) }).keyed(decimal(x))
}

func (v *variant) epsilonFix() string {
	own := decimal(float64(v.normalization().Epsilon))
	return v.advise("divide by √(variance + "+own+")",
		how{PyTorch: "pass eps=" + own, Keras: "pass epsilon=" + own, ONNX: "set the attribute epsilon to " + own})
}

func epsilon(v *variant, add variants) {
	own := v.normalization().Epsilon
	for _, e := range usualEpsilons {
		if e.value != own {
			add(v.withEpsilon(float64(e.value)), fmt.Sprintf("epsilon is %g%s, not %g", e.value, aside(e.whose), own),
				v.epsilonFix(), choice{fmt.Sprint(e.value), fmt.Sprint(e.value)})
		}
	}
	if own > 0 {
		add(v.withDeviation(func(variance, _ float64) float64 { return math.Sqrt(variance) + float64(own) }).keyed("outside"),
			fmt.Sprintf("epsilon is added outside the root: the divisor is √variance + %g", own), v.epsilonFix())
	}
}

// aside puts a remark, if there is one, in brackets.
func aside(remark string) string {
	if remark == "" {
		return ""
	}
	return " (" + remark + ")"
}

func solveEpsilon(s *search, add variants) {
	v := s.origin
	own := float64(v.normalization().Epsilon)
	for _, x := range s.solve(max(own, 1e-5), v.withEpsilon) {
		add(v.withEpsilon(x), fmt.Sprintf("epsilon is %s, not %s", decimal(x), decimal(own)), v.epsilonFix())
	}
}

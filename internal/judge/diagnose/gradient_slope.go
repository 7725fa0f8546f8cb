package diagnose

import (
	"fmt"
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// nudged returns a tensor with each cell moved by the least step of its type, toward some number.
func (v *variant) nudged(name string, toward func(x float64) float64) catalog.Tensors {
	t := catalog.TensorsOf(v.Case)[name]
	return catalog.Tensors{name: mapped(t, func(x float64) float64 {
		if t.Spec().DType == ops.Float32 {
			return float64(math.Nextafter32(float32(x), float32(toward(x))))
		}
		return math.Nextafter(x, toward(x))
	})}
}

// side is one side of a kink: +1 above it, and −1 below.
type side struct{ kink, sign float64 }

// otherSides lists the sides whose slope a mode does not have on its kinks.
var otherSides = map[ops.ElemwiseMode][][]side{
	ops.ReLU: {{{0, 1}}}, ops.LeakyReLU: {{{0, 1}}}, ops.PReLU: {{{0, 1}}}, ops.ELU: {{{0, 1}}},
	ops.Abs:    {{{0, 1}}, {{0, -1}}},
	ops.ReLU6:  {{{0, 1}}, {{6, -1}}, {{0, 1}, {6, -1}}},
	ops.HSwish: {{{-3, 1}}, {{3, -1}}, {{-3, 1}, {3, -1}}},
}

// kinkWords says that on some kinks the slope is that of the other side.
func kinkWords(name string, sides []side) (text, fix string) {
	var texts, fixes []string
	for _, s := range sides {
		theirs, comparison := "above", ">"
		if s.sign < 0 {
			theirs, comparison = "below", "<"
		}
		texts = append(texts, fmt.Sprintf("at exactly %g is the one %s it", s.kink, theirs))
		fixes = append(fixes, fmt.Sprintf("%s %g, not %[1]s= %[2]g", comparison, s.kink))
	}
	return fmt.Sprintf("the slope of %s %s", name, strings.Join(texts, ", and ")),
		"either is a valid slope; for PyTorch's, test " + strings.Join(fixes, ", and ")
}

// kink tries the other side's slope for the cells that lie exactly on a kink.
func kink(v *variant, add variants) {
	fusedKink(v, add)
	op, ok := v.forward().Op.(*ops.Elemwise)
	if !ok {
		return
	}
	for _, sides := range otherSides[op.Mode] {
		text, fix := kinkWords(op.Mode.String(), sides)
		add(v.with(v.nudged("a", func(x float64) float64 {
			for _, s := range sides {
				if x == s.kink {
					return x + s.sign
				}
			}
			return x
		})), text, fix)
	}
	if op.Mode == ops.Clip {
		limits := v.nudged("b", func(float64) float64 { return math.Inf(1) })
		limits["c"] = v.nudged("c", func(float64) float64 { return math.Inf(-1) })["c"]
		add(v.with(limits), "an a that equals a limit counts as clipped, and its upstream goes to the limit",
			"either is a valid slope; for PyTorch's, give a the upstream where b <= a <= c")
	}
}

func fusedKink(v *variant, add variants) {
	activation := v.fusedActivation()
	if activation == ops.ActivationNone {
		return
	}
	least, most := kernel.Limits(activation)
	lower, upper := side{float64(least), 1}, side{float64(most), -1}
	offer := func(stops func(y, least, most float64) bool, sides ...side) {
		text, fix := kinkWords(activation.String(), sides)
		add(v.gated(stops), text, fix)
	}
	offer(func(y, least, most float64) bool { return y < least || y >= most }, lower)
	if compare.IsFinite(upper.kink) {
		offer(func(y, least, most float64) bool { return y <= least || y > most }, upper)
		offer(func(y, least, most float64) bool { return y < least || y > most }, lower, upper)
	}
}

// slopeAtOutput tries a function of one operand whose backward pass is handed the wrong saved tensor.
func slopeAtOutput(v *variant, add variants) {
	f := v.forward()
	if !f.is(catalog.Elementwise) || len(f.Inputs) > 1 {
		return
	}
	if y, err := fast.Run(f.Op, fast.Options{}, f.Inputs...); err == nil {
		add(v.withInput(y), "the slope is taken at the output, not at the input: the function is applied once more",
			"hand the backward pass the input; a forward pass that works in place has overwritten it")
	}
}

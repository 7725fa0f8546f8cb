package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// operands returns the names of an elementwise case's inputs.
func (v *variant) operands() []string { return catalog.Of(v.Case).Tensors[:len(v.Inputs)] }

func (v *variant) orderFix() string {
	fix := fmt.Sprintf("keep the order %s(%s)", cmp.Or(v.get("mode"), v.Op.Name()), strings.Join(v.operands(), ", "))
	if v.is(catalog.Elementwise) {
		fix += ", also where the kernel swaps its operands to broadcast one"
	}
	return fix
}

func operandOrder(v *variant, add variants) {
	names, tensors := v.operands(), catalog.TensorsOf(v.Case)
	for i, a := range names {
		for _, b := range names[i+1:] {
			add(v.with(catalog.Tensors{a: tensors[b], b: tensors[a]}),
				fmt.Sprintf("the operands %s and %s are exchanged", a, b), v.orderFix())
		}
	}
}

// shuffledOperands tries the orders of a concatenation that move more than two operands.
func shuffledOperands(v *variant, add variants) {
	if !v.is(catalog.Moving) {
		return
	}
	own := strings.Join(v.operands(), "")
	for _, order := range orders(own) {
		inputs, moved := make([]ops.AnyTensor, len(own)), 0
		for to, from := range axesIn(own, order) {
			inputs[to] = v.Inputs[from]
			if to != from {
				moved++
			}
		}
		if moved > 2 {
			add(v.withOp(v.Op, inputs...), "the operands are in the order "+strings.Join(strings.Split(order, ""), ", "),
				v.orderFix())
		}
	}
}

func leftBroadcast(v *variant, add variants) {
	all, rank := catalog.Tensors{}, len(v.output().Shape)
	var texts, fixes []string
	offer := func(tensors catalog.Tensors, texts, fixes []string) {
		add(v.with(tensors), "shapes are aligned at the left: "+strings.Join(texts, ", "),
			"align at the right, as NumPy does: reshape "+strings.Join(fixes, ", "))
	}
	for i, name := range v.operands() {
		spec := v.Inputs[i].Spec()
		if len(spec.Shape) == rank || spec.Shape.Len() == 1 {
			continue
		}
		ones := slices.Repeat(ops.Shape{1}, rank-len(spec.Shape))
		left := slices.Concat(spec.Shape, ones)
		all[name] = v.Inputs[i].Reshape(left, spec.Quantization)
		texts = append(texts, fmt.Sprintf("%s (%v) is read as %v", name, spec.Shape, left))
		fixes = append(fixes, fmt.Sprintf("%s to %v", name, slices.Concat(ones, spec.Shape)))
		offer(catalog.Tensors{name: all[name]}, texts[len(texts)-1:], fixes[len(fixes)-1:])
	}
	if len(all) > 1 {
		offer(all, texts, fixes)
	}
}

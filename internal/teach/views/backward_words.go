package views

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

func (v *backward) title() string {
	name, tensor := v.Operator.Name, v.of
	if op, ok := v.forward.Case.Op.(*ops.Elemwise); ok {
		name = op.Mode.String()
	}
	if len(tensor) > 1 {
		tensor = "the " + tensor
	}
	return fmt.Sprintf("The gradient of %s with respect to %s", name, tensor)
}

// rule says in a sentence how the gradient comes about.
func (v *backward) rule() string {
	is := v.forward.Operator.Is
	switch {
	case v.of == "bias":
		return "A bias is added to every output of its channel, so it gets the sum of their upstream."
	case v.of == "kernel" && is(catalog.Convolution):
		return "A weight gets every input that it multiplied, times the upstream of that output: again a convolution."
	case v.folds():
		return "The border holds copies of the input, so what it gets folds back onto the cells that it copies."
	case is(catalog.Convolution):
		return "An input gets the upstream of each output that it went into, times the weight that it met there."
	case v.takesMaximum():
		return "Each window sends all of its upstream to its largest input, and nothing to the others."
	case is(catalog.Pooling):
		return "Each window shares its upstream equally among the cells that it averages."
	case is(catalog.Padding) && v.PadMode == ops.PadConstant:
		return "A cell gets the upstream of its one copy. What falls on the border is dropped."
	case is(catalog.Padding):
		return "A cell gets the upstream of all its copies, so the border folds back onto its sources."
	case is(catalog.Matrix) && v.dataFirst():
		return "A cell gets a column of a times a column of upstream: the product with the transpose of a."
	case is(catalog.Matrix):
		return "A cell gets a row of upstream times a row of the other matrix: the product with its transpose."
	case !is(catalog.Elementwise):
		return "An input gets the upstream of each output that samples it, times its weight there."
	case v.Result.Shape.Len() < v.forward.Result.Shape.Len():
		return fmt.Sprintf("Broadcasting repeats %s, so its gradient is summed over the repeats.", v.of)
	}
	return "A cell gets its output's upstream, times the slope of the function there."
}

// settings lists those of the forward case that are not at their defaults.
func (v *backward) settings() string {
	c := v.forward.Case
	var texts []string
	defaults := map[string]string{}
	for _, p := range catalog.DefaultsFor(c).Params() {
		defaults[p.Name] = p.Get()
	}
	for _, s := range catalog.SettingsOf(c) {
		if s.Value != defaults[s.Name] && s.Name != "mode" {
			texts = append(texts, s.Name+" "+s.Value)
		}
	}
	var shapes []string
	for _, t := range v.forward.Given {
		shapes = append(shapes, t.Name+" "+explain.Size(t.Spec.Shape))
	}
	return strings.Join(append(append(shapes, "output "+explain.Size(v.forward.Result.Spec.Shape)), texts...), ", ")
}

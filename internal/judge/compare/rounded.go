package compare

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// roundedCases defines a case on tensors that have passed through a narrow
// format, in each way that a kernel may do that, the commonest first. The errors
// that this makes need no bound, since the reference can compute them.
func roundedCases(c ops.Case, narrow Narrow) []*ref.Definition {
	nearest := roundedTensors(c, narrow.nearest)
	data, constants := catalog.Tensors{}, catalog.Tensors{}
	for _, form := range catalog.Open(c).Forms() {
		if form.Role.IsConstant() {
			constants[form.Name] = nearest[form.Name]
		} else {
			data[form.Name] = nearest[form.Name]
		}
	}
	ways := []catalog.Tensors{nearest}
	if narrow.truncates {
		ways = append(ways, roundedTensors(c, narrow.towardZero))
	}
	if len(constants) > 0 {
		ways = append(ways, constants, data)
	}
	var definitions []*ref.Definition
	for _, tensors := range ways {
		definitions = append(definitions, defineWith(c, tensors))
	}
	return slices.DeleteFunc(definitions, func(d *ref.Definition) bool { return d == nil })
}

// roundedTensors leaves integers as they are.
func roundedTensors(c ops.Case, round func(float64) float64) catalog.Tensors {
	draft, tensors := catalog.Open(c), catalog.Tensors{}
	for _, form := range draft.Forms() {
		t, _ := draft.Tensor(form.Name)
		if form.Spec.DType.IsFloat() {
			rawmem.MakeRoom(form.Spec.Shape)
			t = t.Clone()
			for offset := range form.Spec.Shape.Len() {
				t.SetFloat(offset, round(t.Float(offset)))
			}
		}
		tensors[form.Name] = t
	}
	return tensors
}

// defineWith returns nil if the case does not take the tensors in place of its own.
func defineWith(c ops.Case, tensors catalog.Tensors) *ref.Definition {
	draft := catalog.Open(c)
	draft.Limits = limit.Limits{Elements: math.MaxInt64, Work: math.MaxInt64} // The case has been admitted.
	for name, t := range tensors {
		draft.Put(name, t)
	}
	changed, err := draft.Case(catalog.Readable)
	if err != nil {
		return nil
	}
	d, _ := ref.Define(changed.Op, changed.Inputs...)
	return d
}

package compare

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// roundedCases defines a case on tensors that have passed through a narrow
// format, in each way that a kernel may do that, the commonest first. The errors
// that this makes need no bound, since the reference can compute them.
func roundedCases(c ops.Case, narrow Narrow) (definitions []*ref.Definition) {
	if !narrow.exists() {
		return nil
	}
	nearest := MapFloats(c, narrow.nearest)
	ways := []catalog.Tensors{nearest}
	if narrow.truncates {
		ways = append(ways, MapFloats(c, narrow.towardZero))
	}
	o, onlyConstants, onlyData := catalog.Of(c), catalog.TensorsOf(c), catalog.TensorsOf(c)
	for name, t := range nearest {
		if o.Role(name).IsConstant() {
			onlyConstants[name] = t
		} else {
			onlyData[name] = t
		}
	}
	if len(nearest) > len(c.Inputs) { // The case has constants.
		ways = append(ways, onlyConstants, onlyData)
	}
	for _, tensors := range ways {
		if rounded, err := o.Build(tensors, catalog.SettingsOf(c)); err == nil {
			d, _ := ref.Define(rounded.Op, rounded.Inputs...) // Build has checked the case.
			definitions = append(definitions, d)
		}
	}
	return definitions
}

// MapFloats returns a valid case's tensors with f applied to copies of the floats.
func MapFloats(c ops.Case, f func(float64) float64) catalog.Tensors {
	tensors := catalog.TensorsOf(c)
	for name, t := range tensors {
		if spec := t.Spec(); spec.DType.IsFloat() {
			rawmem.MakeRoom(spec.Shape)
			mapped := t.Clone()
			for offset := range spec.Shape.Len() {
				mapped.SetFloat(offset, f(t.Float(offset)))
			}
			tensors[name] = mapped
		}
	}
	return tensors
}

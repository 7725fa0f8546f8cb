package model

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// NaNSource is a dumped value that holds NaN, although the nearest dumped
// values on every path before it hold none.
type NaNSource struct {
	Name  string
	Count int
	First []int // the index of the first
	// Direct says that the dump has all of the layer's inputs. Otherwise the NaN
	// may come from a layer before it.
	Direct bool
}

// NaNSources finds where NaN first appears in a dump, by the name of the layer.
func (m *Model) NaNSources(dump Dump) map[string]NaNSource {
	sources := map[string]NaNSource{}
	seen := map[string]bool{}
	// A value that is not dumped counts as holding NaN if one that it depends on does.
	holdsNaN := map[string]bool{}
	for _, input := range m.Inputs {
		if t, err := dump.Read(input.Name); err == nil {
			count, _ := countNaN(t)
			seen[input.Name], holdsNaN[input.Name] = true, count > 0
		}
	}
	for _, layer := range m.Layers {
		inherits := slices.ContainsFunc(layer.Inputs, func(name string) bool { return holdsNaN[name] })
		direct := !slices.ContainsFunc(layer.Inputs, func(name string) bool { return !seen[name] })
		for _, output := range append([]Value{layer.Value}, layer.Others...) {
			t, err := dump.Read(output.Name)
			if err != nil {
				holdsNaN[output.Name] = inherits
				continue
			}
			count, first := countNaN(t)
			seen[output.Name], holdsNaN[output.Name] = true, count > 0
			if count > 0 && !inherits {
				sources[layer.Name] = NaNSource{output.Name, count, first, direct}
			}
		}
	}
	return sources
}

func countNaN(t ops.AnyTensor) (count int, first []int) {
	spec := t.Spec()
	if !spec.DType.IsFloat() {
		return 0, nil
	}
	for offset := range spec.Shape.Len() {
		if !math.IsNaN(t.Float(offset)) {
			continue
		}
		if count == 0 {
			first = spec.Shape.Index(offset)
		}
		count++
	}
	return count, first
}

package diagnose

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Changed returns a valid case with other settings, given as name and value in turn. The two share their tensors' data.
// There is none if the settings are refused, or need inputs of other shapes.
func Changed(c ops.Case, settings ...string) (changed ops.Case, ok bool) {
	v := (&variant{Case: c}).set(settings...)
	if v == nil {
		return ops.Case{}, false
	}
	return v.Case, true
}

// Cell computes one output by the reference. It is NaN if there is none at that index.
func (n Neighbour) Cell(at ...int) ref.Cell {
	none, spec := ref.Cell{Float: math.NaN()}, n.Output()
	d, err := ref.Define(n.v.Op, n.v.Inputs...)
	if err != nil || len(at) != len(spec.Shape) || !within(at, spec.Shape) {
		return none
	}
	cell, err := n.v.claim(spec.DType).Cells(d)(at...)
	if err != nil {
		return none
	}
	return cell
}

package main

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

// translator turns a transform into instructions.
type translator struct {
	*scheme.Transform
	constants map[float64]x86.Op // by magnitude
}

// newTranslator loads as many constants as leave registers for the values, and some more for the caller.
func newTranslator(t *scheme.Transform, reserved int) *translator {
	const working = 4 // sums that are alive beside the inputs
	free := len(w.V) - t.Inputs - max(reserved, working)
	constants := map[float64]x86.Op{}
	for i, size := range t.Constants() {
		constants[size] = w.Constant(math.Float32bits(float32(size)))
		if i < free {
			constants[size] = w.LoadVec(constants[size])
		}
	}
	return &translator{t, constants}
}

// apply asks for each input when it is first needed, and hands over each result in a register of its own.
func (t *translator) apply(input func(i int) x86.Vec, result func(i int, y x86.Vec)) {
	values, results := make([]x86.Vec, t.Inputs), 0
	for _, sum := range t.Sums {
		for _, term := range sum.Terms {
			if values[term.Value] == nil {
				values[term.Value] = input(term.Value)
			}
		}
		total := t.sum(sum.Terms, values)
		if sum.IsResult {
			result(results, total)
			results++
		} else {
			values = append(values, total)
		}
	}
}

func (t *translator) sum(terms []scheme.Term, values []x86.Vec) x86.Vec {
	total, isOwn := values[terms[0].Value], terms[0].LastUse
	// into returns a new register for the total, which its instruction then sets.
	into := func() x86.Vec {
		total, isOwn = w.Vec(), true
		return total
	}
	if factor := terms[0].Factor; factor != 1 {
		w.VMULPS(t.constants[factor], values[terms[0].Value], into())
	}
	for _, term := range terms[1:] {
		x, size, before := values[term.Value], math.Abs(term.Factor), total
		plain, fused := w.VADDPS, w.VFMADD231PS
		if term.Factor < 0 {
			plain, fused = w.VSUBPS, w.VFNMADD231PS
		}
		if size == 1 {
			plain(x, before, into())
			continue
		}
		if !isOwn {
			w.VMOVAPS(before, into())
		}
		fused(t.constants[size], x, total)
	}
	return total
}

package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// stages is what becomes of a tile: a loop, and then any passes over its output while that is in the cache.
type stages struct {
	loop   loop
	passes []pass
}

// pass is a loop whose first operand is the output, and whose others are scalars.
type pass struct {
	loop
	scalars [][]byte
}

// isAlone reports whether a sum, a mean or an extreme has just one operand. It is then computed as max(a, a).
func isAlone(mode ops.ElemwiseMode, operands int) bool {
	_, most := mode.Operands()
	return most > 1 && operands == 1
}

// chooseStages is for plain numbers.
func chooseStages(isa *kernel.ISA, op *ops.Elemwise, inputs []ops.Spec) (s stages) {
	main, dtype := *op, inputs[len(inputs)-1].DType
	if isAlone(op.Mode, len(inputs)) {
		main.Mode = ops.Max
	} else if op.Mode == ops.Mean {
		main.Mode = ops.Add
		s.passes = append(s.passes, newPass(isa, ops.Div, dtype, float64(len(inputs))))
	}
	s.loop = chooseLoop(isa, &main, inputs[0].DType, dtype)
	if op.Activation == ops.ActivationNone {
		return s
	}
	lo, hi := kernel.Limits(op.Activation)
	if l, ok := clampedLoops.find(isa, op.Mode); ok && dtype == ops.Float32 && len(inputs) == 2 {
		l.alpha, l.beta = lo, hi
		return stages{loop: l}
	}
	s.passes = append(s.passes, newPass(isa, ops.Clip, dtype, float64(lo), float64(hi)))
	return s
}

// newPass brings the scalars into the range of an integer type.
func newPass(isa *kernel.ISA, mode ops.ElemwiseMode, dtype ops.DType, scalars ...float64) pass {
	p := pass{loop: chooseLoop(isa, &ops.Elemwise{Mode: mode}, dtype, dtype)}
	lo, hi := dtype.Range()
	for _, value := range scalars {
		memory := rawmem.Aligned[byte](dtype.Size())
		switch t := rawmem.Over(ops.Spec{DType: dtype}, memory); {
		case dtype.Holds(value):
			t.SetFloat(0, value)
		case value < 0:
			t.SetInt(0, lo)
		default:
			t.SetInt(0, hi)
		}
		p.scalars = append(p.scalars, memory)
	}
	return p
}

// compute writes a tile whose operands are set, and leaves others in their place.
func (s *stages) compute(t *tile, log *kernel.Log) {
	log.Note(s.loop.name)
	s.loop.compute(t)
	for i := range s.passes {
		p := &s.passes[i]
		t.rows, t.n = 1, t.rows*t.n
		t.src[0] = operand{data: t.dst, step: 1}
		for j, scalar := range p.scalars {
			t.src[1+j] = operand{data: scalar}
		}
		log.Note(p.name)
		p.compute(t)
	}
}

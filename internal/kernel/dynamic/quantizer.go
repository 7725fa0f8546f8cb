package dynamic

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// routines is the assembly of an instruction set. Each takes least floats or more, and ends
// on a vector that overlaps the one before.
type routines struct {
	name     kernel.Name
	least    int
	extremes func(src *float32, n int, bounds *float32) // widens a lowest and a highest
	floats   func(dst, src *float32, n int, s *Steps)
	words    func(dst *int16, src *float32, n int, s *Steps)
	bytes    func(dst *uint8, src *float32, n int, s *Steps, zero int) // nil if no kernel multiplies bytes
}

var (
	table        = kernel.Table[routines]{}
	pathPortable = kernel.Declare(kernel.Generic, "dynamic/quantize")
)

// Quantizer measures and quantizes floats. Threads may share one.
type Quantizer struct {
	routines
	rule ops.Dynamic
	log  *kernel.Log
}

// NewQuantizer returns the quantizer of a rule.
func NewQuantizer(rule ops.Dynamic, config kernel.Config) Quantizer {
	return Quantizer{table.For(config.ISA), rule, config.Log}
}

// Name returns that of the routines which take n floats.
func (q *Quantizer) Name(n int) kernel.Name {
	if q.least == 0 || n < q.least {
		return pathPortable
	}
	return q.name
}

// vectors reports whether the assembly takes n floats, and notes what will.
func (q *Quantizer) vectors(n int) bool {
	q.log.Note(q.Name(n))
	return q.Name(n) != pathPortable
}

// widen widens a range to hold some floats.
func (q *Quantizer) widen(bounds *[2]float32, x []float32) {
	if q.vectors(len(x)) {
		q.extremes(&x[0], len(x), &bounds[0])
		return
	}
	for _, v := range x {
		bounds[0], bounds[1] = min(bounds[0], v), max(bounds[1], v)
	}
}

// Round sets dst to the values that the codes of src stand for. It may be src itself.
func (q *Quantizer) Round(dst, src []float32, s *Steps) {
	dst = dst[:len(src)]
	if q.vectors(len(src)) {
		q.floats(&dst[0], &src[0], len(src), s)
		return
	}
	for i, x := range src {
		dst[i] = float32(s.level(x)) * s.Scale
	}
}

// Row is the room that RoundRow works in. On its stack, it would escape to the heap.
type Row struct {
	bounds [2]float32
	steps  Steps
}

// RoundRow is Round in place, for floats that have steps of their own.
func (q *Quantizer) RoundRow(row []float32, r *Row) {
	r.bounds = [2]float32{}
	q.widen(&r.bounds, row)
	r.steps = stepsFor(q.rule, r.bounds[0], r.bounds[1])
	q.Round(row, row, &r.steps)
}

// Words sets dst to the levels of src.
func (q *Quantizer) Words(dst []int16, src []float32, s *Steps) {
	dst = dst[:len(src)]
	if q.vectors(len(src)) {
		q.words(&dst[0], &src[0], len(src), s)
		return
	}
	for i, x := range src {
		dst[i] = int16(s.level(x))
	}
}

// Bytes sets dst to the low bits of the levels of src plus a zero point.
func (q *Quantizer) Bytes(dst []uint8, src []float32, s *Steps, zero int32) {
	dst = dst[:len(src)]
	if q.bytes != nil && q.vectors(len(src)) {
		q.bytes(&dst[0], &src[0], len(src), s, int(zero))
		return
	}
	for i, x := range src {
		dst[i] = uint8(s.level(x) + zero)
	}
}

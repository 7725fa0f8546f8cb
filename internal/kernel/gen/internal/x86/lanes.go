package x86

import "github.com/mmcloughlin/avo/operand"

// FoldLanes leaves the fold of acc's lanes in each of them. combine folds another vector into acc.
func (w *Asm) FoldLanes(acc Vec, combine func(other Vec)) {
	// Of four parts, these exchange the halves and the neighbours.
	exchanges := []operand.U8{0b01_00_11_10, 0b10_11_00_01}
	other := w.Vec()
	if w.HasMasks() {
		for _, exchange := range exchanges {
			w.VSHUFF32X4(exchange, acc, acc, other)
			combine(other)
		}
	} else {
		w.VPERM2F128(operand.U8(1), acc, acc, other)
		combine(other)
	}
	for _, exchange := range exchanges {
		w.VSHUFPS(exchange, acc, acc, other)
		combine(other)
	}
}

package x86

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// Label is a place to jump to.
type Label = operand.LabelRef

// Jump is a jump instruction, such as w.JNZ.
type Jump = func(Op)

// NewLabel returns a label that is unlike any other. Mark places it.
func (w *Asm) NewLabel(name string) Label {
	w.labels++
	return Label(fmt.Sprint(name, "_", w.labels))
}

// Mark places a label before the next instruction.
func (w *Asm) Mark(l Label) { w.Label(string(l)) }

// Loop emits body, to be run once, and again while the flags that it leaves take the jump.
func (w *Asm) Loop(name string, again Jump, body func()) {
	start := w.NewLabel(name)
	w.Mark(start)
	body()
	again(start)
}

// Repeat emits body, to be run as often as counter says: once at least.
func (w *Asm) Repeat(name string, counter Op, body func()) {
	w.Loop(name, w.JNZ, func() {
		body()
		w.DECQ(counter)
	})
}

// Unless emits body, to be skipped if the jump is taken.
func (w *Asm) Unless(skip Jump, body func()) {
	end := w.NewLabel("skip")
	skip(end)
	body()
	w.Mark(end)
}

// Either emits both bodies, of which the first runs if the jump is taken.
func (w *Asm) Either(jump Jump, taken, otherwise func()) {
	done := w.NewLabel("done")
	w.Unless(jump, func() {
		otherwise()
		w.JMP(done)
	})
	taken()
	w.Mark(done)
}

// Strips covers the argument named length, which is at least step, in equal steps.
// The last is moved back to end with the length, and so repeats some of the work.
func (w *Asm) Strips(length string, step int, body func(at Reg)) {
	at, last := w.GP64(), w.Arg(length)
	w.XORQ(at, at)
	w.SUBQ(Imm(step), last)
	w.Loop(length, w.JL, func() {
		w.CMPQ(at, last)
		w.CMOVQGT(last, at)
		body(at)
		w.CMPQ(at, last)
		w.LEAQ(At(at, step), at)
	})
}

// StripsIn is Strips for a routine that is short of registers: at and length may be in memory.
// A length of less than step gets one strip, at 0.
func (w *Asm) StripsIn(at, length Op, scratch Reg, step int, body func()) {
	again := w.NewLabel("strip")
	w.MOVQ(operand.U32(0), at)
	w.Mark(again)
	body()
	w.MOVQ(length, scratch)
	w.SUBQ(Imm(step), scratch)
	w.CMPQ(at, scratch)
	w.Unless(w.JGE, func() {
		w.ADDQ(Imm(step), at)
		w.CMPQ(at, scratch)
		w.JLE(again)
		w.MOVQ(scratch, at)
		w.JMP(again)
	})
}

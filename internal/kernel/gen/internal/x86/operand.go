package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	// Op is any operand.
	Op = operand.Op
	// Mem is an address.
	Mem = operand.Mem
	// Reg is any register.
	Reg = reg.Register
	// Vec is a vector register, virtual or physical.
	Vec interface {
		Reg
		reg.Vec
	}
)

// CacheLine is the size of a line in bytes.
const CacheLine = 64

// Imm returns an immediate that is not negative.
func Imm(n int) Op {
	if n < 1<<8 {
		return operand.U8(n)
	}
	return operand.U32(n)
}

// At addresses base + offset.
func At(base Reg, offset int) Mem { return Mem{Base: base, Disp: offset} }

// Indexed addresses base + index·scale.
func Indexed(base, index Reg, scale int) Mem {
	return Mem{Base: base, Index: index, Scale: uint8(scale)}
}

// Struct addresses the fields of one of the package's structs, by their names in go_asm.h.
type Struct struct {
	Base Reg
	Type string
}

// Field addresses a field, or the pointer of a slice.
func (s Struct) Field(name string) Mem {
	return Mem{Symbol: operand.Symbol{Name: s.Type + "_" + name}, Base: s.Base}
}

// Len addresses the length of a slice.
func (s Struct) Len(name string) Mem { return s.Field(name).Offset(8) }

// Next moves on to the next struct of an array.
func (w *Asm) Next(s Struct) { w.LEAQ(s.Field("_size"), s.Base) }

// AlignDown rounds an address down to a whole vector.
func (w *Asm) AlignDown(address Reg) { w.ANDQ(operand.I8(-w.Bytes), address) }

// Lines addresses eight things that are Step bytes apart. Fifth and Triple are its own to set.
type Lines struct{ First, Fifth, Step, Triple Reg }

// Prepare is needed whenever Step has changed.
func (w *Asm) Prepare(l Lines) { w.LEAQ(Indexed(l.Step, l.Step, 2), l.Triple) }

// Line addresses thing i. Ask for them in order.
func (w *Asm) Line(l Lines, i int) Mem {
	base := l.First
	if i == 4 {
		w.LEAQ(Indexed(l.First, l.Step, 4), l.Fifth)
	}
	if i >= 4 {
		base = l.Fifth
	}
	return [...]Mem{At(base, 0), Indexed(base, l.Step, 1), Indexed(base, l.Step, 2), Indexed(base, l.Triple, 1)}[i%4]
}

package x86

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Width is a size of vector, and the instruction set that has it. masks.go covers
// what the two widths spell differently, and ymm.go lists the routines that do not widen.
type Width struct {
	Name  string // ends the name of each routine, and begins the files'
	Lanes int    // of 32 bits
	Bytes int
	Log   int   // Bytes is 1 << Log
	V     []Vec // every register, for routines that allot them by hand
}

// The widths.
var (
	AVX2   = Width{Name: "AVX2", Lanes: 8, Bytes: 32, Log: 5, V: registers(reg.S256, 16)}
	AVX512 = Width{Name: "AVX512", Lanes: 16, Bytes: 64, Log: 6, V: registers(reg.S512, 32)}
)

func registers(size reg.Spec, count int) []Vec {
	all := make([]Vec, count)
	for i := range all {
		all[i] = reg.Vector.Lookup(reg.Index(i), size).(Vec)
	}
	return all
}

// Vec returns a new vector register, which avo will allot.
func (w *Asm) Vec() Vec { return w.VecOf(w.Bytes) }

// VecOf is Vec for a size that may be less than the width.
func (w *Asm) VecOf(bytes int) Vec {
	return map[int]func() reg.VecVirtual{16: w.XMM, 32: w.YMM, 64: w.ZMM}[bytes]()
}

// Low returns the first 16, 32 or 64 bytes of v.
func Low(v Vec, bytes int) Reg { return map[int]func() Reg{16: v.AsX, 32: v.AsY, 64: v.AsZ}[bytes]() }

// Zero clears v, and returns it.
func (w *Asm) Zero(v Vec) Vec {
	w.VXORPS(v, v, v)
	return v
}

// LoadVec loads or copies a vector into a new register.
func (w *Asm) LoadVec(from Op) Vec {
	v := w.Vec()
	w.VMOVUPS(from, v)
	return v
}

// Broadcast returns a new register with the 32 bits at from in every lane.
func (w *Asm) Broadcast(from Mem) Vec {
	v := w.Vec()
	w.VBROADCASTSS(from, v)
	return v
}

// Splat returns a new register with the same bits in every lane.
func (w *Asm) Splat(bits uint32) Vec { return w.SplatThrough(w.GP32(), bits, w.Vec()) }

// SplatFloat is Splat for a float32.
func (w *Asm) SplatFloat(value float64) Vec { return w.Splat(math.Float32bits(float32(value))) }

// SplatThrough is Splat in given registers, of which scratch has 32 bits.
func (w *Asm) SplatThrough(scratch Reg, bits uint32, v Vec) Vec {
	w.MOVL(operand.U32(bits), scratch)
	w.VMOVD(scratch, v.AsX())
	w.VPBROADCASTD(v.AsX(), v)
	return v
}

// Constant returns a vector in memory with the same bits in every lane.
func (w *Asm) Constant(bits uint32) Mem {
	return w.Table(fmt.Sprintf("splat%08x", bits), 1, func(i int) int { return int(bits >> (i % 4 * 8)) })
}

// Table returns some vectors in memory, whose byte i is the low byte of value(i). A name is declared once.
func (w *Asm) Table(name string, vectors int, value func(i int) int) Mem {
	if table, ok := w.tables[name]; ok {
		return table
	}
	w.tables[name] = w.StaticGlobal(name)
	w.DataAttributes(attr.RODATA | attr.NOPTR)
	for offset := 0; offset < vectors*w.Bytes; offset += 8 {
		var word [8]byte
		for i := range word {
			word[i] = byte(value(offset + i))
		}
		w.AddDatum(offset, operand.U64(binary.LittleEndian.Uint64(word[:])))
	}
	return w.tables[name]
}

// Clamp limits from to [lo, hi], and keeps a NaN: given one, VMAXPS and VMINPS return the operand written first.
func (w *Asm) Clamp(from, lo, hi, to Vec) {
	w.VMAXPS(from, lo, to)
	w.VMINPS(to, hi, to)
}

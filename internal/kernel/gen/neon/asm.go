package main

import (
	"fmt"
	"math"
	"strings"
)

const (
	lanes      = 4 // of 32 bits in a vector
	vectorSize = 16
	scratch    = "R17" // holds nothing for long
)

// asm collects the text of an assembly file. A vector register is its number.
type asm struct {
	text, stubs strings.Builder
	labels      int
}

// routine begins a function that needs no stack, and whose name ends with NEON.
// Each of its parameters takes 8 bytes.
func (a *asm) routine(name, parameters string) {
	a.labels = 0
	fmt.Fprintf(&a.stubs, "\n//go:noescape\nfunc %sNEON(%s)\n", name, parameters)
	fmt.Fprintf(&a.text, "\nTEXT ·%sNEON(SB), NOSPLIT, $0-%d\n", name, 8*(1+strings.Count(parameters, ",")))
}

// routineOf begins a function, and loads its arguments into R0, R1 and so on.
func (a *asm) routineOf(name, parameters string) {
	a.routine(name, parameters)
	for i, parameter := range strings.Split(parameters, ",") {
		a.op("MOVD %s+%d(FP), R%d", strings.Fields(parameter)[0], 8*i, i)
	}
}

// op emits an instruction in Go's syntax, in which the destination comes last.
func (a *asm) op(format string, args ...any) {
	fmt.Fprintf(&a.text, "\t%s\n", fmt.Sprintf(format, args...))
}

// word emits an instruction that Go's assembler lacks. It is written in Arm's
// syntax, in which the destination comes first.
func (a *asm) word(format string, args ...any) {
	instruction := fmt.Sprintf(format, args...)
	a.op("WORD $0x%08x // %s", encode(instruction), instruction)
}

// lanewise emits an instruction on vectors of four 32-bit lanes.
func (a *asm) lanewise(mnemonic string, dst int, sources ...int) {
	operands := fmt.Sprintf("v%d.4s", dst)
	for _, source := range sources {
		operands += fmt.Sprintf(", v%d.4s", source)
	}
	a.word("%s %s", mnemonic, operands)
}

func (a *asm) move(dst, src int) { a.op("VMOV V%d.B16, V%d.B16", src, dst) }

// splatBits fills a vector with a constant, by way of R26.
func (a *asm) splatBits(dst int, bits uint32) {
	a.op("MOVW $0x%08x, R26", bits)
	a.op("VDUP R26, V%d.S4", dst)
}

func (a *asm) splat(dst int, value float64) { a.splatBits(dst, math.Float32bits(float32(value))) }

// clamp limits a vector of floats to [lo, hi], and keeps a NaN.
func (a *asm) clamp(dst, src, lo, hi int) {
	a.lanewise("fmax", dst, src, lo)
	a.lanewise("fmin", dst, dst, hi)
}

// transposeBy transposes a square of vectors, exchanging ever larger elements.
// The square moves between two places with each arrangement; the last is returned.
func (a *asm) transposeBy(from, to int, arrangements ...string) int {
	for stage, arrangement := range arrangements {
		for i := range 1 << len(arrangements) {
			a.op("VTRN%d V%d.%s, V%d.%[3]s, V%[5]d.%[3]s",
				1+i>>stage&1, from+(i|1<<stage), arrangement, from+i&^(1<<stage), to+i)
		}
		from, to = to, from
	}
	return from
}

// list names count consecutive vectors, as loads and stores take them.
func list(first, count int, arrangement string) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprintf("V%d.%s", first+i, arrangement))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (a *asm) newLabel(name string) string {
	a.labels++
	return fmt.Sprint(name, a.labels)
}

func (a *asm) mark(label string) { fmt.Fprintf(&a.text, "\n%s:\n", label) }

// unless emits a body that a branch skips. The branch lacks only its label.
func (a *asm) unless(branch string, body func()) {
	skip := a.newLabel("skip")
	a.op("%s %s", branch, skip)
	body()
	a.mark(skip)
}

// repeat runs a body as often as a register says, which must be at least once.
func (a *asm) repeat(name, counter string, body func()) {
	top := a.newLabel(name)
	a.mark(top)
	body()
	a.op("SUBS $1, %s", counter)
	a.op("BGT %s", top)
}

// consume runs a body, and takes step from a register, while that much is left.
func (a *asm) consume(left string, step int, body func()) {
	top := a.newLabel(fmt.Sprint("by", step, "_"))
	a.op("CMP $%d, %s", step, left)
	a.unless("BLT", func() {
		a.mark(top)
		body()
		a.op("SUB $%d, %s", step, left)
		a.op("CMP $%d, %s", step, left)
		a.op("BGE %s", top)
	})
}

// overlapping runs a body with at going from 0 to last in steps. The
// final step is moved back to last, and so repeats some of the work.
func (a *asm) overlapping(at, last string, step int, body func()) {
	top := a.newLabel("step")
	a.op("MOVD ZR, %s", at)
	a.mark(top)
	a.op("CMP %s, %s", last, at)
	a.op("CSEL GT, %s, %s, %[2]s", last, at)
	body()
	a.op("CMP %s, %s", last, at)
	a.op("ADD $%d, %s", step, at)
	a.op("BLT %s", top)
}

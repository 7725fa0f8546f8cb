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

// The files in progress, and the labels of the routine in progress. A vector register is its number.
var (
	text, stubs strings.Builder
	labels      int
)

// routine begins a function that needs no stack, and whose name ends with NEON.
// Each of its parameters takes 8 bytes.
func routine(name, parameters string) {
	labels = 0
	fmt.Fprintf(&stubs, "\n//go:noescape\nfunc %sNEON(%s)\n", name, parameters)
	fmt.Fprintf(&text, "\nTEXT ·%sNEON(SB), NOSPLIT, $0-%d\n", name, 8*(1+strings.Count(parameters, ",")))
}

// routineOf begins a function, and loads its arguments into R0, R1 and so on.
func routineOf(name, parameters string) {
	routine(name, parameters)
	for i, parameter := range strings.Split(parameters, ",") {
		op("MOVD %s+%d(FP), R%d", strings.Fields(parameter)[0], 8*i, i)
	}
}

// op emits an instruction in Go's syntax, in which the destination comes last.
func op(format string, args ...any) {
	fmt.Fprintf(&text, "\t%s\n", fmt.Sprintf(format, args...))
}

// word emits an instruction that Go's assembler lacks. It is written in Arm's
// syntax, in which the destination comes first.
func word(format string, args ...any) {
	instruction := fmt.Sprintf(format, args...)
	op("WORD $0x%08x // %s", encode(instruction), instruction)
}

// lanewise emits an instruction on vectors of four 32-bit lanes.
func lanewise(mnemonic string, dst int, sources ...int) {
	operands := fmt.Sprintf("v%d.4s", dst)
	for _, source := range sources {
		operands += fmt.Sprintf(", v%d.4s", source)
	}
	word("%s %s", mnemonic, operands)
}

// update emits an instruction whose destination is also its second operand.
func update(mnemonic, arrangement string, src, dst int) {
	op("%s V%d.%s, V%d.%[3]s, V%[4]d.%[3]s", mnemonic, src, arrangement, dst)
}

func move(dst, src int) { op("VMOV V%d.B16, V%d.B16", src, dst) }

// splatBits fills a vector with a constant, by way of R26.
func splatBits(dst int, bits uint32) {
	op("MOVW $0x%08x, R26", bits)
	op("VDUP R26, V%d.S4", dst)
}

func splat(dst int, value float64) { splatBits(dst, math.Float32bits(float32(value))) }

// clamp limits a vector of floats to [lo, hi], and keeps a NaN.
func clamp(dst, src, lo, hi int) {
	lanewise("fmax", dst, src, lo)
	lanewise("fmin", dst, dst, hi)
}

// transposeBy transposes a square of vectors, exchanging ever larger elements.
// The square moves between two places with each arrangement; the last is returned.
func transposeBy(from, to int, arrangements ...string) int {
	for stage, arrangement := range arrangements {
		for i := range 1 << len(arrangements) {
			op("VTRN%d V%d.%s, V%d.%[3]s, V%[5]d.%[3]s",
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

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

func mark(label string) { fmt.Fprintf(&text, "\n%s:\n", label) }

// unless emits a body that a branch skips. The branch lacks only its label.
func unless(branch string, body func()) {
	skip := newLabel("skip")
	op("%s %s", branch, skip)
	body()
	mark(skip)
}

// repeat runs a body as often as a register says, which must be at least once.
func repeat(name, counter string, body func()) {
	top := newLabel(name)
	mark(top)
	body()
	op("SUBS $1, %s", counter)
	op("BGT %s", top)
}

// consume runs a body, and takes step from a register, while that much is left.
func consume(left string, step int, body func()) {
	top := newLabel(fmt.Sprint("by", step, "_"))
	op("CMP $%d, %s", step, left)
	unless("BLT", func() {
		mark(top)
		body()
		op("SUB $%d, %s", step, left)
		op("CMP $%d, %s", step, left)
		op("BGE %s", top)
	})
}

// overlapping runs a body with at going from 0 to last in steps. The
// final step is moved back to last, and so repeats some of the work.
func overlapping(at, last string, step int, body func()) {
	top := newLabel("step")
	op("MOVD ZR, %s", at)
	mark(top)
	op("CMP %s, %s", last, at)
	op("CSEL GT, %s, %s, %[2]s", last, at)
	body()
	op("CMP %s, %s", last, at)
	op("ADD $%d, %s", step, at)
	op("BLT %s", top)
}

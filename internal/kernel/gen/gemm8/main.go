// Command gemm8 writes the x86 kernels of package gemm8.
package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("gemm8", x86.AVX2, x86.AVX512) {
		// Eight sums hide the latency of two multipliers, and eight rows use up the general registers.
		rows := []int{8, 6}
		if w.HasMasks() {
			rows = []int{8, 8, 8, 6}
		}
		for i, height := range rows {
			tile{rows: height, vectors: i + 1}.generate()
			if w.HasMasks() {
				tile{rows: height, vectors: i + 1, bytes: true}.generate()
			}
		}
		if w.HasMasks() {
			totals()
		} else {
			tile{rows: 4, vectors: 2, paired: true}.generate()
			pairedTotals()
		}
	}
}

// argument addresses an argument, which takes no register that way.
func argument(name string) x86.Mem {
	resolved, _ := w.Param(name).Resolve()
	return resolved.Addr
}

// eachRun emits a body for each of the runs, with its offset in a register that the body may change.
func eachRun(body func(offset x86.Reg)) {
	run := w.Arg("runs")
	w.Loop("run", w.JLS, func() {
		body(w.Copy(x86.At(run, 0)))
		w.ADDQ(x86.Imm(8), run)
		w.CMPQ(run, argument("lastRun"))
	})
}

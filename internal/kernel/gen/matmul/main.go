// Command matmul writes the x86 routine of package matmul.
package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

//go:generate go run .

const (
	vectors = 8    // of a panel: the fewest that hide the latency of two FMA units
	ahead   = 2048 // bytes, at which the weights are asked for
)

// The routine waits for memory, so wider vectors would not help it.
func main() {
	for w := range x86.Files("matmul", x86.AVX2) {
		w.Routine("row", "func(sums, x *float32, depth int, weights, limits *float32)",
			"adds a row times a panel to the sums, and clamps them.")
		sums, x, weights, limits := w.Arg("sums"), w.Arg("x"), w.Arg("weights"), w.Arg("limits")
		var y [vectors]x86.Vec
		for v := range y {
			y[v] = w.LoadVec(x86.At(sums, v*w.Bytes))
		}
		w.Repeat("step", w.Arg("depth"), func() {
			factor := w.Broadcast(x86.At(x, 0))
			for v := range y {
				if v*w.Bytes%x86.CacheLine == 0 {
					w.PREFETCHT0(x86.At(weights, ahead+v*w.Bytes))
				}
				w.VFMADD231PS(x86.At(weights, v*w.Bytes), factor, y[v])
			}
			w.ADDQ(x86.Imm(4), x)
			w.ADDQ(x86.Imm(vectors*w.Bytes), weights)
		})
		lo, hi := w.Broadcast(x86.At(limits, 0)), w.Broadcast(x86.At(limits, 4))
		for v := range y {
			w.Clamp(y[v], lo, hi, y[v])
			w.VMOVUPS(y[v], x86.At(sums, v*w.Bytes))
		}
		w.Exit()
	}
}

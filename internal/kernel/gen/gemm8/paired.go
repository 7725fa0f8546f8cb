package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// The routines in this file multiply by the identity that package gemm8's paired.go explains.

// pairBytes is the inputs of two steps.
const pairBytes = 2 * stepBytes

// subtractTotals takes each row's total from its sums.
func (t tile) subtractTotals() {
	totals, total := w.Arg("totals"), t.free()[0]
	for row := range t.rows {
		w.VPBROADCASTD(x86.At(totals, 4*row), total)
		for v := range t.vectors {
			w.VPSUBD(total, t.sum(row, v), t.sum(row, v))
		}
	}
	w.ADDQ(x86.Imm(4*t.rows), argument("totals"))
}

// pairedStep multiplies two rows of a panel of two vectors. The inputs of each step meet the weights of the other.
func (t tile) pairedStep(windows []x86.Reg, k x86.Reg, from x86.Mem, step int) {
	weights, factors := t.free()[:4], [2][]x86.Vec{t.free()[4:6], t.free()[6:8]}
	for i, weight := range weights {
		w.VMOVDQU(from.Offset(i*w.Bytes), weight)
	}
	for row, window := range windows {
		for half, factor := range factors {
			w.VPBROADCASTD(x86.Indexed(window, k, 2).Offset(step*pairBytes+half*stepBytes), factor[1])
		}
		for v := range t.vectors {
			for half, factor := range factors {
				w.VPADDW(weights[(1-half)*t.vectors+v], factor[1], factor[v])
			}
		}
		for v, product := range factors[0] {
			w.VPMADDWD(factors[1][v], product, product)
		}
		for v, product := range factors[0] {
			w.VPADDD(product, t.sum(row, v), t.sum(row, v))
		}
	}
}

// pairedTotals emits the totaller for the paired kernel.
func pairedTotals() {
	w.Routine("pairedTotals", "func(totals *int32, in *int16, starts *int, count int, runs, lastRun *int, depth int)",
		"adds up x₀·x₂ + x₁·x₃ over each four words of each row.")
	eachFourRows(2, func(windows [4]x86.Reg, sums [4]x86.Vec, k x86.Reg) {
		end, x, y := w.Arg("depth"), w.Vec(), w.Vec()
		w.ADDQ(k, end)
		// consume covers what it can of the run in pieces of so many bytes. Only the even lanes count.
		consume := func(bytes int, multiply func(at x86.Mem)) {
			words := x86.Imm(bytes / 2)
			w.SUBQ(words, end)
			w.CMPQ(k, end)
			w.Unless(w.JG, func() {
				w.Loop("words", w.JLE, func() {
					for i, sum := range sums {
						multiply(x86.Indexed(windows[i], k, 2))
						w.VPADDD(x, sum, sum)
					}
					w.ADDQ(words, k)
					w.CMPQ(k, end)
				})
			})
			w.ADDQ(words, end)
		}
		consume(w.Bytes, func(at x86.Mem) {
			w.VMOVSHDUP(at, x)
			w.VPMADDWD(at, x, x)
		})
		consume(pairBytes, func(at x86.Mem) {
			w.VMOVD(at, x.AsX())
			w.VMOVD(at.Offset(stepBytes), y.AsX())
			w.VPMADDWD(y, x, x)
		})
	})
}

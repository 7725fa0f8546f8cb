package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// totals emits package gemm8's totaller for bytes.
func totals() {
	w.Routine("totals", "func(totals *int32, in *uint8, starts *int, count int, runs, lastRun *int, depth int)",
		"adds up the bytes of each row.")
	whole, zero := w.Arg("depth"), w.Zero(w.Vec())
	// A run is some whole vectors, and a last one that a mask cuts to 1 to 64 bytes.
	last := w.ByteMask(whole)
	w.DECQ(whole)
	w.AlignDown(whole)
	eachFourRows(1, func(windows [4]x86.Reg, sums [4]x86.Vec, k x86.Reg) {
		end, x := w.Copy(k), w.Vec()
		w.ADDQ(whole, end)
		for i, sum := range sums {
			w.VMOVDQU8_Z(x86.Indexed(windows[i], end, 1), last, x)
			w.VPSADBW(x, zero, x)
			w.VPADDD(x, sum, sum)
		}
		w.TESTQ(whole, whole)
		w.Unless(w.JZ, func() {
			w.Loop("vectors", w.JL, func() {
				for i, sum := range sums {
					w.VPSADBW(x86.Indexed(windows[i], k, 1), zero, x)
					w.VPADDD(x, sum, sum)
				}
				w.ADDQ(x86.Imm(w.Bytes), k)
				w.CMPQ(k, end)
			})
		})
	})
}

// eachFourRows emits the rest of a totaller. The body adds the run at offset k to the even lanes of the sums.
// Four rows at a time share the adding up of their lanes.
func eachFourRows(elementBytes int, body func(windows [4]x86.Reg, sums [4]x86.Vec, k x86.Reg)) {
	const rows = 4
	totals, in, starts := w.Arg("totals"), w.Arg("in"), w.Arg("starts")
	w.Loop("rows", w.JG, func() {
		var windows [rows]x86.Reg
		var sums [rows]x86.Vec
		for i := range rows {
			windows[i], sums[i] = w.Copy(x86.At(starts, 8*i)), w.Zero(w.Vec())
			w.LEAQ(x86.Indexed(in, windows[i], elementBytes), windows[i])
		}
		eachRun(func(k x86.Reg) { body(windows, sums, k) })
		w.VMOVUPS(addLanes(sums), x86.At(totals, 0))
		w.ADDQ(x86.Imm(4*rows), totals)
		w.ADDQ(x86.Imm(8*rows), starts)
		w.SUBQ(x86.Imm(rows), argument("count"))
	})
	w.Exit()
}

// addLanes returns the sum of the even lanes of each of four vectors.
func addLanes(v [4]x86.Vec) x86.Reg {
	const even, odd = 0x88, 0xdd
	w.VSHUFPS(x86.Imm(even), v[1], v[0], v[0])
	w.VSHUFPS(x86.Imm(even), v[3], v[2], v[2])
	w.VSHUFPS(x86.Imm(odd), v[2], v[0], v[1])
	w.VSHUFPS(x86.Imm(even), v[2], v[0], v[0])
	w.VPADDD(v[1], v[0], v[0])
	if w.Bytes > 32 {
		w.VPADDD(extract(v[0], 1, 32, v[1]), v[0].AsY(), v[0].AsY())
	}
	w.VPADDD(extract(v[0], 1, 16, v[1]), v[0].AsX(), v[0].AsX())
	return v[0].AsX()
}

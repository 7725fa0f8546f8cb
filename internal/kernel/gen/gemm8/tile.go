package main

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// stepBytes is the inputs that one lane multiplies at once: four bytes or two words.
const stepBytes = 4

// tile describes a micro-kernel. Package gemm8's routine defines its arguments.
// The sums take the first vector registers, row by row.
type tile struct {
	rows, vectors int
	bytes         bool // VPDPBUSD on bytes, in place of VPMADDWD on words
	paired        bool // one VPMADDWD serves two steps
	flips         bool // the loop in hand applies the epilogue's flip to its inputs
}

func (t tile) sum(row, vector int) x86.Vec { return w.V[row*t.vectors+vector] }

// column returns the sums of one vector of filters.
func (t tile) column(vector int) (sums []x86.Vec) {
	for row := range t.rows {
		sums = append(sums, t.sum(row, vector))
	}
	return sums
}

// free returns the registers that hold no sums.
func (t tile) free() []x86.Vec { return w.V[t.rows*t.vectors:] }

// short is the rows that are multiplied and stored if no more than that are left.
func (t tile) short() int { return t.rows / 2 }

func (t tile) elementBytes() int {
	if t.bytes {
		return 1
	}
	return 2
}

func (t tile) generate() {
	kind, element := "words", "int16"
	if t.bytes {
		kind, element = "bytes", "uint8"
	}
	if t.paired {
		kind = "pairs"
	}
	columns := t.vectors * w.Lanes
	signature := "func(out *byte, targets *int, in *%[1]s, starts *int, count int, " +
		"runs, lastRun *int, depth int, weights *%[1]s, totals *int32, " +
		"e *epilogue, columns uint64, ahead *%[1]s, pace int, scales *float32)"
	w.Routine(fmt.Sprint(kind, columns), fmt.Sprintf(signature, element),
		fmt.Sprintf("computes a product of %s for a panel of %d columns.", kind, columns))
	w.Loop("tile", w.JG, func() {
		windows := t.begin()
		w.CMPQ(argument("count"), x86.Imm(t.short()))
		w.Either(w.JLE, func() { t.multiplyShort(windows) }, func() { t.multiplyWhole(windows) })
		t.finish()
		for _, list := range []string{"starts", "targets"} {
			w.ADDQ(x86.Imm(8*t.rows), argument(list))
		}
		w.SUBQ(x86.Imm(t.rows), argument("count"))
	})
	w.Exit()
}

// unroll returns the steps in a turn of the inner loop. Wider vectors leave the decoders time to spare.
func (t tile) unroll() int {
	switch {
	case w.HasMasks():
		return max(1, 2/t.vectors)
	case t.paired:
		return 2
	}
	return 4
}

// begin starts the sums, and returns where the rows begin.
func (t tile) begin() (windows []x86.Reg) {
	e := x86.Struct{Base: w.Arg("e"), Type: "epilogue"}
	bias := w.Copy(e.Field("bias"))
	for v := range t.vectors {
		w.VMOVDQU(x86.At(bias, v*w.Bytes), t.sum(0, v))
		for _, sum := range t.column(v)[1:] {
			w.VMOVAPS(t.sum(0, v), sum)
		}
	}
	switch {
	case t.bytes:
		t.addTotals(e)
	case t.paired:
		t.subtractTotals()
	}
	in, starts := w.Arg("in"), w.Arg("starts")
	for row := range t.rows {
		window := w.Copy(x86.At(starts, 8*row))
		w.LEAQ(x86.Indexed(in, window, t.elementBytes()), window)
		windows = append(windows, window)
	}
	return windows
}

// addTotals adds each row's total times each column's excess, if there are totals.
func (t tile) addTotals(e x86.Struct) {
	totals, product, excesses := w.Arg("totals"), t.free()[0], t.free()[1:]
	w.TESTQ(totals, totals)
	w.Unless(w.JZ, func() {
		excess := w.Copy(e.Field("excess"))
		for v := range t.vectors {
			w.VMOVDQU(x86.At(excess, v*w.Bytes), excesses[v])
			for row, sum := range t.column(v) {
				w.VPMULLD_BCST(x86.At(totals, 4*row), excesses[v], product)
				w.VPADDD(product, sum, sum)
			}
		}
		w.ADDQ(x86.Imm(4*t.rows), argument("totals"))
	})
}

// streamAhead is how many bytes ahead a short tile asks for its own weights. It may be
// the only tile, as in a classifier, and then waits for nothing but memory.
const streamAhead = 2048

// multiplyShort is rare, so one small loop serves it, even if the flip is 0.
func (t tile) multiplyShort(windows []x86.Reg) {
	t.flips = t.bytes
	t.multiply(windows[:t.short()], 1)
}

func (t tile) multiplyWhole(windows []x86.Reg) {
	if !t.bytes {
		t.multiply(windows, t.unroll())
		return
	}
	flipping := t
	flipping.flips = true
	w.CMPL(flip(), x86.Imm(0))
	w.Either(w.JEQ, func() { t.multiply(windows, t.unroll()) }, func() { flipping.multiply(windows, 1) })
}

func flip() x86.Mem { return x86.Struct{Base: w.Arg("e"), Type: "epilogue"}.Field("flip") }

// multiply adds the products of all runs, and meanwhile asks for a share of the next panel.
func (t tile) multiply(windows []x86.Reg, unroll int) {
	if t.flips {
		w.VPBROADCASTD(flip(), t.free()[1])
	}
	weights, ahead, perStep := w.Arg("weights"), w.Arg("ahead"), stepBytes/t.elementBytes()
	oneStep, panelBytes := t.step, t.vectors*w.Bytes
	if t.paired {
		oneStep, perStep, panelBytes = t.pairedStep, 2*perStep, 2*panelBytes
	}
	prefetches := t.vectors > 1 && len(windows) == t.rows
	eachRun(func(k x86.Reg) {
		steps := func(n int) {
			for step := range n {
				oneStep(windows, k, x86.At(weights, step*panelBytes), step)
			}
			w.ADDQ(x86.Imm(n*panelBytes), weights)
			w.ADDQ(x86.Imm(n*perStep), k)
		}
		end := w.Arg("depth")
		w.LEAQ(x86.Indexed(k, end, 1).Offset((1-unroll)*perStep), end)
		loop := func(n int) {
			w.Loop("steps", w.JL, func() {
				if prefetches && n == unroll {
					w.PREFETCHT1(x86.At(ahead, 0))
					w.ADDQ(argument("pace"), ahead)
				}
				for at := 0; len(windows) < t.rows && at < panelBytes; at += x86.CacheLine {
					w.PREFETCHT0(x86.At(weights, streamAhead+at))
				}
				steps(n)
				w.CMPQ(k, end)
			})
		}
		if unroll == 1 {
			loop(1)
			return
		}
		w.CMPQ(k, end)
		w.Unless(w.JGE, func() { loop(unroll) })
		w.ADDQ(x86.Imm((unroll-1)*perStep), end)
		w.CMPQ(k, end)
		w.Unless(w.JGE, func() { loop(1) })
	})
	w.MOVQ(ahead, argument("ahead"))
}

// step multiplies one row of the panel. The second free register holds the flip, or products of words.
func (t tile) step(windows []x86.Reg, k x86.Reg, from x86.Mem, step int) {
	x, weights := t.free()[0], t.free()[2:][:t.vectors]
	for v, weight := range weights {
		w.VMOVDQU(from.Offset(v*w.Bytes), weight)
	}
	for row, window := range windows {
		inputs := x86.Indexed(window, k, t.elementBytes()).Offset(step * stepBytes)
		if t.flips {
			w.VPXORD_BCST(inputs, t.free()[1], x)
		} else {
			w.VPBROADCASTD(inputs, x)
		}
		if !t.bytes {
			t.addWords(row, x, weights)
			continue
		}
		for v, weight := range weights {
			w.VPDPBUSD(weight, x, t.sum(row, v))
		}
	}
}

// addWords adds a row's products, and overwrites x. The multiplications come
// first, so that fewer additions take the pipes that these need.
func (t tile) addWords(row int, x x86.Vec, weights []x86.Vec) {
	products := slices.Concat(t.free()[1:2], t.free()[2+t.vectors:])[:t.vectors-1]
	products = append(products, x)
	for v, weight := range weights {
		w.VPMADDWD(weight, x, products[v])
	}
	for v, product := range products {
		w.VPADDD(product, t.sum(row, v), t.sum(row, v))
	}
}

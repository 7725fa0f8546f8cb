package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// A tall tile's sums leave a quarter of the registers for weights and inputs. With
// two vectors, a short tile's 8 sums are the fewest that hide the latency of two FMA units.
const (
	tall      = 6
	short     = 4
	unroll    = 4
	paceSteps = 8 // as in package gemm
)

// gemm describes a micro-kernel. Package gemm's routine defines its arguments.
type gemm struct {
	vectors  int  // of sums in a row
	split    bool // the second vector belongs to the next group
	square   int  // if not 0, each group has this many columns and this depth, and the panel is crossed
	fold     int  // if not 0, the lanes of each column
	prefetch bool // heeds the argument pace

	stored x86.Reg // the mask of a row's last vector, if the width has masks
}

// tile is the registers of a tile in progress.
type tile struct {
	gemm
	windows []x86.Reg   // for each row
	sums    [][]x86.Vec // for each row and vector
	weights x86.Reg
	ahead   x86.Reg   // nil unless the kernel prefetches
	k       []x86.Reg // the offset in the window, for each group
}

// stepBytes returns the size of the inputs of one step along k.
func (g gemm) stepBytes() int { return 4 * max(g.fold, 1) }

// partial reports whether several lanes add up to one output.
func (g gemm) partial() bool { return g.fold != 0 || g.square != 0 }

// columns returns the width of a panel.
func (g gemm) columns() int {
	if g.square != 0 {
		return w.Lanes
	}
	return g.vectors * w.Lanes / max(g.fold, 1)
}

// describe returns the end of the routine's name, and what its panel holds.
func (g gemm) describe() (name, panel string) {
	n := g.columns()
	switch {
	case g.square != 0:
		return fmt.Sprint(n/g.square, "x", g.square), fmt.Sprintf("%d groups of %d by %[2]d", n/g.square, g.square)
	case g.split:
		return fmt.Sprint("2x", n/2), fmt.Sprint(n/2, " columns from each of 2 groups")
	case g.fold != 0:
		return fmt.Sprint(n, "Folded"), fmt.Sprintf("%d columns, with %d lanes to each", n, g.fold)
	}
	return fmt.Sprint(n), fmt.Sprint(n, " columns")
}

func (g gemm) generate() {
	signature := "func(out *float32, targets *int, in *float32, starts *int, count int, " +
		"runs *int, runCount, depth int, weights *float32, bias, limits *float32, " +
		"batch, outPitch, inPitch, panelPitch, pace, unused int)"
	name, panel := g.describe()
	w.Routine("gemm"+name, signature, "computes a product for a panel of "+panel+".")
	if w.HasMasks() {
		g.stored = w.TailMasks()(min(g.columns(), w.Lanes), w.Arg("unused"))
	}

	w.Repeat("batch", argument("batch"), func() {
		g.product()
		for _, moved := range [][2]string{{"out", "outPitch"}, {"in", "inPitch"}, {"weights", "panelPitch"}} {
			w.ADDQ(w.Arg(moved[1]), argument(moved[0]))
		}
	})
	w.Exit()
}

// argument addresses an argument, which takes no register that way.
func argument(name string) x86.Mem {
	resolved, _ := w.Param(name).Resolve()
	return resolved.Addr
}

// product covers the rows of one product with tiles.
func (g gemm) product() {
	next, tallTile, shortTile := w.NewLabel("next"), w.NewLabel("tall"), w.NewLabel("short")
	done := w.GP64()
	w.XORQ(done, done)
	var ahead x86.Reg
	if g.prefetch {
		ahead = w.Arg("weights")
		w.ADDQ(argument("panelPitch"), ahead)
	}
	w.Mark(next)
	left := w.Arg("count")
	w.SUBQ(done, left)
	w.Unless(w.JLE, func() {
		w.Comment("Short tiles take the end if they waste less: one for up to 4, two for 7 or 8.")
		w.CMPQ(left, x86.Imm(2*short))
		w.JG(tallTile)
		w.CMPQ(left, x86.Imm(tall))
		w.JG(shortTile)
		w.CMPQ(left, x86.Imm(short))
		w.JLE(shortTile)
		w.Mark(tallTile)
		g.tile(tall, done, ahead)
		w.JMP(next)
		w.Mark(shortTile)
		g.tile(short, done, ahead)
		w.JMP(next)
	})
}

func (g gemm) tile(height int, done, ahead x86.Reg) {
	t := tile{gemm: g, ahead: ahead}
	t.begin(height, done)
	run := w.Arg("runs")
	w.Repeat("run", w.Arg("runCount"), func() {
		t.run(run)
		w.ADDQ(x86.Imm(8), run)
	})
	if g.partial() {
		t.unfold()
	}
	t.clamp()
	out, targets := w.Arg("out"), w.Arg("targets")
	for i, sums := range t.sums {
		target := w.Copy(x86.Indexed(targets, done, 8).Offset(8 * i))
		for v, sum := range sums {
			to := x86.Indexed(out, target, 4).Offset(v * w.Bytes)
			if g.stored != nil && v == len(sums)-1 {
				w.MoveMasked(g.used(sum), g.stored, to)
			} else {
				g.move(g.used(sum), to)
			}
		}
	}
	w.ADDQ(x86.Imm(height), done)
}

// begin finds the windows, and starts the sums from the bias, unless they are partial.
func (t *tile) begin(height int, done x86.Reg) {
	in, starts, bias := w.Arg("in"), w.Arg("starts"), w.Arg("bias")
	for i := range height {
		window := w.Copy(x86.Indexed(starts, done, 8).Offset(8 * i))
		w.LEAQ(x86.Indexed(in, window, 4), window)
		var sums []x86.Vec
		for v := range t.vectors {
			sums = append(sums, w.Vec())
			switch {
			case t.partial():
				w.Zero(sums[v])
			case i == 0:
				w.VMOVUPS(x86.At(bias, v*w.Bytes), sums[v])
			default:
				w.VMOVAPS(t.sums[0][v], sums[v])
			}
		}
		t.windows, t.sums = append(t.windows, window), append(t.sums, sums)
	}
	t.weights = w.Arg("weights")
}

// run adds the products of one run.
func (t *tile) run(run x86.Reg) {
	t.k = []x86.Reg{w.Copy(x86.At(run, 0))}
	if t.square != 0 {
		t.steps(t.square / t.vectors)
		return
	}
	left := w.Arg("depth")
	if t.split {
		t.k = append(t.k, w.GP64())
		w.LEAQ(x86.Indexed(t.k[0], left, 1), t.k[1])
	}
	perStep := t.stepBytes() / 4
	if t.prefetch {
		t.prefetching(left)
	}
	consume(left, unroll*perStep, func() { t.steps(unroll) })
	w.Unless(w.JZ, func() { t.rest(left, perStep) })
}

// consume emits a body that runs, and takes n from left, while that much is left. The flags then describe left.
func consume(left x86.Reg, n int, body func()) {
	w.SUBQ(x86.Imm(n), left)
	w.Unless(w.JL, func() {
		w.Loop("unrolled", w.JGE, func() {
			body()
			w.SUBQ(x86.Imm(n), left)
		})
	})
	w.ADDQ(x86.Imm(n), left)
}

// prefetching adds most of a run, unless the pace is 0. Meanwhile it asks for
// some of the next panel, and for the next tile's rows, which are evenly spaced.
func (t *tile) prefetching(left x86.Reg) {
	w.CMPQ(argument("pace"), x86.Imm(0))
	w.Unless(w.JE, func() {
		rows, rowBytes := w.Copy(t.windows[1]), tall*paceSteps*t.stepBytes()
		w.SUBQ(t.windows[0], rows)
		w.IMUL3Q(x86.Imm(tall), rows, rows)
		w.ADDQ(t.windows[0], rows)
		halfRow := t.vectors * w.Bytes / 2 // so that two tiles or more fetch a whole panel
		consume(left, paceSteps, func() {
			for step := range paceSteps {
				for at := intmath.RoundUp(step*halfRow, x86.CacheLine); at < (step+1)*halfRow; at += x86.CacheLine {
					w.PREFETCHT1(x86.At(t.ahead, at))
				}
				if line := step / 2 * x86.CacheLine; step%2 == 1 && line < rowBytes {
					w.PREFETCHT0(x86.At(rows, line))
				}
				t.step(step)
			}
			t.advance(paceSteps)
			w.ADDQ(argument("pace"), t.ahead)
			w.ADDQ(x86.Imm(rowBytes), rows)
		})
	})
}

// rest adds, a step at a time, the inputs that the unrolled loop has left.
func (t *tile) rest(left x86.Reg, perStep int) {
	if t.fold == 0 {
		w.Loop("single", w.JG, func() {
			t.steps(1)
			w.SUBQ(x86.Imm(perStep), left)
		})
		return
	}
	tail := w.NewLabel("tail")
	w.Loop("single", w.JG, func() {
		w.SUBQ(x86.Imm(perStep), left)
		w.JL(tail)
		t.steps(1)
		w.TESTQ(left, left)
	})
	w.Unless(w.JMP, func() {
		w.Mark(tail)
		t.tail(left)
	})
}

func (t *tile) loadWeights(step int) []x86.Vec {
	var weights []x86.Vec
	for v := range t.vectors {
		weights = append(weights, w.LoadVec(x86.At(t.weights, (step*t.vectors+v)*w.Bytes)))
	}
	return weights
}

// steps adds n rows of the panel, and moves on.
func (t *tile) steps(n int) {
	for step := range n {
		t.step(step)
	}
	t.advance(n)
}

func (t *tile) step(step int) {
	weights := t.loadWeights(step)
	for i, sums := range t.sums {
		var x x86.Vec
		for v, sum := range sums {
			if v == 0 || t.split {
				x = t.input(i, v, step)
			}
			w.VFMADD231PS(weights[v], x, sum)
		}
	}
}

func (t *tile) advance(n int) {
	w.ADDQ(x86.Imm(n*t.vectors*w.Bytes), t.weights)
	if t.square == 0 {
		for _, k := range t.k {
			w.ADDQ(x86.Imm(n*t.stepBytes()/4), k)
		}
	}
}

// input gives each lane of vector v the input of its group at row i.
func (t *tile) input(i, v, step int) x86.Vec {
	x := w.Vec()
	at := x86.Indexed(t.windows[i], t.k[v%len(t.k)], 4)
	switch {
	case t.fold != 0:
		t.spread(at.Offset(step*t.stepBytes()), x)
	case t.square == 0:
		w.VBROADCASTSS(at.Offset(4*step), x)
	case step == 0:
		w.VMOVUPS(at, x)
	default:
		w.VPERMILPS(exchange(step), at, x)
	}
	return x
}

// exchange returns the selectors that give each lane l the value of lane l^distance.
func exchange(distance int) x86.Op {
	var selectors int
	for lane := range 4 {
		selectors |= (lane ^ distance) << (2 * lane)
	}
	return x86.Imm(selectors)
}

func (t *tile) clamp() {
	limits := w.Arg("limits")
	w.TESTQ(limits, limits)
	w.Unless(w.JZ, func() {
		lo, hi := w.Broadcast(x86.At(limits, 0)), w.Broadcast(x86.At(limits, 4))
		for _, sums := range t.sums {
			for _, sum := range sums {
				w.Clamp(sum, lo, hi, sum)
			}
		}
	})
}

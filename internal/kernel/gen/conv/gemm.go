package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tall tile's 12 sums leave 4 registers for weights and inputs. A short
// tile's 8 are the fewest that hide the latency of two FMA units.
const (
	tall   = 6
	short  = 4
	unroll = 4
)

// gemm describes a micro-kernel. Package conv's product defines its arguments.
type gemm struct {
	name, doc string
	vectors   int         // in a panel
	split     bool        // the second vector belongs to the next group
	square    int         // if not 0, each group has this many channels and filters, and the panel is crossed
	integer   bool        // int16 pairs into int32, in place of float32
	fold      int         // if not 0, the lanes of each filter
	masks     operand.Mem // for a folded kernel: see tailMasks
}

// tile is the registers of a tile in progress.
type tile struct {
	gemm
	label   string
	windows []reg.Register     // for each position
	sums    [][]reg.VecVirtual // for each position and vector
	weights reg.Register
	k       []reg.GPVirtual // the offset in the window, for each group
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func jump(instruction func(operand.Op), label string) { instruction(operand.LabelRef(label)) }

// elementBytes returns the size of an input.
func (g gemm) elementBytes() int {
	if g.integer {
		return 2
	}
	return 4
}

// stepBytes returns the size of the inputs of one step along k.
func (g gemm) stepBytes() int { return 4 * max(g.fold, 1) }

// partial reports whether several lanes add up to one output.
func (g gemm) partial() bool { return g.fold != 0 || g.square != 0 }

func (g gemm) generate() {
	x, s := "float32", "float32"
	if g.integer {
		x, s = "int16", "int32"
	}
	build.TEXT(g.name, build.NOSPLIT, fmt.Sprintf(
		"func(out *%[2]s, targets *int, in *%[1]s, starts *int, count int, runs *int, runCount, depth int, weights *%[1]s, bias, limits *%[2]s)", x, s))
	build.Doc(fmt.Sprintf("%s computes a product for a panel of %s.", g.name, g.doc))
	build.Pragma("noescape")

	done := build.GP64()
	build.XORQ(done, done)
	build.Label("next")
	left := argument("count")
	build.SUBQ(done, left)
	jump(build.JLE, "finished")
	build.Comment("Short tiles take the end if they waste less: one for up to 4, two for 7 or 8.")
	build.CMPQ(left, operand.Imm(2*short))
	jump(build.JG, "tall")
	build.CMPQ(left, operand.Imm(tall))
	jump(build.JG, "short")
	build.CMPQ(left, operand.Imm(short))
	jump(build.JLE, "short")
	g.tile("tall", tall, done)
	g.tile("short", short, done)
	build.Label("finished")
	build.VZEROUPPER()
	build.RET()
}

func (g gemm) tile(label string, height int, done reg.Register) {
	build.Label(label)
	t := tile{gemm: g, label: label}
	t.begin(height, done)

	run, runsLeft := argument("runs"), argument("runCount")
	build.Label(label + "Run")
	t.run(run)
	build.ADDQ(operand.Imm(8), run)
	build.DECQ(runsLeft)
	jump(build.JNZ, label+"Run")

	if g.partial() {
		t.unfold()
	}
	if !g.integer {
		t.clamp()
	}
	out, targets := argument("out"), argument("targets")
	for i, sums := range t.sums {
		target := build.GP64()
		build.MOVQ(operand.Mem{Base: targets, Index: done, Scale: 8, Disp: 8 * i}, target)
		for v, sum := range sums {
			g.move(g.used(sum), operand.Mem{Base: out, Index: target, Scale: 4, Disp: v * vectorBytes})
		}
	}
	build.ADDQ(operand.Imm(uint64(height)), done)
	jump(build.JMP, "next")
}

// begin finds the windows, and starts the sums from the bias, unless they are partial.
func (t *tile) begin(height int, done reg.Register) {
	in, starts, bias := argument("in"), argument("starts"), argument("bias")
	for i := range height {
		window := build.GP64()
		build.MOVQ(operand.Mem{Base: starts, Index: done, Scale: 8, Disp: 8 * i}, window)
		build.LEAQ(operand.Mem{Base: in, Index: window, Scale: uint8(t.elementBytes())}, window)
		var sums []reg.VecVirtual
		for v := range t.vectors {
			sums = append(sums, build.YMM())
			switch {
			case t.partial():
				build.VXORPS(sums[v], sums[v], sums[v])
			case i == 0:
				build.VMOVUPS(operand.Mem{Base: bias, Disp: v * vectorBytes}, sums[v])
			default:
				build.VMOVAPS(t.sums[0][v], sums[v])
			}
		}
		t.windows, t.sums = append(t.windows, window), append(t.sums, sums)
	}
	t.weights = argument("weights")
}

// run adds the products of one run.
func (t *tile) run(run reg.Register) {
	t.k = []reg.GPVirtual{build.GP64()}
	build.MOVQ(operand.Mem{Base: run}, t.k[0])
	if t.square != 0 {
		t.steps(t.square / t.vectors)
		return
	}
	left := argument("depth")
	if t.split {
		t.k = append(t.k, build.GP64())
		build.LEAQ(operand.Mem{Base: t.k[0], Index: left, Scale: 1}, t.k[1])
	}
	perStep := uint64(t.stepBytes() / t.elementBytes())
	build.SUBQ(operand.Imm(unroll*perStep), left)
	jump(build.JL, t.label+"Rest")
	build.Label(t.label + "Unrolled")
	t.steps(unroll)
	build.SUBQ(operand.Imm(unroll*perStep), left)
	jump(build.JGE, t.label+"Unrolled")

	build.Label(t.label + "Rest")
	build.ADDQ(operand.Imm(unroll*perStep), left)
	jump(build.JZ, t.label+"RunEnd")
	build.Label(t.label + "Single")
	if t.fold != 0 {
		build.SUBQ(operand.Imm(perStep), left)
		jump(build.JL, t.label+"Tail")
		t.steps(1)
		build.TESTQ(left, left)
		jump(build.JG, t.label+"Single")
		jump(build.JMP, t.label+"RunEnd")
		build.Label(t.label + "Tail")
		t.tail(left)
	} else {
		t.steps(1)
		build.SUBQ(operand.Imm(perStep), left)
		jump(build.JG, t.label+"Single")
	}
	build.Label(t.label + "RunEnd")
}

func (t *tile) loadWeights(step int) []reg.VecVirtual {
	var weights []reg.VecVirtual
	for v := range t.vectors {
		weights = append(weights, build.YMM())
		build.VMOVUPS(operand.Mem{Base: t.weights, Disp: (step*t.vectors + v) * vectorBytes}, weights[v])
	}
	return weights
}

// steps adds n rows of the panel, and moves on.
func (t *tile) steps(n int) {
	for step := range n {
		weights := t.loadWeights(step)
		for i, sums := range t.sums {
			var x reg.VecVirtual
			for v, sum := range sums {
				if v == 0 || t.split {
					x = t.input(i, v, step)
				}
				if t.integer {
					products := build.YMM()
					build.VPMADDWD(weights[v], x, products)
					build.VPADDD(products, sum, sum)
				} else {
					build.VFMADD231PS(weights[v], x, sum)
				}
			}
		}
	}
	build.ADDQ(operand.U32(n*t.vectors*vectorBytes), t.weights)
	if t.square == 0 {
		for _, k := range t.k {
			build.ADDQ(operand.Imm(uint64(n*t.stepBytes()/t.elementBytes())), k)
		}
	}
}

// input gives each lane of vector v the input of its group at position i.
func (t *tile) input(i, v, step int) reg.VecVirtual {
	x := build.YMM()
	at := operand.Mem{Base: t.windows[i], Index: t.k[v%len(t.k)], Scale: uint8(t.elementBytes())}
	switch {
	case t.fold != 0:
		t.spread(at.Offset(step*t.stepBytes()), x)
	case t.square == 0:
		build.VBROADCASTSS(at.Offset(4*step), x)
	case step == 0:
		build.VMOVUPS(at, x)
	default:
		build.VPERMILPS(exchange(step), at, x)
	}
	return x
}

// exchange returns the selectors that give each lane l the value of lane l^distance.
func exchange(distance int) operand.Op {
	var selectors int
	for lane := range 4 {
		selectors |= (lane ^ distance) << (2 * lane)
	}
	return operand.Imm(uint64(selectors))
}

func (t *tile) clamp() {
	limits, lo, hi := argument("limits"), build.YMM(), build.YMM()
	build.TESTQ(limits, limits)
	jump(build.JZ, t.label+"Store")
	build.Comment("Given a NaN, VMAXPS and VMINPS return the operand written first.")
	build.VBROADCASTSS(operand.Mem{Base: limits}, lo)
	build.VBROADCASTSS(operand.Mem{Base: limits, Disp: 4}, hi)
	for _, sums := range t.sums {
		for _, sum := range sums {
			build.VMAXPS(sum, lo, sum)
			build.VMINPS(sum, hi, sum)
		}
	}
	build.Label(t.label + "Store")
}

// Command softmax writes the x86 routines of float32 softmax. Each makes three passes over a
// line: for its largest value, for the exponentials and their sum, and for the results.
package main

//go:generate go run .

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/vecmath"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var w vecmath.Math

func main() {
	for w.Asm = range x86.Files("softmax", x86.AVX2, x86.AVX512) {
		along()
		across()
	}
}

// routine is what the two have in common.
type routine struct {
	block         x86.Struct
	src, dst      x86.Reg
	beta, largest x86.Vec
	exp, log      func(x86.Vec)
}

func begin(name, doc string) *routine {
	w.Routine(name, "func(b *block)", doc)
	b := x86.Struct{Base: w.Arg("b"), Type: "block"}
	return &routine{
		block: b, src: w.Copy(b.Field("src")), dst: w.Copy(b.Field("dst")), beta: w.Broadcast(b.Field("beta")),
		exp: w.Exp(expseries.Negative), log: w.Logarithm(),
	}
}

// exponent returns β·(x − largest).
func (r *routine) exponent(x x86.Vec) x86.Vec {
	v := w.Vec()
	w.VSUBPS(r.largest, x, v)
	w.VMULPS(r.beta, v, v)
	return v
}

func (r *routine) power(x x86.Vec) x86.Vec {
	v := r.exponent(x)
	r.exp(v)
	return v
}

// lastStep returns a result, given a prepared total. It loads either the input or its power.
type lastStep func(x, power func() x86.Vec, total x86.Op) x86.Vec

// finish emits the last pass twice: for the shares, and for their logarithms.
func (r *routine) finish(pass func(prepare func(total x86.Vec), result lastStep)) {
	invert := func(total x86.Vec) { w.VDIVPS(total, w.Register(1), total) }
	multiply := func(_, power func() x86.Vec, total x86.Op) x86.Vec {
		y := power()
		w.VMULPS(total, y, y)
		return y
	}
	logarithm := func(total x86.Vec) {
		nan := w.Vec() // or else 0
		w.VSUBPS(total, total, nan)
		r.log(total)
		w.VADDPS(nan, total, total)
	}
	subtract := func(x, _ func() x86.Vec, total x86.Op) x86.Vec {
		y := r.exponent(x())
		w.VSUBPS(total, y, y)
		return y
	}
	w.CMPB(r.block.Field("log"), x86.Imm(0))
	w.Either(w.JE, func() { pass(invert, multiply) }, func() { pass(logarithm, subtract) })
}

// tailMask returns the mask of the last vector of n elements, and the bytes before that vector.
func tailMask(n x86.Mem) (mask, whole x86.Reg) {
	whole, spare := w.Copy(n), w.Copy(n)
	w.NEGQ(spare)
	w.ANDQ(x86.Imm(w.Lanes-1), spare)
	w.DECQ(whole)
	w.SHLQ(x86.Imm(2), whole)
	w.AlignDown(whole)
	return w.TailMasks()(w.Lanes, spare), whole
}

// spread gives every lane of v the result of folding them all.
func spread(fold func(...x86.Op), v x86.Vec) {
	const swapHalves, swapNeighbours = 0x4e, 0xb1
	other := w.Vec()
	for _, order := range []int{swapHalves, swapNeighbours} {
		w.VPERMILPS(x86.Imm(order), v, other)
		fold(other, v, v)
		if w.HasMasks() {
			w.VSHUFF32X4(x86.Imm(order), v, v, other)
			fold(other, v, v)
		}
	}
	if !w.HasMasks() {
		w.VPERM2F128(x86.Imm(1), v, v, other)
		fold(other, v, v)
	}
}

// along keeps the last vector of a line in registers. Its spare lanes hold −∞, whose power is 0.
func along() {
	r := begin("along", "computes lines that lie end to end.")
	mask, whole := tailMask(r.block.Field("length"))
	pitch := w.Copy(r.block.Field("length"))
	each := func(body func(x, y x86.Mem)) {
		at := w.GP64()
		w.XORQ(at, at)
		w.TESTQ(whole, whole)
		w.Unless(w.JZ, func() {
			w.Loop("vector", w.JB, func() {
				body(x86.Indexed(r.src, at, 1), x86.Indexed(r.dst, at, 1))
				w.ADDQ(x86.Imm(w.Bytes), at)
				w.CMPQ(at, whole)
			})
		})
	}
	w.Repeat("line", w.Copy(r.block.Field("lines")), func() {
		last, minusInf := w.Vec(), w.Register(math.Inf(-1))
		w.MoveMasked(x86.Indexed(r.src, whole, 1), mask, last)
		if w.HasMasks() {
			w.VBLENDMPS(last, minusInf, mask, last)
		} else {
			w.VBLENDVPS(mask, last, minusInf, last)
		}
		r.largest = w.LoadVec(last)
		each(func(x, _ x86.Mem) { w.VMAXPS(x, r.largest, r.largest) })
		spread(w.VMAXPS, r.largest)

		lastPower := r.power(last)
		total := w.LoadVec(lastPower)
		each(func(x, y x86.Mem) {
			power := r.power(w.LoadVec(x))
			w.VADDPS(power, total, total)
			w.VMOVUPS(power, y)
		})
		spread(w.VADDPS, total)

		r.finish(func(prepare func(total x86.Vec), result lastStep) {
			prepare(total)
			each(func(x, y x86.Mem) { w.VMOVUPS(result(loading(x), loading(y), total), y) })
			w.MoveMasked(result(loading(last), loading(lastPower), total), mask, x86.Indexed(r.dst, whole, 1))
		})
		w.LEAQ(x86.Indexed(r.src, pitch, 4), r.src)
		w.LEAQ(x86.Indexed(r.dst, pitch, 4), r.dst)
	})
	w.Exit()
}

func loading(from x86.Op) func() x86.Vec { return func() x86.Vec { return w.LoadVec(from) } }

// across goes along whole rows of the block, which the prefetcher can follow, and keeps each line's largest value
// and total in memory. It masks only a partial vector, since AVX2's masked stores are slow.
func across() {
	r := begin("across", "computes lines that lie side by side.")
	s := strips{routine: r, largests: w.Copy(r.block.Field("largests")), totals: w.Copy(r.block.Field("totals"))}
	s.mask, _ = tailMask(r.block.Field("lines"))
	s.bytes = w.Copy(r.block.Field("lines"))
	w.SHLQ(x86.Imm(2), s.bytes)

	s.eachVector(func(largest, total x86.Mem) {
		w.VMOVUPS(w.Register(math.Inf(-1)), largest)
		w.VMOVUPS(w.Zero(w.Vec()), total)
	})
	s.eachElement(func(e element) {
		w.VMAXPS(e.input(), r.largest, r.largest)
		w.VMOVUPS(r.largest, e.largest)
	})
	s.eachElement(func(e element) {
		power := r.power(e.input())
		e.store(power)
		w.VADDPS(e.total, power, power)
		w.VMOVUPS(power, e.total)
	})
	r.finish(func(prepare func(total x86.Vec), result lastStep) {
		s.eachVector(func(_, at x86.Mem) {
			total := w.LoadVec(at)
			prepare(total)
			w.VMOVUPS(total, at)
		})
		s.eachElement(func(e element) { e.store(result(e.input, e.output, e.total)) })
	})
	w.Exit()
}

// strips is the state of across.
type strips struct {
	*routine
	largests, totals x86.Reg
	bytes, mask      x86.Reg // of a row, and of its last vector
}

// element is one element of each of a vector's lines.
type element struct {
	input, output  func() x86.Vec
	store          func(x86.Vec)
	largest, total x86.Mem
}

// eachVector visits the lines' largest values and totals, which have room for whole vectors.
func (s strips) eachVector(body func(largest, total x86.Mem)) {
	at := w.GP64()
	w.XORQ(at, at)
	w.Loop("vector", w.JB, func() {
		body(x86.Indexed(s.largests, at, 1), x86.Indexed(s.totals, at, 1))
		w.ADDQ(x86.Imm(w.Bytes), at)
		w.CMPQ(at, s.bytes)
	})
}

func (s strips) eachElement(body func(element)) {
	src, dst, step, whole, at := w.Copy(s.src), w.Copy(s.dst), w.Copy(s.block.Field("inner")), w.Copy(s.bytes), w.GP64()
	w.AlignDown(whole)
	visit := func(move func(from, to x86.Op)) {
		load := func(base x86.Reg) func() x86.Vec {
			return func() x86.Vec {
				v := w.Vec()
				move(x86.Indexed(base, at, 1), v)
				return v
			}
		}
		store := func(v x86.Vec) { move(v, x86.Indexed(dst, at, 1)) }
		e := element{load(src), load(dst), store, x86.Indexed(s.largests, at, 1), x86.Indexed(s.totals, at, 1)}
		s.largest = w.LoadVec(e.largest)
		body(e)
	}
	w.Repeat("row", w.Copy(s.block.Field("length")), func() {
		w.XORQ(at, at)
		w.TESTQ(whole, whole)
		w.Unless(w.JZ, func() {
			w.Loop("vector", w.JB, func() {
				visit(func(from, to x86.Op) { w.VMOVUPS(from, to) })
				w.ADDQ(x86.Imm(w.Bytes), at)
				w.CMPQ(at, whole)
			})
		})
		w.CMPQ(at, s.bytes)
		w.Unless(w.JE, func() { visit(func(from, to x86.Op) { w.MoveMasked(from, s.mask, to) }) })
		w.LEAQ(x86.Indexed(src, step, 4), src)
		w.LEAQ(x86.Indexed(dst, step, 4), dst)
	})
}

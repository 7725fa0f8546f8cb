package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// codeFormula emits the arithmetic on unsigned codes in 32-bit lanes. It may overwrite both, and returns int32.
type codeFormula func(a, b vec) vec

// codeRoutine is a loop over two operands of codes. The package's codeConstants gives the formulas.
type codeRoutine struct {
	constants    x86.Struct
	compute      codeFormula
	zero         x86.Op // if the formula leaves it to be added
	flip, lo, hi x86.Op
}

func generateCodes() {
	generateOnCodes("addInFloat", (*codeRoutine).addInFloat)
	generateOnCodes("mulInFloat", (*codeRoutine).mulInFloat)
	generateOnCodes("addInFixedPoint", (*codeRoutine).addInFixedPoint)
	generateOnCodes("mulInFixedPoint", (*codeRoutine).mulInFixedPoint)
	generateOnCodes("preluInFixedPoint", (*codeRoutine).preluInFixedPoint)
}

// generateOnCodes lets a scalar stand still in a slot on the stack, as the loops on floats do.
func generateOnCodes(name string, prepare func(*codeRoutine) codeFormula) {
	w.Routine(name, "func(t *tile)", "computes a tile of codes.")
	tile = x86.Struct{Base: w.Arg("t"), Type: "tile"}
	r := &codeRoutine{constants: x86.Struct{Base: w.Copy(tile.Field("settings+settings_codes")), Type: "codeConstants"}}
	r.flip, r.lo, r.hi = r.constant("flip"), r.constant("lo"), r.constant("hi")
	r.compute = prepare(r)
	slots, dst, row := w.AllocLocal(4*w.Bytes), w.Copy(tile.Field("dst")), w.GP64()
	w.XORQ(row, row)
	w.Loop("row", w.JB, func() {
		var streams [2]stream
		for i := range streams {
			s := stream{w.Copy(operandField(i, "pitch")), w.Copy(operandField(i, "step"))}
			w.IMULQ(row, s.at)
			w.ADDQ(operandField(i, "data"), s.at)
			w.SHLQ(x86.Imm(w.Log), s.step)
			w.Unless(w.JNZ, func() {
				value := w.Vec()
				w.VPBROADCASTB(x86.At(s.at, 0), value)
				w.LEAQ(slots.Offset(i*w.Bytes), s.at)
				w.VMOVUPS(value, x86.At(s.at, 0))
			})
			streams[i] = s
		}
		left := w.Copy(tile.Field("n"))
		w.SUBQ(x86.Imm(w.Bytes), left)
		w.Unless(w.JB, func() {
			w.Loop("vector", w.JAE, func() {
				w.VMOVUPS(r.apply(w.LoadVec(x86.At(streams[0].at, 0)), w.LoadVec(x86.At(streams[1].at, 0))), x86.At(dst, 0))
				for _, s := range streams {
					w.ADDQ(s.step, s.at)
				}
				w.ADDQ(x86.Imm(w.Bytes), dst)
				w.SUBQ(x86.Imm(w.Bytes), left)
			})
		})
		w.ADDQ(x86.Imm(w.Bytes), left)
		w.Unless(w.JZ, func() { r.partial(streams, dst, left, slots.Offset(2*w.Bytes)) })
		w.ADDQ(left, dst)
		w.INCQ(row)
		w.CMPQ(row, w.Copy(tile.Field("rows")))
	})
	w.Exit()
}

// partial computes fewer codes than a vector has. AVX2 cannot mask bytes, and copies them through two slots.
func (r *codeRoutine) partial(streams [2]stream, dst, count x86.Reg, slots x86.Mem) {
	a, b := w.Vec(), w.Vec()
	if w.HasMasks() {
		mask := w.ByteMask(count)
		w.VMOVDQU8_Z(x86.At(streams[0].at, 0), mask, a)
		w.VMOVDQU8_Z(x86.At(streams[1].at, 0), mask, b)
		w.VMOVDQU8(r.apply(a, b), mask, x86.At(dst, 0))
		return
	}
	copyBytes := func(from, to x86.Mem) {
		i, code := w.Copy(count), w.GP32()
		from.Index, from.Scale, to.Index, to.Scale = i, 1, i, 1
		w.Repeat("byte", i, func() {
			w.MOVBLZX(from.Offset(-1), code)
			w.MOVB(code.As8(), to.Offset(-1))
		})
	}
	copyBytes(x86.At(streams[0].at, 0), slots)
	copyBytes(x86.At(streams[1].at, 0), slots.Offset(w.Bytes))
	w.VMOVUPS(slots, a)
	w.VMOVUPS(slots.Offset(w.Bytes), b)
	w.VMOVUPS(r.apply(a, b), slots)
	copyBytes(slots, x86.At(dst, 0))
}

// apply computes a vector of codes in four quarters. Quarter q takes bytes 4q to 4q+3
// of every 16, which is the order that packing undoes.
func (r *codeRoutine) apply(a, b vec) vec {
	w.VPXOR(r.flip, a, a)
	w.VPXOR(r.flip, b, b)
	var halves [2]vec
	for q := range 4 {
		spread := w.Table(fmt.Sprint("spread", q), 1, func(i int) int {
			if i%4 > 0 {
				return 0x80
			}
			return 4*q + i%16/4
		})
		wideA, wideB := w.Vec(), w.Vec()
		w.VPSHUFB(spread, a, wideA)
		w.VPSHUFB(spread, b, wideB)
		y := r.compute(wideA, wideB)
		if q%2 == 0 {
			halves[q/2] = y
			continue
		}
		w.VPACKSSDW(y, halves[q/2], halves[q/2])
		if r.zero != nil {
			w.VPADDSW(r.zero, halves[q/2], halves[q/2])
		}
	}
	y := halves[0]
	w.VPACKUSWB(halves[1], y, y)
	w.VPMAXUB(r.lo, y, y)
	w.VPMINUB(r.hi, y, y)
	w.VPXOR(r.flip, y, y)
	return y
}

func (r *codeRoutine) constant(name string) x86.Op { return w.Held(r.constants.Field(name)) }

// ofOperand returns a field of the constants of operand i.
func (r *codeRoutine) ofOperand(i int, name string) x86.Op {
	return r.constant(fmt.Sprintf("operands+%d*operandConstants__size+operandConstants_%s", i, name))
}

func (r *codeRoutine) addInFloat() codeFormula {
	first, second, offset := r.ofOperand(0, "factor"), r.ofOperand(1, "factor"), w.LoadVec(r.constants.Field("offset"))
	return func(a, b vec) vec {
		w.VCVTDQ2PS(a, a)
		w.VCVTDQ2PS(b, b)
		w.VFMADD132PS(second, offset, b)
		w.VFMADD231PS(first, a, b)
		w.VCVTPS2DQ(b, b)
		return b
	}
}

// product returns an emitter that leaves in a the product of the operands, each less its zero point.
func (r *codeRoutine) product() func(a, b vec) {
	first, second := r.ofOperand(0, "zero"), r.ofOperand(1, "zero")
	return func(a, b vec) {
		w.VPSUBW(first, a, a) // The upper halves of the lanes stay 0.
		w.VPSUBW(second, b, b)
		w.VPMADDWD(b, a, a)
	}
}

func (r *codeRoutine) mulInFloat() codeFormula {
	multiply, factor, offset := r.product(), r.ofOperand(0, "factor"), w.LoadVec(r.constants.Field("offset"))
	return func(a, b vec) vec {
		multiply(a, b)
		w.VCVTDQ2PS(a, a)
		w.VFMADD132PS(factor, offset, a)
		w.VCVTPS2DQ(a, a)
		return a
	}
}

// rescaling returns an emitter that multiplies v by one of the rescalings.
// The even and the odd lanes are multiplied apart.
func (r *codeRoutine) rescaling(which string) func(v vec) vec {
	const oddLanes = 0xaaaa
	field := func(name string) x86.Op { return r.constant(which + "+rescaling_" + name) }
	r.zero = r.constants.Field("zero")
	fraction, addend, signShift, right := field("fraction"), field("addend"), field("signShift"), field("right")
	var odds x86.Reg
	if w.HasMasks() {
		bits := w.GP64()
		w.MOVQ(operand.U32(oddLanes), bits)
		odds = maskOf(bits)
	}
	return func(v vec) vec {
		even, odd := w.Vec(), w.Vec()
		w.VPSRLQ(x86.Imm(32), v, odd)
		w.VPMULDQ(fraction, v, even)
		w.VPMULDQ(fraction, odd, odd)
		w.VPADDQ(addend, even, even)
		w.VPADDQ(addend, odd, odd)
		w.VPSRLQ(x86.Imm(31), even, even)
		w.VPADDQ(odd, odd, odd)
		if w.HasMasks() {
			w.VPBLENDMD(odd, even, odds, even)
		} else {
			w.VPBLENDD(x86.Imm(oddLanes&0xff), odd, even, even)
		}
		shiftAway(even, v, signShift, right)
		return even
	}
}

// shiftAway shifts v, which already has half a step added, with ties away from zero. It overwrites signed.
func shiftAway(v, signed vec, signShift, right x86.Op) {
	w.VPSRLVD(signShift, signed, signed)
	w.VPSUBD(signed, v, v)
	w.VPSRAVD(right, v, v)
}

func (r *codeRoutine) mulInFixedPoint() codeFormula {
	multiply, rescale := r.product(), r.rescaling("last")
	return func(a, b vec) vec {
		multiply(a, b)
		return rescale(a)
	}
}

// preluInFixedPoint adds the rescaled parts of a above and below its zero point, of which one is 0.
func (r *codeRoutine) preluInFixedPoint() codeFormula {
	multiply, zero, left := r.product(), r.ofOperand(0, "zero"), r.constant("left")
	leak, pass := r.rescaling("last"), r.rescaling("above")
	return func(a, b vec) vec {
		above := w.Vec()
		w.VPSUBUSW(zero, a, above)
		w.VPSLLVD(left, above, above)
		w.VPMINSD(zero, a, a)
		multiply(a, b)
		y := leak(a)
		w.VPADDD(pass(above), y, y)
		return y
	}
}

// term returns an emitter that brings operand i to the common scale.
func (r *codeRoutine) term(i int) func(x vec) vec {
	const lowBits = 11
	zero, high, low := r.ofOperand(i, "zero"), r.ofOperand(i, "high"), r.ofOperand(i, "low")
	nudge, signShift, right := r.ofOperand(i, "nudge"), r.ofOperand(i, "signShift"), r.ofOperand(i, "right")
	return func(x vec) vec {
		y, rest := w.Vec(), w.Vec()
		w.VPSUBD(zero, x, x)
		w.VPMULLD(high, x, y)
		w.VPMADDWD(low, x, rest)
		w.VPADDD(nudge, rest, rest)
		w.VPSRAD(x86.Imm(lowBits), rest, rest)
		w.VPADDD(rest, y, y)
		shiftAway(y, x, signShift, right)
		return y
	}
}

func (r *codeRoutine) addInFixedPoint() codeFormula {
	first, second, rescale := r.term(0), r.term(1), r.rescaling("last")
	return func(a, b vec) vec {
		sum := first(a)
		w.VPADDD(second(b), sum, sum)
		return rescale(sum)
	}
}

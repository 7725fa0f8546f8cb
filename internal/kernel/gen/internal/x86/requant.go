package x86

// The values of requant.Form that vectors serve.
const (
	FormSums = iota
	FormFixed
	FormShifted
	FormFloat
	FormSplit // at 8 lanes, only within [Asm.RoundingTowardZero]
	_
	FormReal
)

// Requantizer emits the formula of a requant.Scale, or at 16 lanes of a requant.Scale16.
// It has the constants of one vector of filters, each in a register or in memory.
type Requantizer struct {
	w    *Asm
	form int

	factor, factorOdd, addend, addendOdd, threshold, right, left, highHalves Op
	ceiling                                                                  Op
	high, low, half, signBit                                                 Op
}

// LoadScale loads the constants that a form needs into the free registers, for as long as
// they last, and leaves the others in memory. FormSplit must have two registers and can
// use four. FormFloat can use two, and the fixed-point forms eight.
func (w *Asm) LoadScale(form int, scale Struct, free []Vec) Requantizer {
	hold := func(constant Mem) Op {
		if len(free) == 0 {
			return constant
		}
		v := free[0]
		free = free[1:]
		w.VMOVDQU(constant, v)
		return v
	}
	field := func(name string, offset int) Op { return hold(scale.Field(name).Offset(offset)) }
	r := Requantizer{w: w, form: form}
	switch form {
	case FormSplit:
		r.high, r.low, r.half = field("High", 0), field("Low", 0), field("Half", 0)
		r.signBit = hold(w.Constant(1 << 31))
	case FormFloat:
		// Whatever is out of range converts to the least int32, so products are capped.
		// 0x46ffffff is just below 32768, and beyond every code.
		r.factor, r.ceiling = field("Factor", 0), hold(w.Constant(0x46ffffff))
	default:
		if w.HasMasks() {
			r.highHalves = hold(w.Table("highHalves", 1, func(i int) int { return (i/4 | 1) + i/4%2*w.Lanes }))
		}
		r.factorOdd, r.factor = field("Factor", 4), field("Factor", 0)
		r.addend, r.addendOdd = field("Addend", 0), field("Addend", w.Bytes)
		r.threshold, r.right = field("Threshold", 0), field("Right", 0)
		if form == FormShifted {
			r.left = field("Left", 0)
		}
	}
	return r
}

// Multiply leaves in v the sums times their multipliers, rounded. The sums may be in memory or
// in any register, v included. At 8 lanes, the fixed-point forms leave each four in the order
// 0, 2, 1, 3. At 16 the order is kept, and those forms change the mask, which others leave unused.
func (r Requantizer) Multiply(sums Op, v, scratch Vec, mask Reg) {
	w := r.w
	switch r.form {
	case FormFloat:
		w.VCVTDQ2PS(sums, v)
		w.VMULPS(r.factor, v, v)
		w.VMINPS(r.ceiling, v, v)
		w.VCVTPS2DQ(v, v)
	case FormSplit:
		r.move(sums, v)
		w.VCVTDQ2PS(v, scratch)
		r.MultiplyFloats(scratch, v)
	case FormShifted:
		r.move(sums, v)
		w.VPSLLVD(r.left, v, v)
		r.multiplyFixed(v, v, scratch, mask)
	default:
		r.multiplyFixed(sums, v, scratch, mask)
	}
}

// MultiplyFloats is Multiply in FormSplit, for sums that are floats already. v must come with their signs.
func (r Requantizer) MultiplyFloats(sums, v Vec) {
	const andThenOr = 0xec // v&signBit | half
	w := r.w
	if half, ok := r.half.(Vec); ok && w.HasMasks() {
		w.VPTERNLOGD(Imm(andThenOr), r.signBit, half, v)
	} else {
		w.VPAND(r.signBit, v, v)
		w.VPOR(r.half, v, v)
	}
	for _, factor := range []Op{r.low, r.high} {
		if w.HasMasks() {
			w.VFMADD231PS_RZ_SAE(factor, sums, v)
		} else {
			w.VFMADD231PS(factor, sums, v)
		}
	}
	w.VCVTTPS2DQ(v, v)
}

// RoundingTowardZero emits body, in which floats round toward zero if the byte at form is FormSplit.
// AVX-512 needs nothing for that, since its instructions name their rounding.
func (w *Asm) RoundingTowardZero(form Mem, body func()) {
	if w.HasMasks() {
		body()
		return
	}
	const towardZero = 3 << 13
	usual, changed := w.AllocLocal(8), w.AllocLocal(8)
	w.VSTMXCSR(usual)
	w.CMPB(form, Imm(FormSplit))
	w.Unless(w.JNE, func() {
		w.VSTMXCSR(changed)
		w.ORL(Imm(towardZero), changed)
		w.VLDMXCSR(changed)
	})
	body()
	w.VLDMXCSR(usual)
}

func (r Requantizer) move(from Op, to Vec) {
	if from != Op(to) {
		r.w.VMOVDQU(from, to)
	}
}

func (r Requantizer) multiplyFixed(sums Op, v, odd Vec, mask Reg) {
	w := r.w
	w.VMOVSHDUP(sums, odd)
	if factor, ok := r.factor.(Vec); ok {
		w.VPMULUDQ(sums, factor, v)
	} else {
		r.move(sums, v)
		w.VPMULUDQ(r.factor, v, v)
	}
	w.VPMULUDQ(r.factorOdd, odd, odd)
	w.VPADDQ(r.addend, v, v)
	w.VPADDQ(r.addendOdd, odd, odd)
	if !w.HasMasks() {
		w.VSHUFPS(Imm(0xdd), odd, v, v)
		threshold, ok := r.threshold.(Vec)
		if !ok {
			threshold = odd
			w.VMOVDQU(r.threshold, odd)
		}
		w.VPCMPGTD(v, threshold, odd)
		w.VPADDD(odd, v, v)
		w.VPSRAVD(r.right, v, v)
		return
	}
	if indices, ok := r.highHalves.(Vec); ok {
		w.VPERMT2D(odd, indices, v)
	} else {
		w.VSHUFPS(Imm(0xdd), odd, v, v)
		w.VPSHUFD(Imm(0xd8), v, v)
	}
	const less = 1
	w.VPCMPD(Imm(less), r.threshold, v, mask)
	w.VPADDD(w.Constant(1<<32-1), v, mask, v)
	w.VPSRAVD(r.right, v, v)
}

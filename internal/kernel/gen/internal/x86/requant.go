package x86

// The values of requant.Form that vectors serve.
const (
	FormSums = iota
	FormFixed
	FormShifted
	FormFloat
)

// Requantizer emits the formula of a requant.Scale, in the vectors from 8 to 15.
type Requantizer struct {
	*Asm
	Form int
}

const odd, factorEven, factorOdd, addendEven, addendOdd, threshold, right, left = 8, 9, 10, 11, 12, 13, 14, 15

// LoadScale loads the constants. scratch has 32 bits.
func (w Requantizer) LoadScale(scale Struct, scratch Reg) {
	y := w.V
	w.VMOVDQU(scale.Field("Factor"), y[factorEven])
	if w.Form == FormFloat {
		// Whatever is out of range converts to the least int32, so products are capped.
		// 0x46ffffff is just below 32768, and beyond every code.
		w.SplatThrough(scratch, 0x46ffffff, y[threshold])
		return
	}
	w.VMOVSHDUP(y[factorEven], y[factorOdd])
	w.VMOVDQU(scale.Field("Addend"), y[addendEven])
	w.VMOVDQU(scale.Field("Addend").Offset(w.Bytes), y[addendOdd])
	w.VMOVDQU(scale.Field("Threshold"), y[threshold])
	w.VMOVDQU(scale.Field("Right"), y[right])
	w.VMOVDQU(scale.Field("Left"), y[left])
}

// Multiply leaves in v the sums times their multipliers, rounded. The
// fixed-point forms leave each four lanes in the order 0, 2, 1, 3.
func (w Requantizer) Multiply(sums Mem, v Reg) {
	y := w.V
	switch w.Form {
	case FormFloat:
		w.VCVTDQ2PS(sums, v)
		w.VMULPS(y[factorEven], v, v)
		w.VMINPS(y[threshold], v, v)
		w.VCVTPS2DQ(v, v)
		return
	case FormShifted:
		w.VMOVDQU(sums, v)
		w.VPSLLVD(y[left], v, v)
		w.VMOVSHDUP(v, y[odd])
		w.VPMULUDQ(v, y[factorEven], v)
	default:
		w.VMOVSHDUP(sums, y[odd])
		w.VPMULUDQ(sums, y[factorEven], v)
	}
	w.VPMULUDQ(y[odd], y[factorOdd], y[odd])
	w.VPADDQ(y[addendEven], v, v)
	w.VPADDQ(y[addendOdd], y[odd], y[odd])
	w.VSHUFPS(Imm(0xdd), y[odd], v, v)
	w.VPCMPGTD(v, y[threshold], y[odd])
	w.VPADDD(y[odd], v, v)
	w.VPSRAVD(y[right], v, v)
}

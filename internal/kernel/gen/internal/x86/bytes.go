package x86

// ByteMask returns the mask of the last vector of n bytes, which has 1 to 64 of them. It is for AVX-512 only.
func (w *Asm) ByteMask(n Reg) Reg {
	spare, bits, mask := w.Copy(n), w.GP64(), w.K()
	w.NEGQ(spare)
	w.XORQ(bits, bits)
	w.NOTQ(bits)
	w.SHRXQ(spare, bits, bits)
	w.KMOVQ(bits, mask)
	return mask
}

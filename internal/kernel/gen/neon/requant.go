package main

// requantizer emits the formula of a requant.Scale, for the requant.Form of a name.
type requantizer struct {
	*asm
	form string
}

// The vectors that hold the scale, with lanes in their natural order.
const leftShift, factor, addend, threshold, rightShift = 16, 18, 20, 24, 26

// loadScale loads a scale, which is stored for vectors that
// multiply the even and the odd lanes apart.
func (r requantizer) loadScale(scale string) {
	cell := func(name string, v int) { r.op("FLDPQ (scale_%s)(%s), (F%d, F%d)", name, scale, v, v+1) }
	cell("Factor", factor)
	if r.form == "Shifted" {
		cell("Left", leftShift)
	}
	if r.form != "Float" {
		cell("Addend", 0)
		cell("Addend+32", 2)
		cell("Threshold", threshold)
		cell("Right", rightShift)
		for half := range 2 {
			for i := range 2 {
				r.op("VZIP%d V%d.D2, V%d.D2, V%d.D2", 1+i, 2+half, half, addend+2*half+i)
			}
			for _, v := range []int{threshold + half, rightShift + half} {
				r.op("VEXT $8, V%d.B16, V%[1]d.B16, V4.B16", v)
				r.op("VZIP1 V4.S4, V%d.S4, V%[1]d.S4", v)
			}
			r.lanewise("neg", rightShift+half, rightShift+half) // sshl shifts right by a negative count
		}
	}
}

// multiply multiplies and rounds the four sums in v, by half of the scale.
func (r requantizer) multiply(v, half int) {
	const low, high, below = 10, 11, 12
	if r.form == "Float" {
		r.lanewise("scvtf", v, v)
		r.lanewise("fmul", v, v, factor+half)
		r.lanewise("fcvtns", v, v)
		return
	}
	if r.form == "Shifted" {
		r.lanewise("sshl", v, v, leftShift+half)
	}
	r.word("umull v%d.2d, v%d.2s, v%d.2s", low, v, factor+half)
	r.word("umull2 v%d.2d, v%d.4s, v%d.4s", high, v, factor+half)
	r.word("addhn v%d.2s, v%d.2d, v%d.2d", v, low, addend+2*half)
	r.word("addhn2 v%d.4s, v%d.2d, v%d.2d", v, high, addend+2*half+1)
	r.lanewise("cmgt", below, threshold+half, v)
	r.op("VADD V%d.S4, V%d.S4, V%[2]d.S4", below, v)
	r.lanewise("sshl", v, v, rightShift+half)
}

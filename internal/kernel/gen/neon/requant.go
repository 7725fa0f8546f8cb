package main

// form is the name of a requant.Form. It emits the formula of a requant.Scale.
type form string

// The vectors that hold the scale, with lanes in their natural order.
const leftShift, factor, addend, threshold, rightShift = 16, 18, 20, 24, 26

// loadScale loads a scale, which is stored for vectors that
// multiply the even and the odd lanes apart.
func (f form) loadScale(scale string) {
	cell := func(name string, v int) { op("FLDPQ (scale_%s)(%s), (F%d, F%d)", name, scale, v, v+1) }
	cell("Factor", factor)
	if f == "Shifted" {
		cell("Left", leftShift)
	}
	if f != "Float" {
		cell("Addend", 0)
		cell("Addend+32", 2)
		cell("Threshold", threshold)
		cell("Right", rightShift)
		for half := range 2 {
			for i := range 2 {
				op("VZIP%d V%d.D2, V%d.D2, V%d.D2", 1+i, 2+half, half, addend+2*half+i)
			}
			for _, v := range []int{threshold + half, rightShift + half} {
				op("VEXT $8, V%d.B16, V%[1]d.B16, V4.B16", v)
				update("VZIP1", "S4", 4, v)
			}
			lanewise("neg", rightShift+half, rightShift+half) // sshl shifts right by a negative count
		}
	}
}

// multiply multiplies and rounds the four sums in v, by half of the scale.
func (f form) multiply(v, half int) {
	const low, high, below = 10, 11, 12
	if f == "Float" {
		lanewise("scvtf", v, v)
		lanewise("fmul", v, v, factor+half)
		lanewise("fcvtns", v, v)
		return
	}
	if f == "Shifted" {
		lanewise("sshl", v, v, leftShift+half)
	}
	word("umull v%d.2d, v%d.2s, v%d.2s", low, v, factor+half)
	word("umull2 v%d.2d, v%d.4s, v%d.4s", high, v, factor+half)
	word("addhn v%d.2s, v%d.2d, v%d.2d", v, low, addend+2*half)
	word("addhn2 v%d.4s, v%d.2d, v%d.2d", v, high, addend+2*half+1)
	lanewise("cmgt", below, threshold+half, v)
	update("VADD", "S4", below, v)
	lanewise("sshl", v, v, rightShift+half)
}

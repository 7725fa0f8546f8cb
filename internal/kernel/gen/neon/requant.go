package main

import "slices"

// form is the name of a requant.Form. It emits the formula of a requant.Scale.
type form string

func (f form) number() int {
	return slices.Index([]form{"Sums", "Fixed", "Shifted", "Float", "Split", "Wide", "Real"}, f)
}

// halfScale is the vectors that hold four filters of a scale, with lanes in their natural order.
type halfScale struct {
	form                           form
	left, factor, threshold, right int
	addend, scratch                int // each the first of two
}

// half returns the registers, from 16 to 27, of a routine that holds a whole scale.
func (f form) half(i int) halfScale {
	return halfScale{form: f, left: 16 + i, factor: 18 + i, addend: 20 + 2*i, threshold: 24 + i, right: 26 + i}
}

// loadScale loads a whole scale, by way of V0 and V1.
func (f form) loadScale(scale string) {
	for i := range 2 {
		f.half(i).load(scale, i)
	}
}

// multiply multiplies and rounds the four sums in v by half of a whole scale, by way of V10 and V11.
func (f form) multiply(v, half int) {
	h := f.half(half)
	h.scratch = 10
	h.multiply(v)
}

// load loads a half of a scale, which is stored for vectors that multiply the even and the odd lanes apart.
func (h halfScale) load(scale string, half int) {
	field := func(name string, v int) { op("FMOVQ (scale_%s+%d)(%s), F%d", name, half*vectorSize, scale, v) }
	field("Factor", h.factor)
	if h.form == "Float" {
		return
	}
	if h.form == "Shifted" {
		field("Left", h.left)
	}
	even, odd := h.scratch, h.scratch+1
	field("Addend", even)
	field("Addend+32", odd)
	for i := range 2 {
		op("VZIP%d V%d.D2, V%d.D2, V%d.D2", 1+i, odd, even, h.addend+i)
	}
	field("Threshold", h.threshold)
	field("Right", h.right)
	for _, v := range []int{h.threshold, h.right} {
		op("VEXT $8, V%d.B16, V%[1]d.B16, V%d.B16", v, h.scratch)
		update("VZIP1", "S4", h.scratch, v)
	}
	lanewise("neg", h.right, h.right) // sshl shifts right by a negative count
}

// multiply multiplies and rounds the four sums in v.
func (h halfScale) multiply(v int) {
	if h.form == "Float" {
		lanewise("scvtf", v, v)
		lanewise("fmul", v, v, h.factor)
		lanewise("fcvtns", v, v)
		return
	}
	if h.form == "Shifted" {
		lanewise("sshl", v, v, h.left)
	}
	low, high, below := h.scratch, h.scratch+1, h.scratch
	word("umull v%d.2d, v%d.2s, v%d.2s", low, v, h.factor)
	word("umull2 v%d.2d, v%d.4s, v%d.4s", high, v, h.factor)
	word("addhn v%d.2s, v%d.2d, v%d.2d", v, low, h.addend)
	word("addhn2 v%d.4s, v%d.2d, v%d.2d", v, high, h.addend+1)
	lanewise("cmgt", below, h.threshold, v)
	update("VADD", "S4", below, v)
	lanewise("sshl", v, v, h.right)
}

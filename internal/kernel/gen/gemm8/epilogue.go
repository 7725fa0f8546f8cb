package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// packed is the vectors of sums whose codes fill one vector.
const packed = 4

// finish requantizes the sums in their registers, by the epilogue's form, and stores them.
func (t tile) finish() {
	e := x86.Struct{Base: w.Arg("e"), Type: "epilogue"}
	done, scaled := w.NewLabel("stored"), w.NewLabel("scaled")
	when := func(form int, body func()) {
		w.CMPB(e.Field("form"), x86.Imm(form))
		w.Unless(w.JNE, body)
	}
	forms := []int{x86.FormFloat}
	if w.HasMasks() {
		forms = []int{x86.FormSplit, x86.FormFloat}
	}
	for _, form := range forms {
		when(form, func() {
			t.scale(e, form)
			w.JMP(scaled)
		})
	}
	when(x86.FormSums, func() {
		t.storeSums(e, done, func(sum, lo, hi x86.Vec) {
			w.VPMAXSD(lo, sum, sum)
			w.VPMINSD(hi, sum, sum)
		})
		w.JMP(done)
	})
	when(x86.FormReal, func() {
		t.dequantize(e)
		t.storeSums(e, done, func(y, lo, hi x86.Vec) { w.Clamp(y, lo, hi, y) })
		w.JMP(done)
	})
	when(x86.FormShifted, func() {
		t.eachScale(e, func(scale x86.Struct, sums []x86.Vec) {
			for _, sum := range sums {
				w.VPSLLVD(scale.Field("Left"), sum, sum)
			}
		})
	})
	t.scale(e, x86.FormFixed)
	w.Mark(scaled)
	t.storeCodes(e, done)
	w.Mark(done)
}

func (t tile) eachScale(e x86.Struct, body func(scale x86.Struct, sums []x86.Vec)) {
	scale := x86.Struct{Base: w.Copy(e.Field("scales")), Type: "scale"}
	if w.HasMasks() {
		scale.Type = "scale16"
	}
	for v := range t.vectors {
		if v > 0 {
			w.Next(scale)
		}
		body(scale, t.column(v))
	}
}

// scale multiplies and rounds the sums. At 8 lanes, every form leaves each four in the order 0, 2, 1, 3.
func (t tile) scale(e x86.Struct, form int) {
	t.eachScale(e, func(scale x86.Struct, sums []x86.Vec) {
		r := w.LoadScale(form, scale, t.free()[1:])
		for _, sum := range sums {
			r.Multiply(sum, sum, t.free()[0], w.K())
			if form == x86.FormFloat && !w.HasMasks() {
				w.VPSHUFD(x86.Imm(0xd8), sum, sum)
			}
		}
	})
}

// eachTarget emits a body that stores each row, and leaves for done where a short tile ends.
func (t tile) eachTarget(elementBytes int, done x86.Label, body func(row int, to x86.Mem)) {
	out, targets := w.Arg("out"), w.Arg("targets")
	for row := range t.rows {
		if row == t.short() {
			w.CMPQ(argument("count"), x86.Imm(row))
			w.JLE(done)
		}
		body(row, x86.Indexed(out, w.Copy(x86.At(targets, 8*row)), elementBytes))
	}
}

// dequantize turns the sums into floats, by the scales of their rows and columns, and adds the bias.
func (t tile) dequantize(e x86.Struct) {
	scales, reals, scale, bias := w.Arg("scales"), w.Copy(e.Field("reals")), t.free()[0], t.free()[1]
	for row := range t.rows {
		w.VBROADCASTSS(x86.At(scales, 4*row), scale)
		for v := range t.vectors {
			w.VCVTDQ2PS(t.sum(row, v), t.sum(row, v))
			w.VMULPS(scale, t.sum(row, v), t.sum(row, v))
		}
	}
	for v := range t.vectors {
		w.VMOVUPS(x86.At(reals, v*w.Bytes), scale)
		w.VMOVUPS(x86.At(reals, (t.vectors+v)*w.Bytes), bias)
		for _, sum := range t.column(v) {
			w.VFMADD213PS(bias, scale, sum)
		}
	}
	w.ADDQ(x86.Imm(4*t.rows), argument("scales"))
}

// storeSums stores all 32 bits of each sum, within the epilogue's lo and hi.
func (t tile) storeSums(e x86.Struct, done x86.Label, clamp func(sum, lo, hi x86.Vec)) {
	lo, hi := t.free()[0], t.free()[1]
	w.VPBROADCASTD(e.Field("lo"), lo)
	w.VPBROADCASTD(e.Field("hi"), hi)
	last := w.K() // Only the last vector can be partial.
	if w.HasMasks() {
		w.KMOVQ(argument("columns"), last)
		w.KSHIFTRQ(x86.Imm((t.vectors-1)*w.Lanes), last, last)
	}
	t.eachTarget(4, done, func(row int, to x86.Mem) {
		for v := range t.vectors {
			sum := t.sum(row, v)
			clamp(sum, lo, hi)
			if w.HasMasks() && v == t.vectors-1 {
				w.MoveMasked(sum, last, to.Offset(v*w.Bytes))
			} else {
				w.VMOVDQU(sum, to.Offset(v*w.Bytes))
			}
		}
	})
}

// storeCodes packs as many rows into a vector as fit, and stores its parts.
func (t tile) storeCodes(e x86.Struct, done x86.Label) {
	pack, together, columns := t.packer(e), packed/t.vectors, w.K()
	if w.HasMasks() {
		w.KMOVQ(argument("columns"), columns)
	}
	t.eachTarget(1, done, func(row int, to x86.Mem) {
		part := row % together
		sums := w.V[(row-part)*t.vectors:][:together*t.vectors]
		if part == 0 {
			pack(sums)
		}
		if w.HasMasks() {
			w.VMOVDQU8(extract(sums[0], part, w.Bytes/together, sums[1]), columns, to)
			return
		}
		half := extract(sums[0], 2*part/together, 16, sums[1])
		switch {
		case together == 2:
			w.VMOVDQU(half, to)
		case part%2 == 0:
			w.VMOVQ(half, to)
		default:
			w.VMOVHPS(half, to)
		}
	})
}

// packer loads some constants, and returns what leaves the codes of three or four vectors in the first of them.
func (t tile) packer(e x86.Struct) func(y []x86.Vec) {
	raise, span, least, order := t.free()[0], t.free()[1], t.free()[2], t.free()[3]
	w.VPBROADCASTD(e.Field("raise"), raise)
	w.VPBROADCASTD(e.Field("span"), span)
	w.VPBROADCASTD(e.Field("least"), least)
	// Packing works within each 16 bytes, and leaves four codes of every vector there.
	parts := w.Bytes / 16
	w.VMOVDQU(w.Table("byVector", 1, func(i int) int {
		if i%4 != 0 {
			return 0
		}
		return i/4%parts*packed + i/4/parts
	}), order)
	return func(y []x86.Vec) {
		for i := 0; i < packed; i += 2 {
			w.VPACKSSDW(y[min(i+1, len(y)-1)], y[i], y[i])
			w.VPADDSW(raise, y[i], y[i])
		}
		codes := y[0]
		w.VPACKUSWB(y[2], codes, codes)
		w.VPMINUB(span, codes, codes)
		w.VPADDB(least, codes, codes)
		if !w.HasMasks() {
			w.VPSHUFB(w.Table("byLane", 1, func(i int) int { return i%16&^3 + [...]int{0, 2, 1, 3}[i%4] }), codes, codes)
		}
		w.VPERMD(codes, order, codes)
	}
}

// extract returns a register with part i of v, given the bytes of a part.
func extract(v x86.Vec, i, bytes int, scratch x86.Vec) x86.Reg {
	sized := func(v x86.Vec) x86.Reg { return map[int]x86.Reg{16: v.AsX(), 32: v.AsY(), 64: v}[bytes] }
	switch {
	case i == 0:
		return sized(v)
	case !w.HasMasks():
		w.VEXTRACTI128(x86.Imm(i), v, sized(scratch))
	case bytes == 16:
		w.VEXTRACTI32X4(x86.Imm(i), v, sized(scratch))
	default:
		w.VEXTRACTI64X4(x86.Imm(i), v, sized(scratch))
	}
	return sized(scratch)
}

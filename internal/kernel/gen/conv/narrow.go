package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// narrow emits a routine that moves data between four planes and the pixels
// that have them as channels, eight pixels at a time.
func narrow(name, doc string, move func(pixels, planes []x86.Mem)) {
	w.Routine(name, "func(pixels *float32, pitch int, a, b, c, d *float32, n int)", doc+", for n of at least 8.")
	pixels, zero := pitchOf("pitch", 4), w.GP64()
	w.XORQ(zero, zero)
	w.Strips("n", x86.Side, func(at x86.Reg) {
		var planes []x86.Mem
		for _, plane := range []string{"a", "b", "c", "d"} {
			planes = append(planes, x86.Indexed(w.Arg(plane), at, 4))
		}
		move(pixels.lines("pixels", at, zero), planes)
	})
	w.Exit()
}

// interleave stores the pixels in ascending order, so that they may overlap.
func interleave(pixels, planes []x86.Mem) {
	rows := four(w.YMM)
	for i, row := range rows {
		w.VMOVUPS(planes[i], row)
	}
	w.TransposeFloats(rows, four(w.YMM))
	for i, pixel := range rows {
		w.VMOVUPS(pixel.AsX(), pixels[i])
	}
	for i, pixel := range rows {
		w.VEXTRACTF128(x86.Imm(1), pixel, pixels[4+i])
	}
}

// deinterleave stores the planes in descending order, so that they may coincide.
func deinterleave(pixels, planes []x86.Mem) {
	columns := loadColumns(pixels, 0)
	for i := len(columns) - 1; i >= 0; i-- {
		w.VMOVUPS(columns[i], planes[i])
	}
}

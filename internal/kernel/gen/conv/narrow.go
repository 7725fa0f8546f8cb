package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// narrow emits a routine that moves data between four planes and the pixels
// that have them as channels, eight pixels at a time.
func narrow(name, doc string, move func(pixels, planes []operand.Mem)) {
	build.TEXT(name, build.NOSPLIT, "func(pixels *float32, pitch int, a, b, c, d *float32, n int)")
	build.Doc(name + " " + doc + ", for n of at least 8.")
	build.Pragma("noescape")
	pixels, zero := pitchOf("pitch", 4), build.GP64()
	build.XORQ(zero, zero)
	strips("n", lanes, func(at reg.Register) {
		var planes []operand.Mem
		for _, plane := range []string{"a", "b", "c", "d"} {
			planes = append(planes, operand.Mem{Base: argument(plane), Index: at, Scale: 4})
		}
		move(pixels.lines("pixels", at, zero), planes)
	})
	build.VZEROUPPER()
	build.RET()
}

// interleave stores the pixels in ascending order, so that they may overlap.
func interleave(pixels, planes []operand.Mem) {
	var rows [4]reg.VecVirtual
	for i := range rows {
		rows[i] = build.YMM()
		build.VMOVUPS(planes[i], rows[i])
	}
	transposeHalves(rows)
	for i, pixel := range rows {
		build.VMOVUPS(pixel.AsX(), pixels[i])
	}
	for i, pixel := range rows {
		build.VEXTRACTF128(operand.Imm(1), pixel, pixels[4+i])
	}
}

// deinterleave stores the planes in descending order, so that they may coincide.
func deinterleave(pixels, planes []operand.Mem) {
	columns := loadColumns(pixels, 0)
	for i := len(columns) - 1; i >= 0; i-- {
		build.VMOVUPS(columns[i], planes[i])
	}
}

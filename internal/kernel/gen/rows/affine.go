package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// mapRows emits a routine's loops. For each row, prepare returns what computes a vector of it from that at x.
func mapRows(prepare func(row x86.Reg) (compute func(x x86.Mem, at x86.Reg) x86.Vec)) {
	dst, src, last := field("Dst"), field("Src"), lastStrip(w.Lanes)
	eachRow(dst, src, func(row x86.Reg) {
		compute := prepare(row)
		strips(last, w.Lanes, func(at x86.Reg) { w.VMOVUPS(compute(float(src, at), at), float(dst, at)) })
	})
	w.Exit()
}

func centered(x x86.Mem, center x86.Op) x86.Vec {
	v := w.LoadVec(x)
	w.VSUBPS(center, v, v)
	return v
}

func ofRow(name string, row x86.Reg) x86.Vec { return w.Broadcast(float(field(name), row)) }

func affineAlong() {
	routine("affineAlong")
	mapRows(func(row x86.Reg) func(x86.Mem, x86.Reg) x86.Vec {
		center, scale, bias := ofRow("Center", row), ofRow("Scale", row), ofRow("Bias", row)
		return func(x x86.Mem, _ x86.Reg) x86.Vec {
			v := centered(x, center)
			w.VFMADD213PS(bias, scale, v)
			return v
		}
	})
}

func affineDown() {
	routine("affineDown")
	center, scale, bias := field("Center"), field("Scale"), field("Bias")
	mapRows(func(x86.Reg) func(x86.Mem, x86.Reg) x86.Vec {
		return func(x x86.Mem, at x86.Reg) x86.Vec {
			v := centered(x, float(center, at))
			w.VFMADD213PS(float(bias, at), w.LoadVec(float(scale, at)), v)
			return v
		}
	})
}

func standardize() {
	routine("standardize")
	scale, bias := field("Scale"), field("Bias")
	mapRows(func(row x86.Reg) func(x86.Mem, x86.Reg) x86.Vec {
		center, gain := ofRow("Center", row), ofRow("Gain", row)
		return func(x x86.Mem, at x86.Reg) x86.Vec {
			v := centered(x, center)
			w.VMULPS(gain, v, v)
			w.VFMADD213PS(float(bias, at), w.LoadVec(float(scale, at)), v)
			return v
		}
	})
}

// usualResponse takes the power ¾ as √t·√√t.
func usualResponse() {
	routine("usualResponse")
	epsilon, alpha := narrowed(block.Field("Constants")), narrowed(block.Field("Constants").Offset(8))
	step, toCenter := field("Step"), field("Center")
	w.SUBQ(block.Field("Src"), toCenter)
	mapRows(func(x86.Reg) func(x86.Mem, x86.Reg) x86.Vec {
		return func(x x86.Mem, _ x86.Reg) x86.Vec {
			tap, base, root := w.GP64(), w.Zero(w.Vec()), w.Vec()
			w.LEAQ(x, tap)
			y := w.LoadVec(x86.Indexed(tap, toCenter, 1))
			w.Repeat("tap", field("Taps"), func() {
				squares.take(w.LoadVec(x86.At(tap, 0)), base)
				w.ADDQ(step, tap)
			})
			w.VFMADD213PS(epsilon, alpha, base)
			w.VSQRTPS(base, base)
			w.VSQRTPS(base, root)
			w.VMULPS(root, base, base)
			w.VDIVPS(base, y, y)
			return y
		}
	})
}

package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// A tile is the outputs that are in registers while the taps go by. It is up to
// stripVectors of one pixel, or all of groupPixels that have few vectors each.
const (
	stripVectors = 8
	groupPixels  = 4
)

// folder is the state of a fold routine.
type folder struct {
	kind
	box           x86.Struct
	step, rowSkip x86.Reg // from one tap to the next, and from past a row of taps to the next row
	tail          x86.Reg // the mask of a pixel's last vector
	divisor       x86.Vec
}

// tile is the shape of a tile. If ragged, each pixel's last vector is under the tail mask.
type tile struct {
	pixels, vectors int
	ragged          bool
}

func generateFold(k kind) {
	f := folder{kind: k, box: k.routine("fold", "box", "computes a box.")}
	f.step, f.rowSkip = w.Copy(field(f.box, "taps", "taps_step")), w.Copy(field(f.box, "taps", "taps_count"))
	w.IMULQ(f.step, f.rowSkip)
	w.NEGQ(f.rowSkip)
	w.ADDQ(field(f.box, "tapRows", "taps_step"), f.rowSkip)
	f.tail = tailMask(f.box.Field("n"))
	if k == sum {
		f.divisor = w.Broadcast(f.box.Field("floatDivisor"))
	}

	done := w.NewLabel("done")
	upTo := func(n, vectors int, ragged bool) {
		w.CMPQ(w.Copy(f.box.Field("n")), x86.Imm(n))
		w.Unless(w.JA, func() {
			f.groups(vectors, ragged)
			w.JMP(done)
		})
	}
	if !w.HasMasks() {
		upTo(w.Lanes-1, 1, true)
	}
	for vectors := 1; vectors*groupPixels <= stripVectors; vectors++ {
		upTo(vectors*w.Lanes, vectors, w.HasMasks())
	}
	f.strips()
	w.Mark(done)
	k.exit()
}

// groups computes a box whose pixels have few vectors.
func (f *folder) groups(vectors int, ragged bool) {
	pitch, triple := w.Copy(field(f.box, "pixels", "level_src")), w.GP64()
	w.Prepare(x86.Lines{Step: pitch, Triple: triple})
	eachRow(f.box, func(src, dst, pixels x86.Reg) {
		for _, count := range []int{groupPixels, 1} {
			consume("pixels", pixels, count, func() {
				t := tile{count, vectors, ragged}
				acc := f.foldTaps(t, x86.Lines{First: w.Copy(src), Step: pitch, Triple: triple})
				for pixel := range count {
					f.store(t, acc[pixel*vectors:][:vectors], x86.At(dst, 0))
					w.ADDQ(field(f.box, "pixels", "level_dst"), dst)
				}
				w.LEAQ(x86.Indexed(src, pitch, count), src)
			})
		}
	})
}

// strips computes a box a pixel at a time: whole strips, and then one of the vectors that are left.
func (f *folder) strips() {
	eachRow(f.box, func(src, dst, pixels x86.Reg) {
		w.Repeat("pixel", pixels, func() {
			left, at := w.Copy(f.box.Field("n")), w.GP64()
			w.XORQ(at, at)
			strip := func(vectors int, ragged bool) {
				t, tap := tile{1, vectors, ragged}, w.GP64()
				w.LEAQ(x86.Indexed(src, at, 1), tap)
				acc := f.foldTaps(t, x86.Lines{First: tap})
				w.LEAQ(x86.Indexed(dst, at, 1), tap)
				f.store(t, acc, x86.At(tap, 0))
			}
			next := w.NewLabel("next")
			consume("strip", left, stripVectors*w.Lanes, func() {
				strip(stripVectors, false)
				w.ADDQ(x86.Imm(stripVectors*w.Bytes), at)
			})
			w.TESTQ(left, left)
			w.JZ(next)
			for vectors := 1; vectors < stripVectors || vectors == stripVectors && w.HasMasks(); vectors++ {
				w.CMPQ(left, x86.Imm(vectors*w.Lanes))
				w.Unless(w.JA, func() {
					strip(vectors, w.HasMasks())
					w.JMP(next)
				})
			}
			w.Mark(next)
			w.ADDQ(field(f.box, "pixels", "level_src"), src)
			w.ADDQ(field(f.box, "pixels", "level_dst"), dst)
		})
	})
}

// foldTaps folds a tile whose pixels have their first taps at some lines, and moves those.
func (f *folder) foldTaps(t tile, tap x86.Lines) (acc []x86.Vec) {
	each := func(body func(i int, x x86.Mem, masked bool)) {
		for i := range t.pixels * t.vectors {
			v := i % t.vectors
			body(i, w.Line(tap, i/t.vectors).Offset(v*w.Bytes), t.ragged && v == t.vectors-1)
		}
	}
	load := func(x x86.Mem, masked bool) x86.Vec {
		if !masked {
			return w.LoadVec(x)
		}
		v := w.Vec()
		w.MoveMasked(x, f.tail, v)
		return v
	}
	tapRows, taps := w.Copy(field(f.box, "tapRows", "taps_count")), w.Copy(field(f.box, "taps", "taps_count"))
	each(func(_ int, x x86.Mem, masked bool) { acc = append(acc, load(x, masked)) })
	loaded := w.NewLabel("loaded")
	w.JMP(loaded)
	w.Repeat("tapRow", tapRows, func() {
		w.Repeat("tap", taps, func() {
			each(func(i int, x x86.Mem, masked bool) {
				switch {
				case !masked:
					f.combine(x, acc[i])
				case w.HasMasks() && f.kind != signed && f.kind != unsigned: // Their masks would count bytes.
					f.combine(x, acc[i], f.tail)
				default:
					f.combine(load(x, true), acc[i])
				}
			})
			w.Mark(loaded)
			w.ADDQ(f.step, tap.First)
		})
		w.ADDQ(f.rowSkip, tap.First)
		w.MOVQ(field(f.box, "taps", "taps_count"), taps)
	})
	return acc
}

// store writes the vectors of one pixel.
func (f *folder) store(t tile, acc []x86.Vec, dst x86.Mem) {
	for v, y := range acc {
		if f.kind == sum {
			w.VDIVPS(f.divisor, y, y)
		}
		if t.ragged && v == len(acc)-1 {
			w.MoveMasked(y, f.tail, dst.Offset(v*w.Bytes))
		} else {
			w.VMOVUPS(y, dst.Offset(v*w.Bytes))
		}
	}
}

package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// walk is the pointers that move from strip to strip.
type walk struct {
	products, tiles, weights x86.Reg
	// ahead runs through the next point's weights, step bytes for each chunk,
	// so that fetching them is spread over all strips.
	ahead, step x86.Reg
}

func multiply() {
	w.Routine("multiplyPanel", "func(products, tiles, weights *float32, points, pitch, count, depth, step int)",
		"multiplies count tiles with a panel at every point.")
	products, tiles, points := w.Arg("products"), w.Arg("tiles"), w.Arg("points")
	weights, step, slab := w.Arg("weights"), w.Arg("step"), w.Arg("depth")
	w.SHLQ(x86.Imm(w.Log+1), slab)

	w.Repeat("point", points, func() {
		p := walk{w.Copy(products), w.Copy(tiles), weights, w.Copy(weights), step}
		w.ADDQ(slab, p.ahead)
		p.strips(w.Arg("count"))
		w.ADDQ(slab, weights)
		w.ADDQ(x86.Imm(rowBytes()), products)
		w.LEAQ(x86.Indexed(tiles, w.Arg("pitch"), 4), tiles)
	})
	w.Exit()
}

// strips multiplies the tiles of one point: whole strips, and then one of the height that is left.
func (p walk) strips(left x86.Reg) {
	again, done := w.NewLabel("strip"), w.NewLabel("done")
	w.Mark(again)
	for height := stripTiles; height > 1; height-- {
		w.CMPQ(left, x86.Imm(height))
		w.Unless(w.JL, func() {
			p.strip(height)
			if height == stripTiles {
				w.ADDQ(x86.Imm(stripTiles*tileBytes()), p.products)
				w.SUBQ(x86.Imm(stripTiles), left)
				w.JG(again)
			}
			w.JMP(done)
		})
	}
	p.strip(1)
	w.Mark(done)
}

// strip multiplies some tiles with the two vectors of filters.
func (p walk) strip(height int) {
	sums := make([][2]x86.Vec, height)
	for i := range sums {
		sums[i] = [2]x86.Vec{w.Zero(w.Vec()), w.Zero(w.Vec())}
	}
	weights, left := w.Copy(p.weights), w.Arg("depth")
	channel := func(k int) {
		row := x86.At(weights, k*rowBytes())
		low, high := w.LoadVec(row), w.LoadVec(row.Offset(w.Bytes))
		for i := range sums {
			x := w.Broadcast(x86.At(p.tiles, i*w.Bytes+4*k))
			w.VFMADD231PS(low, x, sums[i][0])
			w.VFMADD231PS(high, x, sums[i][1])
		}
	}
	w.Loop("chunk", w.JGE, func() {
		for k := range w.Lanes {
			line := k / 2 * x86.CacheLine
			if k%2 == 0 {
				w.PREFETCHT1(x86.At(p.ahead, line))
			} else if line < chunkBytes() {
				w.PREFETCHT0(x86.At(p.tiles, 4*chunkBytes()+line))
			}
			channel(k)
		}
		w.ADDQ(p.step, p.ahead)
		w.ADDQ(x86.Imm(chunkBytes()), p.tiles)
		w.ADDQ(x86.Imm(w.Lanes*rowBytes()), weights)
		w.SUBQ(x86.Imm(w.Lanes), left)
		w.CMPQ(left, x86.Imm(w.Lanes))
	})
	w.TESTQ(left, left)
	w.Unless(w.JZ, func() {
		w.Comment("The remaining channels are the last lanes of one more chunk.")
		w.NEGQ(left)
		w.LEAQ(x86.Indexed(p.tiles, left, 4).Offset(w.Bytes), p.tiles)
		w.Loop("single", w.JNZ, func() {
			channel(0)
			w.ADDQ(x86.Imm(4), p.tiles)
			w.ADDQ(x86.Imm(rowBytes()), weights)
			w.INCQ(left)
		})
		w.ADDQ(x86.Imm(chunkBytes()-w.Bytes), p.tiles)
	})
	for i := range sums {
		for half, sum := range sums[i] {
			w.VMOVUPS(sum, x86.At(p.products, i*tileBytes()+half*w.Bytes))
		}
	}
}

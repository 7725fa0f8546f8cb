package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// walk is the pointers that move from strip to strip.
type walk struct {
	products, tiles, weights reg.Register
	// ahead runs through the next point's weights, step bytes for each chunk,
	// so that fetching them is spread over all strips.
	ahead, step reg.Register
}

func multiply() {
	begin("multiplyPanelAVX2", "func(products, tiles, weights *float32, points, pitch, count, depth, step int)",
		"multiplies count tiles with a panel at every point.")
	products, tiles, points := argument("products"), argument("tiles"), argument("points")
	weights, step, slab := argument("weights"), argument("step"), argument("depth")
	build.SHLQ(operand.Imm(6), slab)

	build.Label("point")
	w := walk{clone(products), clone(tiles), weights, clone(weights), step}
	build.ADDQ(slab, w.ahead)
	left := argument("count")
	build.Label("strip")
	for height := stripTiles; height > 0; height-- {
		shorter := fmt.Sprint("below", height)
		if height > 1 {
			build.CMPQ(left, operand.Imm(uint64(height)))
			build.JL(operand.LabelRef(shorter))
		}
		w.strip(height)
		if height == stripTiles {
			build.ADDQ(operand.U32(stripTiles*tileBytes), w.products)
			build.SUBQ(operand.Imm(stripTiles), left)
			build.JG(operand.LabelRef("strip"))
		}
		if height > 1 {
			build.JMP(operand.LabelRef("next"))
			build.Label(shorter)
		}
	}
	build.Label("next")
	build.ADDQ(slab, weights)
	build.ADDQ(operand.Imm(lineBytes), products)
	build.LEAQ(operand.Mem{Base: tiles, Index: argument("pitch"), Scale: 4}, tiles)
	build.DECQ(points)
	build.JNZ(operand.LabelRef("point"))
	end()
}

// strip multiplies up to 6 tiles with the 16 filters.
func (w walk) strip(height int) {
	label := func(name string) string { return fmt.Sprint(name, height) }
	sums := make([][2]reg.VecVirtual, height)
	for i := range sums {
		for half := range 2 {
			sum := build.YMM()
			build.VXORPS(sum, sum, sum)
			sums[i][half] = sum
		}
	}
	weights, left := clone(w.weights), argument("depth")
	channel := func(k int) {
		row := [2]reg.VecVirtual{load(at(weights, k*lineBytes)), load(at(weights, k*lineBytes+vectorBytes))}
		for i := range sums {
			x := build.YMM()
			build.VBROADCASTSS(at(w.tiles, i*vectorBytes+4*k), x)
			build.VFMADD231PS(row[0], x, sums[i][0])
			build.VFMADD231PS(row[1], x, sums[i][1])
		}
	}
	build.Label(label("chunk"))
	for k := range lanes {
		if k%2 == 0 {
			build.PREFETCHT1(at(w.ahead, k/2*lineBytes))
		} else if k/2*lineBytes < chunkBytes {
			build.PREFETCHT0(at(w.tiles, 4*chunkBytes+k/2*lineBytes))
		}
		channel(k)
	}
	build.ADDQ(w.step, w.ahead)
	build.ADDQ(operand.U32(chunkBytes), w.tiles)
	build.ADDQ(operand.U32(lanes*lineBytes), weights)
	build.SUBQ(operand.Imm(lanes), left)
	build.CMPQ(left, operand.Imm(lanes))
	build.JGE(operand.LabelRef(label("chunk")))

	build.TESTQ(left, left)
	build.JZ(operand.LabelRef(label("store")))
	build.Comment("The remaining channels are the last lanes of one more chunk.")
	build.NEGQ(left)
	build.LEAQ(operand.Mem{Base: w.tiles, Index: left, Scale: 4, Disp: vectorBytes}, w.tiles)
	build.Label(label("single"))
	channel(0)
	build.ADDQ(operand.Imm(4), w.tiles)
	build.ADDQ(operand.Imm(lineBytes), weights)
	build.INCQ(left)
	build.JNZ(operand.LabelRef(label("single")))
	build.ADDQ(operand.U32(chunkBytes-vectorBytes), w.tiles)

	build.Label(label("store"))
	for i := range sums {
		for half, sum := range sums[i] {
			build.VMOVUPS(sum, at(w.products, i*tileBytes+half*vectorBytes))
		}
	}
}

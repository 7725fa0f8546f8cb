// Command winograd writes the AVX2 routines of package winograd, whose
// portable twins define the arguments and the layouts.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../winograd/avx2_amd64.s -stubs ../../winograd/avx2_amd64.go -pkg winograd

const (
	lanes       = 8
	vectorBytes = 32
	lineBytes   = 64 // also a row of a panel
	stripTiles  = 6
	chunkBytes  = stripTiles * vectorBytes // 8 channels of a strip
	tileBytes   = 36 * lineBytes           // of a tile's products
)

func main() {
	build.ConstraintExpr("amd64,!purego")
	multiply()
	for _, s := range []scheme{{2, spread2, collect2}, {4, spread4, collect4}} {
		s.input()
		s.output()
	}
	build.Generate()
}

func begin(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Doc(name + " " + doc)
	build.Pragma("noescape")
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func at(base reg.Register, bytes int) operand.Mem { return operand.Mem{Base: base, Disp: bytes} }

func load(from operand.Op) reg.VecVirtual {
	x := build.YMM()
	build.VMOVUPS(from, x)
	return x
}

func clone(from operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

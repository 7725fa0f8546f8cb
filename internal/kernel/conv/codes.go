package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm8"
	"github.com/opexplorer/opexplorer/ops"
)

// recoding says how a code is staged: as (code ^ flip) − less. Flipping the top
// bit turns an int8 into a uint8 that is 128 larger, and the other way round.
type recoding[X gemm8.Operand] struct {
	flip byte
	less int16
	zero int32 // what the zero point becomes
}

// recodingOf stages words less the zero point, and bytes as the type that the kernels take.
func recodingOf[X gemm8.Operand](v *kernel.Conv, signed bool) (r recoding[X]) {
	staged := ops.Uint8
	if signed {
		staged = ops.Int8
	}
	shift := middle(staged) - middle(v.Input.DType)
	r.flip, r.zero = byte(shift), v.Input.Quantization.ZeroPointOf(0)+shift
	if rawmem.SizeOf[X]() > 1 {
		r.less, r.zero = int16(r.zero), 0
	}
	return r
}

func (r recoding[X]) keepsBytes() bool { return rawmem.SizeOf[X]() == 1 && r.flip == 0 }

// recoder is a vector routine that stages n codes, for n of least or more. Its dst holds bytes or words.
type recoder struct {
	name  kernel.Name
	least int
	run   func(dst, src *byte, n, flip, less int)
}

// coder is the vector routines for 8-bit codes. All but the transposer are optional.
type coder struct {
	flip, widen recoder
	transposer  transposer[byte]
}

var coders = kernel.Table[coder]{kernel.Generic: {transposer: transposer[byte]{run: transposeGo[byte]}}}

// codeReader stages 8-bit codes.
type codeReader[X gemm8.Operand] struct {
	recoding[X]
	vector      recoder
	planes      transposer[byte]
	depth, area int      // the channels of the input, and how far apart they are
	pixels      [][]byte // for each thread, a row of a planar input with its channels last
}

// newCodeReader also gives the program its padding.
func newCodeReader[X gemm8.Operand, S gemm.Sum](
	v *kernel.Conv, config kernel.Config, p *program[X, S], recoding recoding[X],
) *codeReader[X] {
	c := coders.For(config.ISA)
	r := &codeReader[X]{recoding: recoding, vector: c.widen, planes: c.transposer, depth: v.Channels, area: p.in.Channel}
	r.planes.log = p.log
	if rawmem.SizeOf[X]() == 1 {
		r.vector = c.flip
	}
	if p.inPlace {
		return r
	}
	p.padWith(X(r.zero))
	cols := min(p.cols.cells(p.extent.cols), p.cols.in)
	if r.vector.run != nil && !r.keepsBytes() && cols*r.depth >= r.vector.least {
		p.info.Add(r.vector.name)
	}
	if r.area != 1 {
		if r.planes.side > 0 && min(r.depth, cols) >= r.planes.side {
			p.info.Add(r.planes.name)
		}
		r.pixels = make([][]byte, len(p.threads))
		for i := range r.pixels {
			kernel.Reserve(config.Scratch, &r.pixels[i], cols*r.depth)
		}
	}
	return r
}

func (r *codeReader[X]) Stage(thread int, stage []X, pitch int, input []byte, at, pixels int) {
	codes, n := input[at:], r.depth
	if r.pixels != nil {
		r.planes.transpose(r.pixels[thread], n, codes, r.area, n, pixels)
		codes = r.pixels[thread]
	}
	if pitch == n {
		n, pixels = n*pixels, 1
	}
	for i := range pixels {
		r.recode(stage[i*pitch:][:n], codes[i*n:][:n])
	}
}

func (r *codeReader[X]) recode(dst []X, src []byte) {
	switch {
	case r.keepsBytes():
		copy(rawmem.Cast[byte](dst), src)
	case r.vector.run != nil && len(src) >= r.vector.least:
		r.planes.log.Note(r.vector.name)
		r.vector.run(&rawmem.Cast[byte](dst)[0], &src[0], len(src), int(r.flip), int(r.less))
	default:
		for i, code := range src {
			dst[i] = X(code^r.flip) - X(r.less)
		}
	}
}

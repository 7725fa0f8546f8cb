package conv

import (
	"cmp"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// quantized runs an 8-bit convolution. It stages codes less their zero point,
// so that padding is 0, and requantizes the sums. Sums in int64 are checked
// for overflow first.
type quantized[S int32 | int64] struct {
	*program[int16, S]
	op        string
	params    *requant.Params
	zero      int16
	signed    bool
	overflows []overflow // one for each thread

	coder
	scaler scaler    // zero unless one of the coder's serves
	scales [][]scale // of each panel, by its first filter
	limits [3]int32  // as a scaler takes them
	pixels [][]byte  // for each thread, a row of the input with its channels last
}

// overflow is a sum that does not fit. Of several, the least is reported, so
// that the error does not depend on the threads.
type overflow struct {
	found  bool
	filter int
	sum    int64
}

func (o *overflow) merge(other overflow) {
	if other.found && (!o.found || other.filter < o.filter || other.filter == o.filter && other.sum < o.sum) {
		*o = other
	}
}

func newQuantized[S int32 | int64](
	v *kernel.Conv, config kernel.Config, kernels kernel.Table[[]gemm.Kernel[int16, S]], params *requant.Params,
) kernel.Program {
	p := newProgram(v, config, kernels, false)
	q := &quantized[S]{
		program: p, op: cmp.Or(v.Name, v.Op.Name()), params: params, overflows: make([]overflow, len(p.threads)),
		zero: int16(v.Input.Quantization.ZeroPointOf(0)), signed: v.Input.DType == ops.Int8,
	}
	p.format = q
	codes, quantization := v.Op.Kernel, v.Op.Kernel.Spec().Quantization
	packPanels(v, p.panels, len(p.threads[0].Runs), func(f, offset int) int16 {
		return int16(codes.Int(offset)) - int16(quantization.ZeroPointOf(f))
	})
	q.vectorize(config)
	return q
}

// Run implements [kernel.Program].
func (q *quantized[S]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	clear(q.overflows)
	err := q.program.Run(output, inputs)
	var least overflow
	for _, o := range q.overflows {
		least.merge(o)
	}
	if least.found {
		return q.params.Overflow(q.op, least.filter, least.sum)
	}
	return err
}

func (q *quantized[S]) read(thread int, stage []int16, pitch int, input []byte, at, pixels int) {
	// Flipping the top bit turns an int8 into a uint8 that is 128 larger.
	var flip byte
	if q.signed {
		flip = 0x80
	}
	zero, step := q.zero+int16(flip), q.in.channel
	channels, pixel := q.channels, q.in.pixel
	if q.pixels != nil {
		q.transposer.transpose(q.pixels[thread], channels, input[at:], step, channels, pixels)
		input, at, pixel, step = q.pixels[thread], 0, channels, 1
	}
	if step == 1 && pitch == channels {
		channels, pixels = channels*pixels, 1
	}
	for i := range pixels {
		to, codes := stage[i*pitch:][:channels], input[at+i*pixel:]
		if q.widen != nil && step == 1 && channels >= q.widenLeast {
			_ = codes[channels-1]
			q.log.Note(q.widenName)
			q.widen(&to[0], &codes[0], channels, int(flip), int(zero))
		} else {
			widenGo(to, codes, step, flip, zero)
		}
	}
}

func widenGo(dst []int16, src []byte, step int, flip byte, zero int16) {
	for i := range dst {
		dst[i] = int16(src[i*step]^flip) - zero
	}
}

func (q *quantized[S]) write(thread int, output []byte, at int, sums []S, pixels, first, filters int) {
	if q.scales != nil {
		q.writeCodes(output[at:], rawmem.Cast[int32](sums), pixels, first, filters)
		return
	}
	checked, words := rawmem.SizeOf[S]() > rawmem.SizeOf[int32](), []int32(nil)
	if q.params.Multipliers == nil {
		words = rawmem.Cast[int32](output)
	}
	for i := range pixels {
		for lane, sum := range sums[i*q.sumsPitch:][:filters] {
			f := first + lane
			if checked && !q.params.Fits(f, int64(sum)) {
				q.overflows[thread].merge(overflow{true, f, int64(sum)})
				continue
			}
			y, to := q.params.Apply(f, int32(sum)), at+i*q.out.pixel+f*q.out.channel
			if words != nil {
				words[to] = y
			} else {
				output[to] = byte(y)
			}
		}
	}
}

package conv

import (
	"cmp"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm8"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// scalar runs an 8-bit convolution whose kernels yield plain sums, and requantizes
// those one by one. Sums in int64 are checked for overflow first.
type scalar[X gemm8.Operand, S int32 | int64] struct {
	*program[X, S]
	*codeReader[X]
	op        string
	params    *requant.Params
	overflows []overflow // one for each thread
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

func newScalar[X gemm8.Operand, S int32 | int64](
	v *kernel.Conv, p *program[X, S], reader *codeReader[X], params *requant.Params,
) kernel.Program {
	q := &scalar[X, S]{p, reader, cmp.Or(v.Name, v.Op.Name()), params, make([]overflow, len(p.threads))}
	p.format = q
	return q
}

// Run implements [kernel.Program].
func (q *scalar[X, S]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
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

func (q *scalar[X, S]) Deliver(thread int, output []byte, at int, sums []S, pixels, first, filters int) {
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
			y, to := q.params.Apply(f, int32(sum)), at+i*q.out.Pixel+f*q.out.Channel
			if words != nil {
				words[to] = y
			} else {
				output[to] = byte(y)
			}
		}
	}
}

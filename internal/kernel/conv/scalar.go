package conv

import (
	"cmp"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm8"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// scalar runs an 8-bit convolution whose kernels yield plain sums, and requantizes
// those one by one.
type scalar[X gemm8.Operand, S int32 | int64] struct {
	*program[X, S]
	*codeReader[X]
	op        string
	params    *requant.Params
	overflows []requant.Overflow // one for each thread
}

func newScalar[X gemm8.Operand, S int32 | int64](
	v *kernel.Conv, p *program[X, S], reader *codeReader[X], params *requant.Params,
) kernel.Program {
	q := &scalar[X, S]{p, reader, cmp.Or(v.Name, v.Op.Name()), params, make([]requant.Overflow, len(p.threads))}
	p.format = q
	return q
}

// Run implements [kernel.Program].
func (q *scalar[X, S]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	clear(q.overflows)
	err := q.program.Run(output, inputs)
	var least requant.Overflow
	for _, o := range q.overflows {
		least.Merge(o)
	}
	return cmp.Or(least.Err(q.op, q.params), err)
}

func (q *scalar[X, S]) Deliver(thread int, output []byte, at int, sums []S, pixels, first, filters int) {
	for i := range pixels {
		for lane, sum := range sums[i*q.sumsPitch:][:filters] {
			f := first + lane
			q.params.Store(output, at+i*q.out.Pixel+f*q.out.Channel, f, int64(sum), &q.overflows[thread])
		}
	}
}

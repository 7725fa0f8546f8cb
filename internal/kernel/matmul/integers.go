package matmul

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

var pathIntegers = kernel.Declare(kernel.Generic, "matmul/integers")

// integers multiplies int32 or int64, which networks use only for shapes and indices.
type integers[T int32 | int64] struct {
	product
	log *kernel.Log
}

func newIntegers[T int32 | int64](p product, config kernel.Config) kernel.Program {
	return &integers[T]{p, config.Log}
}

// Info implements [kernel.Program].
func (*integers[T]) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{pathIntegers}} }

// Run implements [kernel.Program].
func (p *integers[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.log.Note(pathIntegers)
	a, b, y := kernel.Data[T](inputs[0]), kernel.Data[T](p.right(inputs)), kernel.Data[T](output)
	for line := range p.matrices * p.a.lines {
		matrix, sums := line/p.a.lines, y[line*p.b.lines:][:p.b.lines]
		row, columns := a[p.a.start(matrix)+line%p.a.lines*p.a.across:], b[p.b.start(matrix):]
		clear(sums)
		if p.Bias != nil {
			copy(sums, kernel.Data[T](p.Bias))
		}
		for k := range p.a.depth {
			for j := range sums {
				sums[j] += row[k*p.a.step] * columns[j*p.b.across+k*p.b.step]
			}
		}
	}
	return nil
}

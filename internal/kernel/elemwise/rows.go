package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/ops"
)

// Row applies an operator to equally long rows, for another program whose output is still in the cache.
// With one operand b is not read, and y may be a or b. It gives the bits of [New]'s program,
// needs no scratch memory, and may be called from several threads at once.
type Row func(y, a, b []byte)

// NewRow returns a checked operator of one or two operands, on float32 or on codes.
// Only the types and the quantization of inputs count.
func NewRow(op *ops.Elemwise, inputs []ops.Spec, config kernel.Config) Row {
	if op.OutputScale == 0 {
		s := chooseStages(config.ISA, op, inputs)
		return func(y, a, b []byte) {
			if len(inputs) == 1 {
				b = a // The sum or the extreme of a alone is max(a, a).
			}
			s.computeRow(y, a[:len(y)], b[:len(y)], len(y)/ops.Float32.Size(), config.Log)
		}
	}
	if len(inputs) == 1 {
		lookup := tabulate(op, inputs[0], config.ISA)
		return func(y, a, _ []byte) {
			config.Log.Note(lookup.Name)
			lookup.Apply(y, a)
		}
	}
	l, ok := codeLoop(config.ISA, op, inputs, true)
	if !ok {
		l = tabulatePairs(op, inputs, config.ISA)
	}
	s := stages{loop: l}
	return func(y, a, b []byte) { s.computeRow(y, a[:len(y)], b[:len(y)], len(y), config.Log) }
}

func (s *stages) computeRow(y, a, b []byte, n int, log *kernel.Log) {
	if n == 0 {
		return
	}
	var t tile
	t.dst, t.rows, t.n = y, 1, n
	t.src[0].data, t.src[0].step = a, 1
	t.src[1].data, t.src[1].step = b, 1
	s.compute(unescaped(&t), log)
}

// tabulatePairs runs an operator that needs scratch memory on every pair of codes.
// It returns a loop that looks up the results.
func tabulatePairs(op *ops.Elemwise, inputs []ops.Spec, isa *kernel.ISA) loop {
	column, line := inputs[0], inputs[1]
	column.Shape, line.Shape = ops.Shape{256, 1}, ops.Shape{256}
	output, _ := op.Output(column, line) // Only the shapes have changed.
	config := kernel.Config{ISA: isa, Threads: 1, Log: new(kernel.Log), Scratch: new(kernel.Arena)}
	program := New(op, []ops.Spec{column, line}, output, config)
	config.Scratch.Allocate()
	codes, results := convert.AllCodes()[:], make([]byte, 256*256)
	pairs := []ops.AnyTensor{rawmem.Over(column, codes), rawmem.Over(line, codes)}
	_ = program.Run(rawmem.Over(output, results), pairs) // Floats make no error.
	return byRows(func(y []byte, a, b, _, _ row[byte]) {
		for i := range y {
			y[i] = results[int(a.at(i))<<8|int(b.at(i))]
		}
	}).inGo(goCodesName)
}

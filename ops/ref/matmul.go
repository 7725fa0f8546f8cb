package ref

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(matMul) }

// operand is a or b of a matrix product, seen as lines: a's rows, or b's columns.
type operand struct {
	ops.AnyTensor
	batch        ops.Shape // the axes before the matrix
	lines        ops.Shape // how many a matrix has; empty for a vector
	depth        int       // the length of a line
	step, across int       // from one element of a line to the next, and from line to line
}

func operandOf(t ops.AnyTensor, linesAreRows bool) operand {
	shape := t.Spec().Shape
	if len(shape) == 1 {
		return operand{AnyTensor: t, depth: shape[0], step: 1}
	}
	batch, rows, columns := shape[:len(shape)-2], shape[len(shape)-2], shape[len(shape)-1]
	if linesAreRows {
		return operand{t, batch, ops.Shape{rows}, columns, 1, columns}
	}
	return operand{t, batch, ops.Shape{columns}, rows, columns, 1}
}

// start returns the offset of a line, in the matrix at an index of the output's batch.
func (o *operand) start(batch []int, line int) int {
	matrix := 0
	for axis, i := range batch[len(batch)-len(o.batch):] {
		matrix = matrix*o.batch[axis] + i%o.batch[axis] // an axis of length 1 repeats
	}
	return matrix*o.lines.Len()*o.depth + line*o.across
}

// matrixProduct multiplies a row of a with a column of b.
type matrixProduct struct{ a, b operand }

func matMul(op *ops.MatMul, inputs []ops.AnyTensor) *Definition {
	b := op.Kernel
	if b == nil {
		b = inputs[1]
	}
	m := &matrixProduct{operandOf(inputs[0], !op.TransposeA), operandOf(b, op.TransposeB)}
	v := &weighted{multiplicands: m, name: op.Name(), x: inputs[0], Conv2D: &ops.Conv2D{
		Kernel: b, Bias: op.Bias, Activation: op.Activation, MultiplierPrecision: op.MultiplierPrecision,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint, Rounding: op.Rounding,
	}}
	if op.Dynamic != ops.DynamicNone {
		v.stepsOf = func(at []int) steps {
			row, _ := m.starts(at)
			return measure(op.Dynamic, inputs[0], row, m.a.depth, m.a.step)
		}
	}
	d := v.definition()
	if dtype := b.Spec().DType; dtype == ops.Int32 || dtype == ops.Int64 {
		d.output = ops.Spec{DType: dtype}
		d.cell = func(at []int, t *Trace) (Cell, error) { return m.integerCell(op.Bias, at, t), nil }
	}
	d.output.Shape, d.terms = m.shape(), float64(m.a.depth)
	d.adjoint = func(name string) adjoint { return m.adjoint(name, op.Bias) }
	return d
}

// shape aligns the batches at the right, where the longer length wins.
func (m *matrixProduct) shape() ops.Shape {
	batch := slices.Repeat(ops.Shape{1}, max(len(m.a.batch), len(m.b.batch)))
	for _, own := range []ops.Shape{m.a.batch, m.b.batch} {
		tail := batch[len(batch)-len(own):]
		for axis, length := range own {
			tail[axis] = max(tail[axis], length)
		}
	}
	return append(append(batch, m.a.lines...), m.b.lines...)
}

// filter is the column.
func (m *matrixProduct) filter(at []int) int {
	if len(m.b.lines) == 0 {
		return 0
	}
	return at[len(at)-1]
}

// starts returns the offsets of the row and of the column that a cell multiplies.
func (m *matrixProduct) starts(at []int) (row, column int) {
	batch, i := at[:len(at)-len(m.a.lines)-len(m.b.lines)], 0
	if len(m.a.lines) > 0 {
		i = at[len(batch)]
	}
	return m.a.start(batch, i), m.b.start(batch, m.filter(at))
}

func (m *matrixProduct) products(at []int, _ float64, t *Trace, visit func(x, w float64, padding bool) float64) {
	row, column := m.starts(at)
	for k := range m.a.depth {
		xAt, wAt := row+k*m.a.step, column+k*m.b.step
		x, w := m.a.Float(xAt), m.b.Float(wAt)
		product := visit(x, w, false)
		if t != nil {
			source, weight := m.a.Spec().Shape.Index(xAt), m.b.Spec().Shape.Index(wAt)
			t.Terms = append(t.Terms, Term{At: source, Source: source, Weight: weight, X: x, W: w, Value: product})
		}
	}
}

// integerCell sums int32 or int64, and wraps around.
func (m *matrixProduct) integerCell(bias ops.AnyTensor, at []int, t *Trace) Cell {
	row, column := m.starts(at)
	dtype := m.a.Spec().DType
	var total int64
	for k := range m.a.depth {
		total = wrap(total+m.a.Int(row+k*m.a.step)*m.b.Int(column+k*m.b.step), dtype)
	}
	if t != nil {
		m.products(at, 0, t, func(x, w float64, _ bool) float64 { return x * w })
	}
	t.gather(CombineSum, "sum", float64(total), "Σ x·w over %d terms", m.a.depth)
	if bias != nil {
		before, addend := total, bias.Int(m.filter(at))
		total = wrap(total+addend, dtype)
		t.step("bias", float64(total), "%d + %d", before, addend)
	}
	cell := intCell(total)
	cell.Products, cell.Channel = m.a.depth, m.filter(at)
	return cell
}

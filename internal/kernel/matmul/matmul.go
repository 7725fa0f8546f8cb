// Package matmul multiplies matrices where a convolution does not serve: if both are known only
// when it runs, or for a single row.
//
// For the former, a task is a block of a's rows and some panels of b's columns. It packs each panel for
// package gemm just before its use. Codes are multiplied as floats, a stretch of the depth at a time.
package matmul

import (
	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/ops"
)

// operand places the lines of a or b, which are a's rows and b's columns:
//
//	offset(matrix, line, k) = start(matrix) + line·across + k·step
type operand struct {
	ops.Spec
	lines, depth int
	across, step int
	batch        broadcast.Layout // counts matrices
}

func operandOf(spec ops.Spec, linesAreRows bool) (o operand, batch []int) {
	s := spec.Shape
	if len(s) == 1 {
		return operand{Spec: spec, lines: 1, depth: s[0], across: s[0], step: 1}, nil
	}
	batch, rows, columns := s[:len(s)-2], s[len(s)-2], s[len(s)-1]
	if !linesAreRows && columns == 1 { // One column lies as a row does.
		linesAreRows, rows, columns = true, 1, rows
	}
	if linesAreRows {
		return operand{Spec: spec, lines: rows, depth: columns, across: columns, step: 1}, batch
	}
	return operand{Spec: spec, lines: columns, depth: rows, across: 1, step: columns}, batch
}

// start returns the offset of the matrix that serves one of the output's.
func (o *operand) start(matrix int) (offset int) {
	for axis := len(o.batch.Lengths) - 1; axis >= 0; axis-- {
		offset += matrix % o.batch.Lengths[axis] * o.batch.Strides[axis]
		matrix /= o.batch.Lengths[axis]
	}
	return offset * o.lines * o.depth
}

// product is a checked operator with its sizes.
type product struct {
	*ops.MatMul // with its own copy of a Kernel and a Bias
	a, b        operand
	matrices    int // of the output
}

func productOf(op *ops.MatMul, inputs []ops.Spec) product {
	p, specB := product{MatMul: new(*op)}, inputs[len(inputs)-1]
	if op.Kernel != nil {
		p.Kernel = op.Kernel.Clone()
		specB = p.Kernel.Spec()
	}
	if op.Bias != nil {
		p.Bias = op.Bias.Clone()
	}
	a, batchA := operandOf(inputs[0], !op.TransposeA)
	b, batchB := operandOf(specB, op.TransposeB)
	if ops.Shape(batchB).Len() == 1 && a.step == 1 {
		// All of a's rows meet one matrix.
		a.lines, batchA, batchB = a.lines*ops.Shape(batchA).Len(), nil, nil
	}
	batch, _ := broadcast.Join(batchA, batchB)
	a.batch, b.batch = broadcast.Stretch(batchA, batch), broadcast.Stretch(batchB, batch)
	p.a, p.b, p.matrices = a, b, ops.Shape(batch).Len()
	return p
}

// right returns b among a Run's inputs, unless it is the Kernel.
func (p *product) right(inputs []ops.AnyTensor) ops.AnyTensor {
	if p.Kernel != nil {
		return p.Kernel
	}
	return inputs[1]
}

// New prepares a product of any types.
func New(op *ops.MatMul, inputs []ops.Spec, config kernel.Config) kernel.Program {
	p := productOf(op, inputs)
	switch p.a.DType {
	case ops.Int32:
		return newIntegers[int32](p, config)
	case ops.Int64:
		return newIntegers[int64](p, config)
	case ops.Float64:
		return newProgram(p, config, gemm.Float64)
	}
	return newProgram(p, config, gemm.Float32)
}

// AsConv returns the 1×1 convolution that multiplies the rows of a with a matrix b of so many columns.
// It has an image of one row of pixels, unless each row needs a scale of its own.
func AsConv(op *ops.MatMul, a ops.Spec, b ops.AnyTensor, columns int) *kernel.Conv {
	one, depth := ops.HW{1, 1}, b.Spec().Shape.Len()/columns
	images, pixels := 1, a.Shape.Len()/depth
	if op.Dynamic != ops.DynamicNone {
		images, pixels = pixels, 1
	}
	conv := &ops.Conv2D{
		Layout: ops.NHWC, KernelLayout: ops.HWIO, Bias: op.Bias, Activation: op.Activation,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint,
		Rounding: op.Rounding, MultiplierPrecision: op.MultiplierPrecision,
	}
	shape := ops.Shape{1, 1, depth, columns}
	if op.TransposeB {
		conv.KernelLayout, shape = ops.OHWI, ops.Shape{columns, 1, 1, depth}
	}
	conv.Kernel = b.Reshape(shape, b.Spec().Quantization)
	a.Shape = ops.Shape{images, 1, pixels, depth}
	geometry := ops.Geometry{
		Batch: images, Channels: depth, Filters: columns, Groups: 1,
		In: ops.HW{1, pixels}, Out: ops.HW{1, pixels}, Window: one, Stride: one, Dilation: one,
	}
	return &kernel.Conv{Geometry: geometry, Op: conv, Input: a, Name: op.Name(), Dynamic: op.Dynamic}
}

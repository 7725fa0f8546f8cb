package verify

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// oracle holds ref itself to a convolution written as gonum's matrix product. That
// shares no code with ref: sizes, padding and layouts are those that fast uses.
// The data are finite, since Gemm skips a zero even where it meets a NaN.
func oracle(name string, convolve func(lowering) []float64, set ...string) property {
	holds := func(t *trial, c ops.Case) *violation {
		want, err := compare.Expect(t.ctx, c.Op, c.Inputs...)
		if err != nil {
			return nil // A sum overflows int32, or the run has ended.
		}
		l := lower(c)
		return l.compare(convolve(l), want)
	}
	return property{
		name: name, help: "ref agrees with gonum's matrix product", set: set, weight: 1, holds: holds,
		styles: []generate.Style{generate.Whole, generate.Real, generate.Extreme},
	}
}

// lowering is a convolution with its tensors in float64 and in logical order,
// less their zero points. Sums of 8-bit products are exact in float64.
type lowering struct {
	ops.Geometry
	op         ops.Conv2D // for its Layout, PadMode, Flip and Activation
	x, w, bias []float64
}

func lower(c ops.Case) lowering {
	l := lowering{x: logical(c, catalog.Data), w: logical(c, catalog.Weights), bias: logical(c, catalog.Bias)}
	l.Geometry, _ = catalog.Geometry(c)
	switch op := c.Op.(type) {
	case *ops.Conv2D:
		l.op = *op
	case *ops.DepthwiseConv2D:
		l.op = ops.Conv2D(*op)
	case *ops.ConvTranspose2D:
		l.op.Layout = op.Layout
	}
	return l
}

func logical(c ops.Case, role catalog.Role) (values []float64) {
	t, form := catalog.TensorOf(c, role)
	if t == nil {
		return nil
	}
	quantization := t.Spec().Quantization
	for _, i := range fill.Cells(form.Shape) {
		values = append(values, t.Float(form.Offset(i...))-float64(quantization.ZeroPointOf(i[0])))
	}
	return values
}

// matrix returns the i-th of the matrices that lie one after another in data.
func matrix(data []float64, i, rows, cols int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: data[i*rows*cols:][:rows*cols]}
}

// position returns what a tap of a window meets along one axis.
func (l lowering) position(axis, window, tap int) int {
	return window*l.Stride[axis] - l.Before[axis] + tap*l.Dilation[axis]
}

// im2col gives each output pixel a column of the inputs under its window. Then,
// for each image and group,
//
//	y [filters, pixels] = w [filters, depth·taps] · columns [depth·taps, pixels]
func im2col(l lowering) []float64 {
	depth, filters := l.Channels/l.Groups, l.Filters/l.Groups
	rows, pixels := depth*l.Window[0]*l.Window[1], l.Out[0]*l.Out[1]
	y, columns := make([]float64, l.Batch*l.Filters*pixels), make([]float64, rows*pixels)
	for part := range l.Batch * l.Groups {
		clear(columns)
		for offset, i := range fill.Cells(ops.Shape{depth, l.Window[0], l.Window[1], l.Out[0], l.Out[1]}) {
			var at ops.HW
			for axis := range at {
				tap := i[1+axis]
				if l.op.Flip {
					tap = l.Window[axis] - 1 - tap
				}
				at[axis] = kernel.Source(l.op.PadMode, l.position(axis, i[3+axis], tap), l.In[axis])
			}
			if at[0] >= 0 && at[1] >= 0 {
				columns[offset] = l.x[((part*depth+i[0])*l.In[0]+at[0])*l.In[1]+at[1]]
			}
		}
		w := matrix(l.w, part%l.Groups, filters, rows)
		blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, w, matrix(columns, 0, rows, pixels), 0, matrix(y, part, filters, pixels))
	}
	return y
}

// col2im gives each input pixel a column, and adds that to the outputs under its stamp:
//
//	columns [filters·taps, pixels] = wᵀ [filters·taps, depth] · x [depth, pixels]
func col2im(l lowering) []float64 {
	depth, filters := l.Channels/l.Groups, l.Filters/l.Groups
	rows, pixels := filters*l.Window[0]*l.Window[1], l.In[0]*l.In[1]
	y, columns := make([]float64, l.Batch*l.Filters*l.Out[0]*l.Out[1]), make([]float64, rows*pixels)
	for part := range l.Batch * l.Groups {
		w := matrix(l.w, part%l.Groups, depth, rows)
		blas64.Gemm(blas.Trans, blas.NoTrans, 1, w, matrix(l.x, part, depth, pixels), 0, matrix(columns, 0, rows, pixels))
		for offset, i := range fill.Cells(ops.Shape{filters, l.Window[0], l.Window[1], l.In[0], l.In[1]}) {
			row, col := l.position(0, i[3], i[1]), l.position(1, i[4], i[2])
			if row >= 0 && row < l.Out[0] && col >= 0 && col < l.Out[1] {
				y[((part*filters+i[0])*l.Out[0]+row)*l.Out[1]+col] += columns[offset]
			}
		}
	}
	return y
}

// compare adds the bias and the activation to the sums y. Both sides sum in
// float64, so they may differ by twice that type's rounding, whatever the case's.
func (l lowering) compare(y []float64, want *compare.Expected) *violation {
	spec := ops.Spec{DType: want.Spec.DType}
	form := catalog.ImageForm("", spec, ops.Shape{l.Batch, l.Filters, l.Out[0], l.Out[1]}, l.op.Layout)
	if !compare.SameKind(form.Spec, want.Spec) {
		return &violation{kind: WrongShape, message: fmt.Sprintf("ref gives %v, and the product %v", want.Spec, form.Spec)}
	}
	for offset, i := range fill.Cells(form.Shape) {
		got := y[offset]
		if l.bias != nil {
			got += l.bias[i[1]]
		}
		switch l.op.Activation {
		case ops.ActivationReLU:
			got = max(got, 0)
		case ops.ActivationReLU6:
			got = min(max(got, 0), 6)
		case ops.ActivationReLUN1To1:
			got = min(max(got, -1), 1)
		}
		cell := want.Cells[form.Offset(i...)]
		if bound := float64(cell.Products+2) * 0x1p-52 * cell.Magnitude; !(math.Abs(got-cell.Float) <= bound) {
			message := fmt.Sprintf("at image, filter, row and column %v ref gives %v, and the product %v", i, cell.Float, got)
			return &violation{kind: WrongValues, message: message}
		}
	}
	return nil
}

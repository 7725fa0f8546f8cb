package verify

import (
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// adjoint reads the kernel [C, F/G, KH, KW] as the OIHW of a convolution from F
// channels to C.
func adjoint(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	op := c.Op.(*ops.ConvTranspose2D)
	g, _ := catalog.Geometry(c)
	// Padded or cropped to these lengths, the output has one window for each input cell.
	border, padded := make([][2]int, 2), ops.Shape{g.Batch, g.Filters}
	for axis := range 2 {
		length := window.Along(g, axis).Span(g.In[axis])
		border[axis], padded = [2]int{g.Before[axis], length - g.Before[axis] - g.Out[axis]}, append(padded, length)
		if g.Out[axis]+min(border[axis][0], 0)+min(border[axis][1], 0) < 1 {
			return nil, nil // No stamp reaches the output.
		}
	}
	if padded.Len() > mostPadded {
		return nil, nil
	}
	y := e.run(op, c.Inputs...)
	if y == nil {
		return nil, nil
	}
	z := like(y.Spec(), fill.NewNoise(0, "z").Between(-5, 5))
	forward := &ops.Conv2D{
		Kernel: op.Kernel, KernelLayout: ops.OIHW, Layout: op.Layout,
		Stride: op.Stride, Dilation: op.Dilation, Groups: op.Groups,
	}
	return dot(y, z), dot(e.run(forward, e.run(imagePad(op.Layout, border[0], border[1]), z)), c.Inputs[0])
}

// dot returns Σ a·b as a float64 scalar.
func dot(a, b ops.AnyTensor) ops.AnyTensor {
	if a == nil {
		return nil
	}
	sum := 0.0
	for i := range a.Spec().Shape.Len() {
		sum += a.Float(i) * b.Float(i)
	}
	return &ops.Tensor[float64]{Data: []float64{sum}}
}

package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// reshaped returns t under another shape.
func reshaped(t ops.AnyTensor, shape ...int) ops.AnyTensor {
	return t.Reshape(shape, t.Spec().Quantization)
}

// logicalShape returns the lengths of t's axes, which the letters of stored
// name, in the order of logical. It returns nil unless t has as many axes.
func logicalShape(t ops.AnyTensor, stored, logical string) ops.Shape {
	if t == nil || len(t.Spec().Shape) != len(stored) {
		return nil
	}
	return reorder(t.Spec().Shape, stored, logical)
}

// hasFewAxes reports whether t is there, and has from one axis to most.
func hasFewAxes(t ops.AnyTensor, most int) bool {
	return t != nil && len(t.Spec().Shape) > 0 && len(t.Spec().Shape) <= most
}

// asImage reads a tensor of one or two axes as one channel, and one of three
// axes as one image.
func asImage(t ops.AnyTensor, layout ops.Layout) ops.AnyTensor {
	if !hasFewAxes(t, 3) {
		return t
	}
	shape := lastOf(t.Spec().Shape, 4, 1)
	if layout == ops.NHWC && hasFewAxes(t, 2) {
		shape = reorder(shape, "nchw", "nhwc")
	}
	return reshaped(t, shape...)
}

// asKernel reads a tensor of one or two axes as one filter of one channel.
func asKernel(t ops.AnyTensor, layout ops.KernelLayout) ops.AnyTensor {
	if !hasFewAxes(t, 2) {
		return t
	}
	return reshaped(t, reorder(lastOf(t.Spec().Shape, 4, 1), "oihw", layout.String())...)
}

// asVector drops the axes of length 1 around a list of numbers.
func asVector(t ops.AnyTensor) ops.AnyTensor {
	if t == nil {
		return nil
	}
	if s := t.Spec().Shape; s.Len() == 1 || slices.Contains(s, s.Len()) {
		return reshaped(t, s.Len())
	}
	return t
}

// asMatrix drops leading axes of length 1 from a mask, and reads a list as one row.
func asMatrix(t ops.AnyTensor) ops.AnyTensor {
	if t == nil {
		return nil
	}
	s := append(ops.Shape{1}, t.Spec().Shape...)
	for len(s) > 2 && s[0] == 1 {
		s = s[1:]
	}
	if len(s) != 2 {
		return t
	}
	return reshaped(t, s...)
}

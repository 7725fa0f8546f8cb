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
	return permutedForm("", Data, ops.Spec{}, t.Spec().Shape, stored, logical).Spec.Shape
}

// asImage reads a tensor of one or two axes as one channel, and one of three
// axes as one image.
func asImage(t ops.AnyTensor, layout ops.Layout) ops.AnyTensor {
	if t == nil {
		return nil
	}
	s := t.Spec().Shape
	if len(s) == 1 {
		s = ops.Shape{1, s[0]}
	}
	switch {
	case len(s) == 2 && layout == ops.NHWC:
		return reshaped(t, 1, s[0], s[1], 1)
	case len(s) == 2:
		return reshaped(t, 1, 1, s[0], s[1])
	case len(s) == 3:
		return reshaped(t, 1, s[0], s[1], s[2])
	}
	return t
}

// asKernel reads a tensor of one or two axes as one filter of one channel.
func asKernel(t ops.AnyTensor, layout ops.KernelLayout) ops.AnyTensor {
	if t == nil || len(t.Spec().Shape) > 2 || len(t.Spec().Shape) == 0 {
		return t
	}
	s := t.Spec().Shape
	if len(s) == 1 {
		s = ops.Shape{1, s[0]}
	}
	form := permutedForm("", Weights, ops.Spec{}, ops.Shape{1, 1, s[0], s[1]}, "oihw", layout.String())
	return reshaped(t, form.Spec.Shape...)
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

package ops_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func zeros(dtype ops.DType, shape ...int) ops.AnyTensor {
	t, _ := ops.New(ops.Spec{DType: dtype, Shape: shape})
	return t
}

func TestValidateNamesTheValueAndTheRule(t *testing.T) {
	image, kernel := zeros(ops.Float32, 1, 3, 8, 8), zeros(ops.Float32, 4, 3, 3, 3)
	codes := zeros(ops.Uint8, 1, 1, 3, 3)
	for _, c := range []struct {
		op    ops.Operator
		input ops.AnyTensor
		want  string
	}{
		{nil, image, "op is nil"},
		{(*ops.Pad)(nil), image, "op is nil"},
		{&ops.Conv2D{}, image, "kernel is missing"},
		{&ops.Conv2D{Kernel: kernel}, (*ops.Tensor[float32])(nil), "input is missing"},
		{&ops.Conv2D{Kernel: kernel}, &ops.Tensor[float32]{Shape: ops.Shape{1, 3, 8, 8}},
			"has 0 values, but shape 1x3x8x8 needs 192"},
		{&ops.Conv2D{Kernel: kernel}, zeros(ops.Float32, 1, 8, 8, 3), "layout nhwc with kernel_layout oihw would fit"},
		{
			&ops.Conv2D{Kernel: zeros(ops.Float32, 4, 3, 3, 3), Bias: zeros(ops.Float32, 4), Layout: ops.NHWC},
			zeros(ops.Float32, 1, 8, 8, 3), "kernel 4x3x3x3 as hwio); layout nhwc with kernel_layout oihw would fit",
		},
		{&ops.Conv2D{Kernel: kernel, Groups: 2}, image, "groups 2 must be a positive divisor of the 3 input channels"},
		{&ops.Conv2D{Kernel: kernel, Stride: ops.HW{-1, 1}}, image, "stride -1 must be between 1 and"},
		{&ops.Conv2D{Kernel: kernel, Dilation: ops.HW{4, 1}}, image,
			"spans 9 cells (3 taps at dilation 4), more than the padded input's height of 8"},
		{&ops.Conv2D{Kernel: kernel, Padding: ops.Padding{Top: math.MaxInt}}, image, "must be between 0 and"},
		{&ops.Conv2D{Kernel: kernel, Bias: zeros(ops.Float32, 3)}, image, "each of the 4 filters"},
		{&ops.Conv2D{Kernel: kernel, PadMode: 9}, image, "pad_mode 9 is not one of"},
		{&ops.Conv2D{Kernel: codes}, zeros(ops.Float32, 1, 1, 3, 3), "is float32 and kernel is uint8"},
		{&ops.Conv2D{Kernel: codes, OutputScale: 1}, codes, "input has no scale"},
		{&ops.DepthwiseConv2D{Kernel: zeros(ops.Float32, 4, 1, 3, 3)}, image, "no multiple of the 3 input channels"},
		{&ops.MaskConv{Kernel: kernel}, image, "mask is missing"},
		{&ops.MaskPropagate{}, zeros(ops.Bool, 3, 3), "window 0 must be between 1 and"},
		{&ops.Pad{Value: 300}, codes, "value 300 does not fit the input's type, uint8"},
		{&ops.Pad{Layout: ops.NC4HW4, Channels: 5}, zeros(ops.Float32, 1, 1, 2, 2, 4), "channels 5 must be 1 to 4"},
		{&ops.Elemwise{Mode: ops.Sub}, image, "sub takes the operands [a b], but has 1"},
		{&ops.Elemwise{Mode: ops.Exp}, codes, "exp does not take uint8"},
	} {
		err := ops.Validate(c.op, c.input)
		if !errors.As(err, new(*ops.ParamError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestNewRefusesASizeThatOverflows(t *testing.T) {
	if _, err := ops.New(ops.Spec{Shape: ops.Shape{1 << 30, 1 << 30, 1 << 30}}); err == nil {
		t.Error("no error")
	}
}

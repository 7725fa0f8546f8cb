package kernel

import "github.com/opexplorer/opexplorer/ops"

// Conv is a checked convolution, dense, grouped or depthwise, in the one form
// that the drivers read.
type Conv struct {
	ops.Geometry
	// Op has the layout, padding mode, activation, bias and requantization.
	// Read its kernel through WeightOffset.
	Op    *ops.Conv2D
	Input ops.Spec
	// Name is the operator's, for errors, if Op was converted from another.
	Name string
	// Dynamic says how a float32 input is quantized on each run, to meet a kernel of codes.
	Dynamic ops.Dynamic
	// Masked says that a Run may be given a mask as its second input.
	Masked bool
	// Spacing, unless zero, says that the outputs are every so many rows and
	// columns of NHWC images of the size Whole. Run's output begins at the first of them.
	Spacing, Whole ops.HW
}

// Spaced reports whether other cells lie between the outputs.
func (v *Conv) Spaced() bool { return v.Spacing != ops.HW{} }

// OutputType is that of floats or of codes, or else of their sums.
func (v *Conv) OutputType() ops.DType {
	if v.Input.DType.IsFloat() || v.Op.OutputScale != 0 {
		return v.Input.DType
	}
	return ops.Int32
}

// OutputView places the outputs, if channels come last.
func (v *Conv) OutputView() View {
	if !v.Spaced() {
		return ViewOf(ops.NHWC, v.Out, v.Filters)
	}
	view := ViewOf(ops.NHWC, v.Whole, v.Filters)
	view.Row *= v.Spacing[0]
	view.Pixel *= v.Spacing[1]
	return view
}

// WeightOffset returns where Op.Kernel keeps the weight that filter f applies
// to channel c of its group at tap (p, q), with Flip taken into account.
func (v *Conv) WeightOffset(f, c, p, q int) int {
	taps, depth := v.Window[0]*v.Window[1], v.Channels/v.Groups
	tap := p*v.Window[1] + q
	if v.Op.Flip {
		tap = taps - 1 - tap
	}
	switch v.Op.KernelLayout.Under(v.Op.Layout) {
	case ops.OIHW:
		return (f*depth+c)*taps + tap
	case ops.OHWI:
		return (f*taps+tap)*depth + c
	}
	// A depthwise [KH,KW,C,M] or [1,KH,KW,C·M] is HWIO with one input channel.
	return (tap*depth+c)*v.Filters + f
}

// Levels sets dst to the codes of filter f less their zero point: tap after tap, each with the channels of a group.
func (v *Conv) Levels(dst []int16, f int) {
	zero := int16(v.Op.Kernel.Spec().Quantization.ZeroPointOf(f))
	switch codes := v.Op.Kernel.(type) {
	case *ops.Tensor[int8]:
		levels(v, dst, codes.Data, f, zero)
	case *ops.Tensor[uint8]:
		levels(v, dst, codes.Data, f, zero)
	}
}

func levels[T int8 | uint8](v *Conv, dst []int16, codes []T, f int, zero int16) {
	depth, first := v.Channels/v.Groups, v.WeightOffset(f, 0, 0, 0)
	channelStep, tapStep := v.WeightOffset(f, 1, 0, 0)-first, v.WeightOffset(f, 0, 0, 1)-first
	for tap := range v.Window[0] * v.Window[1] {
		row, at := dst[tap*depth:][:depth], first+tap*tapStep
		for c := range row {
			row[c] = int16(codes[at]) - zero
			at += channelStep
		}
	}
}

// Bias returns that of filter f, or 0 if there is none. It is exact for every type.
func (v *Conv) Bias(f int) float64 {
	if v.Op.Bias == nil {
		return 0
	}
	return v.Op.Bias.Float(f)
}

// Limits returns whether the activation clamps float outputs, and to what range.
func (v *Conv) Limits() (clamps bool, lo, hi float32) {
	lo, hi = Limits(v.Op.Activation)
	return v.Op.Activation != ops.ActivationNone, lo, hi
}

// Source returns the cell that position i of an axis of length n reads under a
// padding mode, or −1 for the constant.
func Source(mode ops.PadMode, i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case mode == ops.PadConstant:
		return -1
	case mode == ops.PadEdge || n == 1:
		return max(0, min(i, n-1))
	case mode == ops.PadWrap:
		return (i%n + n) % n
	}
	// Both mirrors repeat; only symmetric shows the edge cell twice.
	twice := 0
	if mode == ops.PadSymmetric {
		twice = 1
	}
	if i < 0 {
		i = -i - twice
	}
	period := 2 * (n - 1 + twice)
	i %= period
	if i >= n {
		return period - twice - i
	}
	return i
}

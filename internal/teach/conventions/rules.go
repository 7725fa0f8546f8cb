package conventions

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

var (
	convs      = []string{"conv2d", "depthwise_conv2d", "mask_conv"}
	masked     = []string{"mask_conv"}
	transposed = []string{"conv_transpose2d"}
	maxPool    = []string{"max_pool2d"}
	avgPool    = []string{"avg_pool2d"}
	pad        = []string{"pad"}
	elemwise   = []string{"elemwise"}
	pools      = slices.Concat(maxPool, avgPool)
	bordered   = slices.Concat(convs, pad)
)

var (
	same    = is("padding", "same_upper", "same_lower")
	padded  = some(func(x axis) bool { return x.b > 0 || x.a > 0 })
	cropped = some(func(x axis) bool { return x.b < 0 || x.a < 0 })
	uneven  = some(func(x axis) bool { return x.b != x.a })
	strided = some(func(x axis) bool { return x.s > 1 })
	dilated = some(func(x axis) bool { return x.d > 1 })
	// spread holds if a dilation has taps to move apart.
	spread = some(func(x axis) bool { return x.e > x.k })
	// A pad may be as long as the axis, or one shorter, or longer.
	reachesEnd = some(func(x axis) bool { return x.pad() >= x.n })
	passesEnd  = some(func(x axis) bool { return x.pad() > x.n })
	// outgrowsCrop holds if a pad is longer than what a crop at the other end leaves.
	outgrowsCrop = some(func(x axis) bool { return x.kept() < x.n && x.pad() > x.kept() })
	// earlier holds if padding both sides by the larger amount keeps every length, and moves the windows.
	earlier = all(some(func(x axis) bool { return x.b < x.a }), not(some(func(x axis) bool {
		return x.b > x.a || (x.n+2*x.a-x.e)/x.s != (x.n+x.b+x.a-x.e)/x.s
	})))
	// overhangs holds if the last window of ceil_mode passes the padding.
	overhangs = all(is("ceil_mode", "true"), some(func(x axis) bool { return x.beyond > x.a }))
	countsPad = is("count_include_pad", "true")
)

func mode(name string) condition { return all(is("pad_mode", name), padded) }

// unread holds if the last window stops some cells short of the input's end, or more.
func unread(cells int) condition {
	return some(func(x axis) bool { return -x.beyond >= cells })
}

// cropsLikeTF holds if a transposed convolution loses at its start what a forward SAME would pad there.
var cropsLikeTF = not(some(func(x axis) bool { return x.b != max(x.e-x.s, 0)/2 }))

// leftForBottom holds if an average's divisor changes when the left pad stands in for the bottom one.
func leftForBottom(f facts) bool {
	rows, left := f.axes[0], f.axes[1].b
	return min(rows.beyond, rows.a) != min(rows.beyond, left)
}

func amountsDiffer(f facts) bool {
	return slices.ContainsFunc(f.axes, func(x axis) bool { return x.b != f.axes[0].b || x.a != f.axes[0].b })
}

// rules runs from other numbers without a warning, through refusals, to other
// names and defaults. A note fits one line of 80 columns.
var rules = []rule{
	{convs, all(typed("input", ops.Uint8), typed("kernel", ops.Int8)),
		"ONNX Runtime on AVX2 can clip pairs of uint8 × int8 products to 16 bits."},
	{bordered, all(mode("reflect"), reachesEnd),
		"Reflecting past n−1: PyTorch, TF refuse; ONNX Runtime, TFLite, MNN go wrong."},
	{bordered, all(mode("symmetric"), passesEnd),
		"A symmetric pad longer than its axis: TF refuses; TFLite and MNN go wrong."},
	{bordered, all(mode("wrap"), passesEnd),
		"Wrapping more than once: PyTorch refuses, ONNX Runtime can give wrong data."},
	{pad, all(mode("reflect"), some(func(x axis) bool { return x.kept() < x.n && x.pad() >= x.kept() })),
		"PyTorch and TFLite reflect cells that are cropped; ONNX Runtime goes wrong."},
	{pad, all(mode("symmetric"), outgrowsCrop),
		"TFLite mirrors cells that are cropped; here the crop comes first."},
	{pad, all(mode("wrap"), outgrowsCrop),
		"Wrapping more than a crop leaves: PyTorch and ONNX Runtime can go wrong."},
	{pools, all(same, spread),
		"ONNX Runtime's SAME pools pad as if undilated; give it explicit pads."},
	{slices.Concat(convs, pools), all(same, not(spread), unread(2)),
		"ONNX Runtime can shift SAME windows that leave 2 or more cells unread."},
	{convs, all(is("padding", "same_upper"), unread(1)),
		"TFLite's XNNPACK can go wrong where SAME leaves the last cell unread."},
	{avgPool, all(countsPad, overhangs),
		"Up to opset 18, ONNX Runtime counts the overhang in the divisor too."},
	{avgPool, all(countsPad, leftForBottom),
		"From opset 19, ONNX Runtime can take the left pad for the bottom in a divisor."},
	{transposed, some(func(x axis) bool { return x.p >= x.s }),
		"ONNX Runtime is only right for an output_padding below the stride."},
	{transposed, all(same, some(func(x axis) bool { return x.e+x.p < x.s })),
		"ONNX Runtime's SAME output is shorter when the stride exceeds the kernel."},
	{transposed, all(same, not(dilated), not(cropsLikeTF)),
		"TensorFlow's SAME gives this size, but shifted; PyTorch has no 'same' here."},
	{transposed, all(is("padding", "valid"), some(func(x axis) bool { return x.e+x.p < x.s })),
		"Keras gives n·stride outputs when the stride exceeds the kernel."},
	{convs, is("flip", "true"),
		"PyTorch, TensorFlow and ONNX never flip; MegEngine's CONVOLUTION mode does."},

	{convs, is("rounding", "double"),
		"TFLite's reference kernels and ONE round so; other runtimes can be 1 off."},
	{convs, is("rounding", "double_up"),
		"Most optimized TFLite kernels round so; its reference kernels can be 1 off."},
	{convs, is("rounding", "single"),
		"XNNPACK rndnu and TFLITE_SINGLE_ROUNDING round so; others can be 1 off."},
	{convs, is("rounding", "float"),
		"ONNX Runtime and XNNPACK fp32 round so; TFLite's own kernels can be 1 off."},

	{convs, all(typed("input", ops.Int8), typed("kernel", ops.Uint8)),
		"ONNX Runtime's QLinearConv refuses an int8 input with a uint8 kernel."},
	{convs, all(same, dilated),
		"ONNX Runtime refuses SAME padding with dilation; give it explicit pads."},
	{convs, all(strided, earlier),
		"PyTorch pads both sides alike: the same shape, but its windows sit earlier."},
	{convs, all(same, strided),
		"PyTorch refuses padding='same' with a stride above 1."},
	{convs, all(is("padding", "same_lower"), uneven),
		"Only ONNX has SAME_LOWER; TensorFlow and PyTorch put the odd cell last."},
	{convs, all(not(same), uneven),
		"PyTorch and MegEngine take one pad for both sides; pad the input first."},
	{convs, all(same, uneven),
		"MegEngine cannot pad one side more than the other."},
	{pad, cropped,
		"NumPy and TensorFlow refuse negative pads; PyTorch and ONNX crop."},
	{pad, all(is("pad_mode", "constant"), cropped),
		"TFLite's PAD refuses negative pads; under XNNPACK it crops, or crashes."},
	{pad, all(is("pad_mode", "reflect", "symmetric"), cropped),
		"TFLite's MIRROR_PAD crops by a negative pad."},
	{pools, some(func(x axis) bool { return x.pad() > x.k/2 }),
		"PyTorch refuses to pad a pool by more than half of its window."},
	{pools, all(not(same), some(func(x axis) bool { return x.pad() >= x.k })),
		"ONNX Runtime refuses to pad a pool by as many cells as it has taps."},
	{pools, uneven,
		"PyTorch's pools pad both sides alike, so they cannot place these windows."},
	{transposed, all(not(same), uneven),
		"PyTorch takes one padding for both sides; crop its output instead."},
	{transposed, all(same, not(dilated), cropsLikeTF),
		"TensorFlow's SAME gives this too; PyTorch has no 'same' here."},
	{transposed, dilated,
		"On a CPU, TensorFlow refuses to dilate a transposed convolution."},
	{masked, func(f facts) bool { return f.tensors["bias"] != nil },
		"MegEngine's masked convolution takes no bias."},
	{masked, not(all(typed("input", ops.Float32), is("layout", "nchw"), is("groups", "1"))),
		"MegEngine's masked convolution on a CPU is float32 NCHW, without groups."},

	{avgPool, all(padded, countsPad),
		"The divisor counts padding, as in PyTorch; ONNX can too, TensorFlow cannot."},
	{avgPool, all(padded, not(countsPad)),
		"PyTorch counts padding in the divisor by default; TensorFlow and ONNX do not."},
	{pools, overhangs,
		"PyTorch and ONNX keep this last, partial window only when given ceil_mode."},
	{maxPool, not(typed("input", ops.Uint8, ops.Int8)),
		"A NaN wins the maximum, as in PyTorch; TensorFlow, ONNX Runtime can drop it."},
	{convs, all(is("multiplier_precision", "float64"), typed("input", ops.Uint8)),
		"For uint8, TFLite computes the multiplier as float32_product."},
	{convs, all(is("multiplier_precision", "float32_product"), typed("input", ops.Int8)),
		"For int8 convolution, TFLite computes the multiplier in float64."},
	{bordered, mode("reflect"),
		"SciPy calls this mirror, OpenCV REFLECT_101; their reflect repeats the edge."},
	{bordered, mode("symmetric"),
		"PyTorch and ONNX have no symmetric mode; SciPy and OpenCV call it reflect."},
	{bordered, mode("edge"),
		"TensorFlow has no edge mode; PyTorch calls it replicate, SciPy nearest."},
	{bordered, mode("wrap"),
		"TensorFlow and MNN have no wrap mode; PyTorch calls it circular."},
	{pad, all(is("layout", "nc4hw4"), mode("constant"), not(is("value", "0"))),
		"MNN can leave the constant in the spare lanes; here they are zero."},
	{pad, amountsDiffer,
		"PyTorch lists pads from the last axis; ONNX all befores, then all afters."},
	{elemwise, is("mode", "fma3", "fma4"),
		"MegEngine fuses this only if the operands' layouts pair up."},
}

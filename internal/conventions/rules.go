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
	// A pad may be as long as the axis, or one shorter, or longer.
	reachesEnd = some(func(x axis) bool { return max(x.b, x.a) >= x.n })
	passesEnd  = some(func(x axis) bool { return max(x.b, x.a) > x.n })
	// unread is the cells that same padding leaves over: −T before it is clamped.
	unread = some(func(x axis) bool { return x.n-((x.n-1)/x.s*x.s+x.e) >= 2 })
	// earlier holds if padding both sides by the larger amount keeps every length, and moves the windows.
	earlier = all(some(func(x axis) bool { return x.b < x.a }), not(some(func(x axis) bool {
		return x.b > x.a || (x.n+2*x.a-x.e)/x.s != (x.n+x.b+x.a-x.e)/x.s
	})))
	// overhangs holds if the last window of ceil_mode passes the padding.
	overhangs = all(is("ceil_mode", "true"), some(func(x axis) bool {
		span := x.n + x.b + x.a - x.e
		return span%x.s != 0 && (span+x.s-1)/x.s*x.s < x.n+x.b
	}))
	eightBit = not(all(not(typed("input", ops.Uint8)), not(typed("input", ops.Int8))))
)

func mode(name string) func(facts) bool { return all(is("pad_mode", name), padded) }

// rules runs from other numbers without a warning, through refusals, to other
// names and defaults. A note fits one line of 80 columns.
var rules = []rule{
	{convs, all(typed("input", ops.Uint8), typed("kernel", ops.Int8)), "ONNX Runtime on AVX2 can clip pairs of uint8 × int8 products to 16 bits."},
	{bordered, all(mode("reflect"), reachesEnd), "Reflecting past n−1 cells: PyTorch and TF refuse; ONNX Runtime, MNN go wrong."},
	{bordered, all(mode("symmetric"), passesEnd), "A symmetric pad longer than its axis: TensorFlow refuses, MNN goes wrong."},
	{bordered, all(mode("wrap"), passesEnd), "Wrapping more than once: PyTorch refuses, ONNX Runtime gives wrong data."},
	{pad, all(mode("reflect"), cropped), "PyTorch can reflect cells that are cropped; here the crop comes first."},
	{convs, all(same, not(dilated), unread), "ONNX Runtime can shift SAME windows that leave 2 or more cells unread."},
	{transposed, some(func(x axis) bool { return x.p >= x.s }), "ONNX Runtime is only right for an output_padding below the stride."},
	{transposed, all(same, some(func(x axis) bool { return x.e < x.s })), "ONNX Runtime's SAME output is shorter when the stride exceeds the kernel."},
	{convs, is("flip", "true"), "PyTorch, TensorFlow and ONNX never flip; MegEngine's CONVOLUTION mode does."},

	{convs, is("rounding", "double"), "TFLite's reference kernels and ONE round so; other runtimes can be 1 off."},
	{convs, is("rounding", "double_up"), "Most optimized TFLite kernels round so; its reference kernels can be 1 off."},
	{convs, is("rounding", "single"), "XNNPACK rndnu and TFLITE_SINGLE_ROUNDING round so; others can be 1 off."},
	{convs, is("rounding", "float"), "ONNX Runtime and XNNPACK fp32 round so; TFLite's own kernels can be 1 off."},

	{convs, all(same, dilated), "ONNX Runtime refuses SAME padding with dilation; give it explicit pads."},
	{convs, all(strided, earlier), "PyTorch pads both sides alike: the same shape, but its windows sit earlier."},
	{convs, all(same, strided), "PyTorch refuses padding='same' with a stride above 1."},
	{convs, all(is("padding", "same_lower"), uneven), "Only ONNX has SAME_LOWER; TensorFlow and PyTorch put the odd cell last."},
	{convs, all(not(same), uneven), "PyTorch and MegEngine take one pad for both sides; pad the input first."},
	{convs, all(same, uneven), "MegEngine cannot pad one side more than the other."},
	{pad, cropped, "NumPy and TensorFlow refuse negative pads; PyTorch and ONNX crop."},
	{pools, some(func(x axis) bool { return max(x.b, x.a) > x.k/2 }), "PyTorch refuses to pad a pool by more than half of its window."},
	{pools, uneven, "PyTorch's pools pad both sides alike, so they cannot place these windows."},
	{transposed, all(not(same), uneven), "PyTorch takes one padding for both sides; crop its output instead."},
	{transposed, same, "PyTorch has no 'same' here; TensorFlow takes the output size, not a rule."},
	{transposed, all(is("padding", "valid"), some(func(x axis) bool { return x.e+x.p < x.s })), "Keras gives n·stride outputs when the stride exceeds the kernel."},
	{masked, func(f facts) bool { return f.tensors["bias"] != nil }, "MegEngine's masked convolution takes no bias."},
	{masked, not(all(typed("input", ops.Float32), is("layout", "nchw"), is("groups", "1"))), "MegEngine's masked convolution on a CPU is float32 NCHW, without groups."},

	{avgPool, all(padded, is("count_include_pad", "true")), "The divisor counts padding, as PyTorch's does; TensorFlow's and ONNX's do not."},
	{avgPool, all(padded, not(is("count_include_pad", "true"))), "PyTorch counts padding in the divisor by default; TensorFlow and ONNX do not."},
	{pools, overhangs, "PyTorch and ONNX keep this last, partial window only when given ceil_mode."},
	{maxPool, not(eightBit), "A NaN wins the maximum, as in PyTorch; TensorFlow, ONNX Runtime can drop it."},
	{convs, all(is("multiplier_precision", "float64"), typed("input", ops.Uint8)), "For uint8, TFLite computes the multiplier as float32_product."},
	{convs, all(is("multiplier_precision", "float32_product"), typed("input", ops.Int8)), "For int8 convolution, TFLite computes the multiplier in float64."},
	{bordered, mode("reflect"), "SciPy calls this mirror, OpenCV REFLECT_101; their reflect repeats the edge."},
	{bordered, mode("symmetric"), "PyTorch and ONNX have no symmetric mode; SciPy and OpenCV call it reflect."},
	{bordered, mode("edge"), "TensorFlow has no edge mode; PyTorch calls it replicate, SciPy nearest."},
	{bordered, mode("wrap"), "TensorFlow and MNN have no wrap mode; PyTorch calls it circular."},
	{pad, all(is("layout", "nc4hw4"), mode("constant"), not(is("value", "0"))), "MNN can leave the constant in the spare lanes; here they are zero."},
	{pad, func(f facts) bool {
		return slices.ContainsFunc(f.axes, func(x axis) bool { return x.b != f.axes[0].b || x.a != f.axes[0].b })
	}, "PyTorch lists pads from the last axis; ONNX all befores, then all afters."},
	{elemwise, is("mode", "fma3", "fma4"), "MegEngine fuses this only if the operands' layouts pair up."},
}

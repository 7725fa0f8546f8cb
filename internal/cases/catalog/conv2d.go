package catalog

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "conv2d", Summary: "Convolve images with a bank of filters",
		Traits:  Windowed | Convolution | Expected | Differentiable,
		Tensors: []string{"input", "kernel", "bias"},
		Causes:  codedConvCauses,
		Usage:   "--input 8x8 --kernel 3x3 --stride 2 --padding same",
		Aims: append([]string{
			"dtype=uint8,int8 channels=1..70 filters=1..70 size=1..8 kernel_size=1..3",
			// The commonest way to deploy, and one for which x86 has a saturating instruction.
			"dtype=uint8 kernel_dtype=int8 kernel_zero_point=0 rounding=float,float,double activation=none " +
				"pad_mode=constant channels=2..20",
			// Deep and wide enough to multiply words in pairs.
			"dtype=uint8,int8 groups=1 channels=32,36,40,44,48 filters=48..70 size=1..5 kernel_size=1..2",
			// A signed input that a kernel may read where it lies.
			"dtype=int8 kernel_dtype=int8 kernel_zero_point=0 layout=nhwc kernel_size=1 padding=valid groups=1 " +
				"channels=4,8,12,7 filters=1..64",
		}, convAims...),
		Layers:  convLayers,
		recipe:  func() recipe { return newConv(codedTypes) },
		example: []Setting{{"size", "6"}, {"stride", "2"}, {"padding", "same_upper"}},
		values: map[string][]float64{
			"input": {
				0, 2, 4, 6, 8, 0,
				3, 6, 9, 2, 5, 8,
				6, 0, 4, 8, 2, 6,
				9, 4, 9, 4, 9, 4,
				2, 8, 4, 0, 6, 2,
				5, 2, 9, 6, 3, 0,
			},
			"kernel": {1, 0, -1, 2, 0, -2, 1, 0, -1},
		},
	})
}

const winogradAim = "dtype=float32 groups=1 padding=same "

// convAims cross the widths of vectors and register tiles.
var convAims = []string{
	"dtype=float32 groups=1 kernel_size=1 stride=1 padding=valid channels=1..70 filters=1..70 size=1..9",
	"dtype=float32 groups=1 kernel_size=3 stride=1 dilation=1 channels=4..34 filters=4..34 size=3..14",
	"dtype=float32 groups=1 channels=1..4 filters=6..34 size=7..26",
	"dtype=float32 groups=2..6 channels=8..48 filters=8..48 kernel_size=1..3 size=3..10",
	"dtype=float32 groups=4,8 channels=8,16,32 filters=8,16,32 kernel_size=1..3 size=3..10",
	// Winograd's schemes, with large tiles and small ones.
	winogradAim + "kernel_size=3 stride=1 dilation=1 channels=24..41 filters=29..32 size=7,8,12",
	winogradAim + "kernel_size=3 stride=1 dilation=1..2 channels=16..33 filters=16,29..33 size=7..16",
	winogradAim + "kernel_size=2,3,5 stride=1 dilation=1 channels=24..50 filters=29..48 size=4 batch=1",
	winogradAim + "kernel_size=2,4,5,7 stride=1 dilation=1 channels=15..32 filters=31,32 size=7,8 batch=1",
	winogradAim + "kernel_size=1x5,5x1 stride=1 dilation=1 channels=31..33 filters=32,47 size=8 batch=1",
	winogradAim + "kernel_size=4,5 stride=2 dilation=1 channels=15..32 filters=31,32 size=15,16 batch=1",
	winogradAim + "kernel_size=3 stride=2 dilation=1 channels=47,48 filters=47,48 size=15,16 batch=1",
	winogradAim + "kernel_size=6,7 stride=2 dilation=1 channels=3,4 filters=31,32 size=15,16 batch=1",
	// One channel to a group.
	"dtype=float32 groups=8 channels=8 filters=8,16 size=3..12",
}

// conv is the recipe of a dense or grouped convolution, and the base of the others.
type conv struct {
	roles
	images
	op            ops.Conv2D // without its tensors
	kernel        ops.Spec   // without its shape
	filters       int
	window        ops.HW
	hasBias       bool
	kernelLayouts []ops.KernelLayout
}

var (
	convRoles  = roles{"kernel": Weights, "bias": Bias, "mask": Mask}
	codedTypes = []ops.DType{ops.Float32, ops.Float64, ops.Uint8, ops.Int8}
)

func newConv(dtypes []ops.DType) *conv {
	return &conv{
		roles: convRoles, images: newImages(dtypes), op: ops.Conv2D{Groups: 1}, filters: 1, window: ops.HW{3, 3},
		kernelLayouts: []ops.KernelLayout{ops.OIHW, ops.HWIO, ops.OHWI},
	}
}

func (r *conv) sliding() sliding {
	return sliding{&r.size, &r.window, &r.op.Stride, &r.op.Dilation, &r.op.Padding}
}

func (r *conv) quantized() bool { return !r.input.DType.IsFloat() }

func (r *conv) kernelLayout() ops.KernelLayout { return r.op.KernelLayout.Under(r.op.Layout) }

// depth is the number of channels in a group.
func (r *conv) depth() int { return max(r.channels/max(r.op.Groups, 1), 1) }

func (r *conv) params() []param.Param {
	op := &r.op
	kernelLayout := r.kernelLayout()
	params := append(r.sliding().params(),
		padModeParam(&op.PadMode).Drawn(func(rng *rand.Rand) string {
			return param.Pick(rng, ops.PadConstant, param.Pick(rng, param.Through(ops.PadWrap)...)).String()
		}),
		groupsParam(&op.Groups),
		param.Bool("flip", &op.Flip, 5, "turn the kernel by 180°, for a true convolution"),
		activationParam(&op.Activation),
		layoutParam(&op.Layout),
		param.Enum("kernel_layout", &kernelLayout, r.kernelLayouts, kernelLayoutAliases,
			"order of the kernel's axes; oihw under nchw and hwio under nhwc unless given").
			Then(func() { op.KernelLayout = kernelLayout }),
	)
	if !slices.Contains(r.dtypes, ops.Uint8) {
		return params
	}
	requantized := r.quantized() && op.OutputScale != 0
	lo, hi := codeRange(r.input.DType)
	return append(params,
		param.Scale("output_scale", &op.OutputScale, "scale of the 8-bit output; without one the output is the int32 sums").
			Drawn(r.drawOutputScale).Then(r.followOutputScale).IdleUnless(r.quantized()),
		param.Int("output_zero_point", &op.OutputZeroPoint, param.Range{Least: -128}, "the output code that stands for 0").
			Drawn(func(rng *rand.Rand) string { return strconv.Itoa(param.DrawZeroPoint(rng, lo, hi)) }).IdleUnless(requantized),
		param.Enum("rounding", &op.Rounding, param.Through(ops.RoundFloat), nil, "how a sum times the multiplier is rounded").
			IdleUnless(requantized),
		param.Enum("multiplier_precision", &op.MultiplierPrecision, param.Through(ops.PrecisionFloat32), nil,
			"arithmetic in which the multiplier is computed").
			IdleUnless(requantized),
	)
}

// drawOutputScale mostly spreads the sums of random codes over the output's
// range, and sometimes gives a multiplier near 1, or a tiny one.
func (r *conv) drawOutputScale(rng *rand.Rand) string {
	if rng.IntN(5) == 0 {
		return "none"
	}
	products := r.window[0] * r.window[1] * r.depth()
	spread := 6 + bits.Len(uint(products))/2 + rng.IntN(3)
	exponent := param.Pick(rng, spread, spread, rng.IntN(6)-2, rng.IntN(36))
	sums := r.input.Quantization.ScaleOf(0) * r.kernel.Quantization.ScaleOf(0)
	return fmt.Sprint(sums * param.DrawScale(rng, exponent))
}

func (r *conv) followOutputScale() {
	if r.op.OutputScale == 0 {
		r.op.OutputZeroPoint = 0
	}
}

func codeRange(dtype ops.DType) (lo, hi int) {
	if dtype == ops.Int8 {
		return -128, 127
	}
	return 0, 255
}

func (r *conv) dims() []param.Param {
	before, kernelBefore := r.input.DType, r.kernel.DType
	dims := []param.Param{
		sizeParam(&r.size),
		windowParam("kernel_size", &r.window),
		channelsParam("channels", &r.channels, "channels of the input"),
		channelsParam("filters", &r.filters, "channels of the output"),
		batchParam(&r.batch),
		param.Bool("has_bias", &r.hasBias, 2, "add one number per filter"),
		typeParam("dtype", &r.input.DType, r.dtypes, "type of the input").Then(func() { r.followType(before) }),
	}
	if !slices.Contains(r.dtypes, ops.Uint8) {
		return dims
	}
	x, w := &r.input.Quantization, &r.kernel.Quantization
	xLo, xHi := codeRange(r.input.DType)
	wLo, wHi := codeRange(r.kernel.DType)
	for _, p := range []param.Param{
		typeParam("kernel_dtype", &r.kernel.DType, []ops.DType{ops.Uint8, ops.Int8}, "type of the kernel").
			Then(func() { w.ZeroPoint = recentre(w.ZeroPoint, kernelBefore, r.kernel.DType) }),
		param.ZeroPoints("input_zero_point", &x.ZeroPoint, 1, xLo, xHi, "the input code that stands for 0"),
		param.ZeroPoints("kernel_zero_point", &w.ZeroPoint, r.filters, wLo, wHi, "the kernel code that stands for 0"),
		param.Scales("input_scale", &x.Scale, 1, "real value of one step of the input's codes"),
		param.Scales("kernel_scale", &w.Scale, r.filters, "real value of one step of the kernel's codes"),
	} {
		dims = append(dims, p.IdleUnless(r.quantized()))
	}
	return dims
}

// recentre moves zero points between uint8 and int8, which lie 128 apart.
func recentre(zeros []int32, from, to ops.DType) []int32 {
	fromLo, _ := codeRange(from)
	toLo, _ := codeRange(to)
	moved := make([]int32, max(len(zeros), 1))
	copy(moved, zeros)
	for i := range moved {
		moved[i] += int32(toLo - fromLo)
	}
	return moved
}

// followType gives the kernel and the quantization what a new input type needs.
func (r *conv) followType(before ops.DType) {
	op, dtype := &r.op, r.input.DType
	if dtype.IsFloat() {
		r.input, r.kernel = ops.Spec{DType: dtype}, ops.Spec{DType: dtype}
		op.OutputScale, op.OutputZeroPoint = 0, 0
		return
	}
	if before.IsFloat() {
		// Small codes then give a multiplier of 0.3125, whose steps are worth watching.
		r.input.Quantization = exampleCodes()
		r.kernel = ops.Spec{DType: ops.Int8, Quantization: ops.Quantization{Scale: []float32{0.25}}}
		op.OutputScale, op.OutputZeroPoint = 0.4, 20
		return
	}
	r.input.Quantization.ZeroPoint = recentre(r.input.Quantization.ZeroPoint, before, dtype)
	if op.OutputScale != 0 {
		op.OutputZeroPoint = recentre([]int32{op.OutputZeroPoint}, before, dtype)[0]
	}
}

// perFilter repeats or cuts a list of per-filter values to a new length.
func perFilter[T any](values []T, filters int) []T {
	if len(values) <= 1 || len(values) == filters {
		return values
	}
	return slices.Repeat(values, filters/len(values)+1)[:filters]
}

func (r *conv) forms() ([]Form, error) {
	if r.channels%r.op.Groups != 0 {
		reason := fmt.Sprintf("%d must divide the %d input channels", r.op.Groups, r.channels)
		return nil, &ops.ParamError{Op: "conv2d", Field: "groups", Reason: reason}
	}
	return r.convForms(), nil
}

// checkGroups refuses channels or filters that do not fall into whole groups.
func (r *conv) checkGroups(op string) error {
	if groups := r.op.Groups; r.channels%groups != 0 || r.filters%groups != 0 {
		reason := fmt.Sprintf("%d must divide the %d input channels and the %d filters", groups, r.channels, r.filters)
		return &ops.ParamError{Op: op, Field: "groups", Reason: reason}
	}
	return nil
}

// convForms describes the input, the kernel and any bias.
func (r *conv) convForms() []Form {
	kernel := r.kernel
	kernel.Quantization.Scale = perFilter(kernel.Quantization.Scale, r.filters)
	kernel.Quantization.ZeroPoint = perFilter(kernel.Quantization.ZeroPoint, r.filters)
	shape := ops.Shape{r.filters, r.depth(), r.window[0], r.window[1]}
	forms := []Form{r.form(r.op.Layout), permutedForm("kernel", Weights, kernel, shape, "oihw", r.kernelLayout().String())}
	if r.hasBias {
		dtype := r.input.DType
		if r.quantized() {
			dtype = ops.Int32
		}
		forms = append(forms, plainForm("bias", Bias, ops.Spec{DType: dtype}, ops.Shape{r.filters}))
	}
	return forms
}

func (r *conv) repair() {
	r.sliding().repair()
	r.fitGroups()
	if r.quantized() && r.op.OutputScale == 0 && r.op.Activation >= ops.ActivationReLU6 {
		r.op.Activation = ops.ActivationNone
	}
}

// fitGroups rounds the channels and the filters up to whole groups.
func (r *conv) fitGroups() {
	groups := max(r.op.Groups, 1)
	r.channels, r.filters = (r.channels+groups-1)/groups*groups, (r.filters+groups-1)/groups*groups
}

func (r *conv) shortcuts() []func() { return append(r.sliding().shortcuts(), r.groupShortcuts()...) }

// groupShortcuts drop whole groups, or a channel or a filter of each.
func (r *conv) groupShortcuts() (moves []func()) {
	groups := r.op.Groups
	for _, fewer := range param.Toward(1, max(groups, 1)) {
		moves = append(moves, func() {
			r.op.Groups, r.channels, r.filters = fewer, r.channels/groups*fewer, r.filters/groups*fewer
		})
	}
	if groups > 1 {
		moves = append(moves, func() { r.channels -= groups }, func() { r.filters -= groups })
	}
	return moves
}

func (r *conv) adopt(tensors Tensors) {
	op, _ := r.bind(tensors)
	r.filters = max(op.Groups, r.filters)
	if s := logicalShape(op.Kernel, r.kernelLayout().String(), "oihw"); s != nil {
		r.filters, r.channels, r.window = s[0], s[1]*max(op.Groups, 1), ops.HW(s[2:])
		r.kernel, r.size = op.Kernel.Spec(), ops.HW{max(r.size[0], s[2]), max(r.size[1], s[3])}
		if r.kernel.DType.IsFloat() || !r.quantized() {
			r.input = ops.Spec{DType: r.kernel.DType}
		}
	}
	if r.measure(tensors["input"], op.Layout) && (!r.quantized() || r.kernel.DType.IsFloat()) {
		r.kernel = ops.Spec{DType: r.input.DType}
	}
}

// spread gives each of the input's channels its own copy of a two-axis kernel.
func (r *conv) spread(stencil ops.AnyTensor) ops.AnyTensor {
	shape := append(ops.Shape{r.channels, r.depth()}, stencil.Spec().Shape...)
	return diagonal(stencil, permutedForm("kernel", Weights, stencil.Spec(), shape, "oihw", r.kernelLayout().String()))
}

func (r *conv) bind(tensors Tensors) (*ops.Conv2D, []ops.AnyTensor) {
	op := r.op
	op.Kernel, op.Bias = asKernel(tensors["kernel"], r.kernelLayout()), asVector(tensors["bias"])
	return &op, []ops.AnyTensor{asImage(tensors["input"], op.Layout)}
}

func (r *conv) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) { return r.bind(tensors) }

func (r *conv) read(c ops.Case) Tensors { return r.readConv(c, c.Op.(*ops.Conv2D)) }

func (r *conv) readConv(c ops.Case, op *ops.Conv2D) Tensors {
	g, _ := Geometry(c)
	r.op, r.input, r.kernel, r.hasBias = *op, c.Inputs[0].Spec(), op.Kernel.Spec(), op.Bias != nil
	r.op.Kernel, r.op.Bias, r.op.Groups = nil, nil, g.Groups
	r.batch, r.channels, r.filters, r.size, r.window = g.Batch, g.Channels, g.Filters, g.In, g.Window
	return Tensors{"input": c.Inputs[0], "kernel": op.Kernel, "bias": op.Bias}
}

package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	const volumes = "axes=3 dtype=float32 layout=nhwc dilation=1 "
	registerSpatial(&Operator{
		Name: "conv", Summary: "Convolve with a bank of filters, along one to three axes (also conv1d, conv3d)",
		Traits:  Windowed | Convolution | Differentiable,
		Tensors: []string{"input", "kernel", "bias"},
		Causes:  codedConvCauses,
		Usage:   "--input 1x2x8 --kernel 4x2x3 --padding 1",
		Aims: []string{
			volumes + "groups=1 kernel_size=3 stride=1 padding=1 channels=3,8..12 filters=16,17 size=2..7 batch=1",
			volumes + "kernel_size=1x3x3,1 stride=1 padding=same_upper size=1..5",
			"groups=8 channels=8 filters=8,16 pad_mode=constant layout=nhwc size=1..6",
			"dtype=float32 kernel_dtype=int8 kernel_zero_point=0 layout=nhwc groups=1 channels=1..40 filters=1..70 size=1..5",
			// So fine an output that the scaled sums may leave int32.
			"axes=1,2 dtype=uint8,int8 groups=4 channels=4 filters=4 size=1..6 output_scale=1e-9 rounding=double,single",
			"groups=3 channels=3 filters=3,6 kernel_layout=ihwo",
			"axes=1 dtype=float32 groups=1 stride=1 kernel_size=3,5 channels=16..33 filters=16..33 size=8..40",
		},
		Layers: sharing("batch=1 dilation=1 groups=1",
			"axes=3 size=4x28x28 channels=3 filters=64 kernel_size=3x7x7 stride=1x2x2 padding=same_upper", // R3D-18
			"axes=3 size=2x7x7 channels=128 filters=128 kernel_size=3 stride=1 padding=1",                 // R3D-18
			"axes=3 size=4x14x14 channels=128 filters=256 kernel_size=1 stride=2 padding=valid",           // R3D-18
			"axes=3 size=4x14x14 channels=108 filters=108 groups=108 kernel_size=3 stride=1 padding=1",    // X3D
			"axes=1 size=8000 channels=1 filters=128 kernel_size=80 stride=4 padding=valid",               // M5
			"axes=1 size=300 channels=80 filters=384 kernel_size=3 stride=1 padding=1",                    // Whisper
		),
		recipe: func() recipe {
			r := &anyConv{conv: newConv(codedTypes), anyWindow: newAnyWindow(3)}
			r.kernelLayouts = append(r.kernelLayouts, ops.IHWO)
			return &dynamicConv{anyConv: r}
		},
		example: []Setting{{"size", "8"}, {"padding", "1"}},
		values:  map[string][]float64{"input": {0, 1, 4, 9, 7, 3, 2, 2}, "kernel": {-1, 0, 1}},
	}, "--input 4x6x6 --kernel 3x3x3 --padding 1", []Setting{{"size", "3"}, {"kernel_size", "2"}})
}

// anyConv is the recipe of a convolution of one to three axes.
type anyConv struct {
	*conv
	*anyWindow
}

func (r *anyConv) params() []param.Param {
	r.window = ops.HW{1, ops.Shape(list(r.anyWindow, &r.taps)).Len()} // by which an output scale is drawn
	return slices.DeleteFunc(r.overlay(r.conv.params()), func(p param.Param) bool { return p.Name == "flip" })
}

func (r *anyConv) dims() []param.Param { return r.dimsOver(r.conv.dims()) }

// formsWith describes the tensors, of which the kernel has two axes before its taps.
func (r *anyConv) formsWith(op string, outer ops.Shape, logical, stored string) ([]Form, error) {
	if err := r.checkGroups(op); err != nil {
		return nil, err
	}
	forms := r.convForms()
	forms[0] = r.inputForm(&r.images, r.op.Layout)
	forms[1] = spatialForm("kernel", Weights, forms[1].Spec, append(outer, list(r.anyWindow, &r.taps)...), logical, stored)
	return forms, nil
}

func (r *anyConv) forms() ([]Form, error) {
	return r.formsWith("conv", ops.Shape{r.filters, r.depth()}, "oihw", r.kernelLayout().String())
}

func (r *anyConv) repair() {
	r.grow()
	r.conv.repair()
	if r.op.KernelLayout == ops.IHWO && r.op.Groups != r.channels {
		r.op.KernelLayout = ops.OHWI
	}
}

func (r *anyConv) shortcuts() []func() { return append(r.narrowings(), r.groupShortcuts()...) }

func (r *anyConv) adopt(tensors Tensors) {
	if s := r.adoptKernel(tensors, r.kernelLayout().String(), "oihw"); s != nil {
		r.filters, r.channels = s[0], s[1]*r.op.Groups
	}
	r.adoptInput(tensors)
}

// adoptKernel takes the axes, the taps and the type. It returns the kernel's logical shape, if there is one.
func (r *anyConv) adoptKernel(tensors Tensors, stored, logical string) ops.Shape {
	r.count(tensors["input"], tensors["kernel"])
	r.filters = max(r.op.Groups, r.filters)
	s := logicalShape(r.asFilters(tensors["kernel"], stored), letters(stored, r.Axes), letters(logical, r.Axes))
	if s == nil {
		return nil
	}
	for i, taps := range s[2:] {
		i += param.MostAxes - r.Axes
		r.taps[i], r.cells[i] = taps, max(r.cells[i], taps)
	}
	r.kernel = tensors["kernel"].Spec()
	if r.kernel.DType.IsFloat() || !r.quantized() {
		r.input = ops.Spec{DType: r.kernel.DType}
	}
	return s
}

func (r *anyConv) adoptInput(tensors Tensors) {
	if r.measureImages(&r.images, tensors["input"], r.op.Layout) && (!r.quantized() || r.kernel.DType.IsFloat()) {
		r.kernel = ops.Spec{DType: r.input.DType}
	}
}

// spread serves two axes, for which named kernels are made.
func (r *anyConv) spread(stencil ops.AnyTensor) ops.AnyTensor {
	if r.Axes != 2 {
		return stencil
	}
	return r.conv.spread(stencil)
}

func (r *anyConv) requantization() ops.Requantization {
	return ops.Requantization{
		OutputScale: r.op.OutputScale, OutputZeroPoint: r.op.OutputZeroPoint, Rounding: r.op.Rounding,
	}
}

func (r *anyConv) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	r.count(tensors["input"], tensors["kernel"])
	return &ops.Conv{
		Kernel: r.asFilters(tensors["kernel"], r.kernelLayout().String()), Bias: asVector(tensors["bias"]),
		Layout: r.op.Layout, KernelLayout: r.op.KernelLayout,
		Stride: r.steps(&r.stride), Dilation: r.steps(&r.dilation), Padding: r.amounts(), AutoPad: r.rule,
		PadMode: r.op.PadMode, Groups: r.op.Groups, Activation: r.op.Activation,
		Requantization: r.requantization(), MultiplierPrecision: r.op.MultiplierPrecision,
	}, []ops.AnyTensor{r.asImages(tensors["input"], r.op.Layout)}
}

func (r *anyConv) read(c ops.Case) Tensors { return r.readAs(c, c.Op.(*ops.Conv)) }

// readAs takes the window from the case, and the other settings from op.
func (r *anyConv) readAs(c ops.Case, op *ops.Conv) Tensors {
	r.take(c, op.AutoPad)
	return r.readConv(c, &ops.Conv2D{
		Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, KernelLayout: op.KernelLayout, PadMode: op.PadMode,
		Activation: op.Activation, MultiplierPrecision: op.MultiplierPrecision,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint, Rounding: op.Rounding,
	})
}

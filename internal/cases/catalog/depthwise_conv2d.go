package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "depthwise_conv2d", Summary: "Convolve each channel with filters of its own",
		Traits:  Windowed | Convolution | Expected | Differentiable,
		Tensors: []string{"input", "kernel", "bias"},
		Causes:  codedConvCauses,
		Usage:   "--input 1x3x8x8 --kernel 6x1x3x3 --padding same",
		Aims: []string{
			"multiplier=1 kernel_size=3,5,7 dilation=1 stride=1,2 channels=1..40 size=3..16",
			"kernel_size=3 dilation=1 stride=1,2 channels=1..3 size=8..70",
			"dtype=float32 layout=nchw pad_mode=constant kernel_size=3,5,7 dilation=1 stride=1,2 channels=1..5 size=7..34",
			"dtype=float32 layout=nhwc pad_mode=constant multiplier=1 kernel_size=3,5,7 dilation=1 stride=1,2 " +
				"channels=8,9,16,17,32 size=13..22",
			"dtype=uint8,int8 multiplier=1,2 channels=7..70 size=1..9",
			"layout=nhwc pad_mode=constant multiplier=1 kernel_size=3,3,5,7 dilation=1,1,2 stride=1 " +
				"channels=16..33 size=3..16",
			"dtype=uint8,int8 kernel_dtype=int8 layout=nhwc pad_mode=constant multiplier=1 kernel_size=3,5 dilation=1 " +
				"stride=1 padding=same_upper channels=16..33 size=7,8,8",
		},
		Layers: depthwiseLayers,
		recipe: func() recipe {
			r := &depthwise{conv: newConv(codedTypes), multiplier: 1}
			r.kernelLayouts = []ops.KernelLayout{ops.OIHW, ops.HWIO, ops.IHWO}
			return r
		},
		example: []Setting{{"size", "5"}, {"channels", "3"}, {"multiplier", "2"}, {"padding", "same_upper"}},
	})
}

type depthwise struct {
	*conv
	multiplier int
}

// follow derives the groups and the filters.
func (r *depthwise) follow() { r.op.Groups, r.filters = r.channels, r.channels*r.multiplier }

func (r *depthwise) params() []param.Param {
	r.follow()
	return slices.DeleteFunc(r.conv.params(), func(p param.Param) bool { return p.Name == "groups" })
}

func (r *depthwise) dims() []param.Param {
	r.follow()
	dims := r.conv.dims()
	dims[slices.Index(param.Names(dims), "filters")] = param.Int("multiplier", &r.multiplier,
		param.Range{Least: 1, Usual: 2, Rare: 5}, "filters for each input channel").AsLength()
	return dims
}

func (r *depthwise) forms() ([]Form, error) {
	r.follow()
	forms := r.convForms()
	if r.kernelLayout() == ops.HWIO {
		forms[1].Spec.Shape = ops.Shape{r.window[0], r.window[1], r.channels, r.multiplier}
	}
	return forms, nil
}

func (r *depthwise) repair() {
	r.follow()
	r.conv.repair()
}

func (r *depthwise) spread(stencil ops.AnyTensor) ops.AnyTensor {
	r.multiplier, r.window, r.kernel = 1, ops.HW(stencil.Spec().Shape), stencil.Spec()
	forms, _ := r.forms()
	return diagonal(stencil, forms[1])
}

func (r *depthwise) shortcuts() []func() { return r.sliding().shortcuts() }

func (r *depthwise) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op, inputs := r.bind(tensors)
	op.Groups = 0
	return (*ops.DepthwiseConv2D)(op), inputs
}

func (r *depthwise) read(c ops.Case) Tensors {
	tensors := r.readConv(c, (*ops.Conv2D)(c.Op.(*ops.DepthwiseConv2D)))
	r.multiplier = r.filters / r.channels
	return tensors
}

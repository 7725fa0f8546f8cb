package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	registerSpatial(&Operator{
		Name:    "conv_transpose",
		Summary: "Enlarge by stamping a kernel for each input cell, along one to three axes",
		Traits:  Windowed | Convolution | Transposed | Differentiable,
		Tensors: []string{"input", "kernel", "bias"},
		Causes: filterCauses + " input_layout dilation padding_split activation channel_scale rounding" +
			" window quantization pitch",
		Usage: "--input 1x1x4 --kernel 1x1x3 --stride 2 --padding 1",
		Aims: []string{
			"axes=2 dtype=uint8,int8 groups=1 kernel_size=2..4 stride=2 dilation=1 channels=1..40 filters=1..70 size=1..5",
			"axes=3 groups=1 kernel_size=2..3 stride=2 dilation=1 channels=1..20 filters=1..20 size=1..4",
			"dtype=float32 kernel_dtype=int8 groups=1,2 channels=2,4,6 filters=2,4,6 size=1..4",
			"groups=8 channels=8 filters=8,16 size=1..5",
		},
		Layers: sharing("batch=1 dilation=1 groups=1 output_padding=0",
			"axes=3 size=4x8x8 channels=64 filters=32 kernel_size=2 stride=2 padding=valid", // 3D U-Net
			"axes=2 size=14 channels=128 filters=64 kernel_size=4 stride=2 padding=1",       // SimpleBaseline
			"axes=1 size=32 channels=128 filters=64 kernel_size=16 stride=8 padding=4",      // HiFi-GAN
		),
		recipe: func() recipe {
			shared := &anyConv{conv: newConv(codedTypes), anyWindow: newAnyWindow(3)}
			return &anyConvTranspose{dynamicConv: dynamicConv{anyConv: shared}}
		},
		example: []Setting{{"size", "4"}, {"stride", "2"}},
		values:  map[string][]float64{"input": {1, 2, 4, 3}, "kernel": {1, 2, 1}},
		work:    transposedWork,
	}, "--input 2x3x3 --kernel 2x2x2 --stride 2", []Setting{{"size", "2"}, {"kernel_size", "2"}, {"stride", "1"}})
}

// anyConvTranspose keeps the settings that it shares with a convolution in dynamicConv.
type anyConvTranspose struct {
	dynamicConv
	outputPadding [param.MostAxes]int
}

func (r *anyConvTranspose) params() []param.Param {
	params := r.overlay((&convTranspose{conv: r.conv}).params())
	params[slices.Index(param.Names(params), "output_padding")] = r.Each("output_padding", &r.outputPadding,
		param.Range{Usual: 1, Rare: 4}, "cells added at the output's far end")
	finishing := []string{"activation", "output_scale", "output_zero_point", "rounding", "multiplier_precision"}
	for _, p := range r.anyConv.params() {
		if slices.Contains(finishing, p.Name) {
			params = append(params, p)
		}
	}
	return append(params, r.hybrid().param())
}

func (r *anyConvTranspose) forms() ([]Form, error) {
	return r.formsWith("conv_transpose", ops.Shape{r.channels, r.filters / r.op.Groups}, "iohw", "iohw")
}

// repair also grows an input of which the padding would leave nothing.
func (r *anyConvTranspose) repair() {
	r.conv.repair()
	cells, extra := param.Used(r.Spatial, &r.cells), param.Used(r.Spatial, &r.outputPadding)
	for i, a := range r.asSet() {
		extra[i] %= max(a.Stride, a.Dilation)
		if out := a.Spread(window.Explicit, extra[i]).Out; out < 1 {
			cells[i] += intmath.CeilDiv(1-out, a.Stride)
		}
	}
}

func (r *anyConvTranspose) adopt(tensors Tensors) {
	r.adoptApart(tensors, func(tensors Tensors) {
		if s := r.adoptKernel(tensors, "iohw", "iohw"); s != nil {
			r.channels, r.filters = s[0], s[1]*r.op.Groups
		}
		r.adoptInput(tensors)
	})
}

func (r *anyConvTranspose) spread(stencil ops.AnyTensor) ops.AnyTensor {
	if r.Axes != 2 {
		return stencil
	}
	return (&convTranspose{conv: r.conv}).spread(stencil)
}

func (r *anyConvTranspose) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	r.count(tensors["input"], tensors["kernel"])
	op := &ops.ConvTranspose{
		Kernel: r.asFilters(tensors["kernel"], "iohw"), Bias: asVector(tensors["bias"]), Layout: r.op.Layout,
		Stride: r.steps(&r.stride), Dilation: r.steps(&r.dilation), Padding: r.amounts(), AutoPad: r.rule,
		Groups: r.op.Groups, Activation: r.op.Activation,
		Requantization: r.requantization(), MultiplierPrecision: r.op.MultiplierPrecision, Dynamic: r.dynamic,
	}
	if extra := list(r.anyWindow, &r.outputPadding); slices.Max(extra) > 0 {
		op.OutputPadding = extra
	}
	input := r.asImages(tensors["input"], r.op.Layout)
	input, op.Kernel, op.Bias = r.hybrid().typed(input, op.Kernel, op.Bias)
	return op, []ops.AnyTensor{input}
}

func (r *anyConvTranspose) read(c ops.Case) Tensors {
	op := c.Op.(*ops.ConvTranspose)
	r.dynamic = op.Dynamic
	copy(r.outputPadding[param.MostAxes-len(op.OutputPadding):], op.OutputPadding)
	return r.readAs(c, &ops.Conv{
		Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, AutoPad: op.AutoPad, Activation: op.Activation,
		Requantization: op.Requantization, MultiplierPrecision: op.MultiplierPrecision,
	})
}

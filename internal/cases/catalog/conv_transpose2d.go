package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "conv_transpose2d", Summary: "Enlarge images by stamping a kernel for each input cell",
		Traits:  Windowed | Convolution | Transposed | Expected | Differentiable,
		Tensors: []string{"input", "kernel", "bias"},
		Causes:  filterCauses + " input_layout dilation padding_split window activation pitch",
		Usage:   "--input 4x4 --kernel 3x3 --stride 2 --padding 1 --output-padding 1",
		Aims: []string{
			"dtype=float32 groups=1 kernel_size=2..4 stride=2 dilation=1 channels=1..40 filters=1..70 size=1..9",
			"dtype=float32 groups=1 kernel_size=1..3 stride=1 channels=4..34 filters=4..34 size=3..10",
			"dtype=float32 groups=1 stride=2..3 channels=1..4 filters=1..20 size=12..34",
			"dtype=float32 groups=1 kernel_size=3..5 stride=2 dilation=1 channels=24..33 filters=31,32 size=7,8 batch=1",
			"dtype=float32 groups=8 channels=8 filters=8,16 size=3..18",
		},
		Layers:  transposedLayers,
		recipe:  func() recipe { return &convTranspose{conv: newConv(floatTypes)} },
		example: []Setting{{"size", "3"}, {"stride", "2"}},
		values:  map[string][]float64{"input": {1, 2, 3, 4, 5, 6, 7, 8, 9}, "kernel": {1, 2, 1, 2, 4, 2, 1, 2, 1}},
		work:    transposedWork,
	})
}

// transposedWork counts the products that land inside the output.
func transposedWork(c ops.Case) float64 {
	g, _ := Sizes(c)
	work := float64(g.Batch) * float64(g.Filters) * float64(g.Channels/g.Groups)
	for _, axis := range g.Axes {
		a, landed := axis.Transposed(), 0
		for tap := range a.Taps {
			landed += a.WindowsBelow(tap, a.In) - a.WindowsBelow(tap, 0)
		}
		work *= float64(landed)
	}
	return work
}

// convTranspose keeps the settings that it shares with a convolution in conv.
type convTranspose struct {
	*conv
	outputPadding ops.HW
}

func (r *convTranspose) params() []param.Param {
	op := &r.op
	return []param.Param{
		param.Pair("stride", &op.Stride, param.Range{Least: 1, Usual: 3, Rare: 5},
			"step between the stamps of neighbouring inputs").AsAxis(),
		param.Pair("dilation", &op.Dilation, param.Range{Least: 1, Usual: 2, Rare: 4}, "step between taps").AsAxis(),
		param.WindowPadding("padding", &op.Padding, ops.SameLower,
			"border cut off the output: a rule, a number, or [[top,bottom],[left,right]]"),
		param.Pair("output_padding", &r.outputPadding, param.Range{Usual: 1, Rare: 4},
			"rows and columns added at the output's far end"),
		groupsParam(&op.Groups),
		layoutParam(&op.Layout),
	}
}

func (r *convTranspose) forms() ([]Form, error) {
	if err := r.checkGroups("conv_transpose2d"); err != nil {
		return nil, err
	}
	forms := r.convForms()
	shape := ops.Shape{r.channels, r.filters / r.op.Groups, r.window[0], r.window[1]}
	forms[1] = namedForm("kernel", Weights, r.kernel.DType, shape, "iohw")
	return forms, nil
}

// repair also grows an input of which the padding would leave nothing.
func (r *convTranspose) repair() {
	r.fitGroups()
	for i, a := range r.sliding().axes() {
		r.outputPadding[i] %= max(a.Stride, a.Dilation)
		if a.Spread(window.Explicit, r.outputPadding[i]).Out < 1 {
			lacking := a.Before + a.After - (a.Extent() - 1) - r.outputPadding[i]
			r.size[i] += intmath.CeilDiv(lacking, a.Stride)
		}
	}
}

func (r *convTranspose) shortcuts() []func() {
	var outputs ops.HW
	for i, a := range r.sliding().axes() {
		outputs[i] = a.Spread(window.Rule(r.op.Padding.Auto), r.outputPadding[i]).Out
	}
	var moves []func()
	for _, flatten := range r.sliding().flattenings(outputs) {
		moves = append(moves, func() {
			flatten()
			r.outputPadding = ops.HW{}
		})
	}
	return slices.Concat(moves, r.sliding().narrowings(), r.groupShortcuts())
}

func (r *convTranspose) adopt(tensors Tensors) {
	kernel, groups := asKernel(tensors["kernel"], ops.OIHW), max(r.op.Groups, 1)
	r.filters = groups
	if s := logicalShape(kernel, "iohw", "iohw"); s != nil {
		r.channels, r.filters, r.window, r.input.DType = s[0], s[1]*groups, ops.HW(s[2:]), kernel.Spec().DType
	}
	if r.measure(tensors["input"], r.op.Layout) {
		r.kernel.DType = r.input.DType
	}
}

func (r *convTranspose) spread(stencil ops.AnyTensor) ops.AnyTensor {
	shape := append(ops.Shape{r.channels, r.depth()}, stencil.Spec().Shape...)
	return diagonal(stencil, plainForm("kernel", Weights, ops.Spec{DType: stencil.Spec().DType}, shape))
}

func (r *convTranspose) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	return &ops.ConvTranspose2D{
		Kernel: asKernel(tensors["kernel"], ops.OIHW), Bias: asVector(tensors["bias"]), Layout: r.op.Layout,
		Stride: r.op.Stride, Dilation: r.op.Dilation, Padding: r.op.Padding, OutputPadding: r.outputPadding,
		Groups: r.op.Groups,
	}, []ops.AnyTensor{asImage(tensors["input"], r.op.Layout)}
}

func (r *convTranspose) read(c ops.Case) Tensors {
	op := c.Op.(*ops.ConvTranspose2D)
	r.outputPadding = op.OutputPadding
	return r.readConv(c, &ops.Conv2D{
		Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding,
	})
}

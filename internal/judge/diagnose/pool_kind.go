package diagnose

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func poolKind(v *variant, add variants) {
	if op, reduces := v.Op.(*ops.Reduce); reduces {
		reductionKind(v, add, *op)
		return
	}
	if !v.isCase() {
		return
	}
	g := v.sizes()
	largest := ops.MaxPool{
		Window: g.Taps(), Dilation: v.dilations(), Padding: v.pads(), CeilMode: v.get("ceil_mode") == "true",
		Layout:     param.Named(v.get("layout"), ops.NHWC),
		Activation: v.fusedActivation(),
	}
	for _, a := range g.Axes {
		largest.Stride = append(largest.Stride, a.Stride)
	}
	if v.get("count_include_pad") != "" {
		fix := v.advise("take the average of each window",
			how{PyTorch: "AvgPool2d or its like", Keras: "AveragePooling2D or its like", ONNX: "AveragePool"})
		add(v.withOp(&largest), "each window gives its maximum, not its average", fix)
		add(v.dividedBy(func([]taps) int { return 1 }), "each window gives its sum, not its average", fix)
		return
	}
	fix := v.advise("take the maximum of each window",
		how{PyTorch: "MaxPool2d or its like", Keras: "MaxPooling2D or its like", ONNX: "MaxPool"})
	for _, counted := range []bool{false, true} {
		text := "each window gives its average, not its maximum"
		if counted && v.pads().none() {
			break
		} else if counted {
			text += ", and the padding counts as zeros"
		}
		x, rules := v.averaged()
		for _, rule := range rules {
			add(v.withOp(&ops.AvgPool{
				Window: largest.Window, Stride: largest.Stride, Dilation: largest.Dilation, Padding: largest.Padding,
				Layout: largest.Layout, CeilMode: largest.CeilMode, Activation: largest.Activation,
				CountIncludePad: counted, Requantization: rule,
			}, x), text, fix)
		}
	}
}

// averaged returns v's input, with a scale if it is codes, and the ways to round an average of it.
func (v *variant) averaged() (ops.AnyTensor, []ops.Requantization) {
	x, q := v.Inputs[0], catalog.Output(v.Case).Quantization
	if x.Spec().DType.IsFloat() {
		return x, []ops.Requantization{{}}
	}
	if len(x.Spec().Quantization.Scale) == 0 {
		q = ops.Quantization{Scale: []float32{1}}
		x = x.Reshape(x.Spec().Shape, q)
	}
	return x, []ops.Requantization{
		{OutputScale: q.ScaleOf(0), OutputZeroPoint: q.ZeroPointOf(0), Rounding: ops.RoundDouble},
		{OutputScale: q.ScaleOf(0), OutputZeroPoint: q.ZeroPointOf(0), Rounding: ops.RoundFloat},
	}
}

func reductionKind(v *variant, add variants, own ops.Reduce) {
	name := func(mode ops.ReduceMode) string { return strings.ReplaceAll(mode.String(), "_", " ") }
	modes := []ops.ReduceMode{
		ops.ReduceMean, ops.ReduceMax, ops.ReduceSum, ops.ReduceMin, ops.ReduceL2, ops.ReduceSumSquare, ops.ReduceL1,
	}
	x, rules := v.averaged()
	if !x.Spec().DType.IsFloat() {
		rules = append(rules, ops.Requantization{}) // The extremes may keep the input's codes.
	}
	if own.Mode >= ops.ReduceArgMax {
		modes, x, rules = []ops.ReduceMode{ops.ReduceArgMax, ops.ReduceArgMin}, v.Inputs[0], []ops.Requantization{{}}
	}
	for _, mode := range modes {
		for _, rule := range rules {
			op := own
			op.Mode, op.Requantization = mode, rule
			if mode != own.Mode {
				add(v.withOp(&op, x), fmt.Sprintf("the cells give their %s, not their %s", name(mode), name(own.Mode)),
					"take their "+name(own.Mode))
			}
		}
	}
}

package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	registerSpatial(&Operator{
		Name: "avg_pool", Summary: "Average each window, along one to three axes",
		Traits:  Windowed | Pooling | Differentiable,
		Tensors: []string{"input"},
		Causes:  poolCauses + " divisor activation rounding quantization",
		Usage:   "--input 1x1x8 --window 3 --stride 2 --padding 1 --count-include-pad",
		Aims: append([]string{ // as in TFLite's models
			"dtype=uint8,int8 input_scale=0.5 output_scale=0.5 input_zero_point=3 output_zero_point=3 " +
				"count_include_pad=false rounding=double",
			"axes=2 dtype=uint8,int8 rounding=double layout=nhwc channels=8..17 size=17 window=17 dilation=1 padding=valid",
		}, anyPoolAims...),
		Layers:  anyPoolLayers,
		recipe:  func() recipe { return &anyAvgPool{anyPool: newAnyPool(codedTypes)} },
		example: signalPoolExample, values: signalPoolValues,
	}, "--input 4x6x6 --window 2 --stride 2", volumePoolExample)
}

type anyAvgPool struct {
	*anyPool
	includePad bool
	codes      ops.Requantization
}

func (r *anyAvgPool) params() []param.Param {
	return slices.Concat(r.anyPool.params(), []param.Param{includePadParam(&r.includePad)},
		requantizationParams(&r.codes, r.input))
}

func (r *anyAvgPool) dims() []param.Param {
	dims := r.anyPool.dims()
	dtype := &dims[slices.Index(param.Names(dims), "dtype")]
	*dtype = dtype.Then(func() {
		r.codes = ops.Requantization{}
		fitRequantization(&r.codes, r.input)
	})
	return dims
}

// assemble gives codes the input's scale and zero point, if neither is set.
func (r *anyAvgPool) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	same, inputs := r.anyPool.assemble(tensors)
	op, codes := same.(*ops.MaxPool), r.codes
	if x := inputs[0]; x != nil && codes.OutputScale == 0 && codes.OutputZeroPoint == 0 {
		codes.OutputScale, codes.OutputZeroPoint = x.Spec().Quantization.ScaleOf(0), x.Spec().Quantization.ZeroPointOf(0)
	}
	return &ops.AvgPool{
		Window: op.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding, AutoPad: op.AutoPad,
		Layout: op.Layout, CeilMode: op.CeilMode, CountIncludePad: r.includePad, Activation: op.Activation,
		Requantization: codes,
	}, inputs
}

func (r *anyAvgPool) read(c ops.Case) Tensors {
	op := c.Op.(*ops.AvgPool)
	r.includePad, r.codes = op.CountIncludePad, op.Requantization
	return r.readAs(c, &ops.MaxPool{
		AutoPad: op.AutoPad, Layout: op.Layout, CeilMode: op.CeilMode, Activation: op.Activation,
	})
}

package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	registerSpatial(&Operator{
		Name: "avg_pool", Summary: "Average each window, along one to three axes",
		Traits:  Windowed | Pooling,
		Tensors: []string{"input"},
		Causes:  poolCauses + " divisor activation rounding",
		Usage:   "--input 1x1x8 --window 3 --stride 2 --padding 1 --count-include-pad",
		Aims:    anyPoolAims,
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
	lo, hi := codeRange(r.input.DType)
	q := r.input.Quantization
	return append(r.anyPool.params(), includePadParam(&r.includePad),
		param.Scale("output_scale", &r.codes.OutputScale, "scale of the 8-bit output; that of the input unless given").
			Drawn(func(rng *rand.Rand) string {
				return fmt.Sprint(q.ScaleOf(0) * param.Pick(rng, 1, param.DrawScale(rng, rng.IntN(4)-2)))
			}).IdleUnless(r.isCodes()),
		param.Int("output_zero_point", &r.codes.OutputZeroPoint, param.Range{Least: -128}, "the output code that stands for 0").
			Drawn(func(rng *rand.Rand) string {
				return strconv.Itoa(param.Pick(rng, int(q.ZeroPointOf(0)), param.DrawZeroPoint(rng, lo, hi)))
			}).IdleUnless(r.isCodes()),
		param.Enum("rounding", &r.codes.Rounding, []ops.Rounding{ops.RoundDouble, ops.RoundFloat}, nil,
			"double averages the codes, as TFLite does; float their real values, as ONNX does").IdleUnless(r.isCodes()))
}

func (r *anyAvgPool) dims() []param.Param {
	dims := r.anyPool.dims()
	dtype := &dims[slices.Index(param.Names(dims), "dtype")]
	*dtype = dtype.Then(func() { r.codes = ops.Requantization{} })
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
	return r.readAs(c, &ops.MaxPool{AutoPad: op.AutoPad, Layout: op.Layout, CeilMode: op.CeilMode, Activation: op.Activation})
}

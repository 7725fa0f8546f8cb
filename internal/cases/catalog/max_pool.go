package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	registerSpatial(&Operator{
		Name: "max_pool", Summary: "Take the largest value of each window, along one to three axes",
		Traits:  Windowed | Pooling | Differentiable,
		Tensors: []string{"input"},
		Causes:  poolCauses + " pad_value activation",
		Usage:   "--input 1x1x8 --window 2 --stride 2",
		Aims:    anyPoolAims,
		Layers:  anyPoolLayers,
		recipe:  func() recipe { return newAnyPool(param.Through(ops.Int64)) },
		example: signalPoolExample, values: signalPoolValues,
	}, "--input 4x6x6 --window 2 --stride 2", volumePoolExample)
}

var (
	anyPoolAims = []string{
		"axes=3 dtype=float32 layout=nhwc channels=7..40 size=1..6",
		"dtype=uint8,int8 layout=nhwc channels=7..70 size=1..6",
		"padding=valid dilation=1 window=4 size=4 channels=1..70",
	}
	anyPoolLayers = sharing("batch=1 dilation=1",
		"axes=3 size=8x28x28 channels=64 window=1x3x3 stride=1x2x2 padding=same_upper", // I3D
		"axes=3 size=8x28x28 channels=128 window=2 stride=2 padding=valid",             // C3D
		"axes=2 size=7 channels=1280 window=7 stride=1 padding=valid",                  // MobileNetV2
		"axes=1 size=2000 channels=128 window=4 stride=4 padding=valid",                // M5
	)
	signalPoolExample = []Setting{{"size", "9"}, {"window", "3"}, {"stride", "2"}, {"padding", "1"}}
	signalPoolValues  = map[string][]float64{"input": {1, 3, 2, 0, 4, 8, 7, 1, 5}}
	volumePoolExample = []Setting{{"size", "4"}, {"window", "2"}, {"stride", "2"}}
)

// anyPool is the recipe of a max pooling of one to three axes, and the base of the average's.
type anyPool struct {
	*pool
	*anyWindow
	activation ops.Activation
}

func newAnyPool(dtypes []ops.DType) *anyPool {
	return &anyPool{pool: &pool{images: newImages(dtypes)}, anyWindow: newAnyWindow(0)}
}

func (r *anyPool) params() []param.Param {
	return append(r.overlay(r.pool.params()), activationParam(&r.activation))
}

func (r *anyPool) isCodes() bool { return slices.Contains(eightBitTypes, r.input.DType) }

func (r *anyPool) dims() []param.Param {
	dims, q := r.dimsOver(r.pool.dims()), &r.input.Quantization
	dtype := &dims[len(dims)-1]
	*dtype = dtype.Then(func() {
		if r.isCodes() {
			*q = exampleCodes()
		}
	})
	lo, hi := codeRange(r.input.DType)
	return append(dims,
		param.Scales("input_scale", &q.Scale, 1, "real value of one step of the input's codes").IdleUnless(r.isCodes()),
		param.ZeroPoints("input_zero_point", &q.ZeroPoint, 1, lo, hi, "the input code that stands for 0").
			IdleUnless(r.isCodes()))
}

func (r *anyPool) forms() ([]Form, error) { return []Form{r.inputForm(&r.images, r.op.Layout)}, nil }

// repair leaves alone a window that is larger than the input but fits in ceil mode.
func (r *anyPool) repair() {
	if _, err := r.maxPool().Output(r.inputForm(&r.images, r.op.Layout).Spec); err != nil {
		r.grow()
	}
}

func (r *anyPool) shortcuts() []func() { return r.narrowings() }

func (r *anyPool) adopt(tensors Tensors) {
	r.count(tensors["input"], nil)
	r.measureImages(&r.images, tensors["input"], r.op.Layout)
}

func (r *anyPool) maxPool() *ops.MaxPool {
	return &ops.MaxPool{
		Window: list(r.anyWindow, &r.taps), Stride: r.steps(&r.stride), Dilation: r.steps(&r.dilation),
		Padding: r.amounts(), AutoPad: r.rule, Layout: r.op.Layout, CeilMode: r.op.CeilMode, Activation: r.activation,
	}
}

func (r *anyPool) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	r.count(tensors["input"], nil)
	return r.maxPool(), []ops.AnyTensor{r.asImages(tensors["input"], r.op.Layout)}
}

func (r *anyPool) read(c ops.Case) Tensors { return r.readAs(c, c.Op.(*ops.MaxPool)) }

// readAs takes the window from the case, and the other settings from op.
func (r *anyPool) readAs(c ops.Case, op *ops.MaxPool) Tensors {
	s := r.take(c, op.AutoPad)
	r.batch, r.channels, r.input = s.Batch, s.Channels, c.Inputs[0].Spec()
	r.op.Layout, r.op.CeilMode, r.activation = op.Layout, op.CeilMode, op.Activation
	return Tensors{"input": c.Inputs[0]}
}

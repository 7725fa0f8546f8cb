package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// poolAims reach long rows, pixels of many channels, several blocks and threads, and global pooling.
var poolAims = []string{
	"dtype=float32 layout=nchw dilation=1 window=2,3 stride=1,2 channels=1..5 size=8..70",
	"dtype=float32 layout=nhwc channels=7..70 size=1..12",
	"dtype=float32 dilation=1 window=2,3 stride=2 channels=16..24 size=44..50 batch=1",
	"dtype=float32 padding=valid dilation=1 window=7 size=7 channels=1..70",
}

// poolExample has one row and column too many for its windows, so ceil mode overhangs.
var poolExample = []Setting{{"size", "5"}, {"window", "2"}, {"stride", "2"}, {"ceil_mode", "true"}}

var poolValues = map[string][]float64{"input": {
	1, 3, 2, 0, 4,
	5, 7, 1, 9, 2,
	0, 2, 8, 4, 7,
	6, 4, 3, 5, 1,
	2, 8, 0, 6, 3,
}}

// pool is the recipe of a max pooling, and the base of the other windows without weights.
type pool struct {
	roles
	images
	op ops.MaxPool2D
}

func (r *pool) sliding() sliding {
	return sliding{&r.size, &r.op.Window, &r.op.Stride, &r.op.Dilation, &r.op.Padding}
}

func (r *pool) windowParams() []param.Param {
	return append([]param.Param{windowParam("window", &r.op.Window)}, r.sliding().params()...)
}

func (r *pool) params() []param.Param {
	return append(r.windowParams(),
		param.Bool("ceil_mode", &r.op.CeilMode, 2, "round the output's size up, so that the last window may overhang"),
		layoutParam(&r.op.Layout),
	)
}

func (r *pool) dims() []param.Param {
	return []param.Param{
		sizeParam(&r.size),
		channelsParam("channels", &r.channels, "channels of the input"),
		batchParam(&r.batch),
		typeParam("dtype", &r.input.DType, r.dtypes, "type of the input").
			Then(func() { r.input.Quantization = ops.Quantization{} }),
	}
}

func (r *pool) forms() ([]Form, error) { return []Form{r.form(r.op.Layout)}, nil }

// repair leaves alone a window that is larger than the input but fits in ceil mode.
func (r *pool) repair() {
	if _, err := r.op.Output(r.form(r.op.Layout).Spec); err != nil {
		r.sliding().repair()
	}
}

func (r *pool) shortcuts() []func() { return r.sliding().shortcuts() }

func (r *pool) adopt(tensors Tensors) { r.measure(tensors["input"], r.op.Layout) }

func (r *pool) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	return new(r.op), []ops.AnyTensor{asImage(tensors["input"], r.op.Layout)}
}

func (r *pool) read(c ops.Case) Tensors {
	r.op = *c.Op.(*ops.MaxPool2D)
	r.measure(c.Inputs[0], r.op.Layout)
	return Tensors{"input": c.Inputs[0]}
}

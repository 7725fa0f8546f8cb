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

// pool is what the recipes of both poolings share.
type pool struct {
	roles
	op              ops.MaxPool2D // the settings that both have
	input           ops.Spec      // without its shape
	batch, channels int
	size            ops.HW
	dtypes          []ops.DType
}

func newPool(dtypes []ops.DType) pool {
	return pool{batch: 1, channels: 1, size: ops.HW{5, 5}, dtypes: dtypes}
}

func (r *pool) sliding() sliding {
	return sliding{&r.size, &r.op.Window, &r.op.Stride, &r.op.Dilation, &r.op.Padding}
}

func (r *pool) params() []param.Param {
	return append(append([]param.Param{windowParam("window", &r.op.Window)}, r.sliding().params()...),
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

func (r *pool) form() Form {
	return ImageForm("input", r.input, ops.Shape{r.batch, r.channels, r.size[0], r.size[1]}, r.op.Layout)
}

// repair leaves alone a window that is larger than the input but fits in ceil mode.
func (r *pool) repair() {
	if _, err := r.op.Output(r.form().Spec); err != nil {
		r.sliding().repair()
	}
}

func (r *pool) shortcuts() []func() { return r.sliding().shortcuts() }

func (r *pool) adopt(tensors Tensors) {
	x := r.inputs(tensors)[0]
	if s := logicalShape(x, r.op.Layout.String(), "nchw"); s != nil {
		r.batch, r.channels, r.size, r.input = s[0], s[1], ops.HW(s[2:]), x.Spec()
	}
}

func (r *pool) inputs(tensors Tensors) []ops.AnyTensor {
	return []ops.AnyTensor{asImage(tensors["input"], r.op.Layout)}
}

func (r *pool) readPool(c ops.Case, op ops.MaxPool2D) Tensors {
	tensors := Tensors{"input": c.Inputs[0]}
	r.op = op
	r.adopt(tensors)
	return tensors
}

package field

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// Op is a layer's operator, spelled as in the stack syntax.
type Op string

// The operators of a stack, apart from the activations.
const (
	Conv          Op = "conv"
	Depthwise     Op = "dwconv"
	MaxPool       Op = "maxpool"
	AvgPool       Op = "avgpool"
	ConvTranspose Op = "tconv"

	globalAvg    Op = "gap"
	globalMax    Op = "gmp"
	adaptiveAvg  Op = "adaptive_avgpool"
	adaptiveMax  Op = "adaptive_maxpool"
	upsample     Op = "up"
	resize       Op = "resize"
	pixelShuffle Op = "pixel_shuffle"
	pad          Op = "pad2d"
	flatten      Op = "flatten"
	dense        Op = "dense"
	batchNorm    Op = "bn"
	groupNorm    Op = "groupnorm"
	instanceNorm Op = "instancenorm"
	layerNorm    Op = "layernorm"
	prelu        Op = "prelu"
	softmax      Op = "softmax"
	logSoftmax   Op = "log_softmax"
	add          Op = "add"
	multiply     Op = "mul"
	concat       Op = "concat"
)

// Ops lists the operators that have a window. They are all that a file of version 1 has.
var Ops = []Op{Conv, Depthwise, MaxPool, AvgPool, ConvTranspose}

// grammar says how an operator is written. Each field is a list of words.
type grammar struct {
	synonyms string
	// settings are those that it takes. A number that has no key, as in conv3, is the first.
	settings string
}

const sliding = "window stride dilation padding "

var grammars = map[Op]grammar{
	Conv:          {"conv2d", sliding + "filters groups padding_mode bias"},
	Depthwise:     {"dw depthwise depthwise_conv2d", sliding + "filters padding_mode bias"},
	MaxPool:       {"pool max_pool max_pool2d maxpool2d", sliding + "ceil"},
	AvgPool:       {"avg avg_pool avg_pool2d avgpool2d", sliding + "ceil"},
	ConvTranspose: {"deconv conv_transpose conv_transpose2d upconv", sliding + "filters groups output_padding bias"},

	globalAvg:    {"global_avg_pool global_avgpool globalavgpool global_pool globalaveragepooling2d", ""},
	globalMax:    {"global_max_pool global_maxpool globalmaxpool globalmaxpooling2d", ""},
	adaptiveAvg:  {"adaptiveavgpool2d", "size"},
	adaptiveMax:  {"adaptivemaxpool2d", "size"},
	upsample:     {"upsample upsampling upsampling2d", "factor mode align_corners"},
	resize:       {"", "size mode align_corners"},
	pixelShuffle: {"pixelshuffle", "factor"},
	pad:          {"zeropad zeropad2d", "padding padding_mode"},
	flatten:      {},
	dense:        {"fc linear", "filters bias"},

	batchNorm:    {"batchnorm batch_norm batchnorm1d batchnorm2d batchnormalization", "affine"},
	groupNorm:    {"gn group_norm", "groups affine"},
	instanceNorm: {"instance_norm instancenorm2d", "affine"},
	layerNorm:    {"ln layer_norm layernorm2d", "affine"},

	add:      {"", "crop"},
	multiply: {"multiply", "crop"},
	concat:   {"cat concatenate", "crop"},

	// These leave the cells where they are, and only prelu learns anything.
	prelu: {"", "filters"}, "leaky_relu": {"leakyrelu lrelu", "rate"}, "dropout": {"dropout1d dropout2d", "rate"},
	"relu": {}, "relu6": {}, "elu": {}, "selu": {}, "celu": {}, "gelu": {}, "silu": {"swish", ""}, "mish": {},
	"sigmoid": {}, "tanh": {}, "hardtanh": {}, "softplus": {}, "hardswish": {"hswish", ""}, "hardsigmoid": {},
	softmax: {}, logSoftmax: {"logsoftmax", ""}, "lrn": {"localresponsenorm", ""}, "identity": {},
}

// opWords gives the operator that each spelling stands for.
var opWords = func() map[string]Op {
	spellings := map[string]Op{}
	for op, g := range grammars {
		for _, word := range append(strings.Fields(g.synonyms), string(op)) {
			spellings[word] = op
		}
	}
	return spellings
}()

// Has reports whether the operator takes a setting, such as window or stride.
func (op Op) Has(setting string) bool {
	for own := range strings.FieldsSeq(grammars[op].settings) {
		if own == setting {
			return true
		}
	}
	return false
}

// mainSetting is that of a number without a key. It is empty if the operator takes no such number.
func (op Op) mainSetting() string {
	first, _, _ := strings.Cut(grammars[op].settings, " ")
	if first == "affine" || first == "crop" {
		return ""
	}
	return first
}

// IsPool reports whether the operator has a window and no weights.
func (op Op) IsPool() bool { return op == MaxPool || op == AvgPool }

// movesCells reports whether the operator works along rows and columns.
func (op Op) movesCells() bool {
	return op.Has("padding") || op.Has("size") || op.Has("factor") || op == globalAvg || op == globalMax
}

func (op Op) upsamples() bool { return op == ConvTranspose || op.Has("mode") }

func (op Op) joins() bool { return op.Has("crop") }

// Layer is an operator without weights. A setting that its Op lacks is ignored.
type Layer struct {
	Op Op
	// Window is also the factor of an upsampling, and the size that a resize or an adaptive pool gives.
	Window           ops.HW
	Stride, Dilation ops.HW // zero means 1
	Padding          ops.Padding
	PadMode          ops.PadMode
	Filters          int // zero keeps the number of channels; of prelu, its slopes, and zero means 1
	Groups           int // zero means 1
	Ceil             bool
	OutputPadding    ops.HW
	NoBias, NoAffine bool
	Interpolation    ops.Interpolation
	AlignCorners     bool
	Rate             float64 // of a dropout, or the slope of a leaky ReLU; it changes no figure

	// As names the output. From names the input, if that is not the output of the layer before.
	As, From string
	// With names what a join adds, multiplies or concatenates, as in "a" or "a+b".
	With string
	// Crop cuts what With names down to the input's rows and columns, about the centre.
	Crop bool

	// Path is the name of the layer's module in a printout. Neither lines nor files keep it.
	Path string
}

// isVersion1 reports whether a file of that version can hold the layer.
func (l Layer) isVersion1() bool {
	old := l
	old.PadMode, old.NoBias, old.As, old.From = ops.PadConstant, false, "", ""
	return slices.Contains(Ops, l.Op) && old.String() == l.String()
}

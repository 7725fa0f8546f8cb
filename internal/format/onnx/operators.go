package onnx

import (
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// rule fills in a call. After an error the output's shape is unknown.
type rule func(*call) error

// operator is a rule, and what a node may and must have in any operator set.
type operator struct {
	rule rule
	// attributes lists all that are known, if any decides a shape, a field or a case. A name with an f: or
	// an s: holds floats or a string, and one with a ?: has differed between sets. The others hold integers.
	attributes string
	needs      []need
}

// need is a setting without a default: an attribute, or else the input at a
// position. Position 0 stands for a setting that is never an input.
type need struct {
	name     string
	position int
}

const (
	noAttributes     = " consumed_inputs" // a hint on memory in the first sets, which any node may have
	windowAttributes = "s:auto_pad dilations kernel_shape pads strides "
)

// operators has those that are not elementwise, by name.
var operators = map[string]operator{
	"Conv":          {convolve, windowAttributes + "group", nil},
	"ConvInteger":   {convolve, windowAttributes + "group", nil},
	"ConvTranspose": {convolve, windowAttributes + "group output_padding output_shape", nil},
	"QLinearConv": {convolve, windowAttributes + "group", []need{
		{"x_scale", 1}, {"x_zero_point", 2}, {"w_scale", 4}, {"w_zero_point", 5}, {"y_scale", 6}, {"y_zero_point", 7},
	}},
	"MaxPool":           {pool, windowAttributes + "ceil_mode storage_order", []need{{"kernel_shape", 0}}},
	"AveragePool":       {pool, windowAttributes + "ceil_mode count_include_pad", []need{{"kernel_shape", 0}}},
	"GlobalMaxPool":     {pool, noAttributes, nil},
	"GlobalAveragePool": {pool, noAttributes, nil},
	"Pad":               {pad, "s:mode pads f:value", []need{{"pads", 1}}},
	"Upsample":          {resize, "s:mode f:scales f:height_scale f:width_scale", nil},
	"Resize": {resize, "antialias axes s:coordinate_transformation_mode f:cubic_coeff_a exclude_outside " +
		"f:extrapolation_value s:keep_aspect_ratio_policy s:mode s:nearest_mode", nil},
	"DepthToSpace":    {shuffleBlocks, "blocksize s:mode", []need{{"blocksize", 0}}},
	"SpaceToDepth":    {shuffleBlocks, "blocksize", []need{{"blocksize", 0}}},
	"Concat":          {concat, "axis", nil},
	"Flatten":         {flatten, "axis", nil},
	"Gather":          {gather, "axis", []need{{"indices", 1}}},
	"Gemm":            {dense, "f:alpha f:beta broadcast transA transB", nil},
	"MatMul":          {rule: dense},
	"Reshape":         {reshape, "allowzero shape", []need{{"shape", 1}}},
	"Slice":           {slice, "axes starts ends", []need{{"starts", 1}, {"ends", 2}}},
	"Split":           {split, "axis num_outputs split", nil},
	"Squeeze":         {squeeze, "axes", nil},
	"Unsqueeze":       {unsqueeze, "axes", []need{{"axes", 1}}},
	"Transpose":       {transpose, "perm", nil},
	"Shape":           {rule: shapeOf},
	"Constant":        {rule: constant},
	"ConstantOfShape": {rule: constantOfShape},
}

// elementwise has the operators that work cell by cell.
var elementwise = map[string]operator{
	"Cast":               {cast, "?:to saturate s:round_mode", []need{{"to", 0}}},
	"Clip":               {clip, "f:min f:max", nil},
	"LeakyRelu":          {leakyRelu, "f:alpha", nil},
	"QuantizeLinear":     {rule: quantize},
	"DequantizeLinear":   {rule: dequantize},
	"BatchNormalization": {rule: batchNormalize},
}

// Operators that share a rule.
func init() {
	add := func(table map[string]operator, r rule, names string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = operator{rule: r}
		}
	}
	add(operators, reduce, "ReduceMean ReduceMax ReduceMin ReduceSum ReduceL1 ReduceL2 ReduceProd ReduceSumSquare")
	add(operators, normalize, `Softmax LogSoftmax Hardmax LpNormalization LRN
		LayerNormalization InstanceNormalization GroupNormalization`)
	add(elementwise, identity, "Identity Dropout")
	add(elementwise, combine, "Mean Mod And Or Xor")
	add(elementwise, compare, "Equal Less LessOrEqual Greater GreaterOrEqual")
	add(elementwise, unary, `Elu Selu Celu Gelu Mish Swish HardSigmoid Softplus Softsign ThresholdedRelu Shrink
		Erf Log Sqrt Reciprocal Floor Ceil Round Sign Not Sin Cos Tan Atan Quant BipolarQuant`)
	for name, mode := range map[string]ops.ElemwiseMode{
		"Add": ops.Add, "Sum": ops.Add, "Sub": ops.Sub, "Mul": ops.Mul, "Div": ops.Div, "Pow": ops.Pow,
		"Min": ops.Min, "Max": ops.Max, "PRelu": ops.PReLU, "Where": ops.Where, "Neg": ops.Neg, "Abs": ops.Abs,
		"Relu": ops.ReLU, "Sigmoid": ops.Sigmoid, "Tanh": ops.Tanh, "Exp": ops.Exp, "HardSwish": ops.HSwish,
	} {
		add(elementwise, arithmetic(mode), name)
	}
}

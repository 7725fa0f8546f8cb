package tflite

import (
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// rules has the builtin operators that we follow, by name.
var rules = func() map[string]rule {
	known := map[string]rule{
		"CONV_2D":                 conv,
		"DEPTHWISE_CONV_2D":       depthwise,
		"TRANSPOSE_CONV":          transposeConv,
		"AVERAGE_POOL_2D":         pool,
		"MAX_POOL_2D":             pool,
		"L2_POOL_2D":              pool,
		"MEAN":                    mean,
		"PAD":                     pad,
		"PADV2":                   pad,
		"MIRROR_PAD":              pad,
		"RESIZE_BILINEAR":         resize(bilinearOptions, bilinearAlignCorners, 2),
		"RESIZE_NEAREST_NEIGHBOR": resize(nearestOptions, nearestAlignCorners, 1),
		"DEPTH_TO_SPACE":          depthToSpace,
		"SPACE_TO_DEPTH":          spaceToDepth,
		"CONCATENATION":           concatenation,
		"SPLIT":                   split,
		"FULLY_CONNECTED":         dense,
		"RESHAPE":                 reshape,
		"SQUEEZE":                 squeeze,
		"ADD":                     elemwise(ops.Add, addOptions),
		"SUB":                     elemwise(ops.Sub, subOptions),
		"MUL":                     elemwise(ops.Mul, mulOptions),
		"DIV":                     elemwise(ops.Div, divOptions),
	}
	for name, mode := range map[string]ops.ElemwiseMode{
		"ADD_N": ops.Add, "POW": ops.Pow, "MINIMUM": ops.Min, "MAXIMUM": ops.Max, "PRELU": ops.PReLU,
		"NEG": ops.Neg, "ABS": ops.Abs, "RELU": ops.ReLU, "RELU6": ops.ReLU6, "LOGISTIC": ops.Sigmoid,
		"TANH": ops.Tanh, "EXP": ops.Exp, "HARD_SWISH": ops.HSwish,
	} {
		known[name] = elemwise(mode, 0)
	}
	// The normalizations among these mix only the last axis, the channels.
	for name := range strings.FieldsSeq(`
		QUANTIZE DEQUANTIZE FAKE_QUANT CAST LEAKY_RELU ELU GELU RELU_N1_TO_1 RELU_0_TO_1
		SQRT RSQRT SQUARE LOG SIN COS FLOOR CEIL ROUND SIGN SQUARED_DIFFERENCE FLOOR_DIV FLOOR_MOD ATAN2
		LESS LESS_EQUAL GREATER GREATER_EQUAL EQUAL NOT_EQUAL LOGICAL_AND LOGICAL_OR LOGICAL_NOT SELECT_V2
		SOFTMAX LOG_SOFTMAX L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION`) {
		known[name] = pointwise
	}
	return known
}()

package tflite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// A rule describes a node whose activations have known shapes, or says why it cannot.
type rule func(*node) error

// rules has the builtin operators that we follow, by name.
var rules = func() map[string]rule {
	known := map[string]rule{
		"CONV_2D":                 onImage(0, convolution),
		"DEPTHWISE_CONV_2D":       onImage(0, convolution),
		"TRANSPOSE_CONV":          onImage(2, transposeConv),
		"AVERAGE_POOL_2D":         onImage(0, pool),
		"MAX_POOL_2D":             onImage(0, pool),
		"L2_POOL_2D":              onImage(0, pool),
		"MEAN":                    onImage(0, mean),
		"RESIZE_BILINEAR":         onImage(0, resize),
		"RESIZE_NEAREST_NEIGHBOR": onImage(0, resize),
		"DEPTH_TO_SPACE":          onImage(0, shuffleBlocks),
		"SPACE_TO_DEPTH":          onImage(0, shuffleBlocks),
		"PAD":                     on(0, pad),
		"PADV2":                   on(0, pad),
		"MIRROR_PAD":              on(0, pad),
		"SPLIT":                   on(1, split),
		"FULLY_CONNECTED":         on(0, dense),
		"RESHAPE":                 on(0, reshape),
		"SQUEEZE":                 on(0, squeeze),
		"CONCATENATION":           concatenation,
	}
	for name, mode := range map[string]ops.ElemwiseMode{
		"ADD": ops.Add, "SUB": ops.Sub, "MUL": ops.Mul, "DIV": ops.Div,
		"ADD_N": ops.Add, "POW": ops.Pow, "MINIMUM": ops.Min, "MAXIMUM": ops.Max, "PRELU": ops.PReLU,
		"NEG": ops.Neg, "ABS": ops.Abs, "RELU": ops.ReLU, "RELU6": ops.ReLU6, "LOGISTIC": ops.Sigmoid,
		"TANH": ops.Tanh, "EXP": ops.Exp, "HARD_SWISH": ops.HSwish,
	} {
		known[name] = elemwise(mode)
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

// on is the rule of an operator on input i, which must be the only one that is not a constant.
func on(i int, describe func(*node, *tensor) error) rule {
	return func(n *node) error {
		x := n.input(i)
		if x == nil || !x.live || len(n.activations()) != 1 {
			return errors.New("its weights or settings are computed at run time")
		}
		n.operands = []*tensor{x}
		return describe(n, x)
	}
}

// onImage is on for a batch of images.
func onImage(i int, describe func(*node, *tensor) error) rule {
	return on(i, func(n *node, x *tensor) error {
		if len(x.Shape) != 4 {
			return fmt.Errorf("its input is %v, but must have 4 axes", x.Shape)
		}
		return describe(n, x)
	})
}

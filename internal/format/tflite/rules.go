package tflite

import (
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// A rule translates a node whose inputs have known shapes.
type rule struct {
	apply     func(*node) []*graph.Value // nil if we do not know the operator
	pointwise bool
}

// A formula is the rule of an operator with one output.
type formula func(*node) *graph.Value

func (f formula) apply(n *node) []*graph.Value { return []*graph.Value{f(n)} }

// rules has the builtin operators that we know, by name.
var rules = func() map[string]rule {
	known := map[string]rule{
		"SPLIT": {apply: split}, "SPLIT_V": {apply: splitUnevenly}, "UNPACK": {apply: unpack},

		"FAKE_QUANT": {pointwise: true}, "ATAN2": {pointwise: true},
		"BITWISE_XOR": {pointwise: true}, "RIGHT_SHIFT": {pointwise: true},
	}
	for name, f := range formulas {
		known[name] = rule{apply: f.apply}
	}
	for name, f := range pointwiseFormulas {
		known[name] = rule{apply: f.apply, pointwise: true}
	}
	return known
}()

var formulas = map[string]formula{
	"CONV_2D":           convolution(2, ops.OHWI, convActivation),
	"DEPTHWISE_CONV_2D": convolution(2, ops.IHWO, depthwiseActivation),
	"CONV_3D":           convolution(3, ops.HWIO, conv3DActivation),
	"TRANSPOSE_CONV":    transposeConv,
	"CONV_3D_TRANSPOSE": transposeConv3D,
	"FULLY_CONNECTED":   dense,
	"BATCH_MATMUL":      batchMatMul,

	"MAX_POOL_2D":             maxPool,
	"AVERAGE_POOL_2D":         averagePool,
	"L2_POOL_2D":              l2Pool,
	"RESIZE_BILINEAR":         resize(ops.InterpolationLinear, bilinearAlignCorners),
	"RESIZE_NEAREST_NEIGHBOR": resize(ops.InterpolationNearest, nearestAlignCorners),

	"MEAN":        reduce(ops.ReduceMean),
	"SUM":         reduce(ops.ReduceSum),
	"REDUCE_PROD": unquantized(reduce(ops.ReduceProd)),
	"REDUCE_MAX":  reduce(ops.ReduceMax),
	"REDUCE_MIN":  reduce(ops.ReduceMin),
	"REDUCE_ANY":  reduce(ops.ReduceMax),
	"REDUCE_ALL":  reduce(ops.ReduceMin),
	"ARG_MAX":     argExtreme(ops.ReduceArgMax),
	"ARG_MIN":     argExtreme(ops.ReduceArgMin),

	"SOFTMAX":                      softmax,
	"LOG_SOFTMAX":                  logSoftmax,
	"L2_NORMALIZATION":             unquantized(l2Normalization),
	"LOCAL_RESPONSE_NORMALIZATION": localResponse,

	"RESHAPE":           reshape,
	"SQUEEZE":           squeeze,
	"EXPAND_DIMS":       expandDims,
	"TRANSPOSE":         transpose,
	"CONCATENATION":     concatenation,
	"PACK":              pack,
	"GATHER":            gather,
	"GATHER_ND":         gatherND,
	"TILE":              tile,
	"BROADCAST_TO":      broadcastTo,
	"PAD":               pad,
	"PADV2":             pad,
	"MIRROR_PAD":        mirrorPad,
	"SLICE":             slice,
	"STRIDED_SLICE":     stridedSlice,
	"REVERSE_V2":        reverse,
	"DEPTH_TO_SPACE":    depthToSpace,
	"SPACE_TO_DEPTH":    spaceToDepth,
	"SPACE_TO_BATCH_ND": spaceToBatch,
	"BATCH_TO_SPACE_ND": batchToSpace,

	"SHAPE":          shapeOf,
	"RANK":           rankOf,
	"BROADCAST_ARGS": broadcastArgs,
	"FILL":           fill,
	"ZEROS_LIKE":     zerosLike,
	"RANGE":          count,
}

// In pointwiseFormulas, each output reads only the inputs at its own index.
var pointwiseFormulas = map[string]formula{
	"ADD":                arithmetic(ops.Add),
	"SUB":                arithmetic(ops.Sub),
	"MUL":                arithmetic(ops.Mul),
	"DIV":                unquantized(arithmetic(ops.Div)),
	"ADD_N":              unquantized(addAll),
	"POW":                unquantized(mode(ops.Pow)),
	"FLOOR_DIV":          unquantized(floorDiv),
	"FLOOR_MOD":          unquantized(mode(ops.Mod)),
	"SQUARE":             unquantized(square),
	"SQUARED_DIFFERENCE": mode(ops.SquaredDifference),
	"MAXIMUM":            extreme(ops.Max),
	"MINIMUM":            extreme(ops.Min),

	"ABS":   mode(ops.Abs),
	"EXP":   mode(ops.Exp),
	"RSQRT": mode(ops.Rsqrt),
	"LOG":   mode(ops.Log),
	"SQRT":  unquantized(mode(ops.Sqrt)),
	"NEG":   unquantized(mode(ops.Neg)),
	"SIGN":  unquantized(mode(ops.Sign)),
	"SIN":   unquantized(mode(ops.Sin)),
	"COS":   unquantized(mode(ops.Cos)),
	"FLOOR": unquantized(mode(ops.Floor)),
	"CEIL":  unquantized(mode(ops.Ceil)),
	"ROUND": unquantized(mode(ops.Round)),

	"RELU":         mode(ops.ReLU),
	"RELU6":        mode(ops.ReLU6),
	"RELU_0_TO_1":  function(ops.Elemwise{Mode: ops.ReLU, Activation: ops.ActivationReLUN1To1}),
	"RELU_N1_TO_1": reluN1To1,
	"PRELU":        mode(ops.PReLU),
	"LEAKY_RELU":   leakyReLU,
	"ELU":          function(ops.Elemwise{Mode: ops.ELU, Alpha: 1}),
	"GELU":         gelu,
	"HARD_SWISH":   mode(ops.HSwish),
	"LOGISTIC":     mode(ops.Sigmoid),
	"TANH":         mode(ops.Tanh),

	"EQUAL":         unquantized(mode(ops.Equal)),
	"NOT_EQUAL":     unquantized(notEqual),
	"LESS":          unquantized(mode(ops.Less)),
	"LESS_EQUAL":    unquantized(mode(ops.LessOrEqual)),
	"GREATER":       unquantized(exchanged(ops.Less)),
	"GREATER_EQUAL": unquantized(exchanged(ops.LessOrEqual)),
	"LOGICAL_NOT":   logicalNot,
	"LOGICAL_AND":   logicalAnd,
	"LOGICAL_OR":    logicalOr,
	"SELECT":        selectRows,
	"SELECT_V2":     selectCells,

	"QUANTIZE":   quantize,
	"DEQUANTIZE": dequantize,
	"CAST":       cast,
}

// unquantized refuses codes, where we would not round them as TFLite does.
func unquantized(f formula) formula {
	return func(n *node) *graph.Value {
		for _, v := range n.operands() {
			if hasScale(v.Spec) {
				return n.fail("it is not supported on %v codes", v.DType)
			}
		}
		return f(n)
	}
}

package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// ruleOf returns nil for an operator that is not known.
func ruleOf(domain, op string) rule {
	mode, isMode := modes[op]
	switch {
	case domain == "com.microsoft":
		return microsoftRules[op]
	case qonnxRules[op] != nil: // Its domain has had several names.
		return qonnxRules[op]
	case !isStandard(domain):
		return nil
	case isMode:
		return direct(mode)
	case slices.Contains(uncomputedCurves, op):
		return uncomputed
	}
	return standardRules[op]
}

// modes has the operators that are one mode, and have no attributes.
var modes = map[string]ops.ElemwiseMode{
	"Abs": ops.Abs, "Neg": ops.Neg, "Sign": ops.Sign, "Floor": ops.Floor, "Ceil": ops.Ceil, "Round": ops.Round,
	"Exp": ops.Exp, "Log": ops.Log, "Sqrt": ops.Sqrt, "Erf": ops.Erf, "Sin": ops.Sin, "Cos": ops.Cos,
	"Relu": ops.ReLU, "Sigmoid": ops.Sigmoid, "Tanh": ops.Tanh, "HardSwish": ops.HSwish, "Softplus": ops.Softplus,
	"Mish": ops.Mish, "Where": ops.Where,
}

// uncomputedCurves have no mode. Shapes and receptive fields still pass through them.
var uncomputedCurves = []string{"Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh", "BitwiseNot"}

const local, global = false, true

var standardRules = map[string]rule{
	"Constant": constant, "ConstantOfShape": constantOfShape, "Range": rangeOf, "Shape": shapeOf, "Size": sizeOf,

	"Conv": conv, "ConvTranspose": convTranspose, "Gemm": gemm, "MatMul": matMul,
	"MaxPool": maxPool(local), "AveragePool": averagePool(local), "LpPool": lpPool(local),
	"GlobalMaxPool": maxPool(global), "GlobalAveragePool": averagePool(global), "GlobalLpPool": lpPool(global),

	"Add": dyadic(add), "Sub": dyadic(sub), "Mul": dyadic(mul), "Div": dyadic(div), "Pow": dyadic(power), "Mod": modulo,
	"Sum": variadic(ops.Add), "Min": variadic(ops.Min), "Max": variadic(ops.Max), "Mean": mean,
	"And": dyadic(and), "Or": dyadic(or), "Xor": dyadic(xor),
	"Equal": comparison(ops.Equal), "Less": comparison(ops.Less), "LessOrEqual": comparison(ops.LessOrEqual),
	"Greater": reversedComparison(ops.Less), "GreaterOrEqual": reversedComparison(ops.LessOrEqual),
	"Not":        func(c *call) value { return not(c.in[0]) },
	"IsNaN":      func(c *call) value { return xor(c.in[0], c.in[0]) },
	"IsInf":      isInfinite,
	"Reciprocal": func(c *call) value { return div(like(c.in[0], 1), c.in[0]) },
	"Identity":   func(c *call) value { return c.in[0] },
	"Dropout":    dropout, "Cast": cast, "CastLike": castLike,

	"Clip": clip, "LeakyRelu": leakyRelu, "PRelu": prelu, "Elu": elu, "Selu": selu, "Celu": celu, "Gelu": gelu,
	"HardSigmoid": hardSigmoid, "Swish": swish(1), "Softsign": softsign, "ThresholdedRelu": thresholdedRelu,
	"Shrink": shrink,

	"ReduceSum": reduce(ops.ReduceSum), "ReduceMean": reduce(ops.ReduceMean), "ReduceProd": reduce(ops.ReduceProd),
	"ReduceMax": reduce(ops.ReduceMax), "ReduceMin": reduce(ops.ReduceMin), "ReduceL1": reduce(ops.ReduceL1),
	"ReduceL2": reduce(ops.ReduceL2), "ReduceSumSquare": reduce(ops.ReduceSumSquare),
	"ReduceLogSum": reduceLogSum, "ReduceLogSumExp": reduce(ops.ReduceLogSumExp),
	"ArgMax": argExtreme(ops.ReduceArgMax), "ArgMin": argExtreme(ops.ReduceArgMin),
	"Softmax": softmax(false), "LogSoftmax": softmax(true), "Hardmax": hardmax,

	"BatchNormalization": batchNormalize, "InstanceNormalization": instanceNormalize, "LRN": localResponse,
	"GroupNormalization": groupNormalize, "LayerNormalization": layerNormalize, "RMSNormalization": rmsNormalize,
	"LpNormalization": lpNormalize, "MeanVarianceNormalization": meanVarianceNormalize,

	"Reshape": reshape, "Flatten": flatten, "Squeeze": squeeze, "Unsqueeze": unsqueeze, "Transpose": transpose,
	"Expand": expand, "Tile": tile, "DepthToSpace": depthToSpace, "SpaceToDepth": spaceToDepth,
	"Concat": concat, "Split": split, "Slice": slice, "Pad": pad, "CenterCropPad": centerCropPad,
	"Gather": gather, "GatherND": gatherND, "GatherElements": gatherElements, "ScatterND": scatterND,
	"Resize": resize, "Upsample": upsample,

	"QuantizeLinear": quantize, "DequantizeLinear": dequantize, "DynamicQuantizeLinear": dynamicQuantize,
	"QLinearConv": qlinearConv, "QLinearMatMul": qlinearMatMul,
	"ConvInteger": convInteger, "MatMulInteger": matMulInteger,
}

// microsoftRules has those that ONNX Runtime's quantizer and optimizer write.
var microsoftRules = map[string]rule{
	"QuantizeLinear": quantize, "DequantizeLinear": dequantize, "QLinearConv": qlinearConv, "QGemm": qgemm,
	"QLinearAdd": qlinear(ops.Add), "QLinearMul": qlinear(ops.Mul),
	"QLinearSigmoid": qlinear(ops.Sigmoid), "QLinearLeakyRelu": qlinear(ops.LeakyReLU),
	"QLinearAveragePool": qlinearAveragePool(local), "QLinearGlobalAveragePool": qlinearAveragePool(global),
	"QLinearReduceMean": qlinearReduceMean, "QLinearSoftmax": qlinearSoftmax,
	"QLinearConcat": qlinearConcat, "QLinearWhere": qlinearWhere,
	"DynamicQuantizeMatMul": dynamicQuantizeMatMul, "MatMulIntegerToFloat": matMulIntegerToFloat,
	"FusedConv": fusedConv, "FusedGemm": fusedGemm, "FusedMatMul": fusedMatMul,
	"Gelu": direct(ops.GELU), "BiasGelu": biased(ops.GELU), "FastGelu": biased(ops.GELUTanh), "QuickGelu": swish(1.702),
}

var qonnxRules = map[string]rule{"Quant": quant, "IntQuant": quant, "BipolarQuant": bipolarQuant}

package tflite

// The slots of the schema's tables.
const (
	modelOperatorCodes, modelSubgraphs, modelDescription, modelBuffers = 1, 2, 3, 4

	graphTensors, graphInputs, graphOutputs, graphOperators = 0, 1, 2, 3

	tensorShape, tensorType, tensorBuffer, tensorName   = 0, 1, 2, 3
	tensorQuantization, tensorSparsity, tensorSignature = 4, 6, 7

	quantizationScale, quantizationZeroPoint, quantizationDimension = 2, 3, 6

	bufferData, bufferOffset, bufferSize = 0, 1, 2

	codeDeprecated, codeCustom, codeBuiltin = 0, 1, 3

	operatorCode, operatorInputs, operatorOutputs, operatorOptionsType, operatorOptions = 0, 1, 2, 3, 4
)

// The slots of the operators' options.
const (
	// All convolutions and pools start alike. A convolution's dilation follows its activation.
	windowPadding, windowStride                           = 0, 1
	convActivation, depthwiseActivation, conv3DActivation = 3, 4, 4
	poolWindow, poolActivation                            = 3, 5

	denseActivation, denseFormat, denseKeepDims, denseAsymmetric = 0, 1, 2, 3
	matMulAdjointX, matMulAdjointY, matMulAsymmetric             = 0, 1, 2

	// half_pixel_centers follows align_corners.
	bilinearAlignCorners, nearestAlignCorners = 2, 0

	responseRadius, responseBias, responseAlpha, responseBeta = 0, 1, 2, 3

	sliceBeginMask, sliceEndMask, sliceEllipsisMask, sliceNewAxisMask, sliceShrinkMask, sliceOffset = 0, 1, 2, 3, 4, 5

	concatenationAxis, concatenationActivation, gatherAxis, gatherBatchDims, packAxis = 0, 1, 0, 1, 1

	arithmeticActivation, leakyAlpha, geluApproximate, softmaxBeta, l2Activation = 0, 0, 0, 0, 0
	reducerKeepDims, mirrorMode, blockSize, reshapeNewShape, squeezeDims         = 0, 0, 0, 0, 0
)

// optionsTypes has the member of the BuiltinOptions union that holds an operator's options.
var optionsTypes = map[string]int{
	"CONV_2D": 1, "DEPTHWISE_CONV_2D": 2, "AVERAGE_POOL_2D": 5, "MAX_POOL_2D": 5, "L2_POOL_2D": 5,
	"FULLY_CONNECTED": 8, "SOFTMAX": 9, "CONCATENATION": 10, "ADD": 11, "L2_NORMALIZATION": 12,
	"LOCAL_RESPONSE_NORMALIZATION": 13, "RESIZE_BILINEAR": 15, "RESHAPE": 17, "SPACE_TO_DEPTH": 19, "MUL": 21,
	"GATHER": 23, "MEAN": 27, "SUM": 27, "REDUCE_PROD": 27, "REDUCE_MAX": 27, "REDUCE_MIN": 27, "REDUCE_ANY": 27,
	"REDUCE_ALL": 27, "SUB": 28, "DIV": 29, "SQUEEZE": 30, "STRIDED_SLICE": 32, "TRANSPOSE_CONV": 49, "PACK": 59,
	"UNPACK": 64, "RESIZE_NEAREST_NEIGHBOR": 74, "LEAKY_RELU": 75, "MIRROR_PAD": 77, "DEPTH_TO_SPACE": 94,
	"BATCH_MATMUL": 101, "CONV_3D": 106, "CONV_3D_TRANSPOSE": 106, "GELU": 116,
}

// Values of TensorType.
const (
	typeFloat32 = 0
	typeFloat16 = 1
	typeInt32   = 2
	typeUint8   = 3
	typeInt64   = 4
	typeBool    = 6
	typeInt16   = 7
	typeInt8    = 9
	typeFloat64 = 10
)

// Values of Padding and MirrorPadMode.
const (
	paddingSame, paddingValid      = 0, 1
	mirrorReflect, mirrorSymmetric = 0, 1
)

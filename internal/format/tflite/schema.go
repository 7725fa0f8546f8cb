package tflite

// The slots of the schema's tables. A pair is a width followed by a height.
const (
	modelOperatorCodes, modelSubgraphs, modelDescription, modelBuffers = 1, 2, 3, 4

	graphTensors, graphInputs, graphOperators = 0, 1, 3

	tensorShape, tensorType, tensorBuffer, tensorName   = 0, 1, 2, 3
	tensorQuantization, tensorSparsity, tensorSignature = 4, 6, 7

	quantizationScale, quantizationZeroPoint, quantizationDimension = 2, 3, 6

	bufferData, bufferOffset, bufferSize = 0, 1, 2

	codeDeprecated, codeCustom, codeBuiltin = 0, 1, 3

	operatorCode, operatorInputs, operatorOutputs, operatorOptionsType, operatorOptions = 0, 1, 2, 3, 4

	// The options of all convolutions and pools start alike.
	windowPadding, windowStride            = 0, 1
	convActivation, convDilation           = 3, 4
	depthwiseActivation, depthwiseDilation = 4, 5
	transposeActivation                    = 3
	poolWindow, poolActivation             = 3, 5

	// half_pixel_centers follows align_corners.
	bilinearAlignCorners, nearestAlignCorners = 2, 0

	arithmeticActivation, concatenationAxis, reducerKeepDims, mirrorMode = 0, 0, 0, 0
	blockSize, reshapeNewShape, squeezeDims, denseKeepDims               = 0, 0, 0, 2
)

// optionsTypes has the member of the BuiltinOptions union that holds an operator's options.
var optionsTypes = map[string]int{
	"CONV_2D": 1, "DEPTHWISE_CONV_2D": 2, "AVERAGE_POOL_2D": 5, "MAX_POOL_2D": 5, "L2_POOL_2D": 5,
	"FULLY_CONNECTED": 8, "CONCATENATION": 10, "ADD": 11, "RESIZE_BILINEAR": 15, "RESHAPE": 17,
	"SPACE_TO_DEPTH": 19, "MUL": 21, "MEAN": 27, "SUB": 28, "DIV": 29, "SQUEEZE": 30,
	"TRANSPOSE_CONV": 49, "RESIZE_NEAREST_NEIGHBOR": 74, "MIRROR_PAD": 77, "DEPTH_TO_SPACE": 94,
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

// Values of Padding, MirrorPadMode and ActivationFunctionType.
const (
	paddingSame, paddingValid        = 0, 1
	mirrorReflect, mirrorSymmetric   = 0, 1
	fusedNone, fusedReLU, fusedReLU6 = 0, 1, 3
)

var fusedNames = []string{"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"}

package cli

import (
	"strings"
	"testing"
)

func TestDiagnose(t *testing.T) {
	const layer = "diagnose conv2d --input [1,2,3,4,5,6] --kernel [1,10,100] --padding 0x1 "
	expect(t, layer+"--got [210,321,432,543,654,65]", "", 0, "match")
	expect(t, layer+"--got [210.1,321,432,543,654,65] --precision float16", "", 0, "match")
	expect(t, layer+"--got [12,123,234,345,456,560]", "", 1, "kernel_flip")
	expect(t, layer+"--got [210,321,432,543,7,65] --json", "", 1, `"verdict":"unexplained"`)
	expect(t, layer, "", 2, "--got")
	// With an int8 input, the uint8 kernel is the instruction's unsigned operand.
	expect(t, "diagnose conv2d --input [[[127,1,2,3,4]],[[127,1,1,1,1]]] --dtype int8 --kernel [[[[255]],[[255]]]] "+
		"--kernel-dtype uint8"+
		" --got [32767,510,765,1020,1275]", "", 1, "saturation")
}

func TestThePortedExampleIsExplained(t *testing.T) {
	expect(t, "diagnose ../../examples/cases/ported.json", "", 1, "padding_split")
}

// The right output is PyTorch's, in bfloat16.
func TestNarrowPrecisionsHideNoFault(t *testing.T) {
	t.Chdir("testdata/precision")
	const large = "diagnose conv2d --input large_x.npy --kernel large_w.npy --precision float16 --got "
	expect(t, large+"large_nan.npy", "", 1, "144 of 144 cells differ")
	expect(t, large+"large_zeros.npy", "", 1, "144 of 144 cells differ")

	const mid = "diagnose conv2d --input mid_x.npy --kernel mid_w.npy --bias mid_b.npy --padding 1 --got "
	expect(t, mid+"mid_gain.npy --precision bfloat16", "", 1, "the errors follow the output")
	expect(t, mid+"mid_no_bias.npy --precision bfloat16", "", 1, "the bias is dropped")
	expect(t, mid+"mid_dropped_channel.npy --precision bfloat16", "", 1, "more than rounding produces")
	expect(t, mid+"mid_right_bfloat16.npy --precision bfloat16", "", 0, "might not show")
	expect(t, mid+"mid_right_bfloat16.npy", "", 1, "it would match with --precision bfloat16")
}

// The dumps are from ONNX Runtime 1.24 and TFLite 2.19.
func TestTheRuntimesOwnWaysAreNamed(t *testing.T) {
	t.Chdir("testdata/runtimes")
	for model, cause := range map[string]string{
		"ceil.onnx":              "overhang included, as in ONNX Runtime up to opset 18",
		"avg_pads19.onnx":        "0 and not 1, as in ONNX Runtime from opset 19",
		"pool_same_dilated.onnx": "which becomes [[0,0],[1,1]], as in ONNX Runtime's pools",
		"pool_same_unread.onnx":  "window: the windows start at row 0 and column 1",
		"xnnpack.tflite": "by single rounding with a float64 multiplier, not double rounding with a float64 " +
			"multiplier; float rounding",
	} {
		name, _, _ := strings.Cut(model, ".")
		expect(t, "diagnose "+model+" --got "+name+".npz --out "+t.TempDir(), "", 1, cause)
	}
}

func TestEveryPaddingModeThatFitsIsNamed(t *testing.T) {
	expect(t, "diagnose pad --input [1,2,3] --padding 1 --got [1,1,2,3,3]", "",
		1, "symmetric, not constant; edge fits as well")
}

func TestNothingCheckedIsNoMatch(t *testing.T) {
	expect(t, "diagnose elemwise --mode mul --a [300.5] --b [300] --got [inf] --precision float16", "",
		1, "could not be checked")
}

func TestASoftmaxAlongABatchOfOneIsNamed(t *testing.T) {
	const line = "diagnose softmax --input [[1,2,3,5]] --got "
	expect(t, line+"[[1,1,1,1]]", "", 1, "along axis 0, not 1")
	expect(t, line+"[[0.25,0.25,0.25,0.25]]", "", 1, "unexplained")
}

package cli

import "testing"

// The cases favour the cells in which TFLite's arithmetic and ONNX's part.
func TestCodesAreThoseOfTFLiteAndONNXRuntime(t *testing.T) {
	for _, flags := range []string{"", "--isa generic"} {
		expect(t, "check testdata/codes.jsonl "+flags, "", 0, "45 passed, 0 failed")
	}
}

func TestOnlyACodeNearATieMayDiffer(t *testing.T) {
	// The sums are 2.5 and 2 steps.
	const sum = "diagnose elemwise --a [3,2] --b [2,2] --dtype int8 --a-scale 0.5 --b-scale 0.5 " +
		"--a-zero-point 0 --b-zero-point 0 --output-scale 1 --rounding "
	expect(t, sum+"float --got [2,2]", "", 0, "all 2 cells agree")
	expect(t, sum+"float --got [3,2]", "", 0, "all 2 cells agree")
	expect(t, sum+"float --got [4,2]", "", 1, "got 4, want 2 ± 1")
	expect(t, sum+"float --got [2,3]", "", 1, "got 3, want 2")
	expect(t, sum+"double --got [2,2]", "", 1, "rounding")
	expect(t, "diagnose quantize --input [0.5,1.5,2.5] --output-scale 1 --got [0,2,2]", "", 1, "--rounding float")
	expect(t, "diagnose cast --input [1e10] --to int32 --got [7]", "", 1, "could not be checked")
}

func TestNewModesFromFlags(t *testing.T) {
	for line, want := range map[string]string{
		"elemwise --a [-4,2] --alpha 0.25 --mode leaky_relu":          "[-1,2]",
		"elemwise --a [-5,0,5] --mode hard_sigmoid":                   "[0,0.5,1]",
		"elemwise --a [-7,7] --b [3,-3] --mode mod --dtype int32":     "[2,-2]",
		"elemwise --a [-7,7] --b [3,-3] --mode rem":                   "[-1,1]",
		"elemwise --a [1,9] --b [2,9] --mode mean --activation relu6": "[1.5,6]",
		"elemwise --a [1,2,3] --b [2] --mode less_or_equal":           `"bool"`,
		"elemwise --a [0.5,1.5,-2.5] --mode round":                    "[0,2,-2]",
		"softmax --input [5] --log":                                   "[0]",
		"cast --input [2049,2051,65520,1e-8] --to float32 --half":     `[2048,2052,"inf",0]`,
		"cast --input [300,-1] --dtype int32 --to uint8":              "[44,255]",
		"quantize --input [[1,2],[1,2]] --output-scale 0.5,0.25":      "[2,4,4,8]",
	} {
		expect(t, "run --json "+line, "", 0, want)
	}
}

package cli

import "testing"

func TestTensorsTakeTheTypesThatWork(t *testing.T) {
	const same = "../format/tensorio/testdata/same/"
	for line, want := range map[string]string{
		"conv2d --input " + same + "float32.npy --kernel " +
			same + "float64.npy": `"float64","shape":[1,1,1,1]`,
		"conv2d --input [1,2;3,4] --kernel [[1,1]] --bias " +
			"0.5": `"float32","shape":[1,1,2,1],"data":[3.5,7.5]`,
		"conv2d --input 8 --kernel 3,3 --padding SAME --pad-mode " +
			"Replicate": `"shape":[1,1,8,8]`,
		"conv2d --input [[[1]],[[2]]] --kernel identity --padding " +
			"1": `"shape":[1,2,1,1],"data":[1,2]`,
		"depthwise_conv2d --input [[[1,2]]] --kernel identity --padding 1 --layout " +
			"NHWC": `"shape":[1,1,1,2],"data":[1,2]`,
		"conv2d --input [[1,2,200]] --kernel sobel_x --padding 1x0 --dtype " +
			"uint8": `"int32","shape":[1,1,1,1],"data":[398]`,
		"conv2d --input [200] --kernel [-1] --input-scale 1 --kernel-scale 1 --output-scale 2 --output-zero-point " +
			"128": `"data":[28]`,
		"elemwise --mode where --a [0,1] --b 0.5 --c " +
			"-1": `"data":[-1,0.5]`,
		"pad --input [16777217]": `"float64","shape":[1],"data":[16777217]`,
	} {
		expect(t, "run --json "+line, "", 0, want)
	}
	conv := func(input, kernel string) string {
		return `{"op":"conv2d","inputs":{"input":{"dtype":"` + input + `","shape":[1,1],"data":[2]},"kernel":{"dtype":"` +
			kernel + `","shape":[1,1],"data":[3]}}}`
	}
	expect(t, "run - --json", conv("int64", "int64"), 0, `"float32","shape":[1,1,1,1],"data":[6]`)
	expect(t, "run - --json", conv("float32", "int64"), 0, `"float32","shape":[1,1,1,1],"data":[6]`)
	expect(t, "run - --json", conv("uint8", "float32"), 2, "is uint8 and kernel is float32")
}

func TestInputRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"conv2d --input 1x8x8x3 --kernel 4x3x3x3":       "(input 1x8x8x3 as nchw, kernel 4x3x3x3 as oihw); layout nhwc",
		"conv2d --input 8 --kernel sobel":               `did you mean "sobel_x"?`,
		"conv2d --input 8 --kernel 3 --padding 0,1,0,1": "[[0,1],[0,1]] for NumPy's",
		"pad --input 99999x99999x99999":                 "--max-elements",
		"pad --input 3x3 --padding 100000":              "--max-elements",
		"conv2d --input 8 --kernel 3 --max-work 100":    "--max-work",
		"pad --input \x1b[2J.npy":                       `\x1b`,
	} {
		expect(t, "run "+line, "", 2, want)
	}
}

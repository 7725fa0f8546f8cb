package cli

import "testing"

func TestTheFrameworksNamesLeadToOurs(t *testing.T) {
	for line, want := range map[string]string{
		"run maxpool1d --input 4":    `did you mean "max_pool1d"?`,
		"run LayerNorm":              `did you mean "normalize --kind layer"?`,
		"leakyrelu":                  `did you mean "elemwise --mode leaky_relu"?`,
		"explain mean":               `did you mean "elemwise --mode mean" or "reduce --mode mean"?`,
		"run reduce --dim 1":         `did you mean "axes"?`,
		"run max_pool1d --kernel 2":  `did you mean "window"?`,
		"run quantize --scale 0.5":   `did you mean "output-scale"?`,
		"run dequantize --scale 0.5": `did you mean "input-scale"?`,
	} {
		expect(t, line, "", 2, want)
	}
}

func TestLayoutsMayNameTheirAxes(t *testing.T) {
	expect(t, "run conv1d --input 1x8x2 --kernel 3x2x4 --layout nwc --kernel-layout wio", "", 0, "1x6x4")
	expect(t, "run conv3d --input 1x4x4x4x2 --kernel 5x2x3x3x3 --layout NDHWC --kernel-layout oidhw", "", 0, "1x2x2x2x5")
}

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportDrawsARunningNetwork(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.svg")
	for arguments, want := range map[string]string{
		"edgenet --layer nearby --at 0,2,5,6":                                 "rows 3-7, columns 4-8",
		"edgenet --view padding --pad-mode wrap":                              "wrap padding in every convolution",
		"edgenet --view difference --at 0,0":                                  "reflect padding has",
		"testdata/models/keras_int8.tflite --input sample":                    "from the code",
		"testdata/models/mobile.onnx --input sample --std 255 --layer output": "largest:",
	} {
		expect(t, "export "+arguments+" -o "+path, "", 0, "")
		if figure, _ := os.ReadFile(path); !strings.Contains(string(figure), want) {
			t.Errorf("%s: the figure lacks %q", arguments, want)
		}
	}
}

func TestARunningNetworkRefusesWhatItCannotUse(t *testing.T) {
	export := "export -o " + filepath.Join(t.TempDir(), "figure.png") + " "
	for line, want := range map[string]string{
		export + "edgenet --layer corner":                                   "corners",
		export + "edgenet --view matrix":                                    "maps, difference and padding",
		export + "edgenet --pad-mode constant":                              "has zero padding already",
		export + "edgenet --at 99,0":                                        "is no cell of edges",
		export + "edgenet --input 1x2x8x8":                                  "takes a picture or one plane",
		export + "testdata/models/conv.onnx --input [1,2,3] --view padding": "no convolution of this model pads",
		export + "testdata/models/conv.onnx --std 2":                        "--input, which is missing",
		export + "../../examples/cases/ported.json --input sample":          "for a model",
		"edgenet --got dump.npz":                                            "has no port",
		"testdata/models/conv.onnx --std 2":                                 "--input, which is missing",
		"testdata/models/conv.onnx --map pairs.txt":                         "--got, which is missing",
		"../../examples/cases/ported.json --input sample":                   "for a model",
		"--input sample":                                                    "for a model",
	} {
		expect(t, line, "", statusBadInput, want)
	}
}

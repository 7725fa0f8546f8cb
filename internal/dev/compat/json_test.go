package compat

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// opaque are the keys whose own keys are not pinned: they are names that may change, or those of a case file.
var opaque = []string{"kernels", "properties", "declined_reasons", "case"}

// keysOf lists the keys of a JSON value, and those within them.
func keysOf(prefix string, value any) (keys []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = append(keys, keysOf(prefix, item)...)
		}
	case map[string]any:
		for key, item := range value {
			keys = append(keys, prefix+key)
			if !slices.Contains(opaque, key) {
				keys = append(keys, keysOf(prefix+key+".", item)...)
			}
		}
	}
	return keys
}

func TestJSONKeys(t *testing.T) {
	t.Chdir(t.TempDir()) // Failures are saved there.
	paths := strings.NewReplacer(
		"V1", root+"/api/v1", "DATA", root+"/internal/cli/testdata", "PORT", root+"/examples/port")
	var keys []string
	for _, line := range []string{
		"run V1/conv2d_quantized.json", "run absent.json", "run DATA/models/mobile.onnx --input sample",
		"explain V1/conv2d.json --at 0,0", "explain absent.json",
		"explain elemwise --a 2x3x4x4 --b 3x1x1 --mode add --at 0,0",
		"check V1/conv2d.json",
		"bench V1/conv2d.json --duration 0", "bench absent.json", "bench DATA/models/mobile.onnx --layers --duration 0",
		"diagnose conv2d --input [1,2,3,4,5,6] --kernel [1,10,100] --padding 0x1 --got [12,123,234,345,456,560]",
		"diagnose absent.json", "diagnose PORT/model.onnx --got PORT/dump.npz",
		"diagnose DATA/exports/upsize.onnx --got DATA/exports/upsize.npz",
		"field vgg16", "field resnet18", "field Sequential((0):Conv2d(1,4,kernel_size=(3,3)))",
		"field DATA/exports/se_expand.onnx", "field DATA/exports/dynq.onnx",
		"verify --cases 5 --seed 1 --op pad", "verify --cases 1 --seed 1 --op pad --target exit",
	} {
		args := strings.Fields(line + " --json")
		for i := range args {
			args[i] = paths.Replace(args[i])
		}
		for printed := range strings.Lines(run(t, args...)) {
			var value any
			if err := json.Unmarshal([]byte(printed), &value); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			keys = append(keys, keysOf(args[0]+": ", value)...)
		}
	}
	requireListed(t, "json.txt", keys)
}

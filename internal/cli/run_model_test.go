package cli

import (
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const exported = "testdata/exports/"

// What run gives with --all is a dump in which diagnose finds every layer, and no fault.
func TestRunWritesADumpThatMatches(t *testing.T) {
	for _, name := range []string{
		"se_expand.onnx", "qop.onnx", "half.onnx", "dynq.onnx", "net_i8.tflite", "conv1d.tflite",
	} {
		model, dump := exported+name, filepath.Join(t.TempDir(), "all.npz")
		input := strings.TrimSuffix(model, filepath.Ext(model)) + ".npz"
		for _, impl := range []string{"fast", "ref"} {
			expect(t, "run "+model+" --input "+input+" --all --impl "+impl+" -o "+dump, "", 0, "tensors to")
			expect(t, "diagnose "+model+" --strict --got "+dump, "", 0, "All of them match.")
		}
	}
}

func TestRunFitsItsInput(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 5, 4))
	for i := range 20 {
		picture.Set(i%5, i/5, color.RGBA{uint8(10 * i), 100, 200, 255})
	}
	photo := filepath.Join(t.TempDir(), "photo.png")
	f, err := os.Create(photo)
	if err == nil {
		err = png.Encode(f, picture)
	}
	if err != nil || f.Close() != nil {
		t.Fatal(err)
	}
	const onnx = "run testdata/models/mobile.onnx"
	const codes = "run testdata/models/keras_int8.tflite"
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{onnx, 2, `needs its input "input", of float32 1x3x`},
		{onnx + " --input " + photo, 0, "resized the picture from 4x5 to"},
		{onnx + " --input sample", 0, "pixels run from 0 to 255"},
		{onnx + " --all --json --mean 0,100,100 --std 2 --input " + photo, 0, `50,50]}`},
		{onnx + " --mean 1,2 --input " + photo, 2, "has 3 channels, so --mean and --std take one number or 3, not 2"},
		{onnx + " --input input=2x3x18x18", 0, "float32 2x"},
		{onnx + " --input y=2x3x18x18", 2, `has no input "y"`},
		{onnx + " --input 1x5x9x9", 2, `is 1x5x9x9, but the model needs 1x3x`},
		{onnx + " --input 7x7", 2, `is 7x7, but the model needs 1x3x`},
		{onnx + " --input sample --input sample", 2, "was given two"},
		{onnx + " --input sample --all -o y.npy", 2, "give a name that ends in .npz"},
		{onnx + " --input sample --impl slow", 2, "must be fast or ref"},
		{onnx + " --input sample --max-memory 1kB", 2, "raise it with --max-memory"},
		{onnx + " --input 1x3x18x18 --max-memory 1kB --impl ref", 2, `": takes the network to`},
		{onnx + " --input sample --input-shape 1x3x15000x15000", 2, `the input "input": takes the network to`},
		{onnx + " --input sample --max-memory lots", 2, "must be a positive size"},
		{onnx + " --input 18x18x3", 0, "moved its channels, from 1x18x18x3 to the model's 1x3x18x18"},
		{onnx + " --input 1x3x18x18", 0, "largest: ["},
		{codes + " --all --json --input " + photo, 0, "-28,72]}"},
		{codes + " --std 255 --input " + photo, 0, "quantized its values"},
	} {
		expect(t, c.line, "", c.status, c.want)
	}
}

func TestBenchTimesAModelAndItsSteps(t *testing.T) {
	const line = "bench " + exported + "net_i8.tflite --duration 0"
	expect(t, line+" --layers", "", 0, "ms a run")
	stdout, stderr, _ := command(t, line+" --layers --json", "")
	var got struct {
		Name   string
		Ns     int64
		Layers []struct{ Name, Op string }
	}
	err := json.Unmarshal([]byte(stdout), &got)
	if err != nil || got.Name != "net_i8.tflite" || got.Ns < 1 || len(got.Layers) == 0 || got.Layers[0].Op != "quantize" {
		t.Errorf("got %s%s, %v", stdout, stderr, err)
	}
}

func TestACutTFLiteFileNamesANodeIfItCan(t *testing.T) {
	content, err := os.ReadFile(exported + "net_i8.tflite")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cut.tflite")
	for length, want := range map[int]string{
		len(content) - 2000: `" has lost an input`, 1000: "no node can be named from what is left",
	} {
		if err := os.WriteFile(path, content[:length], 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, "bench "+path, "", 2, want)
	}
}

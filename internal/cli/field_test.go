package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestField(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("foreign.onnx", []byte("not a model at all"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, "field vgg16 --json", "", 0, `"size":[212,212],"stride":[32,32],"padding":[90,90]`)
	expect(t, "field 8x8 conv3 same, tconv2 s2 -o up.json", "", 0, "0.5")
	expect(t, "field up.json --json", "", 0, `"stride":[0.5,0.5]`)
	expect(t, "field 8 conv3 -o my.stack", "", 0, "conv1")
	expect(t, "field my.stack", "", 0, "6x6x1")
	expect(t, "field vgg16", "", 0, "14,714,688  without the classifier")
	expect(t, "field 8 conv1 as a, conv1 from input, add a", "", 0, "add1 (of conv2 and conv1)")
	expect(t, "field 8 relu, conv1 from input --json", "", 0, `"from":["input"]`)
	expect(t, "field 4x4 conv9", "", 2, "layer 1 (conv9)")
	expect(t, "field cnov3", "", 2, `preset; did you mean "conv"?`)
	expect(t, "field 汞翠酚领汞翠酚领", "", 2, "preset; choose from")
	expect(t, "field foreign.onnx", "", 2, "foreign.onnx: ")
	expect(t, "field foreign.onnx --input-shape 1x0", "", 2, "positive lengths")
	expect(t, "explain foreign.onnx", "", 2, "is a model")
	expect(t, "diagnose foreign.onnx", "", 2, "--got is missing")
}

func TestFieldOfAPrintout(t *testing.T) {
	const printout = "Sequential(\n  (0): Conv2d(1, 2, kernel_size=(3, 3), stride=(1, 1))\n  (1): MaxPool2d(2)\n)"
	expect(t, "field - --json", printout, 0, `"parameters":20,"assumed":["The input is taken to be 224x224`)
	expect(t, "field - --input-shape 1x1x10x10", printout, 0, "4x4x2")
	expect(t, "field vgg16 --input-shape 1x3x64x64", "", 2, "for models and printouts")
	expect(t, "field testdata/models/conv.onnx --json", "", 0, `"parameters":`)
}

func TestFieldsAsFigures(t *testing.T) {
	dir := t.TempDir()
	for command, want := range map[string]string{
		"field 9,conv3,x2": "Side = 1",
		"export lenet --view trace --layer conv2 --at 0,0": "14×14",
		"export 5,conv3 --view uses":                       "9 paths",
		"export testdata/models/pad1.onnx --view padding":  "Padding has touched",
	} {
		path := filepath.Join(dir, "figure.svg")
		expect(t, command+" -o "+path, "", 0, "")
		if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s: the figure lacks %q; error %v", command, want, err)
		}
	}
	to := " -o " + filepath.Join(dir, "refused.png")
	for text, want := range map[string]string{
		`{"input": 8, "layers": ["cnov3"]}`:         `did you mean "conv"?`,
		"// small\n" + `{"input": 8, "layers": []}`: "not valid JSON",
	} {
		path := filepath.Join(dir, "stack.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, "export "+path+to, "", 2, want)
	}
	expect(t, "field lenet"+to+".jpg", "", 2, "must end in .json for a stack")
	expect(t, "export lenet --view matrix"+to, "", 2, "can be drawn as: field, trace")
	expect(t, "export lenet --at 9,9"+to, "", 2, "which is 5x5")
	expect(t, "export lenet --layer conv9"+to, "", 2, "has no layer")
}

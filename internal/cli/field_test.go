package cli

import (
	"os"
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
	expect(t, "field 4x4 conv9", "", 2, "layer 1 (conv9)")
	expect(t, "field cnov3", "", 2, `preset; did you mean "conv"?`)
	expect(t, "field 汞翠酚领汞翠酚领", "", 2, "preset; choose from")
	expect(t, "field foreign.onnx", "", 2, "foreign.onnx: ")
	expect(t, "field foreign.onnx --input-shape 1x0", "", 2, "positive lengths")
	expect(t, "explain foreign.onnx", "", 2, "is a model")
	expect(t, "diagnose foreign.onnx", "", 2, "--got is missing")
}

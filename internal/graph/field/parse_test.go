package field

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

var spellings = map[string]string{
	"224x224x3 conv3 s2 same f32, pool2 s2, tconv4 s2 p1": "224x224x3 conv3 s2 same f32, maxpool2 s2, tconv4 s2 p1",
	"32 Conv2D(k=3, stride = 2, padding=same) -> avg 2×3": "32x32x1 conv3 s2 same, avgpool2x3",
	"8x9 dw 3x3 dilation 2 pad same x3; pool3 ceil p0:1":  "8x9x1 dwconv3 d2 same x3, maxpool3 p0:1 ceil",
	"conv1 g3 f6 p1:2x3 deconv2 s2 op1x0":                 "224x224x3 conv1 p1:2x3 f6 g3, tconv2 s2 op1x0",
	"8 conv3 ReLU as conv1, Dropout(p=0.5), upsample 2 bilinear, cat conv1 crop, fc 10": "8x8x1 conv3, relu as conv1, " +
		"dropout 0.5, up2 bilinear, concat conv1 crop, dense10",
	"conv3-64 + ReLU, conv 3 filters 8, Conv 5x5, 16 filters, upsample 2x, up x3, FC-4096": "224x224x3 conv3 f64, relu, " +
		"conv3 f8, conv5 f16, up2, up3, dense4096",
	"conv3 from input as a x3": "224x224x3 conv3 from input, conv3, conv3 as a",
	"5x5":                      "5x5x1",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		if s, err := Parse(text); err != nil || s.String() != want {
			t.Errorf("%q: got %q, %v; want %q", text, s, err, want)
		}
	}
	if _, err := ParseLayer("conv3 x2"); err == nil {
		t.Error("ParseLayer took two layers")
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "empty",
		"0x4 conv3":                   `"0x4": the input`,
		"cnov3":                       `"cnov3" is not an operator`,
		"conv":                        "needs a window",
		"conv3 s0":                    `"s0" after "conv3": stride needs a whole number between 1`,
		"conv3 strid=2":               "stride",
		"conv3 same p1":               "already has its padding",
		"pool2 f8":                    "maxpool has no filters",
		"conv3 x9999":                 "at most 1,024 layers",
		"conv3, add":                  "needs the name of an earlier output",
		"conv3 same as skip, add skp": `did you mean "skip"?`,
		"conv3, skip":                 "names an output and then joins it",
		"nn.Conv2d(3, 8, 3)":          "looks like Python",
		"conv1 from a":                "has no input",
		"conv3, add input":            `"add input crop" cuts it`,
		"conv1 f8, add input":         "the same 8 channels",
		"flatten, conv3":              "has been flattened",
		"dense":                       "number of outputs",
		"relu s2":                     "relu has no stride",
		"up2 align_corners":           "needs bilinear",
		"dropout 2":                   "between 0 and 1",
		"4 conv3, conv3":              "layer 2 (conv3) on 2x2x1: window spans 3 cells",
		"conv3 g2":                    "groups 2 must",
		"dw3 f4":                      "multiple of the 3",
		"tconv2000":                   "window 2000x2000",
		"tconv1 s99 x3":               "layer 2",
		"8 tconv3 s2 op2":             "output_padding 2",
		"999999 conv999 f9":           "multiply-adds",
	} {
		s, err := Parse(text)
		if err == nil {
			_, err = s.Network()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const version1 = `{
  "version": 1,
  "name": "small",
  "input": [
    32,
    48
  ],
  "channels": 4,
  "layers": [
    "conv3x5 s2 d1x2 same f8 g2",
    "dwconv3 same_lower",
    "maxpool3 s2 p0:1x1 ceil",
    "avgpool2 full",
    "tconv4 s2 p1 op1"
  ]
}
`

func TestFileVersion1(t *testing.T) {
	want, err := Parse("32x48x4 conv3x5 s2 d1x2 same f8 g2, dw3 same_lower, " +
		"pool3 s2 p0:1x1 ceil, avg2 full, tconv4 s2 p1 op1")
	if err != nil {
		t.Fatal(err)
	}
	want.Name = "small"
	path := filepath.Join(t.TempDir(), "small.json")
	if err := WriteFile(path, want); err != nil {
		t.Fatal(err)
	}
	if WriteFile(path, Stack{}) == nil {
		t.Error("a stack without an input was written")
	}
	if text, err := os.ReadFile(path); string(text) != version1 {
		t.Errorf("wrote %s, %v", text, err)
	}
	if got, err := ReadFile(path, nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %v, %v", got, err)
	}
	for text, want := range map[string]string{
		`{"version":3,"new":1}`:            "version 3",
		`{"input":8}`:                      `"layers"`,
		`{"layers":[]}`:                    "input has 0",
		`{"input":8,"layer":[]}`:           "layers",
		`{"input":8,"layers":["conv3 s"]}`: "layers[0]",
	} {
		if _, err := decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatIsNewNeedsVersion2(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.json")
	for _, text := range []string{
		"conv3 nobias", "conv3 p1 reflect", "conv3 as a", "conv1 x257", "unet", "relu", cifarNet,
	} {
		want, err := Parse(text)
		if err == nil {
			err = WriteFile(path, want)
		}
		saved, _ := os.ReadFile(path)
		got, _ := ReadFile(path, nil)
		if err != nil || !strings.Contains(string(saved), `"version": 2`) || got.String() != want.String() ||
			!reflect.DeepEqual(got.Assumed, want.Assumed) {
			t.Errorf("%s was saved as %s, %v", text, saved, err)
		}
	}
}

func FuzzStack(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Add(version1)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			if s, err = decode([]byte(text)); err != nil {
				return
			}
		}
		again, err := Parse(s.String())
		if err != nil || again.Input != s.Input || again.Channels != s.Channels || again.String() != s.String() {
			t.Fatalf("%q became %q, %v", s, again, err)
		}
		if n, err := s.Network(); err == nil {
			_, _ = n.Planes(Uses, len(s.Layers), ops.HW{}, nil)
		}
	})
}

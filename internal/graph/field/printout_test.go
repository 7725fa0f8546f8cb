package field

import (
	"errors"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

const cifarNet = `Net(
  (conv1): Conv2d(3, 6, kernel_size=(5, 5), stride=(1, 1))
  (pool): MaxPool2d(kernel_size=2, stride=2, padding=0, dilation=1, ceil_mode=False)
  (conv2): Conv2d(6, 16, kernel_size=(5, 5), stride=(1, 1))
  (fc1): Linear(in_features=400, out_features=10, bias=True)
)`

// sequence writes the printout of a container, whose children are given as "name: module".
func sequence(class string, children ...string) string {
	text := class + "("
	for _, c := range children {
		text += "\n  (" + strings.Replace(c, ":", "):", 1)
	}
	return text + "\n)"
}

const (
	sameConv = "Conv2d(4, 4, kernel_size=(3, 3), stride=(1, 1), padding=(1, 1), bias=False)"
	norm     = "BatchNorm2d(4, eps=1e-05, momentum=0.1, affine=True, track_running_stats=True)"
)

// printouts gives the line that each stands for, and some of what must be said to be assumed.
var printouts = map[string][2]string{
	cifarNet: {
		"32x32x3 conv5 f6, maxpool2 s2, conv5 f16, maxpool2 s2, dense10", "pool (MaxPool2d) follows conv1 and conv2",
	},
	sequence("Net", "conv1: Conv2d(1, 32, kernel_size=(3, 3), stride=(1, 1))",
		"conv2: Conv2d(32, 64, kernel_size=(3, 3), stride=(1, 1))",
		"fc: Linear(in_features=9216, out_features=10, bias=False)",
	): {"28x28x1 conv3 f32, conv3 f64, maxpool2 s2, dense10 nobias", "not printed, follows conv2"},
	">>> print(model)\n" + sequence("Sequential", "0: MaxPool2d(kernel_size=(2, 3))", "1: ReflectionPad2d((1, 2, 3, 4))",
		"2: Upsample(scale_factor=(2.0, 3.0), mode='bilinear')", "3-4: 2 x GELU(approximate='none')",
	): {"224x224x3 maxpool2x3 s2x3, pad2d p3:4x1:2 reflect, up2x3 bilinear, gelu x2", "align_corners"},
	"8x8 " + sequence("ResNet", "0: "+sequence("BasicBlock", "conv1: "+sameConv, "bn1: "+norm, "relu: ReLU(inplace=True)",
		"conv2: "+sameConv, "bn2: "+norm, "downsample: "+sequence("Sequential", "0: "+sameConv)),
		"fc: Linear(in_features=4, out_features=2, bias=True)",
	): {
		"8x8x4 conv3 p1 f4 nobias, bn, relu, conv3 p1 f4 nobias, bn as y5, conv3 p1 f4 nobias from input, add y5, " +
			"relu, gap, dense2", "Those of BasicBlock",
	},
	sequence("Sequential", "0: "+sequence("InvertedResidual", "conv: "+sameConv)): {
		"224x224x4 conv3 p1 f4 nobias, add input", "taken to be 224x224",
	},
	sequence("UNet", "down: "+sameConv, "pool: MaxPool2d(2)", "up: Upsample(scale_factor=2.0, mode='nearest')",
		"out: Conv2d(8, 1, kernel_size=(1, 1), stride=(1, 1))",
	): {"224x224x4 conv3 p1 f4 nobias as y1, maxpool2 s2, up2, concat y1, conv1 f1", "output of down is taken to be"},
	sequence("UNet", "a: "+sameConv, "b: "+sameConv, "pool: MaxPool2d(2)", "c: "+sameConv,
		"up2: Upsample(scale_factor=2.0)", "d: Conv2d(8, 4, kernel_size=(1, 1))",
		"up1: Upsample(scale_factor=2.0)", "e: Conv2d(8, 1, kernel_size=(1, 1))",
	): {
		"224x224x4 conv3 p1 f4 nobias as y1, maxpool2 s2, conv3 p1 f4 nobias as y3, maxpool2 s2, conv3 p1 f4 nobias, " +
			"up2, concat y3, conv1 f4, up2, concat y1, conv1 f1", "pool (MaxPool2d) follows a and b",
	},
	sequence("Residual", "conv1: "+sameConv, "conv2: "+sameConv, "conv3: Conv2d(4, 4, kernel_size=(1, 1))",
		"bn1: "+norm, "bn2: "+norm,
	): {
		"224x224x4 conv3 p1 f4 nobias, bn, relu, conv3 p1 f4 nobias, bn as y5, conv1 f4 from input, add y5, relu",
		"Those of Residual",
	},
	sequence("Sequential", "0: LazyConv2d(0, 4, kernel_size=(5, 5))", "1: "+norm): {"224x224x3 conv5 f4, bn", "lazy"},
	sequence("Sequential", "0: ConvTranspose2d(100, 8, kernel_size=(4, 4))"):      {"1x1x100 tconv4 f8", "1x1x100"},
}

func TestPrintouts(t *testing.T) {
	for text, want := range printouts {
		oneLine := strings.Join(strings.Fields(strings.TrimPrefix(text, ">>> print(model)")), " ")
		for _, form := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "\ufeff" + text, oneLine} {
			s, err := Read(strings.NewReader(form), nil)
			if err != nil || s.String() != want[0] || !strings.Contains(strings.Join(s.Assumed, " "), want[1]) {
				t.Errorf("%s\ngot %v, assuming %q, error %v\nwant %q", form, s, s.Assumed, err, want)
			}
		}
	}
}

func TestAPrintoutThatCannotBeFollowedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		cifarNet[:len(cifarNet)-1]:                       "ends inside Net",
		cifarNet[len("Net(\n"):]:                         "first line",
		cifarNet + "\n" + cifarNet:                       "give one model",
		strings.Replace(cifarNet, "400", "401", 1):       "fc1 (Linear) takes 401 features",
		strings.Replace(cifarNet, "(6, 16", "(7, 16", 1): "conv2 (Conv2d) takes 7 channels",
		strings.Replace(cifarNet, "(pool)", "...", 1):    "left out",
		strings.Replace(cifarNet, "(pool):", "pool", 1):  "is not a module",
		sequence("Net", "a: LSTM(3, 4)"):                 "a (LSTM) is not a layer",
		sequence("Net", "a: Upsample(scale_factor=1.5)"): "whole number",
		sequence("Net", "0-99999: 100000 x ReLU()"):      "beyond what a stack can hold",
	} {
		if _, err := Parse(text); !errors.Is(err, errPrintout) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
	if _, err := ParseFor(cifarNet, ops.Shape{1, 3, 100, 100}); err == nil || !strings.Contains(err.Error(), "100x100") {
		t.Errorf("an input that does not fit gave %v", err)
	}
}

func FuzzPrintout(f *testing.F) {
	for text := range printouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parsePrintout(text, nil)
		if err != nil {
			return
		}
		again, err := Parse(s.String())
		if err == nil {
			_, err = again.Network()
		}
		if err != nil || again.String() != s.String() {
			t.Fatalf("%q became %q, %v", s, again, err)
		}
	})
}

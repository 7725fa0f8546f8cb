package onnx

import (
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph/model"
)

func fileOfSet(opset int, parts ...[]byte) []byte {
	return slices.Concat(unpacked(1, 3), nested(7, parts...), nested(8, unpacked(2, opset)))
}

func withFloat(name string, v float32) []byte {
	return nested(5, texts(1, name), nested(7, floatBytes(v)))
}

func TestOldOperatorSetsGiveTheirOwnValues(t *testing.T) {
	square, perChannel := input(1, 2, 1, 2), floats("w", []int{2}, 10, 20)
	for name, test := range map[string]struct {
		file []byte
		want []float64
	}{
		"paddings": {
			fileOfSet(1, input(2), op("Pad", "y", x, with("paddings", 1, 2), withFloat("value", 9))),
			[]float64{9, 1, 2, 9, 9},
		},
		"broadcast from an axis": {
			fileOfSet(6, square, perChannel, op("Add", "y", xw, with("broadcast", 1), with("axis", 1))),
			[]float64{11, 12, 23, 24},
		},
		"cast to a name": {
			fileOfSet(1, input(2), int64s("i", 3, 4), op("Cast", "w", from("i"), withText("to", "FLOAT")),
				op("Mul", "y", xw)),
			[]float64{3, 8},
		},
	} {
		l := lastLayer(t, test.file, "", model.Options{})
		if l.Case == nil {
			t.Fatalf("%s: %s", name, l.NoCase)
		}
		c, err := l.Case(ramp)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		wantOutput(t, name, c, test.want...)
	}

	c, err := lastLayer(t, fileOfSet(6, square, perChannel, op("PRelu", "y", xw)), "", model.Options{}).Case(ramp)
	if err != nil || c.Inputs[1].Spec().Shape.String() != "2x1x1" {
		t.Errorf("PRelu's slopes must lie along the channels: %v, %v", c.Inputs, err)
	}
	upsample := op("Upsample", "y", x, withFloat("height_scale", 2), withFloat("width_scale", 3))
	if l := lastLayer(t, fileOfSet(1, image, upsample), "", model.Options{}); l.Shape.String() != "1x4x16x24" {
		t.Errorf("Upsample gives %v: %s", l.Shape, l.Step.Why)
	}
}

func TestASettingThatIsMissingOrUnreadNeverPassesForItsDefault(t *testing.T) {
	for want, node := range map[string][]byte{
		"lacks its pads":         op("Pad", "y", x),
		"has no pads":            op("Pad", "y", x, with("pads")),
		"lacks its kernel_shape": op("MaxPool", "y", x),
		"lacks its blocksize":    op("DepthToSpace", "y", x),
		"lacks its axis":         op("Concat", "y", from("x", "x")),
		`"stride", which is not`: op("MaxPool", "y", x, pool2, with("stride", 2, 2)),
		"it must hold integers":  op("MaxPool", "y", x, pool2, withFloat("strides", 2)),
		"no type of ONNX's":      op("Cast", "y", x, withText("to", "REAL")),
		"in training mode":       op("BatchNormalization", "y", x, with("training_mode", 1)),
		"none may be 0":          slices.Concat(int64s("w", 0), op("Slice", "y", from("x", "w", "w", "w", "w"))),
	} {
		l := lastLayer(t, file(image, node), "", model.Options{})
		if l.Case != nil || !strings.Contains(l.Step.Why, want) {
			t.Errorf("the reason is %q, want %q", l.Step.Why, want)
		}
	}
}

package field

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func square(n int) ops.HW { return ops.HW{n, n} }

func figures(f Field, axis int) [3]float64 {
	return [3]float64{f.Size[axis], f.Stride[axis], f.Padding[axis]}
}

func network(t testing.TB, text string) *Network {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	n, err := s.Network()
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// The parameters are those that PyTorch counts for the same layers.
func TestPresets(t *testing.T) {
	published := map[string]struct {
		figures          [3]float64
		work, parameters float64
	}{
		"alexnet":      {[3]float64{195, 32, 64}, 0, 3_207_104},
		"vgg16":        {[3]float64{212, 32, 90}, 15_346_630_656, 14_714_688},
		"mobilenet_v1": {[3]float64{315, 32, 126}, 567_716_352, 3_196_032},
		"lenet":        {[3]float64{16, 4, 0}, 416_520, 61_706},
		"resnet18":     {[3]float64{435, 32, 217}, 1_814_073_344, 11_689_512},
		"unet":         {[3]float64{204, 1, 15}, 0, 31_030_658},
	}
	for _, s := range Presets() {
		n, want := network(t, s.Name), published[s.Name]
		if f := n.Levels[n.Deepest()].Field; figures(f, 0) != want.figures || figures(f, 1) != want.figures {
			t.Errorf("%s: got %+v, want %v", s.Name, f, want.figures)
		}
		if work, parameters := n.Totals(); want.work != 0 && work != want.work || parameters != want.parameters {
			t.Errorf("%s: %.0f multiply-adds and %.0f parameters, want %+v", s.Name, work, parameters, want)
		}
	}
}

func TestLastLayers(t *testing.T) {
	for text, want := range map[string]string{
		"8x8x4 conv3 same nobias, bn, relu, conv3 same, add input": "8x8x4 5 300",
		"8x8x4 conv1 as a, conv3 same f2 from input, cat a+input":  "8x8x10 3 94",
		"4 pool2 s2 x2, up2, conv3 same":                           "2x2x1 8 10",
		"8x8x8 conv3 same, pixel_shuffle2, prelu2":                 "16x16x2 3 586",
		"8x8x4 conv3 as a, gap, dense4, sigmoid, mul a":            "6x6x4 3* 168",
		"8x8x4 conv3 nobias, groupnorm2, layernorm noaffine":       "6x6x4 3* 152",
		"8x8x2 conv3, dense10, dropout 0.5, bn, softmax":           "10 8 788",
		"7x7 adaptive_avgpool6":                                    "6x6x1 2 0",
		"9x9 adaptive_avgpool7, conv1":                             "7x7x1 ? 2",
		"1048576x1048576x3 conv3":                                  "1048574x1048574x3 3 84",
	} {
		n := network(t, text)
		last := n.Levels[len(n.Levels)-1]
		size := fmt.Sprint(last.Field.Size[0])
		if last.Field.Why != "" {
			size = "?"
		} else if last.Field.Global != "" {
			size += "*"
		}
		_, parameters := n.Totals()
		if got := fmt.Sprint(last.Shape, " ", size, " ", parameters); got != want {
			t.Errorf("%s: the shape, field and parameters are %s, want %s", text, got, want)
		}
	}
}

func TestHugeStacks(t *testing.T) {
	for text, want := range map[string]string{"1000000 conv9 same": "taps", "20000 conv3 s2 x12": "steps"} {
		n := network(t, text)
		if _, err := n.Planes(Trace, len(n.Levels)-1, ops.HW{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	masks := planes(t, network(t, "50000 conv3 same"), Mask, 0, ops.HW{}, map[ops.HW]bool{{0, 0}: true, {9, 9}: true})
	if got := masks[1].Cells(); got != 4+9 {
		t.Errorf("the mask covers %d cells", got)
	}
}

func BenchmarkPlanes(b *testing.B) {
	for _, name := range []string{"vgg16", "resnet18", "unet"} {
		n := network(b, name)
		level := n.Deepest()
		cell := ops.HW{n.Levels[level].Size[0] / 2, n.Levels[level].Size[1] / 2}
		for mode, modeName := range Modes {
			b.Run(name+"/"+modeName, func(b *testing.B) {
				for b.Loop() {
					if _, err := n.Planes(Mode(mode), level, cell, map[ops.HW]bool{square(100): true}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

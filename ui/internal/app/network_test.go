package app

import (
	"errors"
	"os"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

// smallModel has two convolutions, of which one opens, and then an unknown operator.
func smallModel(t *testing.T) *network.Network {
	t.Helper()
	spec := ops.Spec{Shape: ops.Shape{3, 7, 7, 3}}
	conv := &ops.Conv{Layout: ops.NHWC, KernelLayout: ops.OHWI, Stride: []int{4, 4}, Padding: [][2]int{{3, 3}, {3, 3}}}
	x := graph.Input("image", ops.Spec{Shape: ops.Shape{1, 224, 224, 3}})
	g := &graph.Graph{Format: "TFLite", Inputs: []*graph.Value{x}}
	layer := func(name string, load func() (ops.AnyTensor, error)) {
		y := graph.Apply(conv, graph.Weights{"Kernel": graph.Constant("", spec, load)}, x)
		x = g.Add("CONV_2D", []string{name}, []*graph.Value{y})[0]
	}
	layer("stem", func() (ops.AnyTensor, error) { return ops.New(spec) })
	layer("body", func() (ops.AnyTensor, error) { return nil, errors.New("it stores no weights") })
	unknown := errors.New("CUSTOM is not known")
	g.AddOpaque("CUSTOM", unknown, []*graph.Value{x}, []*graph.Value{{Name: "head\x1b[2J", Err: unknown}})
	return network.OfModel("small.tflite", g)
}

func TestTracingBackAndForward(t *testing.T) {
	u := sit(t, Config{}).types("8").sees("Cell [1,1] of layer 3 depends on 64 cells of input: 8x8 from [1,1]")
	u.types("[").sees("9 cells of layer 2").types("[").sees("36 cells of layer 1")
	u.types("[ home").sees("Cell [0,0] of input reaches 1 cell of layer 3").types("]").sees("reaches 4 cells of layer 1")
	u.types("t").sees("25 cells of input: 9x9", "56 holes")
}

func TestFieldModes(t *testing.T) {
	u := sit(t, Config{}).types("8 = 5,conv3 enter m").sees("[2,2] of input is on 9 paths").
		types("home").sees("is on 1 path")
	u.types("] p mm").sees("about 64% of layer 1").types("m home x ]").sees("covers 12 of the 25 cells")
	u.types("t y t").sees("checkerboard", "[4,4] of layer 1 sums 4 paths").types("l").sees("sums 2 paths")
}

func TestPresetsShowThePublishedFields(t *testing.T) {
	u := sit(t, Config{}).types("8 tt")
	for _, size := range []string{"195", "212", "315"} {
		u.types("t").sees("= "+size+" rows", "scale 1:")
	}
}

func TestEditingAStack(t *testing.T) {
	u := sit(t, Config{}).types("8")
	for _, step := range [][2]string{
		{"r", "10x10x1 conv3 same, maxpool2 s2"},
		{"<", "10x10x1 maxpool2 s2, conv3 same"},
		{"a dw1 enter n s", "10x10x1 maxpool2 s2, dwconv2 s2, conv3 same"},
		{"e conv99 enter", "10x10x1 maxpool2 s2, dwconv2 s2, conv3 same"},
		{"uuu", "10x10x1 maxpool2 s2, conv3 same"},
		{"[[ e 20x12x3 enter", "20x12x3 maxpool2 s2, conv3 same"},
		{"] rr r <", "20x12x3"},
	} {
		if got := u.types(step[0]).field.Network().Stack.String(); got != step[1] {
			t.Errorf("after %q the stack is %q, want %q", step[0], got, step[1])
		}
	}
}

func TestAnEditedStackIsNotLost(t *testing.T) {
	t.Chdir(t.TempDir())
	u := sit(t, Config{}).types("8 n t").sees("Replace it?").types("n / vgg16 enter").sees("Replace it?")
	u.types("n 1 q").sees("Field are not saved").types("w mine enter").sees("Saved the stack as mine.json")
	u.types("t").sees("gridding").types("1 / mine.json enter").sees("8[Field]", "Stack: mine.json", "conv4")
	if err := os.WriteFile("bad.json", []byte(`{"input": 8, "layers": ["conv"]}`), 0o644); err != nil {
		t.Fatal(err)
	}
	u.types("/ bad.json enter").sees("needs a window", "conv4").types("/ none.onnx enter").sees("none.onnx: ")
}

func TestAPastedPrintoutOpens(t *testing.T) {
	const printout = "Net(\r  (a): Conv2d(1, 2, kernel_size=(7, 7), stride=(1, 1))\r  (b): ReLU()\r)"
	u := sit(t, Config{}).pastes(printout).sees("8[Field]", "Stack: Net", "100 parameters", "what was assumed")
	u.sees("· ■ ■ ■ ■ ■ ■ ■ ·").types("] s").sees("has no stride").types("tab home").sees("taken to be 224x224")
	u.types("/ 28x28").pastes(printout).sees("22x22x2")
}

func TestModelLayers(t *testing.T) {
	u := sit(t, Config{Network: smallModel(t)}).sees("cell [28,28] spans rows 109 to 115").
		types("w").sees("cannot be saved")
	u.types("j enter").sees("body does not open: it stores no weights").types("j").sees("CUSTOM is not known")
	u.types("kk enter").sees("1[Conv]", "A layer of small.tflite")
}

func TestAVolumesTableFits(t *testing.T) {
	x := graph.Input("clip", ops.Spec{Shape: ops.Shape{1, 64, 16, 112, 112}})
	g := &graph.Graph{Format: "ONNX", Inputs: []*graph.Value{x}}
	kernel := graph.Constant("", ops.Spec{Shape: ops.Shape{64, 64, 11, 101, 101}}, nil)
	y := graph.Apply(&ops.Conv{Stride: []int{1, 2, 2}, AutoPad: ops.SameUpper}, graph.Weights{"Kernel": kernel}, x)
	g.Add("FusedConv3D", []string{"/stem/Conv_output_0"}, []*graph.Value{y})
	sit(t, Config{Network: network.OfModel("video.onnx", g)}).sees("11x101x101", "mult-adds")
}

package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var (
	image = input(0, 4, 8, 8)
	x, xw = from("x"), from("x", "w")
	pool2 = with("kernel_shape", 2, 2)
)

// steps has the last layer's shape and kind, and then a part of its reason or
// its window, stride and leading padding.
var steps = map[string]struct {
	file  []byte
	shape string
	kind  field.Kind
	want  string
}{
	"same lower": {
		file(image, zeroWeights(6, 2, 3, 3),
			op("Conv", "y", xw, with("group", 2), with("strides", 2, 2), withText("auto_pad", "SAME_LOWER"))),
		"1x6x4x4", field.Window, "3x3 2x2 1x1",
	},
	"signal": {
		file(input(1, 4, 9), zeroWeights(2, 4, 3), op("Conv", "y", xw, with("pads", 2, 0))),
		"1x2x9", field.Window, "1x3 1x1 0x2",
	},
	"transposed": {
		file(image, zeroWeights(4, 1, 3, 3),
			op("ConvTranspose", "y", xw, with("strides", 2, 2), with("output_shape", 16, 18))),
		"1x1x16x18", field.Transposed, "3x3 2x2 1x0",
	},
	"ceil": {
		file(image, op("MaxPool", "y", x, with("kernel_shape", 3, 3), with("strides", 2, 2), with("ceil_mode", 1))),
		"1x4x4x4", field.Window, "3x3 2x2 0x0",
	},
	"global": {file(image, op("GlobalAveragePool", "y", x)), "1x4x1x1", field.Window, "8x8 1x1 0x0"},
	"mean":   {file(image, op("ReduceMean", "y", x, with("axes", -1, 2))), "1x4x1x1", field.Window, "8x8 1x1 0x0"},
	"pad": {
		file(image, int64s("w", 0, 0, 1, 2, 0, 0, 3, 4), op("Pad", "y", xw)),
		"1x4x12x14", field.Window, "1x1 1x1 1x2",
	},
	"slice": {
		file(image, int64s("a", 1), int64s("b", 99), int64s("c", 2), op("Slice", "y", from("x", "a", "b", "c", "c"))),
		"1x4x4x8", field.Window, "1x1 2x1 -1x0",
	},
	"linear": {
		file(image, floats("w", []int{4}, 1, 1, 2, 2), op("Resize", "y", from("x", "", "w"), withText("mode", "linear"))),
		"1x4x16x16", field.Resize, "2x2",
	},
	"cubic": {
		file(image, int64s("w", 1, 4, 9, 9), op("Resize", "y", from("x", "", "", "w"), withText("mode", "cubic"))),
		"1x4x9x9", field.Unknown, "cubic",
	},
	"depth to space": {
		file(image, op("DepthToSpace", "y", x, with("blocksize", 2))),
		"1x1x16x16", field.Resize, "1x1",
	},
	"space to depth": {
		file(image, op("SpaceToDepth", "y", x, with("blocksize", 2))),
		"1x16x4x4", field.Window, "2x2 2x2",
	},
	"concat": {file(image, op("Concat", "y", from("x", "x"), with("axis", 1))), "1x8x8x8", field.Pointwise, ""},
	"concat of rows": {
		file(image, op("Concat", "y", from("x", "x"), with("axis", 2))),
		"1x4x16x8", field.Unknown, "along rows",
	},
	"split":           {file(image, op("Split", "y", x, texts(2, "z"), with("axis", 1))), "1x2x8x8", field.Pointwise, ""},
	"softmax of rows": {file(image, op("Softmax", "y", x)), "1x4x8x8", field.Unknown, "normalizes"},
	"channels last": {
		file(input(1, 8, 6, 3), op("Relu", "r", x), op("Transpose", "t", from("r"), with("perm", 0, 3, 1, 2)),
			op("MaxPool", "y", from("t"), pool2)),
		"1x3x7x5", field.Window, "2x2",
	},
	"turned": {
		file(image, op("Transpose", "y", x, with("perm", 0, 1, 3, 2))),
		"1x4x8x8", field.Unknown, "exchanges",
	},
	"dense": {
		file(image, zeroWeights(5, 256), op("Flatten", "f", x), op("Gemm", "y", from("f", "w"), with("transB", 1))),
		"1x5", field.Flat, "no rows",
	},
	"foreign": {
		file(image, op("Relu", "r", x, texts(7, "custom")), op("Relu", "y", from("r"))),
		"scalar", field.Unknown, `Relu of "r" is not known`,
	},
	"dynamic": {file(input(0, 3, 0, 0), op("Relu", "y", x)), "scalar", field.Unknown, model.DynamicInput("x")},
	"unsorted shuffle": {
		file(image, op("MaxPool", "y", from("c"), pool2), op("Shape", "s", x), op("Reshape", "c", from("b", "s")),
			int64s("w", 0, 2, -1, 8, 8), op("Reshape", "a", xw),
			op("Transpose", "b", from("a"), with("perm", 0, 2, 1, 3, 4))),
		"1x4x7x7", field.Window, "2x2",
	},
	"shape arithmetic": {
		file(image, op("Shape", "s", x), int64s("i", 1), op("Gather", "g", from("s", "i")),
			op("Mul", "m", from("g", "g")), int64s("rest", -1), op("Concat", "w", from("m", "rest"), with("axis", 0)),
			op("Reshape", "y", xw)),
		"16x16", field.Flat, "no rows",
	},
}

func lastLayer(t *testing.T, content []byte, dir string, options model.Options) model.Layer {
	t.Helper()
	m, err := Read(content, dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return m.Layers[len(m.Layers)-1]
}

// ramp gives an activation the values 1, 2, 3 and so on.
func ramp(v model.Value) (ops.AnyTensor, error) {
	t, err := ops.New(v.Spec)
	for i := 0; err == nil && i < v.Shape.Len(); i++ {
		t.SetInt(i, int64(i+1))
	}
	return t, err
}

func TestSteps(t *testing.T) {
	for name, test := range steps {
		l := lastLayer(t, test.file, "", model.Options{})
		got := fmt.Sprint(l.Step.Window, l.Step.Stride, l.Step.Before, l.Step.Why)
		if l.Name != "y" || l.Shape.String() != test.shape || l.Step.Kind != test.kind || !strings.Contains(got, test.want) {
			t.Errorf("%s: %s is %v, kind %d, %s; want %s, kind %d, %s", name, l.Name, l.Shape, l.Step.Kind, got, test.shape,
				test.kind, test.want)
		}
		if l.Case == nil {
			continue
		}
		c, err := l.Case(ramp)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if output, _ := c.Op.Output(ops.Specs(c.Inputs...)...); output.Shape.Len() != l.Shape.Len() {
			t.Errorf("%s: the case gives %v, but the layer %v", name, output, l.Shape)
		}
	}
}

func TestInputShape(t *testing.T) {
	options := model.Options{InputShapes: map[string]ops.Shape{"": {2, 3, 5, 7}}}
	if l := lastLayer(t, steps["dynamic"].file, "", options); l.Shape.String() != "2x3x5x7" {
		t.Errorf("the shape is %v", l.Shape)
	}
}

var taps = []int{1, 1, 1, 2}

// convolution slides the weights w over 1 2 3.
func convolution(w ...[]byte) []byte {
	return file(input(1, 1, 1, 3), slices.Concat(w...), op("Conv", "y", xw))
}

func external(location string) []byte {
	return convolution(initializer("w", 1, taps, unpacked(14, 1),
		nested(13, texts(1, "location"), texts(2, location)), nested(13, texts(1, "offset"), texts(2, "4"))))
}

// weighted holds ways to say that the weights are 2 and −1.
var weighted = map[string][]byte{
	"raw":      convolution(floats("w", taps, 2, -1)),
	"typed":    convolution(initializer("w", 1, taps, nested(4, floatBytes(2)), nested(4, floatBytes(-1)))),
	"half":     convolution(initializer("w", 10, taps, unpacked(5, 0x4000, 0xbc00))),
	"external": external("weights"),
	"constant": convolution(op("Constant", "w", nil, nested(5, texts(1, "value"),
		nested(5, tensorProto("", 1, taps, nested(9, floatBytes(2, -1))))))),
	"cast": convolution(int64s("i", 2, -1), op("Cast", "f", from("i"), with("to", 1)),
		op("Unsqueeze", "u", from("f"), with("axes", 1, 2, 3)), op("Transpose", "w", from("u"))),
	"dequantized": convolution(initializer("q", 3, taps, packed(5, 5, -3)), floats("s", []int{2}, 0.5, 0.25),
		initializer("z", 3, []int{2}, packed(5, 1, 1)),
		op("DequantizeLinear", "w", from("q", "s", "z"), with("axis", 3))),
	"quantized": file(typedInput("x", 2, 1, 1, 1, 3), initializer("w", 3, taps, packed(5, 5, -1)),
		floats("one", nil, 1), floats("half", nil, 0.5), initializer("zero", 2, nil, packed(5, 0)),
		initializer("z", 3, nil, packed(5, 1)),
		op("QLinearConv", "y", from("x", "one", "zero", "w", "half", "z", "one", "zero"))),
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantOutput(t *testing.T, name string, c ops.Case, want ...float64) {
	t.Helper()
	output, err := ref.Run(c.Op, c.Inputs...)
	if got := listOf(output, ops.AnyTensor.Float); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
	}
}

func TestWeights(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "weights"), floatBytes(9, 2, -1))
	for name, content := range weighted {
		c, err := lastLayer(t, content, dir, model.Options{}).Case(ramp)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		wantOutput(t, name, c, 0, 1)
	}
}

func TestBadWeightsFailOnlyTheCase(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "outside"), floatBytes(9, 2, -1))
	write(t, filepath.Join(dir, "model", "short"), floatBytes(9, 2))
	for want, content := range map[string][]byte{
		"inside the model's folder": external("../outside"),
		"8 bytes at offset 4":       external("short"),
		"holds 1 values":            convolution(floats("w", taps, 2)),
		"--max-elements":            convolution(zeroWeights(1<<31, 1, 1, 2)),
	} {
		_, err := lastLayer(t, content, filepath.Join(dir, "model"), model.Options{}).Case(ramp)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	l := lastLayer(t, convolution(floats("f", taps, 2, -1), op("Quant", "w", from("f"), texts(7, "qonnx"))), "",
		model.Options{})
	if l.Step.Kind != field.Window || l.Case != nil || !strings.Contains(l.NoCase, "Quant") {
		t.Errorf("weights without values give %+v", l)
	}
}

func TestBadFiles(t *testing.T) {
	for want, content := range map[string][]byte{
		"cycle":             file(image, op("Add", "a", from("x", "b")), op("Relu", "b", from("a"))),
		"defined twice":     file(image, op("Relu", "y", x), op("Abs", "y", x)),
		`reads "w"`:         file(image, op("Add", "y", xw)),
		"not an ONNX model": []byte("a shopping list"),
	} {
		if _, err := Read(content, "", model.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	whole := weighted["raw"]
	for n := range whole {
		if _, err := Read(whole[:n], "", model.Options{}); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", n, len(whole))
		}
	}
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	for name, list := range map[string][]float32{"input_0": {5, 7}, "input_1": {1, 2}, "output_0": {4, 5}} {
		write(t, filepath.Join(dir, "test_data_set_0", name+".pb"),
			tensorProto("", 1, []int{2}, nested(9, floatBytes(list...))))
	}
	read := func(operator string) Test {
		write(t, filepath.Join(dir, testModel), file(input(2), typedInput("w", 1, 2), op(operator, "y", xw),
			nested(12, texts(1, "y"))))
		return ReadTests(dir, limit.Limits{})[0]
	}
	test := read("Sub")
	if !IsTestFolder(dir) || test.Err != nil || test.Skip != "" {
		t.Fatalf("got %+v", test)
	}
	wantOutput(t, "Sub", test.Case, listOf(test.Case.Expect, ops.AnyTensor.Float)...)
	if test := read("Mod"); !strings.Contains(test.Skip, "Mod") {
		t.Errorf("got %+v, want a skip", test)
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range steps {
		f.Add(test.file)
	}
	for _, content := range weighted {
		f.Add(content)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		m, err := Read(content, dir, model.Options{Limits: limit.Limits{Elements: 1 << 12}})
		if err != nil {
			return
		}
		for _, l := range m.Layers {
			if (l.Case == nil) == (l.NoCase == "") || l.Step.Kind == field.Unknown && l.Step.Why == "" {
				t.Fatalf("a reason is missing from %+v", l)
			}
			if l.Case == nil {
				continue
			}
			if c, err := l.Case(ramp); err == nil {
				if output, _ := c.Op.Output(ops.Specs(c.Inputs...)...); output.Shape.Len() != l.Shape.Len() {
					t.Fatalf("the case gives %v, but the layer is %+v", output, l)
				}
			}
		}
	})
}

package onnx

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/graph/plan"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// shaped has files with the shape of their output.
var shaped = map[string]struct {
	file  []byte
	shape string
}{
	"same lower": {
		file(image, zeroWeights(6, 2, 3, 3),
			op("Conv", "y", xw, with("group", 2), with("strides", 2, 2), withText("auto_pad", "SAME_LOWER"))),
		"1x6x4x4",
	},
	"signal": {
		file(input(1, 4, 9), zeroWeights(2, 4, 3), op("Conv", "y", xw, with("pads", 2, 0))),
		"1x2x9",
	},
	"transposed": {
		file(image, zeroWeights(4, 1, 3, 3),
			op("ConvTranspose", "y", xw, with("strides", 2, 2), with("output_shape", 16, 18))),
		"1x1x16x18",
	},
	"ceil": {
		file(image, op("MaxPool", "y", x, with("kernel_shape", 3, 3), with("strides", 2, 2), with("ceil_mode", 1))),
		"1x4x4x4",
	},
	"global": {file(image, op("GlobalAveragePool", "y", x)), "1x4x1x1"},
	"mean":   {file(image, op("ReduceMean", "y", x, with("axes", -1, 2))), "1x4x1x1"},
	"pad": {
		file(image, int64s("w", 0, 0, 1, 2, 0, 0, 3, 4), op("Pad", "y", xw)),
		"1x4x12x14",
	},
	"slice": {
		file(image, int64s("a", 1), int64s("b", 99), int64s("c", 2), op("Slice", "y", from("x", "a", "b", "c", "c"))),
		"1x4x4x8",
	},
	"linear": {
		file(image, floats("w", []int{4}, 1, 1, 2, 2), op("Resize", "y", from("x", "", "w"), withText("mode", "linear"))),
		"1x4x16x16",
	},
	"cubic": {
		file(image, int64s("w", 1, 4, 9, 9), op("Resize", "y", from("x", "", "", "w"), withText("mode", "cubic"))),
		"1x4x9x9",
	},
	"depth to space": {
		file(image, op("DepthToSpace", "y", x, with("blocksize", 2))),
		"1x1x16x16",
	},
	"space to depth": {
		file(image, op("SpaceToDepth", "y", x, with("blocksize", 2))),
		"1x16x4x4",
	},
	"concat": {file(image, op("Concat", "y", from("x", "x"), with("axis", 1))), "1x8x8x8"},
	"concat of rows": {
		file(image, op("Concat", "y", from("x", "x"), with("axis", 2))),
		"1x4x16x8",
	},
	"split":           {file(image, op("Split", "y", x, texts(2, "z"), with("axis", 1))), "1x2x8x8"},
	"softmax of rows": {file(image, op("Softmax", "y", x)), "1x4x8x8"},
	"channels last": {
		file(input(1, 8, 6, 3), op("Relu", "r", x), op("Transpose", "t", from("r"), with("perm", 0, 3, 1, 2)),
			op("MaxPool", "y", from("t"), pool2)),
		"1x3x7x5",
	},
	"turned": {
		file(image, op("Transpose", "y", x, with("perm", 0, 1, 3, 2))),
		"1x4x8x8",
	},
	"dense": {
		file(image, zeroWeights(5, 256), op("Flatten", "f", x), op("Gemm", "y", from("f", "w"), with("transB", 1))),
		"1x5",
	},
	"unsorted shuffle": {
		file(image, op("MaxPool", "y", from("c"), pool2), op("Shape", "s", x), op("Reshape", "c", from("b", "s")),
			int64s("w", 0, 2, -1, 8, 8), op("Reshape", "a", xw),
			op("Transpose", "b", from("a"), with("perm", 0, 2, 1, 3, 4))),
		"1x4x7x7",
	},
	"shape arithmetic": {
		file(image, op("Shape", "s", x), int64s("i", 1), op("Gather", "g", from("s", "i")),
			op("Mul", "m", from("g", "g")), int64s("rest", -1), op("Concat", "w", from("m", "rest"), with("axis", 0)),
			op("Reshape", "y", xw)),
		"16x16",
	},
}

func read(t *testing.T, content []byte, dir string, options model.Options) *graph.Graph {
	t.Helper()
	g, err := Read(content, dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func readPlainly(t *testing.T, content []byte) *graph.Graph {
	t.Helper()
	return read(t, content, "", model.Options{})
}

// ramp gives an input the values 1, 2, 3 and so on.
func ramp(v value) ops.AnyTensor {
	t, _ := ops.New(v.Spec)
	for i := range v.Shape.Len() {
		t.SetInt(i, int64(i+1))
	}
	return t
}

// run computes the first output by ref.
func run(g *graph.Graph, limits limit.Limits) (ops.AnyTensor, error) {
	e := graph.Evaluator{Given: map[value]ops.AnyTensor{}, Limits: limits}
	for _, v := range g.Inputs {
		if err := cmp.Or(v.Err, limits.CheckShape(v.Shape)); err != nil {
			return nil, err
		}
		e.Given[v] = ramp(v)
	}
	e.Run = func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		if err := catalog.Admit(ops.Case{Op: op, Inputs: inputs}, limits); err != nil {
			return nil, err
		}
		return ref.Run(op, inputs...)
	}
	return e.Data(g.Outputs[0])
}

// runPlanned computes it by the optimized plan.
func runPlanned(t *testing.T, g *graph.Graph) (ops.AnyTensor, error) {
	p, err := plan.New(t.Context(), g.Inputs, g.Outputs[:1], plan.Options{})
	if err != nil {
		return nil, err
	}
	outputs := p.NewOutputs()
	return outputs[0], p.Run(outputs, []ops.AnyTensor{ramp(g.Inputs[0])}, nil)
}

func wantOutput(t *testing.T, g *graph.Graph, want ...float64) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }
	output, err := run(g, limit.Limits{})
	if got := listOf(output, ops.AnyTensor.Float); err != nil || !slices.EqualFunc(got, want, near) {
		t.Errorf("ref gives %v, %v; want %v", got, err, want)
	}
	output, err = runPlanned(t, g)
	if got := listOf(output, ops.AnyTensor.Float); err != nil || !slices.EqualFunc(got, want, near) {
		t.Errorf("the plan gives %v, %v; want %v", got, err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestShapes(t *testing.T) {
	for name, test := range shaped {
		y, err := run(readPlainly(t, test.file), limit.Limits{})
		if err != nil || y.Spec().Shape.String() != test.shape {
			t.Errorf("%s: got %v, %v; want %s", name, ops.Specs(y), err, test.shape)
		}
	}
}

func TestInputShape(t *testing.T) {
	content := file(input(0, 3, 0, 0), op("Relu", "y", x))
	wantError(t, readPlainly(t, content).Layers[0].Err, model.DynamicInput("x"))
	options := model.Options{InputShapes: map[string]ops.Shape{"": {2, 3, 5, 7}}}
	if y := read(t, content, "", options).Outputs[0]; y.Shape.String() != "2x3x5x7" {
		t.Errorf("the shape is %v", y.Shape)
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
	"raw":    convolution(floats("w", taps, 2, -1)),
	"typed":  convolution(initializer("w", 1, taps, nested(4, floatBytes(2)), nested(4, floatBytes(-1)))),
	"half":   convolution(initializer("w", 10, taps, unpacked(5, 0x4000, 0xbc00))),
	"bfloat": convolution(initializer("w", 16, taps, nested(9, []byte{0, 0x40, 0x80, 0xbf}))),
	"four bits": convolution(initializer("q", 22, taps, nested(9, []byte{0xe4})), floats("s", nil, 0.5),
		op("DequantizeLinear", "w", from("q", "s"))),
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

func TestWeights(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "weights"), floatBytes(9, 2, -1))
	for name, content := range weighted {
		t.Run(name, func(t *testing.T) { wantOutput(t, read(t, content, dir, model.Options{}), 0, 1) })
	}
}

func TestBadWeightsFailOnlyTheRun(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "outside"), floatBytes(9, 2, -1))
	write(t, filepath.Join(dir, "model", "short"), floatBytes(9, 2))
	for want, content := range map[string][]byte{
		"inside the model's folder": external("../outside"),
		"8 bytes at offset 4":       external("short"),
		"holds 1 values":            convolution(floats("w", taps, 2)),
		"--max-elements":            convolution(zeroWeights(1<<31, 1, 1, 2)),
		`Mystery of "w"`:            convolution(op("Mystery", "w", nil), declared("w", 1, taps...)),
	} {
		g := read(t, content, filepath.Join(dir, "model"), model.Options{})
		if len(g.Layers) != 1 || g.Layers[0].Err != nil {
			t.Errorf("%s: the layers are %v", want, g.Layers)
		}
		_, err := run(g, limit.Limits{})
		wantError(t, err, want)
	}
}

func cutAt(content, mark []byte) []byte { return content[:bytes.Index(content, mark)] }

func nestedBranches(depth int) []byte {
	if depth == 0 {
		return nil
	}
	return op("If", "r", x, branch("then_branch", nestedBranches(depth-1)))
}

func TestBadFiles(t *testing.T) {
	for want, content := range map[string][]byte{
		"cycle":                      file(image, op("Add", "a", from("x", "b")), op("Relu", "b", from("a"))),
		"defined twice":              file(image, op("Relu", "y", x), op("Abs", "y", x)),
		`reads "w"`:                  file(image, op("Add", "y", xw)),
		"not an ONNX model":          []byte("a shopping list"),
		"131,072 nodes":              file(bytes.Repeat(op("Neg", "y", nil), mostNodes+1)),
		"nested more than 32":        file(nestedBranches(mostNested + 1)),
		"4097 outputs":               file(image, op("Split", "y", x, texts(2, make([]string, mostEnds)...))),
		`ends inside the tensor "w"`: cutAt(weighted["raw"], floatBytes(-1)),
		`"w", which Conv "y" reads`: cutAt(
			file(image, op("Conv", "y", xw), floats("w", []int{1}, -1)), floatBytes(-1)),
		`ends inside the node "y"`:  cutAt(weighted["raw"], []byte("Conv")),
		`ends after the tensor "w"`: cutAt(weighted["raw"], texts(2, "y")),
	} {
		_, err := Read(content, "", model.Options{})
		wantError(t, err, want)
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
	readWith := func(operator string) Test {
		write(t, filepath.Join(dir, testModel), file(input(2), typedInput("w", 1, 2), op(operator, "y", xw)))
		return ReadTests(dir, limit.Limits{})[0]
	}
	test := readWith("Sub")
	if !IsTestFolder(dir) || test.Err != nil || test.Skip != "" {
		t.Fatalf("got %+v", test)
	}
	got, err := graph.Evaluator{Given: test.Given}.Data(test.Outputs[0].Value)
	if !slices.Equal(listOf(got, ops.AnyTensor.Float), listOf(test.Outputs[0].Expect, ops.AnyTensor.Float)) {
		t.Errorf("got %v, %v", got, err)
	}
	if test := readWith("BitShift"); !strings.Contains(test.Skip, "BitShift") {
		t.Errorf("got %+v, want a skip", test)
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range shaped {
		f.Add(test.file)
	}
	for _, content := range weighted {
		f.Add(content)
	}
	for _, test := range computed {
		f.Add(test.file)
	}
	for _, content := range refused {
		f.Add(content)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) { exercise(t, content, dir) })
}

// exercise reads, lists and runs any file.
func exercise(t *testing.T, content []byte, dir string) {
	limits := limit.Limits{Elements: 1 << 12, Work: 1 << 14}
	g, err := Read(content, dir, model.Options{Limits: limits})
	if err != nil {
		return
	}
	for v, f := range field.OfGraph(g) {
		if v.Err != nil && f.Why == "" {
			t.Fatalf("a reason is missing from the field of %s", v.Label())
		}
	}
	if len(g.Outputs) == 0 {
		return
	}
	if y, err := run(g, limits); err == nil && (y.Check() != nil || y.Spec().DType != g.Outputs[0].DType) {
		t.Fatalf("the output is %v, but the graph has %v", y.Spec(), g.Outputs[0].Spec)
	}
}

package tflite

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func mustRead(t *testing.T, content []byte, options model.Options) []model.Layer {
	t.Helper()
	m, err := Read(content, options)
	if err != nil {
		t.Fatal(err)
	}
	return m.Layers
}

// counting gives an activation the values 1, 2, 3 and so on.
func counting(v model.Value) (ops.AnyTensor, error) {
	x, err := ops.New(v.Spec)
	for i := 0; err == nil && i < v.Shape.Len(); i++ {
		x.SetInt(i, int64(i+1))
	}
	return x, err
}

func strided(h, w int32) record { return record{1: w, 2: h} }

func chain() *net {
	n := newNet(0, 1, 8, 6, 4)
	x := n.op("CONV_2D", 1, strided(2, 1), 0, n.constant(0, make([]float32, 72), 4, 3, 3, 2), -1)
	x = n.op("PAD", 0, nil, x, n.ints(0, 0, 1, 1, 2, 0, 0, 0))
	x = n.op("DEPTHWISE_CONV_2D", 2, record{0: int8(1), 1: int32(1), 2: int32(1), 5: int32(2)}, x,
		n.constant(0, make([]float32, 72), 1, 3, 3, 8))
	x = n.op("DEPTH_TO_SPACE", 94, record{0: int32(2)}, x)
	x = n.op("SPACE_TO_DEPTH", 19, record{0: int32(4)}, x)
	x = n.op("RESIZE_BILINEAR", 15, record{3: true}, x, n.ints(3, 5))
	x = n.op("CONCATENATION", 10, record{0: int32(-1)}, x, n.op("GELU", 0, nil, x))
	x = n.op("SPLIT", 0, nil, n.ints(3), x)
	n.operators[len(n.operators)-1][2] = []int32{x, n.tensor("rest", 0)}
	x = n.op("MUL", 0, nil, x, n.op("MEAN", 27, record{0: true}, x, n.ints(2, 1)))
	x = n.op("RESHAPE", 0, nil, x, n.ints(-1, 480))
	n.op("FULLY_CONNECTED", 0, nil, x, n.constant(0, make([]float32, 480), 1, 480))
	return n
}

func TestShapesAndSteps(t *testing.T) {
	layers := mustRead(t, chain().file(), model.Options{})
	want := []struct {
		shape string
		kind  field.Kind
	}{
		{"1x4x6x4", field.Window}, {"1x6x8x4", field.Window}, {"1x4x4x8", field.Window},
		{"1x8x8x2", field.Transposed}, {"1x2x2x32", field.Window}, {"1x3x5x32", field.Resize},
		{"1x3x5x32", field.Pointwise}, {"1x3x5x64", field.Pointwise}, {"1x3x5x32", field.Pointwise},
		{"1x1x1x32", field.Window}, {"1x3x5x32", field.Pointwise}, {"1x480", field.Flat}, {"1x1", field.Flat},
	}
	if len(layers) != len(want) {
		t.Fatalf("%d layers, want %d", len(layers), len(want))
	}
	for i, l := range layers {
		if l.Shape.String() != want[i].shape || l.Step.Kind != want[i].kind {
			t.Errorf("%s is %v, %+v; want %v", l.Name, l.Shape, l.Step, want[i])
		}
	}
	if l := layers[0]; l.Step.Before != (ops.HW{0, 1}) || l.Step.After != (ops.HW{1, 1}) || l.Step.Groups != 2 ||
		l.Work != 24*72 {
		t.Errorf("the convolution is %+v", l)
	}
	if step := layers[5].Step; step.AlignCorners || !step.HalfPixel {
		t.Errorf("the resize is %+v", step)
	}
}

func TestDynamicInput(t *testing.T) {
	n := chain()
	n.tensors[0][0], n.tensors[0][7] = []int32{1, 1, 1, 4}, []int32{-1, -1, -1, 4}
	for _, l := range mustRead(t, n.file(), model.Options{}) {
		if l.Step.Kind != field.Unknown || l.Step.Why != model.DynamicInput("x") || l.Shape != nil {
			t.Errorf("%s is %v, %+v", l.Name, l.Shape, l.Step)
		}
	}
	given := model.Options{InputShapes: map[string]ops.Shape{"": {1, 16, 10, 4}}}
	if got := mustRead(t, n.file(), given)[2].Shape.String(); got != "1x8x8x8" {
		t.Errorf("with a given shape the third layer is %s", got)
	}
}

func TestCustomOperator(t *testing.T) {
	n := newNet(0, 1, 2, 2, 1)
	y := n.op("CUSTOM", 0, nil, 0)
	n.codes[0][1], n.tensors[y][0] = []byte("CONV_2D"), []int32{1, 3, 3, 1}
	n.op("RELU", 0, nil, y)
	l := mustRead(t, n.file(), model.Options{})
	if l[0].Op != "CONV_2D" || l[0].Step.Kind != field.Unknown || l[0].NoCase == "" || l[1].Shape.String() != "1x3x3x1" {
		t.Errorf("the layers are %+v", l)
	}
	l = mustRead(t, n.file(), model.Options{InputShapes: map[string]ops.Shape{"x": {1, 4, 4, 1}}})
	if l[1].Shape != nil {
		t.Errorf("the stored shape %v outlived a change of input", l[1].Shape)
	}
}

// Each layer runs on the row 1 2.
var caseTests = map[string]struct {
	kind   int8
	add    func(*net)
	want   []float64
	noCase string
}{
	"float16 weights and RELU6": {want: []float64{4, 6}, add: func(n *net) {
		w := n.op("DEQUANTIZE", 0, nil, n.constant(1, []uint16{0x4400}, 1, 1, 1, 1))
		n.op("CONV_2D", 1, record{1: int32(1), 2: int32(1), 3: int8(3)}, 0, w)
	}},
	"hybrid": {want: []float64{2, 12, 4, 24}, add: func(n *net) {
		n.op("CONV_2D", 1, strided(1, 1), 0, n.quantize(n.constant(9, []int8{4, 6}, 2, 1, 1, 1), 0, 0.5, 2))
	}},
	"int8, rounded twice": {kind: 9, want: []float64{-1, -1}, add: func(n *net) {
		w := n.quantize(n.constant(9, []int8{1}, 1, 1, 1, 1), 0, 1)
		n.quantize(n.op("CONV_2D", 1, strided(1, 1), n.quantize(0, 1, 1), w, n.ints(5)), -3, 4)
	}},
	"transposed past the last stamp": {want: []float64{1, 10, 0, 2, 20, 0}, add: func(n *net) {
		n.op("TRANSPOSE_CONV", 49, strided(1, 3), n.ints(1, 1, 6, 1), n.constant(0, []float32{1, 10}, 1, 1, 2, 1), 0)
	}},
	"pad with the zero point": {kind: 3, want: []float64{7, 1, 2}, add: func(n *net) {
		n.quantize(n.op("PAD", 0, nil, n.quantize(0, 7, 1), n.ints(0, 0, 0, 0, 1, 0, 0, 0)), 7, 1)
	}},
	"symmetric pad": {want: []float64{1, 1, 2}, add: func(n *net) {
		n.op("MIRROR_PAD", 77, record{0: int8(1)}, 0, n.ints(0, 0, 0, 0, 1, 0, 0, 0))
	}},
	"average pool":       {want: []float64{1.5, 2}, add: averagePool},
	"8-bit average pool": {kind: 9, noCase: "float32", add: averagePool},
	"constant operand":   {want: []float64{4, 3}, add: func(n *net) { n.op("SUB", 0, nil, n.constant(0, float32(5)), 0) }},
	"fused add":          {noCase: "fused RELU", add: func(n *net) { n.op("ADD", 11, record{0: int8(1)}, 0, 0) }},
	"operands that do not broadcast": {noCase: "5x1x3x1 does not broadcast to 1x1x2x1", add: func(n *net) {
		n.op("ADD", 0, nil, 0, n.constant(0, make([]float32, 15), 5, 1, 3, 1))
	}},
	"short weights": {noCase: "not stored in full", add: func(n *net) {
		n.op("CONV_2D", 1, strided(1, 1), 0, n.constant(0, float32(1), 1<<20, 1, 1, 1))
	}},
}

func averagePool(n *net) {
	n.op("AVERAGE_POOL_2D", 5, record{1: int32(1), 2: int32(1), 3: int32(2), 4: int32(1)}, 0)
}

func outputOf(t *testing.T, l model.Layer) (values []float64) {
	t.Helper()
	if l.Case == nil {
		t.Fatal(l.NoCase)
	}
	c, err := l.Case(counting)
	if err != nil {
		t.Fatal(err)
	}
	y, err := ref.Run(c.Op, c.Inputs...)
	if err != nil {
		t.Fatal(err)
	}
	for i := range y.Spec().Shape.Len() {
		values = append(values, y.Float(i))
	}
	return values
}

func TestCases(t *testing.T) {
	for name, test := range caseTests {
		t.Run(name, func(t *testing.T) {
			n := newNet(test.kind, 1, 1, 2, 1)
			test.add(n)
			l := mustRead(t, n.file(), model.Options{})[0]
			if test.noCase != "" {
				if l.Case != nil || !strings.Contains(l.NoCase, test.noCase) {
					t.Errorf("NoCase is %q, want %q", l.NoCase, test.noCase)
				}
			} else if got := outputOf(t, l); !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestBufferAfterTheFlatbuffer(t *testing.T) {
	n := newNet(0, 2)
	n.op("MUL", 0, nil, 0, n.constant(0, float32(0)))
	n.buffers[1] = record{1: int64(0), 2: int64(4)}
	n.buffers[1][1] = int64(len(n.file()))
	l := mustRead(t, append(n.file(), raw(float32(3))...), model.Options{})[0]
	if got := outputOf(t, l); !slices.Equal(got, []float64{3, 6}) {
		t.Errorf("got %v, want 3 6", got)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	content := chain().file()
	for length := range content {
		if _, err := Read(content[:length], model.Options{}); err == nil {
			t.Fatalf("%d of %d bytes were accepted", length, len(content))
		}
	}
}

func TestDamage(t *testing.T) {
	for want, damage := range map[string]func(*net){
		"cyclic":               func(n *net) { n.operators[0][1] = n.operators[1][2] },
		"already has a source": func(n *net) { n.operators[1][2] = []int32{0} },
		"no tensor 999":        func(n *net) { n.operators[0][1] = []int32{999} },
		"uses code 99":         func(n *net) { n.operators[0][0] = int32(99) },
		"uses buffer 99":       func(n *net) { n.tensors[1][2] = int32(99) },
		"truncated":            func(n *net) { n.buffers[1] = record{1: int64(8), 2: int64(-1)} },
	} {
		n := chain()
		damage(n)
		if _, err := Read(n.file(), model.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTensorsSharingOneLongName(t *testing.T) {
	n := newNet(0, 1)
	for range 1000 {
		n.tensor("t", 0)
	}
	n.tensor(strings.Repeat("long", 1<<14), 0)
	content := n.file()
	graph := newFlatbuffer(content).follow(0).tables(modelSubgraphs)[0]
	at, _ := graph.vector(graphTensors, 4)
	tensors := graph.tables(graphTensors)
	for i := range tensors {
		from := at + 4*int64(i)
		binary.LittleEndian.PutUint32(content[from:], uint32(tensors[len(tensors)-1].at-from))
	}
	if _, err := Read(content, model.Options{}); err == nil || !strings.Contains(err.Error(), "more tensors") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(chain().file())
	for _, test := range caseTests {
		n := newNet(test.kind, 1, 1, 2, 1)
		test.add(n)
		f.Add(n.file())
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		m, err := Read(content, model.Options{Limits: limit.Limits{Elements: 1 << 12}})
		if err != nil {
			return
		}
		for _, l := range m.Layers {
			if (l.Case == nil) == (l.NoCase == "") || l.Step.Kind == field.Unknown && l.Step.Why == "" {
				t.Fatalf("a reason is missing: %+v", l)
			}
			if l.Case == nil {
				continue
			}
			if c, err := l.Case(counting); err == nil && l.Shape != nil {
				if y, _ := c.Op.Output(ops.Specs(c.Inputs...)...); !slices.Equal(y.Shape, l.Shape) {
					t.Fatalf("%s is listed as %v, but its case gives %v", l.Op, l.Shape, y.Shape)
				}
			}
		}
	})
}

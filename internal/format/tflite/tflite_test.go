package tflite

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func mustRead(t *testing.T, content []byte, options model.Options) *graph.Graph {
	t.Helper()
	g, err := Read(content, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func given(shape ...int) model.Options {
	return model.Options{InputShapes: map[string]ops.Shape{"": shape}}
}

// counting gives every input the values 1, 2, 3 and so on.
func counting(g *graph.Graph) graph.Evaluator {
	e := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{}}
	for _, v := range g.Inputs {
		if x, err := ops.New(v.Spec); err == nil {
			for i := range v.Shape.Len() {
				x.SetInt(i, int64(i+1))
			}
			e.Given[v] = x
		}
	}
	return e
}

// outputsOf returns the elements of all outputs, one after another.
func outputsOf(g *graph.Graph) (values []float64, err error) {
	results, err := counting(g).All(g.Outputs...)
	for _, y := range results {
		for i := range y.Spec().Shape.Len() {
			values = append(values, y.Float(i))
		}
	}
	return values, err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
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
	n.more(1)
	x = n.op("MUL", 0, nil, x, n.op("MEAN", 27, record{0: true}, x, n.ints(2, 1)))
	// As Keras flattens: the batch is taken from the shape.
	shape := n.typed(2, n.op("SHAPE", 0, nil, x))
	batch := n.typed(2, n.op("STRIDED_SLICE", 32, record{4: int32(1)}, shape, n.ints(0), n.ints(1), n.ints(1)))
	x = n.op("RESHAPE", 0, nil, x, n.typed(2, n.op("PACK", 0, nil, batch, n.constant(2, int32(480)))))
	n.op("FULLY_CONNECTED", 0, nil, x, n.constant(0, make([]float32, 480), 1, 480))
	return n
}

func TestLayersAndShapes(t *testing.T) {
	g := mustRead(t, chain().file(), model.Options{})
	var got []string
	for _, l := range g.Layers {
		if l.Err != nil {
			t.Error(l.Err)
		}
		got = append(got, l.Op, l.Outputs[0].Shape.String())
	}
	want := strings.Fields(`CONV_2D 1x4x6x4  PAD 1x6x8x4  DEPTHWISE_CONV_2D 1x4x4x8  DEPTH_TO_SPACE 1x8x8x2
		SPACE_TO_DEPTH 1x2x2x32  RESIZE_BILINEAR 1x3x5x32  GELU 1x3x5x32  CONCATENATION 1x3x5x64  SPLIT 1x3x5x32
		MEAN 1x1x1x32  MUL 1x3x5x32  RESHAPE 1x480  FULLY_CONNECTED 1x1`)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(g.Outputs) != 1 || g.Outputs[0].Name != "FULLY_CONNECTED" {
		t.Errorf("the outputs are %v", g.Outputs)
	}
	if op := g.Layers[0].Nodes[0].Op.(*ops.Conv); op.Groups != 2 || op.AutoPad != ops.SameUpper {
		t.Errorf("the convolution is %+v", op)
	}
}

func TestDynamicInput(t *testing.T) {
	n := chain()
	n.tensors[0][0], n.tensors[0][7] = []int32{1, 1, 1, 4}, []int32{-1, -1, -1, 4}
	for _, l := range mustRead(t, n.file(), model.Options{}).Layers {
		if l.Err == nil || l.Err.Error() != model.DynamicInput("x") || l.Outputs[0].Err == nil {
			t.Errorf("%v is %v, because %v", l, l.Outputs[0].Shape, l.Err)
		}
	}
	g := mustRead(t, n.file(), given(3, 16, 10, 4))
	if third, last := g.Layers[2].Outputs[0].Shape, g.Outputs[0].Shape; third.String()+" "+last.String() != "3x8x8x8 3x1" {
		t.Errorf("with a given shape the third layer is %v, and the output %v", third, last)
	}
}

func TestCustomOperator(t *testing.T) {
	n := newNet(0, 1, 2, 2, 1)
	y := n.op("CUSTOM", 0, nil, 0)
	n.codes[0][1], n.tensors[y][0] = []byte("CONV_2D"), []int32{1, 3, 3, 1}
	n.op("RELU", 0, nil, y)
	n.op("ATAN2", 0, nil, 0, 0)
	n.op("NEG", 0, nil, 0)
	l := mustRead(t, n.file(), model.Options{}).Layers
	wantError(t, l[0].Err, `CONV_2D "CUSTOM": the operator is not supported`)
	if l[0].Pointwise || l[1].Err != nil || l[1].Outputs[0].Shape.String() != "1x3x3x1" {
		t.Errorf("the layers are %+v and %+v", l[0], l[1])
	}

	g := mustRead(t, n.file(), given(1, 1, 3, 1))
	l = g.Layers
	wantError(t, l[1].Outputs[0].Err, `CONV_2D "CUSTOM"`) // The stored shape holds no more.
	if l[2].Err == nil || !l[2].Pointwise || l[2].Outputs[0].Shape.String() != "1x1x3x1" {
		t.Errorf("the unknown pointwise layer is %+v", l[2])
	}
	if got, err := outputsOf(g); !slices.Equal(got, []float64{-1, -2, -3}) {
		t.Errorf("the branch beside them gives %v, %v", got, err)
	}
}

func TestStoredShapeMustAgree(t *testing.T) {
	n := newNet(0, 1, 4)
	y := n.op("RELU", 0, nil, 0)
	n.tensors[y][0] = []int32{1, 5}
	wantError(t, mustRead(t, n.file(), model.Options{}).Layers[0].Err,
		`RELU "RELU": the model is inconsistent: the output is stored as float32 1x5, but comes out as float32 1x4`)
	if err := mustRead(t, n.file(), given(2, 4)).Layers[0].Err; err != nil {
		t.Errorf("with a given shape: %v", err)
	}
	n.tensors[y][7] = []int32{1, -1}
	if err := mustRead(t, n.file(), model.Options{}).Layers[0].Err; err != nil {
		t.Errorf("with a dynamic axis: %v", err)
	}
}

func TestSparseWeightsKeepTheirLayer(t *testing.T) {
	n := newNet(0, 1, 2)
	sparse := n.constant(0, float32(1), 3, 2)
	n.tensors[sparse][6] = record{}
	w := n.op("DENSIFY", 0, nil, sparse)
	n.tensors[w][0] = []int32{3, 2}
	n.op("FULLY_CONNECTED", 0, nil, 0, w)
	g := mustRead(t, n.file(), model.Options{})
	if len(g.Layers) != 1 || g.Outputs[0].Shape.String() != "1x3" {
		t.Errorf("the layers are %v, and the output is %v", g.Layers, g.Outputs[0].Spec)
	}
	_, err := outputsOf(g)
	wantError(t, err, `FULLY_CONNECTED "FULLY_CONNECTED": DENSIFY "DENSIFY": the operator is not supported`)
}

func TestBufferAfterTheFlatbuffer(t *testing.T) {
	n := newNet(0, 2)
	n.op("MUL", 0, nil, 0, n.constant(0, float32(0)))
	n.buffers[1] = record{1: int64(0), 2: int64(4)}
	n.buffers[1][1] = int64(len(n.file()))
	got, err := outputsOf(mustRead(t, append(n.file(), raw(float32(3))...), model.Options{}))
	if !slices.Equal(got, []float64{3, 6}) {
		t.Errorf("got %v and %v, want 3 6", got, err)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	content := chain().file()
	for length := range content {
		if _, err := Read(content[:length], model.Options{}); err == nil {
			t.Fatalf("%d of %d bytes were accepted", length, len(content))
		}
	}
	_, err := Read(content[:len(content)-100], model.Options{})
	wantError(t, err, `FULLY_CONNECTED "FULLY_CONNECTED": the data of tensor "#27": the file is truncated`)
}

func TestDamage(t *testing.T) {
	for want, damage := range map[string]func(*net){
		"cyclic":               func(n *net) { n.operators[0][1] = n.operators[1][2] },
		"already has a source": func(n *net) { n.operators[1][2] = []int32{0} },
		"no tensor 999":        func(n *net) { n.operators[0][1] = []int32{999} },
		"uses code 99":         func(n *net) { n.operators[0][0] = int32(99) },
		"uses buffer 99":       func(n *net) { n.tensors[1][2] = int32(99) },
		"truncated":            func(n *net) { n.buffers[1] = record{1: int64(8), 2: int64(-1)} },
		"more tensors":         func(n *net) { n.operators[0][1] = make([]int32, 1<<14) },
	} {
		n := chain()
		damage(n)
		_, err := Read(n.file(), model.Options{})
		wantError(t, err, want)
	}
}

func all(t table, slot int) (tables []table) {
	for _, entry := range t.tables(slot) {
		tables = append(tables, entry)
	}
	return tables
}

func TestTensorsSharingOneLongName(t *testing.T) {
	n := newNet(0, 1)
	for range 1000 {
		n.tensor("t", 0)
	}
	n.tensor(strings.Repeat("long", 1<<14), 0)
	content := n.file()
	main := all(newFlatbuffer(content).follow(0), modelSubgraphs)[0]
	at, _ := main.vector(graphTensors, 4)
	tensors := all(main, graphTensors)
	for i := range tensors {
		from := at + 4*int64(i)
		binary.LittleEndian.PutUint32(content[from:], uint32(tensors[len(tensors)-1].at-from))
	}
	_, err := Read(content, model.Options{})
	wantError(t, err, "more tensors")
}

func TestEveryRuleIsOfABuiltin(t *testing.T) {
	for name := range rules {
		if !slices.Contains(builtins, name) {
			t.Errorf("%s is not in the schema", name)
		}
	}
}

// Every rule meets operands that are missing, scalar, empty or of the wrong kind.
func TestRulesRefuseWithoutPanicking(t *testing.T) {
	for name := range rules {
		for _, shape := range [][]int32{{}, {2}, {1, 2, 2, 1}} {
			for pattern := range 5 {
				n := newNet(0, shape...)
				odd := []int32{0, -1, n.ints(), n.ints(-1), n.ints(0, 1, -9, 1<<30)}[pattern]
				n.op(name, 0, nil, 0, odd, odd, odd)
				n.op(name, 0, nil, odd, 0, 0)
				n.op(name, 0, nil)
				checkGraph(t, mustRead(t, n.file(), model.Options{}))
			}
		}
	}
}

// checkGraph holds what a reader promises of any graph, and runs those of its nodes that are small.
func checkGraph(t *testing.T, g *graph.Graph) {
	e := counting(g)
	e.Limits = limit.Limits{Elements: 1 << 12}
	e.Run = func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		if err := ops.Validate(op, inputs...); err != nil {
			t.Fatalf("a node does not take its own operands: %v", err)
		}
		want, _ := op.Output(ops.Specs(inputs...)...)
		if op.Name() == "elemwise" || op.Name() == "gather" { // Others may have a window of any size.
			return ref.Run(op, inputs...)
		}
		return ops.New(want)
	}
	listed := slices.Clone(g.Inputs)
	for _, l := range g.Layers {
		for _, v := range l.Inputs {
			if !slices.Contains(listed, v) {
				t.Fatalf("%v reads %s, which nothing before it gives", l, v.Label())
			}
		}
		for _, v := range l.Outputs {
			if v.Name == "" || v.Err != nil && l.Err == nil {
				t.Fatalf("%v has the output %+v", l, v)
			}
		}
		listed = append(listed, l.Outputs...)
	}
	for _, v := range g.Outputs {
		if y, err := e.Data(v); err == nil && y.Check() != nil {
			t.Fatalf("the output %s %v", v.Label(), y.Check())
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(chain().file())
	for _, test := range ruleTests {
		f.Add(test.net().file())
	}
	for _, test := range dilationTests {
		f.Add(test.net(false).file())
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if g, err := Read(content, model.Options{Limits: limit.Limits{Elements: 1 << 12}}); err == nil {
			checkGraph(t, g)
			field.OfGraph(g)
		}
	})
}

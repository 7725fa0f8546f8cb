package layerwise

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

type value = *graph.Value

type tensors map[string]ops.AnyTensor

func (d tensors) Has(name string) bool { return d[name] != nil }

func (d tensors) Read(name string) (ops.AnyTensor, error) { return d[name], nil }

func random(shape ...int) ops.AnyTensor {
	t := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, ops.Shape(shape).Len())}
	source := rand.New(rand.NewPCG(1, uint64(len(t.Data))))
	for i := range t.Data {
		t.Data[i] = float32(source.NormFloat64())
	}
	return t
}

func apply(op ops.Operator, inputs ...value) value { return graph.Apply(op, nil, inputs...) }

func elemwise(mode ops.ElemwiseMode, inputs ...value) value {
	return apply(&ops.Elemwise{Mode: mode}, inputs...)
}

func conv(x value) value {
	weights := graph.Weights{"Kernel": graph.Literal(random(4, 4, 3, 3)), "Bias": graph.Literal(random(4))}
	return graph.Apply(&ops.Conv{AutoPad: ops.SameUpper}, weights, x)
}

func quantize(x value) value {
	return apply(&ops.Quantize{To: ops.Int8, Quantization: ops.Quantization{Scale: []float32{0.25}}}, x)
}

type layer func(x value) value

func of(op ops.Operator) layer { return func(x value) value { return apply(op, x) } }

func curve(mode ops.ElemwiseMode) layer { return of(&ops.Elemwise{Mode: mode}) }

func dense(x value) value {
	return graph.Apply(&ops.MatMul{}, graph.Weights{"Kernel": graph.Literal(random(6, 6))}, x)
}

// then makes one layer of several.
func then(parts ...layer) layer {
	return func(x value) value {
		for _, part := range parts {
			x = part(x)
		}
		return x
	}
}

// chain returns a graph whose layers are named a, b, and so on, after its input x.
func chain(layers ...layer) *graph.Graph {
	x := graph.Input("x", ops.Spec{Shape: ops.Shape{1, 4, 6, 6}})
	g := &graph.Graph{Inputs: []value{x}}
	for i, l := range layers {
		x = g.Add("Op", []string{string(rune('a' + i))}, []value{l(x)})[0]
	}
	g.Outputs = []value{x}
	return g
}

// dumpOf runs a graph on the fast kernels, which round otherwise than ref.
func dumpOf(t *testing.T, g *graph.Graph) tensors {
	t.Helper()
	dump := tensors{"x": random(g.Inputs[0].Shape...)}
	run := func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		return fast.Run(op, fast.Options{}, inputs...)
	}
	all, err := graph.Evaluator{Run: run, Given: map[value]ops.AnyTensor{g.Inputs[0]: dump["x"]}}.All(g.Activations()...)
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range g.Activations() {
		dump[v.Name] = all[i]
	}
	return dump
}

// verdicts spells what became of each layer.
func verdicts(t *testing.T, g *graph.Graph, dump tensors, work float64) (string, []Finding) {
	t.Helper()
	var findings []Finding
	var all []string
	err := Check(t.Context(), g, dump, Options{work: work}, func(f Finding) {
		verdict := "covered"
		if f.Result != nil {
			verdict = f.Result.Verdict
		} else if f.Gap != nil {
			verdict = "gap"
		}
		findings, all = append(findings, f), append(all, verdict)
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(all, " "), findings
}

func expect(t *testing.T, g *graph.Graph, dump tensors, want string) []Finding {
	t.Helper()
	work := 1e8 // A search that is to find nothing may be short.
	if strings.HasSuffix(want, " explained") {
		work = 3e9
	}
	got, findings := verdicts(t, g, dump, work)
	if got != want {
		t.Fatalf("got %q, want %q; the last is %+v, %v", got, want, findings[len(findings)-1].Result, findings)
	}
	return findings
}

// nudged returns a dump in which one tensor's largest cell is off by a share, or by two codes.
func (d tensors) nudged(name string, share float64) tensors {
	t, largest := d[name].Clone(), 0
	for offset := range t.Spec().Shape.Len() {
		if math.Abs(t.Float(offset)) > math.Abs(t.Float(largest)) {
			largest = offset
		}
	}
	if t.Spec().DType.IsFloat() {
		t.SetFloat(largest, t.Float(largest)*(1-share))
	} else {
		t.SetInt(largest, t.Int(largest)-int64(math.Copysign(2, t.Float(largest))))
	}
	d = maps.Clone(d)
	d[name] = t
	return d
}

func (d tensors) without(names ...string) tensors {
	d = maps.Clone(d)
	maps.DeleteFunc(d, func(name string, _ ops.AnyTensor) bool { return slices.Contains(names, name) })
	return d
}

func TestEachKindOfLayerMatchesUntilAnErrorIsPlanted(t *testing.T) {
	for name, c := range map[string]struct {
		layer layer
		share float64 // the error that must show
	}{
		"view":       {of(&ops.Reshape{Shape: ops.Shape{4, 36}}), 1e-7},
		"moves":      {then(of(&ops.Transpose{}), of(&ops.Tile{Repeats: []int{1, 1, 2, 1}})), 1e-7},
		"transposed": {then(dense, of(&ops.Transpose{Order: []int{0, 2, -1, 1}})), 1e-5},
		"cropped":    {then(conv, of(&ops.Slice{Start: []int{0, 0, 1, 1}})), 1e-4},
		"turning":    {then(conv, curve(ops.SiLU), curve(ops.Abs), of(&ops.AvgPool{Window: []int{2, 2}})), 1e-4},
		"softmax":    {then(conv, of(&ops.Softmax{Axis: 1})), 1e-3},
		"quantized":  {then(quantize, of(&ops.Dequantize{}), conv, quantize), 0},
		"block":      {func(x value) value { return elemwise(ops.Add, x, then(conv, curve(ops.ReLU), conv)(x)) }, 1e-3},
		"product":    {func(x value) value { return apply(&ops.MatMul{}, conv(x), elemwise(ops.Exp, x)) }, 1e-3},
	} {
		t.Run(name, func(t *testing.T) {
			g := chain(c.layer)
			dump := dumpOf(t, g)
			expect(t, g, dump, "match")
			expect(t, g, dump.nudged("a", c.share), "unexplained")
			dump["a"] = dump["a"].Reshape(ops.Shape{2, dump["a"].Spec().Shape.Len() / 2}, ops.Quantization{})
			expect(t, g, dump, "unexplained")
		})
	}
}

func TestACauseIsNamedBetweenMoves(t *testing.T) {
	for _, shape := range []ops.Shape{{1, 4, 36}, {1, 4, 12, 3}, {1, 4, 3, 3, 4}} {
		kernel := graph.Literal(random(append([]int{4, 4}, slices.Repeat([]int{2}, len(shape)-2)...)...))
		with := func(bias value) *graph.Graph {
			conv := func(x value) value { return graph.Apply(&ops.Conv{}, graph.Weights{"Kernel": kernel, "Bias": bias}, x) }
			return chain(then(of(&ops.Reshape{Shape: shape}), conv, of(&ops.Transpose{})))
		}
		right := with(graph.Literal(random(4)))
		expect(t, right, dumpOf(t, right), diagnose.Match)
		found := expect(t, right, dumpOf(t, with(nil)), diagnose.Explained)
		if cause := found[0].Result.Causes[0].ID; cause != "bias" {
			t.Errorf("%v: the cause is %s", shape, cause)
		}
	}
}

// The port is the reference, which rounds each node once, or adds an error of a unit or two, always the same way.
func TestTheToleranceHoldsOtherRounding(t *testing.T) {
	square := func(x value) value { return elemwise(ops.Mul, x, x) }
	g := chain(conv, square, conv, curve(ops.GELU))
	for _, direction := range []float64{-0x1p-23, 0, 0x1p-23} {
		worst := func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
			d, err := ref.Define(op, inputs...)
			if err != nil {
				return nil, err
			}
			y, err := ops.New(d.Output())
			for offset := range d.Output().Shape.Len() {
				cell, _ := d.Cell(d.Output().Shape.Index(offset)...)
				y.SetFloat(offset, cell.Float*(1+direction))
			}
			return y, err
		}
		x := random(1, 4, 6, 6)
		y, err := graph.Evaluator{Run: worst, Given: map[value]ops.AnyTensor{g.Inputs[0]: x}}.Data(g.Outputs[0])
		if err != nil {
			t.Fatal(err)
		}
		expect(t, g, tensors{"x": x, "d": y}, "covered covered covered match")
	}
}

func TestLayersThatTheDumpLacks(t *testing.T) {
	g := chain(dense, curve(ops.Abs), conv)
	dump := dumpOf(t, g)
	expect(t, g, dump.nudged("a", 0.01), "unexplained unexplained match")
	found := expect(t, g, dump.without("a"), "covered match match")
	if summary := found[1].Result.Summary; !strings.Contains(summary, `Op "a", which the dump lacks`) {
		t.Errorf("the summary is %q", summary)
	}
	expect(t, g, dump.without("a", "b").nudged("c", 0.01), "covered covered unexplained")
	expect(t, g, dump.without("c"), "match match gap")
	expect(t, g, dump.without("x", "a"), "gap gap match")
}

func TestWhatCannotBeBoundedDoesNotMatch(t *testing.T) {
	cancel := func(x value) value { return elemwise(ops.Sub, conv(x), conv(x)) }
	root := then(cancel, curve(ops.Sqrt))
	for reason, second := range map[string]layer{"5%": cancel, "NaN": root} {
		g := chain(conv, second)
		found := expect(t, g, dumpOf(t, g).without("a"), "gap gap")
		if !strings.Contains(found[1].Gap.Error(), reason) {
			t.Errorf("the reason is %q, want %q in it", found[1].Gap, reason)
		}
	}
}

func TestEveryOutputOfALayerCounts(t *testing.T) {
	g := chain()
	x := g.Inputs[0]
	outputs := g.Add("Split", []string{"a", "b", "spare"}, []value{dense(x), elemwise(ops.Neg, x), elemwise(ops.Abs, x)})
	g.Outputs = outputs[:2]
	dump := dumpOf(t, g)
	expect(t, g, dump.without("spare"), "match")
	expect(t, g, dump.without("b"), "gap")
	for _, name := range []string{"b", "spare"} {
		found := expect(t, g, dump.nudged(name, 0.01), "unexplained")
		if !strings.Contains(found[0].Result.Summary, `"`+name+`"`) {
			t.Errorf("the summary is %q", found[0].Result.Summary)
		}
	}
}

func TestAValueStoredAsFloat16IsJudgedAsThat(t *testing.T) {
	g := chain(dense)
	dump := dumpOf(t, g)
	half, err := ref.Run(&ops.Cast{To: ops.Float32, Half: true}, dump["a"])
	if err != nil {
		t.Fatal(err)
	}
	dump["a"] = half
	expect(t, g, dump, "explained")
	g.Outputs[0].Stored = "float16"
	expect(t, g, dump, "match")
	expect(t, g, dump.nudged("a", 0.01), "unexplained")
}

func TestAnOpaqueLayerIsAGapUnlessNaNBeginsThere(t *testing.T) {
	g := chain()
	odd := g.AddOpaque("Odd", errors.New("Odd is not known"), g.Inputs, []value{{Name: "a", Spec: g.Inputs[0].Spec}})
	g.Add("Op", []string{"b"}, []value{elemwise(ops.ReLU, odd.Outputs[0])})
	zeros, _ := ops.New(g.Inputs[0].Spec)
	dump := tensors{"x": zeros, "a": zeros.Clone(), "b": zeros.Clone()}
	expect(t, g, dump, "gap match")
	expect(t, g, dump.without("a"), "gap gap")
	dump["a"].SetFloat(3, math.NaN())
	dump["b"].SetFloat(3, math.NaN())
	expect(t, g, dump, "unexplained match")
	expect(t, g, dump.without("a"), "gap unexplained")
}

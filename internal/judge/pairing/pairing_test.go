package pairing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func random(seed uint64, shape ...int) *ops.Tensor[float32] {
	t := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, ops.Shape(shape).Len())}
	source := rand.New(rand.NewPCG(seed, 1))
	for i := range t.Data {
		t.Data[i] = float32(source.NormFloat64()) / 4
	}
	return t
}

// network has tensors of one shape throughout, which is the same in both layouts, so that only values tell anything.
// The convolution that is named wrong has other weights.
func network(wrong string) *graph.Graph {
	x := graph.Input("x", ops.Spec{Shape: ops.Shape{1, 6, 6, 6}})
	g := &graph.Graph{Format: "ONNX", Inputs: []*graph.Value{x}}
	add := func(op, name string, v *graph.Value) *graph.Value {
		return g.Add(op, []string{name}, []*graph.Value{v})[0]
	}
	conv := func(name string, x *graph.Value) *graph.Value {
		seed := uint64(name[0])
		if name == wrong {
			seed += 100
		}
		weights := graph.Weights{"Kernel": graph.Literal(random(seed, 6, 6, 3, 3))}
		return add("Conv", name, graph.Apply(&ops.Conv{AutoPad: ops.SameUpper}, weights, x))
	}
	relu := func(name string, x *graph.Value) *graph.Value {
		return add("Relu", name, graph.Apply(&ops.Elemwise{Mode: ops.ReLU}, nil, x))
	}
	b := relu("b", conv("a", x))
	e := conv("e", relu("d", conv("c", b)))
	f := add("Add", "f", graph.Apply(&ops.Elemwise{Mode: ops.Add}, nil, b, e))
	g.Outputs = []*graph.Value{conv("h", relu("g", f))}
	return g
}

type tensors map[string]ops.AnyTensor

func activations(g *graph.Graph) tensors {
	all := tensors{"x": random(1, g.Inputs[0].Shape...)}
	evaluator := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{g.Inputs[0]: all["x"]}}
	for i, t := range must(evaluator.All(g.Activations()...)) {
		all[g.Activations()[i].Name] = t
	}
	return all
}

// form saves a tensor as some port would.
type form func(name string, t ops.AnyTensor) *dump.Tensor

func transposed(name string, t ops.AnyTensor) *dump.Tensor {
	return dump.InMemory(name, must(fast.Run(&ops.Transpose{Order: []int{0, 2, 3, 1}}, fast.Options{}, t)))
}

var forms = map[string]form{
	"plain":      dump.InMemory,
	"transposed": transposed,
	"no batch": func(name string, t ops.AnyTensor) *dump.Tensor {
		return dump.InMemory(name, t.Reshape(t.Spec().Shape[1:], ops.Quantization{}))
	},
	"raw, transposed": func(name string, t ops.AnyTensor) *dump.Tensor {
		content := rawmem.Bytes(must(transposed(name, t).Read()))
		raw := dump.InMemory(name, &ops.Tensor[uint8]{Shape: ops.Shape{len(content)}, Data: content})
		raw.Raw = true
		return raw
	},
}

// renamed lists the tensors of some letters, under names that tell nothing.
func (all tensors) renamed(letters string, save form) (list []*dump.Tensor) {
	for i, letter := range letters {
		list = append(list, save(fmt.Sprint("t", i), all[string(letter)]))
	}
	return list
}

func (all tensors) named() (list []*dump.Tensor) {
	for _, letter := range "xabcdefgh" {
		list = append(list, dump.InMemory(string(letter), all[string(letter)]))
	}
	return list
}

// paired spells the value of each tensor, with - for none.
func paired(t *testing.T, g *graph.Graph, list []*dump.Tensor, c corrections) (p *Pairing, letters string) {
	p = &Pairing{Graph: g, dump: &dump.Dump{Tensors: list}}
	p.pair(&engine{ctx: t.Context()}, c)
	for _, pair := range p.Pairs {
		letters += (pair.Value + "-")[:1]
	}
	return p, letters
}

func same(a, b ops.AnyTensor) bool { return slices.Equal(rawmem.Bytes(a), rawmem.Bytes(b)) }

func says(p *Pairing, text string) bool { return strings.Contains(strings.Join(p.Notes, "\n"), text) }

func TestOwnNamesInEveryForm(t *testing.T) {
	for _, wrong := range []string{"", "a", "c", "e", "h"} {
		all := activations(network(wrong))
		all["-"] = random(9, 1, 6, 6, 6) // such as a convolution's output before a folded normalization
		for _, letters := range []string{"xabcdefgh", "xbdgh", "x-ab-cd-efg-h"} {
			if wrong == "h" && strings.Contains(letters, "-") { // Nothing after it tells which of the two it is.
				continue
			}
			for name, save := range forms {
				p, got := paired(t, network(""), all.renamed(letters, save), nil)
				if got != letters {
					t.Errorf("%s, with %q wrong: got %s, want %s", name, wrong, got, letters)
					continue
				}
				for _, pair := range p.Pairs {
					if pair.Value != "" && !same(must(p.Read(pair.Value)), all[pair.Value]) {
						t.Errorf("%s of %s, with %q wrong: %s is misread", name, letters, wrong, pair.Value)
					}
				}
				if says(p, "transposed throughout") != strings.Contains(name, "transposed") || says(p, "in doubt") {
					t.Errorf("%s of %s, with %q wrong: the notes are %q", name, letters, wrong, p.Notes)
				}
			}
		}
	}
}

func TestDumpInNoOrder(t *testing.T) {
	const letters = "gdxhbface"
	for _, wrong := range []string{"", "c"} {
		list := activations(network(wrong)).renamed(letters, dump.InMemory)
		if _, got := paired(t, network(""), list, nil); got != letters {
			t.Errorf("with %q wrong: got %s, want %s", wrong, got, letters)
		}
	}
}

func TestOneTransposedTensorIsNotExcused(t *testing.T) {
	g := network("")
	all := activations(g)
	all["h"] = must(transposed("", all["h"]).Read())
	if p, _ := paired(t, g, all.named(), nil); !same(must(p.Read("h")), all["h"]) {
		t.Errorf("the output was put right: %q", p.Notes)
	}
}

// The port's normalizations are changed in place, and the convolutions before them resemble the model's folded ones.
func TestResemblingExtrasRaiseNoAlarm(t *testing.T) {
	g := network("")
	all := activations(g)
	extra := random(9, 1, 6, 6, 6)
	for i := range extra.Data {
		extra.Data[i] += float32(0.6 * all["e"].Float(i))
	}
	all["-"] = extra
	if _, got := paired(t, g, all.renamed("xbbdd-ggh", dump.InMemory), nil); got != "xb-d--g-h" {
		t.Errorf("got %s", got)
	}
}

func TestNumberThatTheModelAlsoHasIsNoName(t *testing.T) {
	g := network("")
	list := activations(g).renamed("xabcdefgh", dump.InMemory)
	g.Outputs[0].Name, list[2].Name = "2", "2"
	if _, got := paired(t, g, list, nil); got != "xabcdefg2" {
		t.Errorf("got %s", got)
	}
}

func TestDumpRoundedOnlyForSaving(t *testing.T) {
	g := network("")
	list := activations(network("c")).named()
	for i, saved := range list {
		data := slices.Clone(must(saved.Read()).(*ops.Tensor[float32]).Data)
		for j, x := range data {
			data[j] = math.Float32frombits((math.Float32bits(x) + 1<<15) &^ (1<<16 - 1))
		}
		list[i] = dump.InMemory(saved.Name, &ops.Tensor[float32]{Shape: saved.Shape, Data: data})
		list[i].Stored = dump.BFloat16.Stored
	}
	p, _ := paired(t, g, list, nil)
	var findings []layerwise.Finding
	for _, l := range g.Layers {
		findings = append(findings, layerwise.Finding{Layer: l, Result: new(diagnose.Plain(diagnose.Unexplained, ""))})
	}
	findings, remark := p.review(findings)
	for _, f := range findings {
		if (f.Result.Verdict == diagnose.Match) == (f.Layer.Name() == "c") || remark == "" {
			t.Errorf("%s: %+v; %s", f.Layer.Name(), f.Result, remark)
		}
	}
}

func TestDumpIsDoubtedUnlessTheFirstDifferenceHasACause(t *testing.T) {
	for first, want := range map[string]bool{diagnose.Unexplained: true, diagnose.Explained: false} {
		p := &Pairing{}
		var findings []layerwise.Finding
		for _, l := range network("").Layers {
			findings = append(findings, layerwise.Finding{Layer: l, Result: new(diagnose.Plain(diagnose.Unexplained, ""))})
		}
		findings[0].Result.Verdict = first
		if _, remark := p.review(findings); p.Doubted != want {
			t.Errorf("the first is %s: doubted is %t: %s", first, p.Doubted, remark)
		}
	}
}

func TestCodesAndReals(t *testing.T) {
	x := graph.Input("x", ops.Spec{Shape: ops.Shape{1, 4, 6, 6}})
	g := &graph.Graph{Format: "ONNX", Inputs: []*graph.Value{x}}
	q := ops.Quantization{Scale: []float32{1.0 / 64}, ZeroPoint: []int32{3}}
	quantized := graph.Apply(&ops.Quantize{To: ops.Int8, Quantization: q}, nil, x)
	g.Outputs = g.Add("Quantize", []string{"q"}, []*graph.Value{quantized})
	all := activations(g)
	for dtype, number := range map[ops.DType]func(code float64) float64{
		ops.Float32: func(code float64) float64 { return (code - 3) / 64 },
		ops.Float64: func(code float64) float64 { return code },
		ops.Uint8:   func(code float64) float64 { return code + 128 },
	} {
		all["p"] = must(ops.New(ops.Spec{DType: dtype, Shape: x.Shape}))
		for i := range x.Shape.Len() {
			all["p"].SetFloat(i, number(all["q"].Float(i)))
		}
		if p, got := paired(t, g, all.renamed("xp", dump.InMemory), nil); got != "xq" || !same(must(p.Read("q")), all["q"]) {
			t.Errorf("%v: the codes are misread:\n%v", dtype, p)
		}
	}
}

func TestOverwrittenTensorsAreLeftOut(t *testing.T) {
	g := network("")
	inPlace, reused := activations(g), activations(g)
	inPlace["a"], inPlace["c"] = inPlace["b"], inPlace["d"]
	reused["a"], reused["b"], reused["c"], reused["d"] = reused["e"], reused["h"], reused["g"], reused["f"]
	if p, got := paired(t, g, inPlace.named(), nil); got != "x-b-defgh" || !says(p, "changed in place") {
		t.Errorf("in place: got %s, with %q", got, p.Notes)
	}
	if p, got := paired(t, g, reused.named(), nil); got != "x----efgh" || !says(p, "preserve_all_tensors") {
		t.Errorf("reused: got %s, with %q", got, p.Notes)
	}
}

func TestPrintedPairingIsAMap(t *testing.T) {
	g := network("")
	list := activations(g).renamed("xabh", dump.InMemory)
	list[1].Name, list[2].Name = `a "b" = #c`, strings.Repeat("long/", 50)
	p, _ := paired(t, g, list, corrections{"t3": ""})
	path := filepath.Join(t.TempDir(), "map.txt")
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := "\ufeff" + strings.ReplaceAll(p.String(), "\n", end)
		if err := os.WriteFile(path, []byte(strings.Replace(text, "= b", "= d", 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, got := paired(t, g, list, must(readMap(path, list, g))); got != "xad-" {
			t.Errorf("got %s from\n%s", got, text)
		}
	}
}

func TestBadMaps(t *testing.T) {
	g := network("")
	list := activations(g).renamed("xab", dump.InMemory)
	for text, want := range map[string]string{
		"# nothing":          "has no pair",
		"\nt1 a":             "line 2",
		"a = t1":             "the dump's comes first",
		"t7 = a":             `the dump has no tensor "t7"`,
		"t1.bin = z":         `the model has no tensor "z"`,
		"t1 = a\nt1 = b":     "a second time",
		"t1 = a\nt2 = a":     `already paired with "t1"`,
		`"dump\q" = a # bad`: "bad escape",
	} {
		if _, err := parseMap(text, list, g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNoiseOfCodes(t *testing.T) {
	want, s := random(1, 1000), scale{dtype: ops.Int8, step: 1.0 / 128}
	for name, c := range map[string]struct {
		scale  scale
		gain   float64
		honest bool
	}{
		"rounded": {s, 1, true},
		"scaled":  {s, 1.2, false},
		"clipped": {scale{dtype: ops.Int8, step: s.step / 8}, 1, false},
	} {
		got := random(1, 1000)
		for i := range got.Data {
			got.SetFloat(i, c.scale.real(math.Round(c.scale.clamp(c.scale.position(c.gain*want.Float(i))))))
		}
		n := measure(want, got, c.scale)
		n.share = codesShare
		if n.isAcceptable() != c.honest {
			t.Errorf("%s: honest is %t: %v", name, n.isAcceptable(), n)
		}
	}
}

func TestModelAgainstItself(t *testing.T) {
	for _, name := range []string{"keras_int8.tflite", "mobile.onnx"} {
		path := filepath.Join("../../cli/testdata/models", name)
		p := must(Open(t.Context(), Request{Model: path, Got: path}))
		for _, pair := range p.Pairs {
			if pair.Value != pair.Tensor || pair.Doubt != "" {
				t.Errorf("%s: %+v", name, pair)
			}
		}
		if !p.Has(p.Graph.Outputs[0].Name) {
			t.Errorf("%s: the output has no pair", name)
		}
	}
}

// The two models have only their input in common, which is all that is looked at.
func TestInputThatTheOtherModelTakesAsCodes(t *testing.T) {
	const models = "../../cli/testdata/models/"
	for _, c := range []struct {
		std     float32
		verdict string
		says    string
	}{
		{10, diagnose.Match, "rounding to the narrower type explains"},
		{0.1, diagnose.Unexplained, "the range of its codes also clips"},
	} {
		input := feed.Sources{Texts: []string{"1x3x20x16"}, Std: []float32{c.std}}
		p := must(Open(t.Context(), Request{Model: models + "mobile.onnx", Got: models + "keras_int8.tflite", Input: input}))
		differs := diagnose.Plain(diagnose.Unexplained, "")
		f := layerwise.Finding{Layer: &graph.Layer{Op: layerwise.InputOp, Outputs: p.Graph.Inputs}, Result: &differs}
		p.reviewNoise(&f)
		if f.Result.Verdict != c.verdict || !strings.Contains(f.Result.Summary, c.says) {
			t.Errorf("divided by %v: %+v", c.std, f.Result)
		}
	}
}

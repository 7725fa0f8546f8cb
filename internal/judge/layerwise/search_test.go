package layerwise

import (
	"strings"
	"testing"
	"time"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func strided(pad ops.AutoPad) layer {
	return func(x value) value {
		weights := graph.Weights{"Kernel": graph.Literal(random(4, 4, 3, 3))}
		return graph.Apply(&ops.Conv{AutoPad: pad, Stride: []int{2, 2}}, weights, x)
	}
}

func silu(x value) value { return elemwise(ops.Mul, x, elemwise(ops.Sigmoid, x)) }

// ends keeps a dump's input and final output.
func ends(t *testing.T, port *graph.Graph) tensors {
	t.Helper()
	all, last := dumpOf(t, port), port.Outputs[0].Name
	return tensors{"x": all["x"], last: all[last]}
}

func expectCause(t *testing.T, f Finding, id, blamed string) {
	t.Helper()
	if f.Result == nil || len(f.Result.Causes) != 1 || f.Result.Causes[0].ID != id {
		t.Fatalf("got %+v, want the cause %s", f.Result, id)
	}
	if blamed != "" && (f.Blamed == nil || f.Blamed.Name() != blamed) {
		t.Errorf("%v is blamed, want %s", f.Blamed, blamed)
	}
}

func TestOneChangeIsPlacedFromTheEndsAlone(t *testing.T) {
	relu, flat := curve(ops.ReLU), of(&ops.Reshape{Shape: ops.Shape{1, 144}})
	upper, lower, last := strided(ops.SameUpper), strided(ops.SameLower), of(&ops.Transpose{Order: []int{0, 2, 3, 1}})
	leaky := of(&ops.Elemwise{Mode: ops.LeakyReLU, Alpha: 0.01})
	wide := func(x value) value {
		return graph.Apply(&ops.MatMul{}, graph.Weights{"Kernel": graph.Literal(random(144, 8))}, x)
	}
	for name, c := range map[string]struct {
		model, port []layer
		id, blamed  string
	}{
		"padding":     {[]layer{conv, upper, relu, conv}, []layer{conv, lower, relu, conv}, "padding_split", "b"},
		"all padding": {[]layer{upper, of(tile), upper, conv}, []layer{lower, of(tile), lower, conv}, "padding_split", "a"},
		"activation":  {[]layer{relu, conv, relu, conv}, []layer{relu, conv, leaky, conv}, "activation", "c"},
		"formula":     {[]layer{conv, silu, conv}, []layer{conv, curve(ops.HSwish), conv}, "activation", "b"},
		"flattening":  {[]layer{conv, flat, wide}, []layer{conv, then(last, flat), wide}, "flatten_order", "b"},
	} {
		t.Run(name, func(t *testing.T) {
			g := chain(c.model...)
			covered := strings.Repeat("covered ", len(c.model)-1)
			expect(t, g, ends(t, g), covered+"match")
			found := expect(t, g, ends(t, chain(c.port...)), covered+"explained")
			expectCause(t, found[len(found)-1], c.id, c.blamed)
		})
	}
}

var tile = &ops.Tile{Repeats: []int{1, 1, 2, 2}}

func TestAFitSeesThroughTheActivationThatEndsAStretch(t *testing.T) {
	biased := func(x value) value {
		bias := &ops.Tensor[float32]{Shape: ops.Shape{4}, Data: []float32{0.3, -0.7, 1.1, 0.2}}
		weights := graph.Weights{"Kernel": graph.Literal(random(4, 4, 3, 3)), "Bias": graph.Literal(bias)}
		return graph.Apply(&ops.Conv{AutoPad: ops.SameUpper}, weights, x)
	}
	found := expect(t, chain(conv, curve(ops.ReLU)), ends(t, chain(biased, curve(ops.ReLU))), "covered explained")
	expectCause(t, found[1], "bias", "a")
}

func TestASearchSaysWhenItIsCutShort(t *testing.T) {
	g := chain(curve(ops.Tanh), curve(ops.Sigmoid))
	c := newChecker(g, ends(t, g).nudged("b", 0.1), Options{})
	for work, cut := range map[float64]bool{2 * listingWork: true, searchWork: false} {
		trial, err := c.trialOf(t.Context(), g.Outputs[0])
		if err != nil {
			t.Fatal(err)
		}
		result, err := trial.judge(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		found := trial.explain(t.Context(), result, work, time.Hour)
		if len(found.Causes) > 0 || strings.Contains(found.Summary, "cut short") != cut {
			t.Errorf("with a budget of %g: %+v", work, found.Result)
		}
	}
}

func TestAnInputIsPreparedOtherwise(t *testing.T) {
	g := chain(conv, curve(ops.ReLU), conv)
	x := random(g.Inputs[0].Shape...)
	for id, p := range map[string]preparation{
		"input_channels": {reversed: true},
		"input_scale":    {gains: []float64{1.2, 0.9, 1.1, 1}, shifts: []float64{0.1, 0, -0.2, 0.3}},
	} {
		prepared := p.of(imageOf(x))
		output, err := graph.Evaluator{Run: ref.Run, Given: state{g.Inputs[0]: prepared}}.Data(g.Outputs[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, dump := range []tensors{{"x": prepared, "c": output}, {"c": output}} {
			var wrong []Finding
			err := Check(t.Context(), g, dump, Options{Inputs: tensors{"x": x}, work: 1e9}, func(f Finding) {
				if differs(f.Result) {
					wrong = append(wrong, f)
				}
			})
			if err != nil || len(wrong) != 1 {
				t.Fatalf("%s: %d layers differ, %v", id, len(wrong), err)
			}
			expectCause(t, wrong[0], id, "")
		}
	}
}

func TestTheFiguresTellALayersOwnErrorFromTheInherited(t *testing.T) {
	twice := func(x value) value { return elemwise(ops.Add, x, x) }
	g := chain(twice, curve(ops.Neg))
	found := expect(t, g, dumpOf(t, chain(curve(ops.Neg), curve(ops.Neg))), "unexplained match")
	own, inherited := found[1].Alone, found[1].Accumulated
	// The port has x for −2x, so that the error is 1.5 times the signal: −3.52 dB.
	if own.MaxError != 0 || own.Cosine != 1 || inherited.Cosine > -0.9999 || int(100*inherited.SNR) != -352 {
		t.Errorf("alone %+v, accumulated %+v", own, inherited)
	}
}

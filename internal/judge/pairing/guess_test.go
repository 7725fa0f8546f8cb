package pairing

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// fused has a ReLU inside each convolution, as a TFLite model does, and a dense layer at its end.
// The layers whose seeds are changed have other weights.
func fused(seeds [3]uint64) *graph.Graph {
	x := graph.Input("x", ops.Spec{Shape: ops.Shape{1, 4, 8, 8}})
	g := &graph.Graph{Format: "TFLite", Inputs: []*graph.Value{x}}
	add := func(op, name string, v *graph.Value) *graph.Value {
		return g.Add(op, []string{name}, []*graph.Value{v})[0]
	}
	conv := func(name string, seed uint64, x *graph.Value) *graph.Value {
		weights := graph.Weights{"Kernel": graph.Literal(random(seed, 4, 4, 3, 3))}
		op := &ops.Conv{AutoPad: ops.SameUpper, Activation: ops.ActivationReLU}
		return add("CONV_2D", name, graph.Apply(op, weights, x))
	}
	b := conv("b", seeds[1], conv("a", seeds[0], x))
	c := add("MAX_POOL_2D", "c", graph.Apply(&ops.MaxPool2D{Window: ops.HW{2, 2}, Stride: ops.HW{2, 2}}, nil, b))
	d := add("RESHAPE", "d", graph.Apply(&ops.Reshape{Shape: []int{1, 64}}, nil, c))
	dense := graph.Apply(&ops.MatMul{}, nil, d, graph.Literal(random(seeds[2], 64, 5)))
	g.Outputs = []*graph.Value{add("FULLY_CONNECTED", "e", dense)}
	return g
}

func TestTheTensorAfterAFusedReLUIsPaired(t *testing.T) {
	all := activations(fused([3]uint64{12, 13, 4}))
	for letter, seed := range map[string]uint64{"1": 12, "2": 13} {
		conv := &ops.Conv{Kernel: random(seed, 4, 4, 3, 3), AutoPad: ops.SameUpper}
		all[letter] = must(fast.Run(conv, fast.Options{}, all[map[string]string{"1": "x", "2": "a"}[letter]]))
	}
	p, _ := paired(t, fused([3]uint64{2, 3, 4}), all.renamed("x1a2bce", forms["plain"]), nil)
	if got, want := valuesIn(p), "x,a:pre,a,b:pre,b,c,e"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAWrongOutputThatIsDumpedTwiceIsPairedOnce(t *testing.T) {
	all := activations(fused([3]uint64{2, 3, 14}))
	_, got := paired(t, fused([3]uint64{2, 3, 4}), all.renamed("xabcee", forms["plain"]), nil)
	if got != "xabc-e" && got != "xabce-" {
		t.Errorf("got %s", got)
	}
}

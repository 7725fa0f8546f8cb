package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func requireCause(t *testing.T, c ops.Case, id, text string) {
	t.Helper()
	r := diagnosed(t, c, Options{})
	if idsOf(r.Causes) != id || !strings.Contains(r.Causes[0].Text, text) || r.Causes[0].Fix == "" {
		t.Fatalf("got %s %v: %s", r.Verdict, r.Causes, r.Summary)
	}
	if r.Explained != nil && diagnosed(t, *r.Explained, Options{}).Verdict != Match {
		t.Error("the explained case does not match")
	}
}

// Each got is worked out from its mistake's words, and by no code.
func TestAGradientsOwnMistakes(t *testing.T) {
	const (
		pad = `"op":"pad","params":{"grad":"input","padding":1,"pad_mode":"reflect"},` +
			`"inputs":{"input":[1,2,3,4],"upstream":[1,2,4,8,16,32]}`
		pool = `"op":"max_pool","params":{"grad":"input","window":2,"stride":2},` +
			`"inputs":{"input":[[[5,5,1,2,7,7]]],"upstream":[[[2,4,8]]]}`
		paddedPool = `"op":"max_pool","params":{"grad":"input","window":2,"stride":2,"padding":1},` +
			`"inputs":{"input":[[[-1,2,3,4]]],"upstream":[[[2,4,8]]]}`
		average = `"op":"avg_pool","params":{"grad":"input","window":2,"stride":1},` +
			`"inputs":{"input":[[[0,0,0,0]]],"upstream":[[[2,4,8]]]}`
		conv = `"op":"conv","inputs":{"input":[[[1,2,4,7]]],"kernel":[[[1,10]]],"upstream":[[[1,2,3]]]},"params":{"grad":`
		sum  = `"op":"elemwise","params":{"grad":"b","mode":"sub"},` +
			`"inputs":{"a":[[0,0,0],[0,0,0]],"b":[0,0,0],"upstream":[[1,2,3],[10,20,40]]}`
		product = `"op":"matmul","inputs":{"a":[[1,2],[3,5]],"b":[[0,0],[0,0]],"upstream":[[1,0],[10,1]]},` +
			`"params":{"grad":"b"}`
		unary  = `"op":"elemwise","inputs":{"a":[-1,0,3,6,7],"upstream":[1,2,4,8,16]},"params":{"grad":"a","mode":`
		binary = `"op":"elemwise","inputs":{"a":[1,2,3,9],"b":[2,2,1,1],"upstream":[1,2,4,8]},"params":{"grad":"a","mode":`
		gated  = `"op":"conv","params":{"grad":"input","activation":"relu"},` +
			`"inputs":{"input":[[[3,1,1,2,0]]],"kernel":[[[1,-1]]],"upstream":[[[1,2,4,8]]]}`
	)
	for _, m := range []struct{ id, text, given, got string }{
		{"fold", "not folded back", pad, "[2,4,8,16]"},
		{"overwritten", "the last one", pad, "[2,4,32,16]"},
		{"overwritten", "the first one", average, "[1,1,2,4]"},
		{"pool_kind", "its sum", average, "[2,6,12,8]"},
		{"ties", "the last gets", pool, "[0,2,0,4,0,8]"},
		{"ties", "each gets all", pool, "[2,2,0,4,8,8]"},
		{"ties", "equal share", pool, "[1,1,0,4,4,4]"},
		{"ties", "gets all of upstream", binary + `"max"}`, "[0,2,4,8]"},
		{"ties", "gets none of upstream", binary + `"min"}`, "[1,0,0,0]"},
		{"pad_value", "holds 0", paddedPool, "[0,0,4,8]"},
		{"kernel_flip", "wrong way round", conv + `"input"}`, "[10,21,32,3]"},
		{"kernel_flip", "gradient is turned", conv + `"kernel"}`, "[31,17]"},
		{"unsummed", "axis 0: only the last", sum, "[-10,-20,-40]"},
		{"unsummed", "the mean", sum, "[-5.5,-11,-21.5]"},
		{"unsummed", "not summed", sum, "[[-1,-2,-3],[-10,-20,-40]]"},
		{"operand_order", "of a, not of b", sum, "[[1,2,3],[10,20,40]]"},
		{"transposition", "with a the wrong way", product, "[[21,2],[53,5]]"},
		{"output_layout", "transposed", product, "[[31,52],[3,5]]"},
		{"kink", "exactly 0 is the one above", unary + `"relu"}`, "[0,2,4,8,16]"},
		{"kink", "exactly 6 is the one below", unary + `"relu6"}`, "[0,0,4,8,0]"},
		{"kink", "relu at exactly 0", gated, "[1,1,-2,8,-8]"},
		{"activation", "dropped", gated, "[1,1,2,4,-8]"},
		{"kernel_flip", "wrong way round", gated, "[-1,1,0,-8,8]"}, // The forward pass is right.
	} {
		t.Run(m.id+"/"+m.text, func(t *testing.T) {
			c, err := casefile.Decoder{}.Case([]byte("{" + m.given + `,"got":` + m.got + "}"))
			if err != nil {
				t.Fatal(err)
			}
			requireCause(t, c, m.id, m.text)
		})
	}
}

// describedGradient is described, with an upstream whose values follow from their offsets.
func describedGradient(t *testing.T, grad, description string) ops.Case {
	t.Helper()
	c, err := catalog.Turned(described(t, description), grad, limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	r, upstream := rand.New(rand.NewPCG(1, 2)), c.Inputs[len(c.Inputs)-1]
	for i := range upstream.Spec().Shape.Len() {
		upstream.SetFloat(i, r.NormFloat64())
	}
	return c
}

func TestForwardMistakesAreNamedInAGradient(t *testing.T) {
	const padded = image + " stride=1 padding=1"
	for _, m := range []struct{ id, text, grad, own, theirs string }{
		{"padding_split", "is split", "input", image + " stride=2 padding=same_upper", "padding=same_lower"},
		{"padding_split", "is split", "kernel", image + " stride=2 padding=same_upper activation=relu", "padding=same_lower"},
		{"pad_mode", "symmetric", "kernel", padded + " pad_mode=reflect", "pad_mode=symmetric"},
		{"kernel_flip+pad_mode", "180°", "input", padded + " pad_mode=reflect", "pad_mode=wrap flip=true"},
		{"dilation", "left out", "input", image + " stride=1 padding=same dilation=2", "dilation=1"},
		{"window", "the window is 3x3", "input", "avg_pool2d size=8 window=2 stride=2 padding=0 ceil_mode=false",
			"window=3 padding=1"},
		{"divisor", "counts the padding", "input", "avg_pool2d size=6 window=3 padding=1 count_include_pad=false",
			"count_include_pad=true"},
		{"coordinates", "align_corners", "input", enlarge + " interpolation=linear", "coordinates=align_corners"},
		{"activation", "gelu_tanh, not gelu", "a", "elemwise mode=gelu shape=5x9", "mode=gelu_tanh"},
	} {
		t.Run(m.id+"/"+m.grad, func(t *testing.T) {
			c, theirs := describedGradient(t, m.grad, m.own), describedGradient(t, m.grad, m.own+" "+m.theirs)
			c.Got, _ = ref.Run(theirs.Op, theirs.Inputs...)
			requireCause(t, c, m.id, m.text)
		})
	}
}

// In so long a sum, the worst case of rounding would hide a whole term.
func TestALongGradientThatLacksOneTermIsNoMatch(t *testing.T) {
	c := describedGradient(t, "kernel", "conv2d size=100 batch=2 channels=1 filters=1 kernel_size=1 stride=1")
	c.Got, _ = fast.Run(c.Op, fast.Options{}, c.Inputs...)
	if r := diagnosed(t, c, Options{}); r.Verdict != Match {
		t.Errorf("the right gradient is %s: %s", r.Verdict, r.Summary)
	}
	c.Got.SetFloat(0, c.Got.Float(0)+2)
	if r := diagnosed(t, c, Options{}); r.Verdict != Unexplained {
		t.Errorf("the wrong gradient is %s: %v", r.Verdict, r.Causes)
	}
}

func TestASpoiltGradientIsUnexplainedAndANeighbourIsNot(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, o := range catalog.All() {
		if o.Gradient() == nil {
			continue
		}
		g, err := generate.New(o.Gradient(), "kernel_size=1..3", "window=1..3", "dilation=1..2", "size=1..6",
			"channels=1..4", "filters=1..4", "multiplier=1..2", "groups=1..2", "padding=0..1")
		if err != nil {
			t.Fatal(err)
		}
		g.Styles = []generate.Style{generate.Real}
		for range 3 {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			neighbours := slices.Collect(Options{}.Near(c))
			if len(neighbours) == 0 || generate.Cost(c) > 1e5 {
				continue
			}
			n := neighbours[r.IntN(len(neighbours))]
			c.Got, err = n.Run(fast.Options{})
			if err != nil || !hasDistinct(c.Got, 16) || !compare.SameKind(c.Got.Spec(), catalog.Output(c)) {
				continue
			}
			if result := diagnosed(t, c, Options{}); result.Verdict == Unexplained {
				t.Errorf("%s %v: %q is unexplained", o.Name, catalog.SettingsOf(c), n.Text)
			}
			offset := r.IntN(c.Got.Spec().Shape.Len())
			if old := math.Abs(c.Got.Float(offset)); old < 1e4 {
				c.Got.SetFloat(offset, math.Mod(old+37, 100)+2)
				if result := diagnosed(t, c, Options{}); result.Verdict == Explained {
					t.Errorf("%s %v: a spoilt %q is explained by %v", o.Name, catalog.SettingsOf(c), n.Text, result.Causes)
				}
			}
		}
	}
}

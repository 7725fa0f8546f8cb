package verify

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestATargetGetsGradientsOnlyOnRequest(t *testing.T) {
	small := []string{"size=1..3", "channels=1..2", "filters=1..2", "groups=1", "kernel_size=1"}
	if sent(t, "conv2d", small...)["grad"] {
		t.Error("a gradient was sent unasked")
	}
	if seen := sent(t, "conv2d", append(small, "grad=kernel,bias")...); !seen["grad=bias"] || seen["grad=input"] {
		t.Error(seen)
	}
}

func TestOnlyAKernelIsSparedTheGradients(t *testing.T) {
	kernel := func(context.Context, ops.Case) (ops.AnyTensor, error) { return nil, ErrUnsupported }
	for _, options := range []Options{{}, {Kernel: kernel}} {
		operators, err := selectOperators(options)
		has := slices.ContainsFunc(operators, func(o *catalog.Operator) bool { return o.Is(catalog.Backward) })
		if err != nil || has != (options.Kernel == nil) {
			t.Errorf("for a kernel: %v, gradients: %v, error: %v", options.Kernel != nil, has, err)
		}
	}
}

func TestAGradientThatDoesNotExistIsRefused(t *testing.T) {
	for _, c := range []struct{ op, set, want string }{
		{"softmax", "grad=any", "softmax has no gradient"},
		{"conv2d", "grad=input,kernal", `"kernal" must name a tensor`},
		{"max_pool2d", "grad=kernel", `"kernel" must name a tensor`},
		{"pad", "grad", "must list tensors"},
	} {
		_, err := New(Options{Ops: []string{c.op}, Set: []string{c.set}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.op, c.set, err, c.want)
		}
	}
}

// The fault is in a step of fast's chain, which no forward convolution has.
func TestAWrongGradientOfFastIsCaughtAndShrunk(t *testing.T) {
	prepare := kernel.Prepare
	defer func() { kernel.Prepare = prepare }()
	kernel.Prepare = func(op ops.Operator, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
		if sum, ok := op.(*ops.Reduce); ok {
			op = &ops.Reduce{Mode: ops.ReduceMean, Axes: sum.Axes, KeepDims: sum.KeepDims}
		}
		return prepare(op, inputs, output, config)
	}
	v, err := New(Options{Seed: 1, Ops: []string{"conv2d"}, Set: []string{"grad=bias"}, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	for number := range 20 {
		if f := v.Run(t.Context(), number); f != nil {
			if f.Property != "conv2d gradient equals ref" || f.Case.Inputs[1].Spec().Shape.Len() != 2 {
				t.Error(f)
			}
			return
		}
	}
	t.Error("a mean passes for a sum")
}

// A run gives the property too few cases to meet every mode.
func TestEveryModesSlopeEqualsDifferences(t *testing.T) {
	o, _ := catalog.Lookup("elemwise")
	p, r := differences(o.Gradient(), 1), rand.New(rand.NewPCG(1, 1))
	for mode := range ops.Round + 1 {
		if mode == ops.Equal || mode == ops.Less || mode == ops.LessOrEqual {
			continue
		}
		g, err := generate.New(o.Gradient(), "dtype=float64", "shape=3x5", "mode="+mode.String())
		if err != nil {
			t.Fatal(err)
		}
		g.Styles = p.styles
		for range 8 {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			if b := p.holds(nil, c); b != nil {
				t.Errorf("%v: %s", catalog.SettingsOf(c), b.message)
			}
		}
	}
}

func TestDifferencesNoticeAWrongGradient(t *testing.T) {
	for _, o := range catalog.All() {
		if o.Gradient() == nil {
			continue
		}
		g, err := generate.New(o.Gradient(), "dtype=float64")
		if err != nil {
			t.Fatal(err)
		}
		g.Styles = []generate.Style{generate.Real}
		r, noticed := rand.New(rand.NewPCG(1, 1)), false
		for attempt := 0; attempt < 5 && !noticed; attempt++ {
			c, _ := g.Case(r)
			c = withinDomain(c)
			gradient, _ := ref.Run(c.Op, c.Inputs...)
			if b := matchesDifferences(c, gradient); b != nil {
				t.Errorf("%s: %s", o.Name, b.message)
			}
			for i := range gradient.Spec().Shape.Len() {
				gradient.SetFloat(i, 1.001*gradient.Float(i))
			}
			noticed = matchesDifferences(c, gradient) != nil
		}
		if !noticed {
			t.Errorf("%s: gradients that are 0.1%% too large pass", o.Name)
		}
	}
}

package backward_test

import (
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func prepared(tb testing.TB, threads int, op ops.Operator, inputs ...ops.AnyTensor) (run func()) {
	tb.Helper()
	plan, err := fast.NewPlan(op, fast.Options{Threads: threads}, ops.Specs(inputs...)...)
	if err != nil {
		tb.Fatal(err)
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		tb.Fatal(err)
	}
	return func() {
		if err := plan.Run(output, inputs...); err != nil {
			tb.Fatal(err)
		}
	}
}

func check(t *testing.T, op ops.Operator, inputs ...ops.AnyTensor) {
	t.Helper()
	if kernels := kerneltest.Check(t, op, inputs...); len(kernels) == 0 {
		t.Errorf("%+v ran by its definition", op)
	}
	if n := testing.AllocsPerRun(1, prepared(t, 2, op, inputs...)); n != 0 {
		t.Errorf("%+v: %v allocations", op, n)
	}
}

func TestDrawnGradientsKeepAPlansPromises(t *testing.T) {
	for _, o := range catalog.All() {
		if o.Gradient() == nil {
			continue
		}
		t.Run(o.Name, func(t *testing.T) {
			g, err := generate.New(o.Gradient())
			if err != nil {
				t.Fatal(err)
			}
			r := rand.New(rand.NewPCG(1, 2))
			for range 5 {
				c, err := g.Case(r)
				if err != nil {
					t.Fatal(err)
				}
				check(t, c.Op, c.Inputs...)
			}
		})
	}
}

func TestEveryModeAlongEveryOperand(t *testing.T) {
	for mode := range ops.Round + 1 {
		op := &ops.Elemwise{Mode: mode}
		if mode >= ops.LeakyReLU && mode <= ops.HardSigmoid {
			op.Alpha = 0.7
		}
		_, count := mode.Operands()
		var inputs []ops.AnyTensor
		for i, shape := range []ops.Shape{{2, 3, 9}, {3, 1}, {9}, {2, 1, 9}, {}, {1}}[:count] {
			inputs = append(inputs, kerneltest.Random(t, "abcdef"[i:i+1], ops.Float32, shape...))
		}
		inputs = append(inputs, kerneltest.Random(t, "upstream", ops.Float32, 2, 3, 9))
		for i := range count {
			// Comparisons and conditions have no gradient.
			if gradient := (&ops.Gradient{Of: op, Input: "abcdef"[i : i+1]}); ops.Validate(gradient, inputs...) == nil {
				check(t, gradient, inputs...)
			}
		}
	}
}

// All four outputs read the one input, across a border that no memory would hold.
func TestAHugeBorderTakesNoMemoryAndThePlanKeepsItsWeights(t *testing.T) {
	const far = 1 << 20
	image := func(side int, data ...float32) *ops.Tensor[float32] {
		return &ops.Tensor[float32]{Shape: ops.Shape{1, 1, side, side}, Data: data}
	}
	x, w, upstream, got := image(1, 7), image(1, 3), image(2, 1, 2, 4, 8), image(1, 0)
	conv := &ops.Conv{
		Kernel: w, PadMode: ops.PadWrap, Stride: []int{far, far}, Padding: [][2]int{{far, 0}, {far, 0}},
	}
	plan, err := fast.NewPlan(&ops.Gradient{Of: conv, Input: "input"}, fast.Options{}, x.Spec(), upstream.Spec())
	if err != nil {
		t.Fatal(err)
	}
	w.Data[0], conv.Stride[0] = 0, 1
	if err := plan.Run(got, x, upstream); err != nil || got.Data[0] != 45 || plan.Workspace() > 0 {
		t.Errorf("got %v and %v with %d bytes, want 45", got.Data, err, plan.Workspace())
	}
}

// BenchmarkLayers times the forward pass and each gradient, on one thread.
func BenchmarkLayers(b *testing.B) {
	for _, l := range []struct {
		name                                          string
		channels, filters, groups, size, taps, stride int
	}{
		{"3x3-64-56", 64, 64, 1, 56, 3, 1}, {"3x3-256-14", 256, 256, 1, 14, 3, 1}, {"1x1-256-56", 256, 64, 1, 56, 1, 1},
		{"7x7-stem", 3, 64, 1, 224, 7, 2}, {"depthwise-144-56", 144, 144, 144, 56, 3, 1},
	} {
		for _, layout := range []ops.Layout{ops.NCHW, ops.NHWC} {
			conv := &ops.Conv2D{
				Kernel: kerneltest.Random(b, "w", ops.Float32, l.filters, l.channels/l.groups, l.taps, l.taps),
				Bias:   kerneltest.Random(b, "b", ops.Float32, l.filters), Layout: layout, KernelLayout: ops.OIHW,
				Groups: l.groups, Stride: ops.HW{l.stride, l.stride}, Padding: ops.Padding{Auto: ops.SameUpper},
			}
			x := kerneltest.Random(b, "x", ops.Float32, spatial.Join(layout, 1, l.channels, l.size, l.size)...)
			output, _ := conv.Output(x.Spec())
			upstream := kerneltest.Random(b, "u", ops.Float32, output.Shape...)
			measure := func(name string, op ops.Operator, inputs ...ops.AnyTensor) {
				b.Run(l.name+"/"+layout.String()+"/"+name, func(b *testing.B) {
					for run := prepared(b, 1, op, inputs...); b.Loop(); {
						run()
					}
				})
			}
			measure("forward", conv, x)
			for _, name := range []string{"input", "kernel", "bias"} {
				measure(name, &ops.Gradient{Of: conv, Input: name}, x, upstream)
			}
		}
	}
}

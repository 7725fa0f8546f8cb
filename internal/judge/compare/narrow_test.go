package compare_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func judgedIn(t *testing.T, precision string, c ops.Case, got ops.AnyTensor) compare.Report {
	t.Helper()
	report, err := compare.Judge(t.Context(), compare.Claim{Case: c}, got, kernel{precision: precision}.tolerance())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAGainShowsInNarrowOperatorsWithoutLongSums(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	small := tensor(r, normal, 0.01, 1, 2, 16, 16)
	pool := &ops.MaxPool2D{Window: ops.HW{2, 2}}
	for _, op := range []ops.Operator{&ops.Elemwise{Mode: ops.Tanh}, &ops.Elemwise{Mode: ops.ReLU}, pool} {
		y, err := ref.Run(op, rounded(small, bfloat16.in))
		if err != nil {
			t.Fatal(err)
		}
		for gain, right := range map[float32]bool{1: true, 0.98: false, 0: false} {
			got := rounded(y.(*ops.Tensor[float32]), func(y float32) float32 { return bfloat16.out(gain * y) })
			if report := judgedIn(t, "bfloat16", ops.Case{Op: op, Inputs: []ops.AnyTensor{small}}, got); report.OK() != right {
				t.Errorf("%v with a gain of %v: %v", op, gain, report)
			}
		}
	}
}

// Each stamp is added to the stored output, so on a smooth input many cells round alike.
func TestStampsMayRoundAlike(t *testing.T) {
	const size, window = 40, 4
	r := rand.New(rand.NewPCG(2, 2))
	smooth := style{value: func(_ *rand.Rand, share float64) float64 { return 1 + share/4 }}
	for range 20 {
		x, w := tensor(r, smooth, 1, 1, 1, size, size), tensor(r, normal, 1, 1, 1, window, window)
		const out = size + window - 1
		got := &ops.Tensor[float32]{Shape: ops.Shape{1, 1, out, out}, Data: make([]float32, out*out)}
		for tap, weight := range rounded(w, bfloat16.in).Data {
			for i, input := range rounded(x, bfloat16.in).Data {
				y := &got.Data[(i/size+tap/window)*out+i%size+tap%window]
				*y = bfloat16.out(*y + bfloat16.out(input*weight))
			}
		}
		c := ops.Case{Op: &ops.ConvTranspose2D{Kernel: w}, Inputs: []ops.AnyTensor{x}}
		if report := judgedIn(t, "bfloat16", c, got); !report.OK() {
			t.Error(report)
		}
	}
}

func TestWhatRoundingMayTurnIntoInfinityOrANumber(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct {
		mode          ops.ElemwiseMode
		operands      []float32
		got           float32
		ok, unchecked bool
	}{
		{ops.Add, []float32{6e4, 6e4, -6e4}, inf, true, true},
		{ops.Add, []float32{6e3, 6e3, -6e3}, inf, false, false},
		{ops.Pow, []float32{-3, 2.0001}, 9, true, false},
		{ops.Pow, []float32{-3, 2.1}, 9, false, false},
		{ops.Where, []float32{1e-9, 1, 2}, 2, true, false},
	} {
		elemwise := ops.Case{Op: &ops.Elemwise{Mode: c.mode}}
		for _, x := range c.operands {
			elemwise.Inputs = append(elemwise.Inputs, &ops.Tensor[float32]{Data: []float32{x}})
		}
		report := judgedIn(t, "float16", elemwise, &ops.Tensor[float32]{Data: []float32{c.got}})
		if report.OK() != c.ok || report.Unchecked() != c.unchecked {
			t.Errorf("%v%v = %v: %v", c.mode, c.operands, c.got, report)
		}
	}
}

package compare_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/target"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var (
	honestCases  = flag.Int("cases", 1000, "how many honest outputs to judge")
	honestSeed   = flag.Uint64("seed", 1, "of the honest cases")
	peerCommand  = flag.String("target", "", "a verify target to take the place of the simulated kernels")
	peerRounding = flag.String("precision", "full", "of that target")
)

func judged(t *testing.T, l *layer, got ops.AnyTensor, tolerance compare.Tolerance) compare.Report {
	t.Helper()
	report, err := compare.Judge(t.Context(), compare.Claim{Case: l.asCase()}, got, tolerance)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func peer(t *testing.T) kernel {
	process := &target.Target{Command: *peerCommand, Timeout: time.Minute}
	t.Cleanup(process.Close)
	return kernel{*peerCommand, *peerRounding, func(l *layer) *ops.Tensor[float32] {
		got, err := process.Run(t.Context(), l.asCase())
		if err != nil {
			t.Fatal(err)
		}
		return got.(*ops.Tensor[float32])
	}}
}

// An output that is beyond the worst-case bound is no false alarm, and is not
// counted. Winograd's algorithm gives those on shallow layers.
func TestHonestOutputsMatch(t *testing.T) {
	kernels := slices.Concat(directKernels, winogradKernels)
	if *peerCommand != "" {
		kernels = []kernel{peer(t)}
	}
	beyond := map[string]int{}
	for i, counted := 0, 0; counted < *honestCases; i++ {
		r, k := rand.New(rand.NewPCG(*honestSeed, uint64(i))), kernels[i%len(kernels)]
		window, isWinograd := oneOf(r, 1, 3, 3, 5, 7), strings.HasPrefix(k.name, "F(")
		if isWinograd {
			window = 3
		}
		l := randomLayer(r, window)
		got := k.compute(l)
		report := judged(t, l, got, k.tolerance())
		if !report.OK() && !report.Subtle && isWinograd {
			beyond[k.name]++
			continue
		}
		if !report.OK() {
			t.Errorf("case %d by %s, on %v: %v", i, k.name, l, report)
		}
		counted++
	}
	t.Logf("beyond the worst case: %v", beyond)
}

func TestSimulatedWinogradIsRight(t *testing.T) {
	l := newLayer(rand.New(rand.NewPCG(1, 1)), layer{depth: 64, filters: 2, window: 3, size: 9, pad: 1}, relu, normal, 1)
	for _, k := range winogradKernels {
		if report := judged(t, l, k.compute(l), compare.Tolerance{}); !report.OK() {
			t.Errorf("%s: %v", k.name, report)
		}
	}
}

// faults compute a layer wrongly with an honest kernel.
var faults = map[string]func(layer, kernel) *ops.Tensor[float32]{
	"a dropped bias": func(l layer, k kernel) *ops.Tensor[float32] {
		l.bias = rounded(l.bias, func(float32) float32 { return 0 })
		return k.compute(&l)
	},
	"a dropped input channel": func(l layer, k kernel) *ops.Tensor[float32] {
		l.x = l.x.Clone().(*ops.Tensor[float32])
		clear(l.x.Data[:l.size*l.size])
		return k.compute(&l)
	},
	"a gain of 0.98": func(l layer, k kernel) *ops.Tensor[float32] {
		return rounded(k.compute(&l), func(y float32) float32 { return 0.98 * y })
	},
	"one filter's shift": func(l layer, k kernel) *ops.Tensor[float32] {
		l.bias = l.bias.Clone().(*ops.Tensor[float32])
		l.bias.Data[1] += 0.02
		return k.compute(&l)
	},
}

func deepLayers() (layers []*layer) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, shape := range [][2]int{{16, 3}, {512, 3}, {2048, 1}} {
		l := layer{depth: shape[0], window: shape[1], filters: 4, size: 6, pad: shape[1] / 2}
		layers = append(layers, newLayer(r, l, relu, normal, 0.01))
	}
	return layers
}

func TestFaultsWithinTheWorstCaseAreFound(t *testing.T) {
	subtle := 0
	for _, l := range deepLayers() {
		for _, k := range []kernel{directKernels[0], {"", "tf32", tf32.compute}, {"", "float16", float16.compute},
			{"", "bfloat16", bfloat16.compute}} {
			for name, fault := range faults {
				report := judged(t, l, fault(*l, k), k.tolerance())
				if report.OK() {
					t.Errorf("%s passes in %s precision, on %v: %v", name, k.precision, l, report)
				}
				if report.Subtle {
					subtle++
				}
			}
		}
	}
	if subtle == 0 {
		t.Error("the worst-case bound alone would have found them all")
	}
}

func TestOnlyTheRightPrecisionIsSuggested(t *testing.T) {
	for _, l := range deepLayers() {
		suggested := func(got ops.AnyTensor) string {
			return compare.Suggest(t.Context(), compare.Claim{Case: l.asCase()}, got, judged(t, l, got, compare.Tolerance{}))
		}
		for _, k := range directKernels {
			if name := suggested(k.compute(l)); k.precision != "full" && name != k.precision {
				t.Errorf("%s on %v: %q is suggested", k.name, l, name)
			}
		}
		gain := rounded(serial.compute(l), func(y float32) float32 { return 1.0005 * y })
		r := rand.New(rand.NewPCG(4, 4))
		noise := rounded(serial.compute(l), func(y float32) float32 { return y + float32(r.NormFloat64()/200) })
		for _, got := range []ops.AnyTensor{gain, noise, faults["a dropped bias"](*l, directKernels[0])} {
			if name := suggested(got); name != "" {
				t.Errorf("%s is suggested for a fault, on %v", name, l)
			}
		}
	}
}

func TestTheBoundStaysFiniteWhereMagnitudesPassTheFormat(t *testing.T) {
	l := newLayer(rand.New(rand.NewPCG(5, 5)), layer{depth: 64, filters: 2, window: 3, size: 6}, normal, normal, 0)
	l.x = rounded(l.x, func(x float32) float32 { return 8000 * x })
	half, _ := compare.ParseTolerance("float16")
	right := float16.compute(l)
	if report := judged(t, l, right, half); !report.OK() {
		t.Error(report)
	}
	for _, value := range []float64{0, math.NaN(), math.Inf(1)} {
		if judged(t, l, rounded(right, func(float32) float32 { return float32(value) }), half).OK() {
			t.Errorf("an output of %v passes", value)
		}
	}
}

func TestWinogradMixesInTheWeightsOverPadding(t *testing.T) {
	l := newLayer(rand.New(rand.NewPCG(6, 6)), layer{depth: 256, filters: 32, window: 3, size: 1, pad: 1}, normal, normal,
		0)
	for i := 0; i < len(l.w.Data); i += 9 {
		l.w.Data[i+3] *= 300
		l.w.Data[i+7] *= 300
	}
	if report := judged(t, l, winogradKernels[0].compute(l), compare.Tolerance{}); !report.OK() {
		t.Error(report)
	}
}

func TestADroppedBiasShowsEvenBelowTheBoundOnRounding(t *testing.T) {
	l := newLayer(rand.New(rand.NewPCG(7, 7)), layer{depth: 512, filters: 4, window: 3, size: 6}, relu, normal, 0.01)
	l.x = rounded(l.x, func(x float32) float32 { return 200 * x })
	lanes := directKernels[3]
	if report := judged(t, l, faults["a dropped bias"](*l, lanes), compare.Tolerance{}); report.Pattern != "the bias" {
		t.Error(report)
	}
}

func TestWinogradIsSuggestedForItsOwnErrorsAlone(t *testing.T) {
	l := newLayer(rand.New(rand.NewPCG(8, 8)), layer{depth: 2, filters: 8, window: 3, size: 14}, normal, normal, 0)
	decimals := rounded(serial.compute(l), func(y float32) float32 { return float32(math.Round(1e4*float64(y)) / 1e4) })
	for got, want := range map[ops.AnyTensor]string{winogradKernels[2].compute(l): "winograd", decimals: ""} {
		name := compare.Suggest(t.Context(), compare.Claim{Case: l.asCase()}, got, judged(t, l, got, compare.Tolerance{}))
		if name != want {
			t.Errorf("%q is suggested, not %q", name, want)
		}
	}
}

// Each column of a matrix product has its own tally, as each filter of a convolution has.
func TestAMatrixProductIsJudged(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, shapes := range [][2][]int{{{3, 4}, {4, 5}}, {{2, 3, 4}, {2, 4, 5}}, {{4}, {4, 5}}, {{3, 4}, {4}}, {{4}, {4}}} {
		a, b := tensor(r, normal, 1, shapes[0]...), tensor(r, normal, 1, shapes[1]...)
		c := ops.Case{Op: &ops.MatMul{}, Inputs: []ops.AnyTensor{a, b}}
		got, err := ref.Run(c.Op, c.Inputs...)
		if err != nil {
			t.Fatal(err)
		}
		last := got.Spec().Shape.Len() - 1
		for _, miss := range []float64{0, 1} {
			got.SetFloat(last, got.Float(last)+miss)
			report, err := compare.Judge(t.Context(), compare.Claim{Case: c}, got, compare.Tolerance{})
			if err != nil || report.OK() != (miss == 0) {
				t.Errorf("%v, with the last cell off by %v: %v, %v", shapes, miss, report, err)
			}
		}
	}
}

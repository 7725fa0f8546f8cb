package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func diagnosed(tb testing.TB, c ops.Case, options Options) Result {
	tb.Helper()
	r, err := Diagnose(tb.Context(), c, options)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func idsOf(causes []Cause) string {
	var ids []string
	for _, cause := range causes {
		ids = append(ids, cause.ID)
	}
	slices.Sort(ids)
	return strings.Join(ids, "+")
}

func TestKnownCases(t *testing.T) {
	for entry := range casefile.ReadFile("testdata/cases.jsonl", limit.Limits{}) {
		if entry.Err != nil {
			t.Fatal(entry.Err)
		}
		c := entry.Case
		want, _, _ := strings.Cut(c.Name, "/")
		c.Name = ""
		r := diagnosed(t, c, Options{})
		if got := cmp.Or(idsOf(r.Causes), r.Verdict); got != want {
			t.Errorf("%s: got %s: %s", entry.Case.Name, got, r.Summary)
		}
		if r.Explained != nil && diagnosed(t, *r.Explained, Options{}).Verdict != Match {
			t.Errorf("%s: the explained case does not match", entry.Case.Name)
		}
	}
}

// generated visits random cases of every operator, each with its right output as Got.
func generated(t *testing.T, count int, visit func(ops.Case, *rand.Rand)) {
	t.Helper()
	for _, o := range catalog.All() {
		g, err := generate.New(o, "kernel_size=1..3", "dilation=1..2", "batch=1")
		if err != nil {
			t.Fatal(err)
		}
		g.Styles = []generate.Style{generate.Real}
		r := rand.New(rand.NewPCG(5, 5))
		for range catalogtest.Share(o, count) {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			c.Got, err = ref.Run(c.Op, c.Inputs...)
			if err == nil && catalog.Work(c) < 3e4 && len(splits(variant{}.withCase(c).pads(), mostSplits)) <= 16 {
				visit(c, r)
			}
		}
	}
}

// planted changes a case through the catalog's drafts, which the search does not use.
func planted(c ops.Case, id string) (ops.Case, bool) {
	d, settings := catalog.Open(c), [][2]string(nil)
	switch g, _ := catalog.Sizes(c); id {
	case "bias", "kernel_flip":
		name := strings.TrimSuffix(id, "_flip")
		old, form := d.Tensor(name)
		if old == nil {
			return c, false
		}
		changed := old.Clone()
		for _, i := range fill.Cells(form.Shape) {
			value := 0.0
			if name == "kernel" {
				from := slices.Clone(i)
				for axis := 2; axis < len(i); axis++ {
					from[axis] = form.Shape[axis] - 1 - i[axis]
				}
				value = old.Float(form.Offset(from...))
			}
			changed.SetFloat(form.Offset(i...), value)
		}
		d.Put(name, changed)
	case "padding_split":
		split := make(pads, len(g.Axes))
		for i, a := range g.Axes {
			split[i][i%2] = a.Before + a.After
		}
		settings = append(settings, [2]string{"padding", split.String()})
		if g.Batch == 0 {
			return c, false
		}
	default:
		settings = append(settings, map[string][2]string{
			"activation": {id, "none"}, "ceil_mode": {id, "true"}, "dilation": {id, "1"}, "pad_mode": {id, "wrap"},
			"rounding": {id, "single"}, "divisor": {"count_include_pad", "true"},
		}[id])
	}
	for _, s := range settings {
		if d.Set(s[0], s[1]) != nil {
			return c, false
		}
	}
	changed, err := d.Case(catalog.Readable)
	return changed, err == nil && slices.EqualFunc(ops.Specs(c.Inputs...), ops.Specs(changed.Inputs...), compare.SameKind)
}

func TestPlantedCausesAndPairs(t *testing.T) {
	ids := []string{"kernel_flip", "bias", "activation", "rounding", "dilation", "padding_split", "ceil_mode", "pad_mode",
		"divisor"}
	seen := map[string]bool{}
	generated(t, 40, func(c ops.Case, r *rand.Rand) {
		changed, causes := c, []Cause(nil)
		for _, id := range ids {
			if next, ok := planted(changed, id); ok && len(causes) < 2 && r.IntN(3) == 0 {
				changed, causes = next, append(causes, Cause{ID: id})
			}
		}
		var err error
		c.Got, err = ref.Run(changed.Op, changed.Inputs...)
		if err != nil || evidenceIn(c.Got) < leastEvidence {
			return
		}
		result := diagnosed(t, c, Options{})
		named := slices.ContainsFunc(append(result.Alternatives, result.Causes), func(set []Cause) bool {
			return idsOf(set) == idsOf(causes)
		})
		// One of the changes may have had no effect.
		if result.Verdict == Unexplained || !named && len(result.Causes) >= len(causes) {
			t.Errorf("%s %v: planted %s, got %s %s",
				c.Op.Name(), catalog.SettingsOf(c), idsOf(causes), result.Verdict, idsOf(result.Causes))
		}
		for _, cause := range result.Causes {
			seen[cause.ID] = true
		}
	})
	// Random cases seldom round differently, so this one is made to.
	c := layer(t, 8, 2, true, func(*ops.Conv2D) {})
	op := c.Op.(*ops.Conv2D)
	scale := ops.Quantization{Scale: []float32{1}}
	op.Kernel, op.OutputScale, op.OutputZeroPoint = op.Kernel.Reshape(op.Kernel.Spec().Shape, scale), 4, 100
	op.Bias, c.Inputs[0] = nil, c.Inputs[0].Reshape(c.Inputs[0].Spec().Shape, scale)
	for i := range c.Inputs[0].Spec().Shape.Len() {
		c.Inputs[0].SetInt(i, c.Inputs[0].Int(i)%2)
	}
	changed, _ := planted(c, "rounding")
	c.Got, _ = ref.Run(changed.Op, changed.Inputs...)
	seen[idsOf(diagnosed(t, c, Options{}).Causes)] = true
	for _, id := range ids {
		if !seen[id] {
			t.Errorf("%s was never found", id)
		}
	}
}

func TestCorruptionIsUnexplained(t *testing.T) {
	generated(t, 4, func(c ops.Case, r *rand.Rand) {
		spec := c.Got.Spec()
		offset := r.IntN(spec.Shape.Len())
		old := c.Got.Float(offset)
		if spec.Shape.Len() < 16 || spec.DType == ops.Bool || !(math.Abs(old) < 1e6) {
			return
		}
		c.Got.SetFloat(offset, math.Mod(math.Abs(old)+37, 100)+2)
		if result := diagnosed(t, c, Options{}); result.Verdict == Explained {
			t.Errorf("%s %v: explained by %v", c.Op.Name(), catalog.SettingsOf(c), result.Causes)
		}
	})
}

// layer returns a 3×3 convolution of random values, with the output of a changed one.
func layer(tb testing.TB, size, channels int, quantized bool, change func(*ops.Conv2D)) ops.Case {
	tb.Helper()
	r := rand.New(rand.NewPCG(2, 2))
	random := func(dtype ops.DType, least float64, shape ...int) ops.AnyTensor {
		if !quantized {
			dtype = ops.Float32
		}
		t, _ := ops.New(ops.Spec{DType: dtype, Shape: shape})
		for i := range ops.Shape(shape).Len() {
			t.SetFloat(i, least+255*r.Float64())
		}
		return t
	}
	op := ops.Conv2D{
		Kernel: random(ops.Int8, -128, channels, channels, 3, 3), Bias: random(ops.Int32, 1e4, channels),
		Padding: ops.Padding{Auto: ops.SameUpper},
	}
	other, x := op, random(ops.Uint8, 0, 1, channels, size, size)
	change(&other)
	got, err := fast.Run(&other, fast.Options{Algorithm: fast.Direct}, x)
	if err != nil {
		tb.Fatal(err)
	}
	return ops.Case{Op: &op, Inputs: []ops.AnyTensor{x}, Got: got}
}

func TestDescriptions(t *testing.T) {
	for want, damage := range map[string]func(offset int, y float64) float64{
		"all zeros":          func(int, float64) float64 { return 0 },
		"by the factor 3":    func(_ int, y float64) float64 { return 3 * y },
		"the factor 1.0004":  func(_ int, y float64) float64 { return y * (1 + 0x1p-11) },
		"only in channel 0":  func(i int, y float64) float64 { return y + float64(100*(1-min(i/36, 1))) },
		"in the last column": func(i int, y float64) float64 { return y + float64(100*(i%6/5)) },
		"NaN in 108 of them": func(int, float64) float64 { return math.NaN() },
	} {
		c := layer(t, 6, 3, false, func(*ops.Conv2D) {})
		for i := range c.Got.Spec().Shape.Len() {
			c.Got.SetFloat(i, damage(i, c.Got.Float(i)))
		}
		if r := diagnosed(t, c, Options{}); r.Verdict == Match || !strings.Contains(r.Summary, want) {
			t.Errorf("got %s: %s; want %q", r.Verdict, r.Summary, want)
		}
	}
}

func TestOutputLeftInTheOtherLayout(t *testing.T) {
	// With as many channels as rows, the shapes are the same in both layouts.
	for _, channels := range []int{3, 6} {
		for want, change := range map[string]func(*ops.Conv2D){
			"output_layout":             func(*ops.Conv2D) {},
			"kernel_flip+output_layout": func(op *ops.Conv2D) { op.Flip = true },
		} {
			c := layer(t, 6, channels, false, change)
			got, shape := &ops.Tensor[float32]{Shape: ops.Shape{1, 6, 6, channels}}, c.Got.Spec().Shape
			for _, i := range fill.Cells(got.Shape) {
				got.Data = append(got.Data, float32(c.Got.Float(shape.Offset(i[0], i[3], i[1], i[2]))))
			}
			c.Got = got
			r := diagnosed(t, c, Options{})
			if idsOf(r.Causes) != want || !strings.Contains(r.Causes[len(r.Causes)-1].Fix, "y.permute(0, 3, 1, 2)") {
				t.Errorf("%d channels: got %s %v, want %s", channels, r.Verdict, r.Causes, want)
			}
		}
	}
}

func flipWithoutBias(op *ops.Conv2D) { op.Flip, op.Bias = true, nil }

func TestLargeLayersTypesAndTolerances(t *testing.T) {
	wide := layer(t, 6, 3, false, flipWithoutBias)
	op := wide.Op.(*ops.Conv2D)
	for _, tensor := range []*ops.AnyTensor{&op.Kernel, &op.Bias, &wide.Inputs[0]} {
		*tensor, _ = catalog.Convert(*tensor, ops.Float64)
	}
	for i, c := range []ops.Case{wide, layer(t, 34, 32, false, flipWithoutBias), layer(t, 34, 32, true, flipWithoutBias)} {
		for _, tolerance := range []compare.Tolerance{{}, {Winograd: true}} {
			if r := diagnosed(t, c, Options{Tolerance: tolerance}); idsOf(r.Causes) != "bias+kernel_flip" {
				t.Errorf("case %d under %v: got %s %v", i, tolerance, r.Verdict, r.Causes)
			}
		}
	}
}

func BenchmarkLayer(b *testing.B) {
	for _, quantized := range []bool{false, true} {
		for _, verdict := range []string{Explained, Unexplained} {
			c := layer(b, 56, 64, quantized, flipWithoutBias)
			if verdict == Unexplained {
				c.Got.SetFloat(c.Got.Spec().Shape.Len()-100, 12345)
			}
			b.Run(fmt.Sprintf("%v/%s", c.Inputs[0].Spec().DType, verdict), func(b *testing.B) {
				for b.Loop() {
					if r := diagnosed(b, c, Options{}); r.Verdict != verdict {
						b.Fatalf("got %s", r.Verdict)
					}
				}
			})
		}
	}
}

func TestLargeOutputsAreStreamed(t *testing.T) {
	x, _ := fill.New(ops.Spec{Shape: ops.Shape{1, 4, 256, 256}}, fill.NewNoise(1, "a").Random)
	c := ops.Case{Op: &ops.Elemwise{Mode: ops.Abs}, Inputs: []ops.AnyTensor{x}}
	c.Got, _ = fast.Run(c.Op, fast.Options{}, x)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	verdict := diagnosed(t, c, Options{}).Verdict
	runtime.ReadMemStats(&after)
	if perCell := (after.TotalAlloc - before.TotalAlloc) / uint64(x.Spec().Shape.Len()); verdict != Match || perCell >= 2 {
		t.Errorf("got %s, with %d bytes for each cell", verdict, perCell)
	}
}

// A fault far below the worst-case bound, on a layer large enough to be estimated.
func TestASmallBiasIsFoundOnALargeLayer(t *testing.T) {
	c := layer(t, 8, 256, false, func(op *ops.Conv2D) { op.Bias = nil })
	op := c.Op.(*ops.Conv2D)
	for f := range 256 {
		op.Bias.SetFloat(f, op.Bias.Float(f)/10)
	}
	if r := diagnosed(t, c, Options{}); idsOf(r.Causes) != "bias" || !r.Report.Subtle {
		t.Errorf("got %s %v: %s", r.Verdict, r.Causes, r.Summary)
	}
}

func TestEveryDeclaredCauseExistsAndEveryCauseIsDeclared(t *testing.T) {
	used := map[string]bool{}
	for _, o := range catalog.All() {
		own := map[string]bool{}
		for _, f := range append(familiesOf(o), loneFamiliesOf(o)...) {
			own[f.id], used[f.id] = true, true
		}
		if len(own) != len(strings.Fields(o.Causes))+1 {
			t.Errorf("%s declares a cause twice, or one that does not exist: %s", o.Name, o.Causes)
		}
	}
	for _, f := range slices.Concat(families, loneFamilies) {
		if !used[f.id] {
			t.Errorf("no operator declares %s", f.id)
		}
	}
}

package verify

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func TestPropertiesHold(t *testing.T) {
	v, err := New(Options{Seed: 1, Quick: testing.Short()})
	if err != nil {
		t.Fatal(err)
	}
	cases := 5000
	if testing.Short() {
		cases = 700
	}
	v.RunAll(t.Context(), cases, Shard{}, runtime.GOMAXPROCS(0))
	for _, failure := range v.Failures() {
		t.Error(failure)
	}
	stats := v.Stats()
	if stats.Cases != cases {
		t.Errorf("ran %d cases of %d", stats.Cases, cases)
	}
	for _, count := range stats.Properties {
		if count.Cases == 0 {
			t.Errorf("%s ran no case", count.Name)
		}
	}
	if testing.Short() {
		return
	}
	if stats.Sampled == 0 {
		t.Error("no layer was checked on a sample")
	}
	for _, r := range stats.Ranges {
		lengths := []string{"size.height", "size.width", "shape", "batch", "filters", "multiplier"}
		if slices.Contains(lengths, r.Axis) && r.Most <= 1024 {
			t.Errorf("%s got only to %v", r.Op, r)
		}
	}
}

// Drawing a case and running it is far cheaper than checking it, which matters
// under an emulator. So only a case that runs a new kernel is checked.
func TestCasesReachEveryKernel(t *testing.T) {
	v, err := New(Options{Seed: 1, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	unreached := map[string]bool{}
	for _, count := range v.Stats().Kernels {
		unreached[count.Name] = true
	}
	runsNewKernel := func(c ops.Case) bool {
		return slices.ContainsFunc(fast.ISAs(), func(isa fast.ISA) bool {
			plan, _, err := RunFast(c, fast.Options{ISA: isa, Threads: 3})
			return err == nil && slices.ContainsFunc(plan.Kernels(), func(name string) bool { return unreached[name] })
		})
	}
	number := 0
	for ; number < 30000 && len(unreached) > 0; number++ {
		if s := v.slot(number); !v.properties[s.property].main || s.origin != number {
			continue
		}
		if c, err := v.redraw(number); err != nil || !runsNewKernel(c) {
			continue
		}
		if failure := v.Run(t.Context(), number); failure != nil {
			t.Fatal(failure)
		}
		for _, count := range v.Stats().Kernels {
			if count.Cases > 0 {
				delete(unreached, count.Name)
			}
		}
	}
	t.Logf("%d cases were drawn for the %d kernels of %v", number, len(v.Stats().Kernels), fast.ISAs())
	for name := range unreached {
		t.Errorf("%s never ran", name)
	}
}

func TestASampleIsSpreadOverTheOutput(t *testing.T) {
	const cells, count = 1999, 1000
	x := &ops.Tensor[float32]{Shape: ops.Shape{cells}, Data: make([]float32, cells)}
	offsets := sampleOf(ops.Case{Op: &ops.Elemwise{Mode: ops.Neg}, Inputs: []ops.AnyTensor{x}}, 0, count)
	if len(offsets) != count || offsets[0] != 0 || offsets[count-1] != cells-1 {
		t.Fatalf("%d offsets from %d to %d", len(offsets), offsets[0], offsets[len(offsets)-1])
	}
	for i := range count - 1 {
		if gap := offsets[i+1] - offsets[i]; gap < 1 || gap > 3 {
			t.Fatalf("offset %d follows %d", offsets[i+1], offsets[i])
		}
	}
}

// The fault is far smaller than float32 could show.
func TestTheOraclesNoticeAWrongRef(t *testing.T) {
	for name, convolve := range map[string]func(lowering) []float64{"conv2d": im2col, "conv_transpose2d": col2im} {
		o, _ := catalog.Lookup(name)
		c := generate.Twin(o.Example())
		want, err := compare.Expect(t.Context(), c.Op, c.Inputs...)
		if err != nil {
			t.Fatal(err)
		}
		l := lower(c)
		if b := l.compare(convolve(l), want); b != nil {
			t.Errorf("%s: %s", name, b.message)
		}
		want.Cells[4].Float += 1e-10
		if l.compare(convolve(l), want) == nil {
			t.Errorf("%s: a wrong cell passes", name)
		}
	}
}

func TestHugeStepsNeedLittleMemory(t *testing.T) {
	v, err := New(Options{
		Ops: []string{"conv2d", "depthwise_conv2d"}, Set: []string{"dilation=1000..100000", "padding=same"},
	})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 60, Shard{}, 2)
	if len(v.Failures()) > 0 || v.Stats().Cases != 60 {
		t.Error(v.Failures(), v.Stats().Cases)
	}
}

func TestShardsAddUpToTheWholeRun(t *testing.T) {
	run := func(shards ...Shard) Stats {
		v, err := New(Options{Seed: 7})
		if err != nil {
			t.Fatal(err)
		}
		for _, shard := range shards {
			v.RunAll(t.Context(), 90, shard, 2)
		}
		return v.Stats()
	}
	if whole, parts := run(Shard{}), run(Shard{1, 3}, Shard{2, 3}, Shard{3, 3}); !reflect.DeepEqual(whole, parts) {
		t.Errorf("whole %v, parts %v", whole, parts)
	}
}

func TestAFailureShrinksToItsCause(t *testing.T) {
	o, _ := catalog.Lookup("conv2d")
	p := property{name: "planted", holds: func(_ *trial, c ops.Case) *violation {
		if g, _ := catalog.Geometry(c); g.Stride[1] > 1 && g.Channels > 4 {
			return &violation{message: "planted"}
		}
		return nil
	}}
	p.generator, _ = generate.New(o)
	found := 0
	for number := 0; found < 10; number++ {
		c, _ := p.generator.Case(rand.New(newStream(0, number)))
		b := p.holds(nil, c)
		if b == nil {
			continue
		}
		failure := p.shrink(&trial{ctx: t.Context()}, c, b)
		found++
		g, _ := catalog.Geometry(failure.Case)
		if g.Stride != (ops.HW{1, 2}) || g.Channels != 5 || g.Filters != 1 || g.In != (ops.HW{1, 1}) ||
			g.Window != (ops.HW{1, 1}) {
			t.Errorf("case %d shrank only to %+v", number, g)
		}
	}
}

func TestBadOptionsSayWhy(t *testing.T) {
	for want, options := range map[string]Options{
		`did you mean "conv2d"?`:     {Ops: []string{"conv2"}},
		`did you mean "stride"?`:     {Set: []string{"strides=1"}},
		"0 must be at least 1":       {Set: []string{"stride=0..2"}},
		"is not one of":              {Set: []string{"dtype=float32,flaot64"}},
		"must be NAME=VALUES":        {Set: []string{"stride"}},
		"no conv2d case fits":        {Ops: []string{"conv2d"}, Set: []string{"groups=2", "channels=3"}},
		`isa "sse" is not available`: {Fast: fast.Options{ISA: "sse"}},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

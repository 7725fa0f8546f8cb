package verify

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/generate"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func TestPropertiesHoldAndReachEveryKernel(t *testing.T) {
	v, err := New(Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	cases := 12000
	if testing.Short() {
		cases = 1000
	}
	v.RunAll(t.Context(), cases, Shard{}, runtime.GOMAXPROCS(0))
	for _, failure := range v.Failures() {
		t.Error(failure)
	}
	stats := v.Stats()
	if stats.Cases != cases {
		t.Errorf("ran %d cases of %d", stats.Cases, cases)
	}
	if !testing.Short() {
		stats.Properties = append(stats.Properties, stats.Kernels...)
	}
	for _, count := range stats.Properties {
		if count.Cases == 0 {
			t.Errorf("%s ran no case", count.Name)
		}
	}
}

func TestHugeStepsNeedLittleMemory(t *testing.T) {
	v, err := New(Options{Ops: []string{"conv2d", "depthwise_conv2d"}, Set: []string{"dilation=1000..100000", "padding=same"}})
	if err != nil {
		t.Fatal(err)
	}
	if v.RunAll(t.Context(), 60, Shard{}, 2); len(v.Failures()) > 0 || v.Stats().Cases != 60 {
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
		c, _ := p.generator.Case(caseRandom(0, number))
		b := p.holds(nil, c)
		if b == nil {
			continue
		}
		failure := p.shrink(&trial{ctx: t.Context()}, c, b)
		found++
		g, _ := catalog.Geometry(failure.Case)
		if g.Stride != (ops.HW{1, 2}) || g.Channels != 5 || g.Filters != 1 || g.In != (ops.HW{1, 1}) || g.Window != (ops.HW{1, 1}) {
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

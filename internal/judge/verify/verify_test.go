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
	cases := 2000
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

func TestADefaultRunGivesEveryOperatorEverySize(t *testing.T) {
	v, err := New(Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	had := make([][generate.Layer + 1]bool, len(v.properties))
	for number := range firstCases {
		s := v.slot(number)
		had[s.property][s.size] = true
	}
	for i, p := range v.properties {
		if p.main && slices.Contains(had[i][:], false) {
			t.Errorf("%s had only these sizes: %v", p.name, had[i])
		}
	}
}

// reach looks for the cases that run the kernels which no case has run yet.
type reach struct {
	*Verifier
	unreached map[string]bool
	// For each property: how many cases were drawn, and the families of the kernels that they ran.
	drawn    map[int]int
	families map[int]map[string]bool
}

func familyOf(kernel string) string { return strings.Split(kernel, "/")[1] }

// promising reports whether a property is little known, or runs a family of which a kernel is unreached.
func (r *reach) promising(property int) bool {
	for name := range r.unreached {
		if r.families[property][familyOf(name)] {
			return true
		}
	}
	return r.drawn[property] < 20
}

// try checks a case only if it runs a new kernel. Drawing and running it is far cheaper, which
// matters under an emulator.
func (r *reach) try(t *testing.T, number, property int) {
	c, err := r.redraw(number)
	if err != nil {
		return
	}
	if r.drawn[property] == 0 {
		r.families[property] = map[string]bool{}
	}
	r.drawn[property]++
	isNew := false
	for _, isa := range fast.ISAs() {
		plan, _, err := RunFast(c, fast.Options{ISA: isa, Threads: 3})
		if err != nil {
			continue
		}
		for _, name := range plan.Kernels() {
			r.families[property][familyOf(name)] = true
			isNew = isNew || r.unreached[name]
		}
	}
	if !isNew {
		return
	}
	if failure := r.Run(t.Context(), number); failure != nil {
		t.Fatal(failure)
	}
	for _, count := range r.Stats().Kernels {
		if count.Cases > 0 {
			delete(r.unreached, count.Name)
		}
	}
}

func TestCasesReachEveryKernel(t *testing.T) {
	v, err := New(Options{Seed: 1, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	r := &reach{v, map[string]bool{}, map[int]int{}, map[int]map[string]bool{}}
	for _, count := range v.Stats().Kernels {
		r.unreached[count.Name] = true
	}
	// The cases that promise nothing are put off, and are seldom needed.
	var putOff []int
	for number := 0; number < 30000 && len(r.unreached) > 0; number++ {
		switch s := v.slot(number); {
		case !strings.HasSuffix(v.properties[s.property].name, " equals ref") || s.origin != number:
		case r.promising(s.property):
			r.try(t, number, s.property)
		default:
			putOff = append(putOff, number)
		}
	}
	for _, number := range putOff {
		if len(r.unreached) > 0 {
			r.try(t, number, v.slot(number).property)
		}
	}
	t.Logf("the %d kernels of %v took so many cases of each property: %v", len(v.Stats().Kernels), fast.ISAs(), r.drawn)
	for name := range r.unreached {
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
	// A gradient with such a border may run by its definition, which leaves nothing to check or to count.
	checked := 0
	for _, count := range v.Stats().Properties {
		if !strings.HasSuffix(count.Name, "gradient equals ref") {
			checked += count.Cases
		}
	}
	for number := range 60 {
		if !strings.HasSuffix(v.properties[v.slot(number).property].name, "gradient equals ref") {
			checked--
		}
	}
	if len(v.Failures()) > 0 || checked != 0 {
		t.Errorf("%d cases are missing; failures: %v", -checked, v.Failures())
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

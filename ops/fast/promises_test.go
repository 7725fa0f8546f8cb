package fast_test

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"weak"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/bench"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestRandomCasesAgainstGuardPages(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, o := range catalog.All() {
		g, err := generate.New(o)
		if err != nil {
			t.Fatal(err)
		}
		for range catalogtest.Share(o, 100) {
			c, _ := g.Case(r)
			if _, err := ref.Run(c.Op, c.Inputs...); err == nil {
				kerneltest.Check(t, c.Op, c.Inputs...)
				requireLeanRun(t, c.Op, c.Inputs...)
			}
		}
	}
}

func TestTheSuiteStaysWithinItsMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("large cases")
	}
	cases, err := bench.Cases(bench.Suite)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		requireLeanRunOn(t, "", c.Op, c.Inputs)
		if transposed, ok := bench.InNCHW(c); ok {
			requireLeanRunOn(t, "", transposed.Op, transposed.Inputs)
		}
	}
}

func TestAnAbandonedPlanLeavesNothingBehind(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 1, 16, 32, 32)
	op := &ops.Conv2D{Kernel: kerneltest.Random(t, "w", ops.Float32, 16, 16, 3, 3)}
	use := func() (weak.Pointer[fast.Plan], weak.Pointer[float32]) {
		plan, output := planAndOutput(t, op, fast.Options{Threads: 2}, x)
		if err := plan.Run(output, x); err != nil {
			t.Fatal(err)
		}
		return weak.Make(plan), weak.Make(&kernel.Data[float32](output)[0])
	}
	use() // The first plan starts the workers, which all plans share.
	goroutines := runtime.NumGoroutine()
	plan, output := use()
	runtime.GC()
	if plan.Value() != nil || output.Value() != nil || runtime.NumGoroutine() > goroutines {
		t.Errorf("plan %v, output %v, %d goroutines after %d", plan.Value(), output.Value(), runtime.NumGoroutine(),
			goroutines)
	}
}

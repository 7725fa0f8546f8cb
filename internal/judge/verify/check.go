package verify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Verdict is the outcome of checking one case, fast against ref.
type Verdict struct {
	Output  ops.AnyTensor // from fast
	Report  compare.Report
	Checked int // the cells compared
	Kernels []string
}

// The most work that the reference gets from Check, and from a layer in a run.
const checkWork, layerWork = 20e6, 4e6

// Check runs a case on fast and compares it with ref: every cell, or for a
// large case, a sample of them.
func Check(ctx context.Context, c ops.Case, options fast.Options) (Verdict, error) {
	if _, err := ref.Define(c.Op, c.Inputs...); err != nil {
		return Verdict{}, err
	}
	plan, output, err := RunFast(c, options)
	if err != nil {
		return Verdict{}, err
	}
	want, err := compare.ExpectAt(ctx, c, sampleOf(c, checkWork, 64))
	if err != nil {
		return Verdict{}, err
	}
	report := want.Compare(output, compare.Tolerance{Winograd: plan.Winograd()})
	return Verdict{output, report, len(want.Cells), plan.Kernels()}, nil
}

// sampleOf returns the offsets of as many output cells as some work buys, but of
// no fewer than least, or nil for all. They are one from each of as many equal
// stretches, and both ends.
func sampleOf(c ops.Case, work float64, least int) []int {
	output := catalog.Output(c)
	n := output.Shape.Len()
	const leastPerCell = 20 // multiply-adds
	count := max(least, int(work/max(catalog.Work(c)/float64(n), leastPerCell)))
	if count >= n {
		return nil
	}
	r, offsets := rand.New(rand.NewPCG(0, 0)), make([]int, count)
	for i := range offsets {
		start, end := i*n/count, (i+1)*n/count
		offsets[i] = start + r.IntN(end-start)
	}
	offsets[0], offsets[count-1] = 0, n-1
	return offsets
}

// cells returns the offsets to compare in a case's output, or nil for all.
func (t *trial) cells(c ops.Case) (offsets []int) {
	if t.sampling {
		offsets = sampleOf(c, layerWork, 2048)
	}
	t.sampled = offsets != nil
	return offsets
}

// RunFast plans and runs a valid case into a poisoned output. A panic or a
// memory fault in a kernel becomes an error. The plan first runs on other inputs,
// if there are some.
func RunFast(c ops.Case, options fast.Options, others ...ops.AnyTensor) (
	plan *fast.Plan, output ops.AnyTensor, err error,
) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			plan, output, err = nil, nil, fmt.Errorf("the fast %s panicked: %v", titleOf(catalog.Of(c)), r)
		}
	}()
	if plan, err = fast.NewPlan(c.Op, options, ops.Specs(c.Inputs...)...); err != nil {
		return nil, nil, err
	}
	if output, err = ops.New(plan.Output()); err != nil {
		return nil, nil, err
	}
	if others != nil {
		_ = plan.Run(output, others...) // They are not under test.
	}
	compare.Poison(output)
	if err = plan.Run(output, c.Inputs...); err != nil {
		return nil, nil, err
	}
	return plan, output, nil
}

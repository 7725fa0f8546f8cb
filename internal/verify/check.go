package verify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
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

// sampleWork is the most work that Check gives the reference.
const sampleWork = 20e6

// Check runs a case on fast and compares it with ref: every cell, or for a
// large case, a sample of them.
func Check(ctx context.Context, c ops.Case, options fast.Options) (Verdict, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return Verdict{}, err
	}
	plan, output, err := RunFast(c, options)
	if err != nil {
		return Verdict{}, err
	}
	shape := d.Output().Shape
	want := &compare.Expected{Spec: d.Output()}
	if work := max(catalog.Work(c), 20*float64(shape.Len())); work > sampleWork {
		want.Offsets = sample(shape.Len(), max(64, int(float64(shape.Len())*sampleWork/work)))
	}
	if err := want.Compute(ctx, d); err != nil {
		return Verdict{}, err
	}
	report := want.Compare(output, compare.Tolerance{Winograd: plan.Winograd()})
	return Verdict{output, report, len(want.Cells), plan.Kernels()}, nil
}

// sample picks one offset below n from each of count equal stretches, and both ends.
func sample(n, count int) []int {
	count = min(count, n)
	r, offsets := rand.New(rand.NewPCG(0, 0)), make([]int, count)
	for i := range offsets {
		offsets[i] = i*(n/count) + r.IntN(n/count)
	}
	offsets[0], offsets[count-1] = 0, n-1
	return offsets
}

// RunFast plans and runs a valid case into a poisoned output. A panic or a
// memory fault in a kernel becomes an error.
func RunFast(c ops.Case, options fast.Options) (plan *fast.Plan, output ops.AnyTensor, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			plan, output, err = nil, nil, fmt.Errorf("the fast %s panicked: %v", c.Op.Name(), r)
		}
	}()
	if plan, err = fast.NewPlan(c.Op, options, ops.Specs(c.Inputs...)...); err != nil {
		return nil, nil, err
	}
	if output, err = ops.New(plan.Output()); err != nil {
		return nil, nil, err
	}
	compare.Poison(output)
	if err = plan.Run(output, c.Inputs...); err != nil {
		return nil, nil, err
	}
	return plan, output, nil
}

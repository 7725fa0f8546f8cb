package verify

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

var errNoKernel = errors.New("the operator has no kernel, and runs by its definition")

// run is RunFast, noting the kernels. An earlier case runs first on a plan of its
// own, and then lends its inputs to c's plan.
func (t *trial) run(c ops.Case, options fast.Options, earlier *ops.Case) (*fast.Plan, ops.AnyTensor, error) {
	var others []ops.AnyTensor
	if earlier != nil {
		_, _, _ = RunFast(*earlier, options) // It is not under test.
		others = earlier.Inputs
	}
	plan, output, err := RunFast(c, options, others...)
	if err == nil {
		t.kernels = append(t.kernels, plan.Kernels()...)
	}
	return plan, output, err
}

// equalsRef holds if every plan gives ref's output, or like ref an error, and
// if the number of threads changes no bit.
func equalsRef(t *trial, c ops.Case) *violation {
	a := agreement{trial: t, c: c}
	a.want, a.refusal = compare.ExpectAt(t.ctx, c, t.cells(c))
	if t.ctx.Err() != nil {
		return nil
	}
	if t.earlier != nil {
		a.earlier = new(t.earlier(c))
	}
	isas := fast.ISAs()
	if t.options.ISA != "" {
		isas = []fast.ISA{t.options.ISA}
	}
	for _, isa := range isas {
		options := t.options
		options.ISA = isa
		winograd, b := a.check(options)
		if b == nil && winograd {
			options.Algorithm = fast.Direct
			_, b = a.check(options)
		}
		if b != nil {
			return b
		}
	}
	return nil
}

// agreement is a case with ref's answer to it.
type agreement struct {
	trial   *trial
	c       ops.Case
	earlier *ops.Case
	want    *compare.Expected
	refusal error
}

// check runs the plans of one instruction set and algorithm.
func (a *agreement) check(options fast.Options) (winograd bool, b *violation) {
	threads := []int{1, 2, 3}
	if options.Threads != 0 {
		threads = []int{options.Threads}
	}
	var first ops.AnyTensor
	for _, options.Threads = range threads {
		plan, got, err := a.trial.run(a.c, options, a.earlier)
		fail := func(problem any) *violation {
			message := fmt.Sprintf("%s on %s: %v", options.ISA, words.Plural(options.Threads, "thread"), problem)
			return &violation{kind: WrongValues, message: message, got: got, options: options}
		}
		switch {
		case a.refusal != nil && errors.As(err, new(*ops.ParamError)):
			continue
		case err != nil:
			return false, fail(err)
		case a.refusal != nil:
			return false, fail(fmt.Sprintf("there is an output, but ref refuses: %v", a.refusal))
		case first != nil && compare.Identical(first, got):
			continue
		}
		if len(plan.Kernels()) == 0 {
			a.trial.skipReason = errNoKernel
		}
		winograd = plan.Winograd()
		if report := a.want.Compare(got, compare.Tolerance{Winograd: winograd}); !report.OK() {
			return false, fail(a.trial.describe(report))
		}
		if first != nil {
			return false, fail("the output is not bit for bit that of one thread")
		}
		first = got
	}
	return winograd, nil
}

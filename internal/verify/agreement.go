package verify

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// run is RunFast, noting the kernels.
func (t *trial) run(c ops.Case, options fast.Options) (*fast.Plan, ops.AnyTensor, error) {
	plan, output, err := RunFast(c, options)
	if err == nil {
		t.kernels = append(t.kernels, plan.Kernels()...)
	}
	return plan, output, err
}

// equalsRef holds if every plan gives ref's output, or like ref an error, and
// if the number of threads changes no bit.
func equalsRef(t *trial, c ops.Case) *breach {
	want, refusal := compare.Expect(t.ctx, c.Op, c.Inputs...)
	if t.ctx.Err() != nil {
		return nil
	}
	isas := fast.ISAs()
	if t.options.ISA != "" {
		isas = []fast.ISA{t.options.ISA}
	}
	for _, isa := range isas {
		options := t.options
		options.ISA = isa
		winograd, b := t.planEqualsRef(c, options, want, refusal)
		if b == nil && winograd {
			options.Algorithm = fast.Direct
			_, b = t.planEqualsRef(c, options, want, refusal)
		}
		if b != nil {
			return b
		}
	}
	return nil
}

func (t *trial) planEqualsRef(c ops.Case, options fast.Options, want *compare.Expected, refusal error) (winograd bool, b *breach) {
	threads := []int{1, 2, 3}
	if options.Threads != 0 {
		threads = []int{options.Threads}
	}
	var first ops.AnyTensor
	for _, options.Threads = range threads {
		plan, got, err := t.run(c, options)
		fail := func(problem any) *breach {
			message := fmt.Sprintf("%s on %s: %v", options.ISA, words.Plural(options.Threads, "thread"), problem)
			return &breach{kind: WrongValues, message: message, got: got, options: options}
		}
		switch {
		case refusal != nil && errors.As(err, new(*ops.ParamError)):
			continue
		case err != nil:
			return false, fail(err)
		case refusal != nil:
			return false, fail(fmt.Sprintf("there is an output, but ref refuses: %v", refusal))
		case first != nil && compare.Identical(first, got):
			continue
		}
		winograd = plan.Winograd()
		if report := want.Compare(got, compare.Tolerance{Winograd: winograd}); !report.OK() {
			return false, fail(report)
		}
		if first != nil {
			return false, fail("the output is not bit for bit that of one thread")
		}
		first = got
	}
	return winograd, nil
}

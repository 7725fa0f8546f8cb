// Package conformance holds ref and fast to outputs that were computed elsewhere: a case's Expect, and ONNX's tests.
package conformance

import (
	"context"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// CellBytes is the memory that a check takes for each output cell:
// ref's cell and the expected one, with their bounds.
const CellBytes = 160

// Case returns what is wrong with ref or fast on a case that has an Expect, or nil.
func Case(ctx context.Context, c ops.Case, options fast.Options) error {
	reference, err := compare.Expect(ctx, c.Op, c.Inputs...)
	if err != nil {
		return err
	}
	if !compare.SameKind(reference.Spec, c.Expect.Spec()) {
		return fmt.Errorf("the output is %v, but expect is %v", reference.Spec, c.Expect.Spec())
	}
	want := reference.Stored(c.Expect)
	if report := want.Compare(reference.Tensor(), compare.Tolerance{}); !report.OK() {
		return fmt.Errorf("ref: %v", report)
	}
	// The doubled bound excuses a few stray cells, but no errors that rounding never makes.
	report, err := reference.Judge(ctx, c, c.Expect, compare.Tolerance{})
	if err != nil {
		return err
	}
	if report.Subtle || report.Pattern != "" {
		return fmt.Errorf("expect, against ref: %v", report)
	}
	return checkFast(c, want, options)
}

func checkFast(c ops.Case, want *compare.Expected, options fast.Options) error {
	plan, output, err := verify.RunFast(c, options)
	if err != nil {
		return err
	}
	if report := want.Compare(output, compare.Tolerance{Winograd: plan.Winograd()}); !report.OK() {
		return fmt.Errorf("fast: %v", report)
	}
	return nil
}

// Package proptest runs opexplorer's gopter properties inside go test.
//
// The properties are those of the verify command: package fast equals package
// ref on every instruction set and thread count, and obeys laws such as
// linearity, and ref's gradients equal finite differences. Or they check a kernel
// of your own against ref. A failure is shrunk to a case that no single step makes smaller.
package proptest

import (
	"cmp"
	"context"
	"fmt"
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says what to check. The zero value checks everything, quickly.
type Options struct {
	Seed  int64    // the same seed gives the same cases
	Cases int      // zero means 1,000
	Ops   []string // operator names; empty means all, or for a Kernel, those of the first release
	// Set narrows parameters, types and dimensions to values, lists and ranges,
	// as in "dtype=float32", "stride=1,2" and "channels=1..64". A Kernel is given
	// gradients, as an [ops.Gradient], only if Set names grad, as in "grad=any".
	Set []string
	// Fast narrows the plans to one instruction set, algorithm or thread count.
	Fast fast.Options

	// Kernel, if set, is checked against package ref in place of package fast.
	// It is called for one case at a time, on a copy with finite data. A panic
	// or any error but ErrUnsupported is a failure.
	Kernel func(ops.Case) (ops.AnyTensor, error)
	// Precision widens the error bounds for a Kernel that computes in
	// "winograd", "tf32", "float16" or "bfloat16".
	Precision string
	// Dir, if set, is where each failure is saved as a case file.
	Dir string
}

// ErrUnsupported is returned, perhaps wrapped, by a Kernel that declines a case.
var ErrUnsupported = verify.ErrUnsupported

// Check fails the test for each property that does not hold, and if a Kernel
// declines every case. If it declines nearly all, Check logs the Ops and Set that
// fit it and, unless Cases is set, runs again with those.
func Check(tb testing.TB, options Options) {
	tb.Helper()
	v, err := options.verifier()
	if err != nil {
		tb.Fatal(err)
	}
	run := func() { v.RunAll(tb.Context(), cmp.Or(options.Cases, 1000), verify.Shard{}, 0) }
	run()
	if stats := v.Stats(); stats.NearlyAllDeclined() {
		fits := v.Fits(tb.Context())
		for _, fit := range fits {
			tb.Logf("the kernel declined %d of %d cases; it takes Ops: %#v, Set: %#v",
				stats.Declined, stats.Declined+stats.Cases, fit.Ops, fit.Set)
		}
		if options.Cases == 0 && v.Narrow(fits) {
			run()
		}
	}
	if err := v.Err(); err != nil {
		tb.Error(err)
	}
	for _, failure := range v.Failures() {
		report := failure.String()
		if options.Dir != "" {
			if path, err := failure.Save(options.Dir, options.Seed); err != nil {
				report += "\n  not saved: " + err.Error()
			} else {
				report += "\n  open: opexplorer " + path
			}
		}
		tb.Error(report)
	}
}

func (o Options) verifier() (*verify.Verifier, error) {
	if o.Cases < 0 {
		return nil, fmt.Errorf("proptest: Cases %d must not be negative", o.Cases)
	}
	tolerance, err := compare.ParseTolerance(o.Precision)
	if err != nil {
		return nil, err
	}
	options := verify.Options{Seed: o.Seed, Ops: o.Ops, Set: o.Set, Fast: o.Fast, Tolerance: tolerance}
	if o.Kernel != nil {
		options.Kernel = func(_ context.Context, c ops.Case) (ops.AnyTensor, error) { return o.Kernel(c) }
	}
	return verify.New(options)
}

// Package proptest runs opexplorer's gopter properties inside go test.
//
// The properties are those of the verify command: package fast equals package
// ref on every instruction set and thread count, and obeys laws such as
// linearity. A failure is shrunk to a case that no single step makes smaller.
package proptest

import (
	"runtime"
	"testing"

	"github.com/opexplorer/opexplorer/internal/verify"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says what to check. The zero value checks everything, quickly.
type Options struct {
	Seed  int64    // the same seed gives the same cases
	Cases int      // zero means 1,000
	Ops   []string // operator names; empty means all
	// Set narrows parameters, types and dimensions to values, lists and ranges,
	// as in "dtype=float32", "stride=1,2" and "channels=1..64".
	Set []string
	// Fast narrows the plans to one instruction set, algorithm or thread count.
	Fast fast.Options
}

// Check fails the test for each property that does not hold.
func Check(tb testing.TB, options Options) {
	tb.Helper()
	v, err := verify.New(verify.Options{Seed: options.Seed, Ops: options.Ops, Set: options.Set, Fast: options.Fast})
	if err != nil {
		tb.Fatal(err)
	}
	if options.Cases == 0 {
		options.Cases = 1000
	}
	v.RunAll(tb.Context(), options.Cases, verify.Shard{}, runtime.GOMAXPROCS(0))
	for _, failure := range v.Failures() {
		tb.Error(failure)
	}
}

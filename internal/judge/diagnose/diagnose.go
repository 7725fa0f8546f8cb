// Package diagnose says why an output differs from the reference. It searches
// the cases near the given one for the fewest changes that reproduce the output.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// The verdicts.
const (
	Match       = "match"
	Explained   = "explained"
	Unexplained = "unexplained"
)

// Options says how outputs are judged. The zero value uses the reference's bounds.
type Options struct {
	Tolerance compare.Tolerance
	// Fast runs the kernels that speed up the confirmation of large cases.
	Fast fast.Options
	// Port is the framework that gave the output, for which fixes are written.
	// Original is the one that the case comes from. Either may be unknown.
	Port, Original Framework
	// Layers, if set, lists by name a model's layers that have a constant of some length. A port may mix them up.
	Layers func(length int) iter.Seq2[string, catalog.Tensors]
}

// Cause is one thing that the other side does differently.
type Cause struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Fix  string `json:"fix"`
}

// Result is a diagnosis.
type Result struct {
	Verdict string `json:"verdict"`
	// Causes act together. Each of the Alternatives has other ids, and fits as well.
	Causes       []Cause   `json:"causes"`
	Alternatives [][]Cause `json:"alternatives"`
	// Report compares Got with the case as it is.
	Report compare.Report `json:"-"`
	// Summary is one line: the share of the bound used, or where the errors lie.
	Summary string `json:"summary"`
	// Explained is the case changed so that it gives Got, which it keeps. It is
	// nil if no case can express the causes.
	Explained *ops.Case `json:"-"`
}

// Plain returns a result that has no causes.
func Plain(verdict, summary string) Result {
	return Result{Verdict: verdict, Causes: []Cause{}, Alternatives: [][]Cause{}, Summary: summary}
}

// Diagnose judges c.Got, and looks for the causes of a difference.
func Diagnose(ctx context.Context, c ops.Case, options Options) (Result, error) {
	if c.Got == nil {
		return Result{}, errors.New(`there is no output to diagnose: give the case a "got", or pass --got FILE`)
	}
	if err := c.Got.Check(); err != nil {
		return Result{}, fmt.Errorf("got: %w", err)
	}
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return Result{}, err
	}
	s := newSearch(c, d.Output(), options)
	report, estimate, err := s.judge(ctx, s.origin)
	if err != nil {
		return Result{}, err
	}
	r := Plain(Match, "")
	r.Report = report
	if report.OK() {
		r.Summary = report.String()
		if report.Unchecked() {
			r.Verdict = Unexplained
		}
		if given := c.Got.Spec().DType; given != d.Output().DType {
			r.Summary += fmt.Sprintf(" (got is %v and the output %v: judged in %v)", given, d.Output().DType, s.dtype)
		}
		return r, nil
	}
	s.chooseProbes(report)
	r.Verdict, r.Summary = Unexplained, s.describe(ctx, report, estimate)
	s.suggested = sync.OnceValue(func() string { return compare.Suggest(ctx, s.origin.claim(s.dtype), s.got, report) })
	found := s.explanations(ctx)
	if len(found) == 0 || found[0].narrow {
		if precision := s.suggested(); precision != "" {
			r.Summary += "; the errors are those of " + precision + ", and it would match with --precision " + precision
		}
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if len(found) == 0 {
		return r, nil
	}
	r.Verdict, r.Causes = Explained, found[0].causes()
	for _, other := range found[1:] {
		r.Alternatives = append(r.Alternatives, other.causes())
	}
	if s.evidence < leastEvidence {
		r.Summary += "; so few values can agree by chance, so confirm this on a larger case"
	}
	if found[0].isCase() {
		r.Explained = &ops.Case{Name: c.Name, Note: c.Note, Op: found[0].Op, Inputs: found[0].Inputs, Got: c.Got}
	}
	return r, nil
}

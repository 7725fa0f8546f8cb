// Package scene prepares a case for drawing, and changes cases. Its functions
// that take a context or a case run operators or touch every element, so they
// belong in commands. The methods that read a Scene take constant time.
package scene

import (
	"context"
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/internal/teach/conventions"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Scene is a case with all that is known about it. It never changes once it is shown.
type Scene struct {
	*explain.Subject
	Options  Options
	Settings []param.Param // those with an effect; only to be read
	Tensors  map[string]*Tensor
	Output   *Tensor  // from ref, or from fast if the case is large and has no Difference
	Notes    []string // where frameworks depart from the case

	// Pending marks a large case that Finish has not yet computed.
	Pending bool
	// Verdict is fast against ref, unless Err says why there is none.
	Verdict verify.Verdict
	Err     error
	// Difference sets the case's Got against Output. Without a Got it holds
	// fast's output if that is wrong, and is otherwise nil.
	Difference *Difference
	Masking    Masking
}

// Options says how a case is run and judged.
type Options struct {
	Fast      fast.Options
	Tolerance compare.Tolerance // for Got
}

const (
	smallWork = 200_000 // the most that ref computes before the case is shown
	maxTerms  = 1 << 17 // the most that one trace may hold
)

// Open prepares a valid case. A small one is computed and checked at once.
func Open(ctx context.Context, c ops.Case, options Options) (*Scene, error) {
	subject, err := explain.Open(c, explain.Terminal)
	if err != nil {
		return nil, err
	}
	s := &Scene{Subject: subject, Options: options, Tensors: map[string]*Tensor{}, Pending: true}
	s.Settings = slices.DeleteFunc(catalog.Open(c).Settings(), func(p param.Param) bool { return p.Idle })
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	s.Notes = conventions.Notes(c)
	for _, t := range s.Given {
		s.Tensors[t.Name] = newTensor(t.Form, t.Data)
	}
	s.Output = newTensor(s.Result.Form, nil)
	if s.small() {
		if s = s.Finish(ctx); s.Output.Data == nil {
			return nil, s.Err
		}
		return s, nil
	}
	if c.Got != nil {
		s.Difference = awaitDifference(s.Output, s.foreign(c.Got))
	}
	return s, nil
}

func (s *Scene) small() bool {
	return max(catalog.Work(s.Case), 10*float64(s.Output.Spec.Shape.Len())) <= smallWork
}

// Finish returns the scene with its output and its verdict.
func (s Scene) Finish(ctx context.Context) *Scene {
	s.Pending = false
	s.Verdict, s.Err = verify.Check(ctx, s.Case, s.Options.Fast)
	if err := s.compare(ctx); err != nil {
		s.Err, s.Difference = err, nil
	}
	s.Masking = s.masking(ctx)
	return &s
}

// compare sets Output and Difference, once there is a verdict.
func (s *Scene) compare(ctx context.Context) error {
	got := s.Case.Got
	if got == nil && s.Err == nil && !s.Verdict.Report.OK() {
		got = s.Verdict.Output
	}
	if got == nil && !s.small() {
		s.Output = newTensor(s.Output.Form, s.Verdict.Output)
		return nil
	}
	expected, err := compare.Expect(ctx, s.Case.Op, s.Case.Inputs...)
	if err != nil {
		return err
	}
	s.Output = newTensor(s.Output.Form, expected.Tensor())
	if got == nil {
		return nil
	}
	right := s.foreign(got)
	report, err := expected.Judge(ctx, s.Case, right.Data, s.Options.Tolerance)
	if err != nil {
		return err
	}
	if s.Case.Got == nil { // Our own kernel gets no allowance for what others may do.
		report = expected.Compare(right.Data, compare.Tolerance{})
	}
	s.Difference = newDifference(s.Output, right, expected, report, s.Options.Tolerance)
	return nil
}

// Wrong reports whether the Difference has a wrong cell at an offset of the output.
func (s *Scene) Wrong(offset int) bool { return s.Difference != nil && s.Difference.Wrong(offset) }

// Differs reports whether got, or else fast's output, is known to be wrong.
func (s *Scene) Differs() bool { return s.Difference != nil && s.Difference.Differs() }

// Diagnose searches for the cause, if the scene Differs. It belongs in a command.
func (s *Scene) Diagnose(ctx context.Context) (diagnose.Result, error) {
	c := s.Case
	if c.Got == nil {
		c.Got = s.Difference.Right.Data
	}
	return diagnose.Diagnose(ctx, c, diagnose.Options{Tolerance: s.Options.Tolerance, Fast: s.Options.Fast})
}

// Explain traces the output cell at an offset. It belongs in a command.
func (s *Scene) Explain(offset int) (*explain.Cell, error) {
	shape := s.Output.Spec.Shape
	if catalog.Work(s.Case)/float64(shape.Len()) > maxTerms {
		return nil, errors.New("this cell has too many terms to write out")
	}
	trace, err := s.Definition.Explain(shape.Index(offset)...)
	if err != nil {
		return nil, err
	}
	return s.Cell(trace), nil
}

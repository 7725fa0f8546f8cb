package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func init() { commands = append(commands, explainCommand) }

func explainCommand(a *app) *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:         "explain OP | CASES --at INDEX",
		Short:       "Show the terms and steps of one output cell",
		Example:     examples("opexplorer explain conv2d --input 6x6 --kernel 3x3 --padding same --at 0,2"),
		Annotations: map[string]string{"flags": "--at 0,1"},
	}
	cmd.PersistentFlags().StringVar(&at, "at", "",
		"the output cell's `INDEX`, as in 0,3,1,2; row,column alone means the first image and channel")
	a.jsonFlag(cmd)
	a.takeCases(cmd, a.eachCase(func(_ context.Context, entry casefile.Entry) error {
		s, err := explain.Open(entry.Case, explain.Terminal)
		if err != nil {
			return err
		}
		index, err := parseIndex(at, entry.Case)
		if err != nil {
			return err
		}
		trace, err := s.Definition.Explain(index...)
		if err != nil {
			return err
		}
		e := newExplanation(s, trace)
		if a.json {
			a.printJSON(e)
			return nil
		}
		return a.printExplanation(s, s.Cell(trace), e)
	}))
	return cmd
}

// parseIndex fills the axes that a short index leaves out with 0.
func parseIndex(text string, c ops.Case) ([]int, error) {
	output, err := c.Op.Output(ops.Specs(c.Inputs...)...)
	if err != nil {
		return nil, err
	}
	rank := len(output.Shape)
	index, err := param.Ints(text)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	if len(index) == 0 && rank > 0 {
		return nil, errors.New("--at is missing; name an output cell, as in --at 0,1")
	}
	if axes := catalog.OutputForm(c).Axes; len(index) == rank-2 && len(axes) == rank && axes != "nchw4" {
		index = append(index, make([]int, rank-1-strings.Index(axes, "w"))...) // The axes after the columns.
	}
	return append(make([]int, max(rank-len(index), 0)), index...), nil
}

// number is a float that JSON can hold: what is not finite becomes a string.
type number float64

func (n number) String() string {
	return strings.ToLower(strings.TrimPrefix(explain.Number(float64(n), explain.Terminal.ResultDigits), "+"))
}

func (n number) MarshalJSON() ([]byte, error) {
	if v := float64(n); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return strconv.AppendFloat(nil, v, 'g', -1, 64), nil
	}
	return strconv.AppendQuote(nil, n.String()), nil
}

type explanation struct {
	Op    string          `json:"op"`
	At    []int           `json:"at"`
	Value any             `json:"value"`
	Bound number          `json:"bound"`
	Sizes []string        `json:"sizes"`
	Terms []explainedTerm `json:"terms"`
	Steps []explainedStep `json:"steps"`

	Operands []explainedOperand `json:"operands,omitempty"`
}

type explainedTerm struct {
	Input  string  `json:"input"`
	At     []int   `json:"at"`
	Source []int   `json:"source"`
	X      any     `json:"x"`
	Weight []int   `json:"weight,omitempty"`
	W      *number `json:"w,omitempty"`
}

type explainedStep struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
	Value   any    `json:"value"`
}

func newExplanation(s *explain.Subject, trace *ref.Trace) explanation {
	e := explanation{
		Op: s.Operator.Name, At: trace.At, Value: trace.Cell.Int, Bound: number(trace.Cell.Bound),
		Sizes: s.Sizes(), Terms: []explainedTerm{}, Steps: []explainedStep{},
		Operands: explainOperands(s),
	}
	if s.Result.Spec.DType.IsFloat() {
		e.Value = number(trace.Cell.Float)
	}
	for _, term := range trace.Terms {
		t := explainedTerm{s.Input(term.Input).Name, term.At, term.Source, number(term.X), term.Weight, nil}
		if x := s.Case.Inputs[term.Input]; x.Spec().DType == ops.Int64 && term.Source != nil {
			t.X = x.Int(x.Spec().Shape.Offset(term.Source...)) // The trace has only a float64's digits.
		}
		if s.IsProduct(&term) {
			t.W = new(number(term.W))
		}
		e.Terms = append(e.Terms, t)
	}
	for _, step := range trace.Steps {
		e.Steps = append(e.Steps, explainedStep{step.Name, step.Formula, number(step.Value)})
	}
	if last := len(e.Steps) - 1; last >= 0 && s.Result.Spec.DType == ops.Int64 {
		e.Steps[last].Value = e.Value
	}
	return e
}

func (a *app) printExplanation(s *explain.Subject, cell *explain.Cell, e explanation) error {
	weights, _ := s.Factors()
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s%s = %v", e.Op, s.ResultName(), words.List(e.At), e.Value)
	if e.Bound > 0 {
		fmt.Fprintf(w, " ± %.2g", float64(e.Bound))
	}
	fmt.Fprint(w, "\n\n")
	for i, t := range e.Terms {
		fmt.Fprintf(w, "  %s%s\t%v", t.Input, words.List(t.At), t.X)
		if t.Weight != nil {
			fmt.Fprintf(w, "\t× %s%s\t%v", weights.Name, words.List(t.Weight), t.W)
		} else if t.W != nil {
			fmt.Fprintf(w, "\t× %v", t.W)
		}
		if cell.HasFormulas() { // The values alone do not tell what the term brings.
			fmt.Fprintf(w, "\t%v", cell.Worth(explain.Term{Term: &cell.Terms[i]}))
		}
		switch {
		case t.Source == nil:
			fmt.Fprint(w, "\tpadding")
		case !slices.Equal(t.Source, t.At):
			fmt.Fprintf(w, "\tpadding, from %s", words.List(t.Source))
		default:
			fmt.Fprint(w, "\t")
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
	for _, step := range e.Steps {
		fmt.Fprintf(w, "  %s\t%s\t→ %v\n", step.Name, step.Formula, step.Value)
	}
	if len(e.Sizes) > 0 {
		fmt.Fprintf(w, "\n  size: %s\n", strings.Join(e.Sizes, "  by  "))
	}
	printOperands(w, e.Operands)
	return w.Flush()
}

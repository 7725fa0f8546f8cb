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
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func init() { commands = append(commands, explainCommand) }

func explainCommand(a *app) *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:         "explain OP | CASES --at INDEX",
		Short:       "Show the terms and steps of one output cell",
		Example:     "  opexplorer explain conv2d --input 6x6 --kernel 3x3 --padding same --at 0,2",
		Annotations: map[string]string{"flags": "--at 0,1"},
	}
	cmd.PersistentFlags().StringVar(&at, "at", "", "the output cell's `INDEX`, as in 0,3,1,2; row,column alone means the first image and channel")
	a.jsonFlag(cmd)
	a.takeCases(cmd, a.eachCase(func(_ context.Context, entry casefile.Entry) error {
		c := entry.Case
		d, err := ref.Define(c.Op, c.Inputs...)
		if err != nil {
			return err
		}
		index, err := parseIndex(at, c, len(d.Output().Shape))
		if err != nil {
			return err
		}
		trace, err := d.Explain(index...)
		if err != nil {
			return err
		}
		e := newExplanation(c, d, trace)
		if a.json {
			a.printJSON(e)
			return nil
		}
		return a.printExplanation(e)
	}))
	return cmd
}

// parseIndex fills the axes that a short index leaves out with 0.
func parseIndex(text string, c ops.Case, rank int) ([]int, error) {
	index, err := param.Ints(text)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	if len(index) == 0 && rank > 0 {
		return nil, errors.New("--at is missing; name an output cell, as in --at 0,1")
	}
	if len(index) == 2 && catalog.LayoutOf(c) == ops.NHWC {
		index = append(index, 0)
	}
	return append(make([]int, max(rank-len(index), 0)), index...), nil
}

// number is a float that JSON can hold: what is not finite becomes a string.
type number float64

func (n number) String() string {
	v := float64(n)
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v+0, 'f', 0, 64)
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', 7, 64), "+"))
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
	X      number  `json:"x"`
	Weight []int   `json:"weight,omitempty"`
	W      *number `json:"w,omitempty"`
}

type explainedStep struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
	Value   number `json:"value"`
}

func newExplanation(c ops.Case, d *ref.Definition, trace *ref.Trace) explanation {
	e := explanation{
		Op: c.Op.Name(), At: trace.At, Value: trace.Cell.Int, Bound: number(trace.Cell.Bound),
		Sizes: []string{}, Terms: []explainedTerm{}, Steps: []explainedStep{},
		Operands: explainOperands(c, d.Output().Shape),
	}
	if d.Output().DType.IsFloat() {
		e.Value = number(trace.Cell.Float)
	}
	for _, axis := range d.Axes() {
		e.Sizes = append(e.Sizes, fmt.Sprintf("%s = %d", axis.Formula(), axis.Out))
	}
	for _, term := range trace.Terms {
		t := explainedTerm{Input: catalog.Of(c).Tensors[term.Input], At: term.At, Source: term.Source, X: number(term.X), Weight: term.Weight}
		if term.Weight != nil {
			t.W = new(number(term.W))
		}
		e.Terms = append(e.Terms, t)
	}
	for _, step := range trace.Steps {
		e.Steps = append(e.Steps, explainedStep{step.Name, step.Formula, number(step.Value)})
	}
	return e
}

func (a *app) printExplanation(e explanation) error {
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: output%s = %v", e.Op, words.List(e.At), e.Value)
	if e.Bound > 0 {
		fmt.Fprintf(w, " ± %.2g", float64(e.Bound))
	}
	fmt.Fprint(w, "\n\n")
	for _, t := range e.Terms {
		fmt.Fprintf(w, "  %s%s\t%v", t.Input, words.List(t.At), t.X)
		if t.W != nil {
			fmt.Fprintf(w, "\t× kernel%s\t%v", words.List(t.Weight), t.W)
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

// Package layerwise holds a dump of somebody's activations to a model. Each dumped tensor is
// recomputed from the nearest dumped tensors before it, so that one wrong layer does not
// make those after it look wrong.
package layerwise

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// Options says how a dump is judged.
type Options struct {
	diagnose.Options
	Limits limit.Limits
	// Before, unless it is nil, sees each case before it is diagnosed.
	Before func(ops.Case)
	// Original has the inputs that the original was given, by name, as the model takes them. It may be empty.
	Original map[string]ops.AnyTensor
}

// Finding is what became of one layer. With neither a Result nor a Gap, the dump
// lacks the layer, and the comparison of a later one covers it.
type Finding struct {
	// Layer is one of the graph's, or stands for an input that differs from the original's. Its Op is then InputOp.
	Layer *graph.Layer
	// Result is the verdict on the first output that differs, or else on the first that was
	// compared. A layer with a Gap has one only if it is known to differ.
	Result *diagnose.Result
	// Gap, unless it is nil, says why a fault in the layer might be missed.
	Gap error
	// Alone compares the dumped tensor with what the model makes of the nearest dumped tensors
	// before it, and Accumulated with what it makes of the input. Either is nil if that is not known.
	Alone, Accumulated *Figures
	// Blamed is the layer at fault, if Result differs and that is known: Layer, or one before it that the dump lacks.
	Blamed *graph.Layer
	// Case, unless it is nil, makes a case of the layer at fault, on the port's input. It
	// has a Got if the port's output of that layer is known.
	Case func() (ops.Case, error)
}

// InputOp is the Op of a layer that stands for an input.
const InputOp = "Input"

// checker goes through the layers of one graph.
type checker struct {
	Options
	dump Dump
	// needed has the values that a layer reads or the graph gives.
	needed map[*graph.Value]bool
	// covered has the values that have been compared, or that lie on the way to one that has.
	covered map[*graph.Value]bool
	// gaps says why a dumped value could not be compared.
	gaps map[*graph.Value]error
}

// Check reports every layer, in order, as soon as it is settled. It fails only if ctx ends.
func Check(ctx context.Context, g *graph.Graph, dump Dump, options Options, report func(Finding)) error {
	c := checker{options, dump, map[*graph.Value]bool{}, map[*graph.Value]bool{}, map[*graph.Value]error{}}
	for _, l := range g.Layers {
		for _, v := range slices.Concat(l.Inputs, g.Outputs) {
			c.needed[v] = true
		}
	}
	var waiting []Finding
	flush := func(all bool) {
		for len(waiting) > 0 && (all || c.isSettled(waiting[0].Layer)) {
			report(c.conclude(waiting[0]))
			waiting = waiting[1:]
		}
	}
	sources := nanSources(g, dump)
	for _, l := range g.Layers {
		f := Finding{Layer: l, Result: c.compareOutputs(ctx, l)}
		if err := ctx.Err(); err != nil {
			return err
		}
		if source, found := sources[l]; found && !c.covered[source.value] && !differs(f.Result) {
			f.Result = source.diagnosis()
		}
		waiting = append(waiting, f)
		flush(false)
	}
	flush(true)
	return nil
}

func differs(r *diagnose.Result) bool { return r != nil && r.Verdict != diagnose.Match }

func (c *checker) compareOutputs(ctx context.Context, l *graph.Layer) (verdict *diagnose.Result) {
	for i, v := range l.Outputs {
		if !c.dump.Has(v.Name) {
			continue
		}
		result, err := c.compare(ctx, v)
		if err != nil {
			c.gaps[v] = err
			continue
		}
		if i > 0 {
			result.Summary = fmt.Sprintf("in its output %s, %s", words.Quote(v.Name), result.Summary)
		}
		if verdict == nil || differs(&result) && !differs(verdict) {
			verdict = &result
		}
	}
	return verdict
}

// compare judges one dumped value, and with it the layers between it and the dumped values before.
func (c *checker) compare(ctx context.Context, v *graph.Value) (diagnose.Result, error) {
	s, err := c.stretchTo(v)
	if err != nil {
		return diagnose.Result{}, err
	}
	got, err := c.dump.Read(v.Name)
	if err != nil {
		return diagnose.Result{}, fmt.Errorf("its dumped output %w", err)
	}
	result, err := s.judge(ctx, got)
	hidden := s.hiddenLayers()
	if err != nil && len(hidden) > 0 {
		return result, fmt.Errorf("the dump lacks its input %s, and %w", words.Quote(hidden[len(hidden)-1].Name()), err)
	} else if err != nil {
		return result, err
	}
	for _, n := range s.nodes {
		c.covered[n.Output] = true
	}
	if len(hidden) > 0 {
		result.Summary += fmt.Sprintf("; this includes %s, which the dump lacks", describe(hidden))
	}
	return result, nil
}

func describe(layers []*graph.Layer) string {
	if len(layers) == 1 {
		return layers[0].String()
	}
	return fmt.Sprintf("the %d layers from %v on", len(layers), layers[0])
}

// isSettled reports whether no later comparison can cover more of a layer.
func (c *checker) isSettled(l *graph.Layer) bool {
	return l.Err != nil || !slices.ContainsFunc(l.Outputs, func(v *graph.Value) bool {
		return c.needed[v] && !c.covered[v] && c.gaps[v] == nil
	})
}

// conclude finds a layer's gap. The dump may lack a further output that nothing reads.
func (c *checker) conclude(f Finding) Finding {
	outputs := f.Layer.Outputs
	some := slices.ContainsFunc(outputs, func(v *graph.Value) bool { return c.covered[v] })
	for _, v := range slices.Backward(outputs) {
		switch {
		case c.covered[v]:
		case f.Layer.Err != nil:
			f.Gap = f.Layer.Err
		case c.gaps[v] != nil:
			f.Gap = c.gaps[v]
		case !some && v == outputs[0]:
			f.Gap = errors.New("the dump lacks its output")
		case c.needed[v]:
			f.Gap = fmt.Errorf("the dump lacks its output %s", words.Quote(v.Name))
		}
	}
	if f.Gap != nil && !differs(f.Result) {
		f.Result = nil
	}
	return f
}

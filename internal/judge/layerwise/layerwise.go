// Package layerwise holds a dump of somebody's activations to a model. Each dumped tensor is
// recomputed from the nearest dumped tensors before it, so that one wrong layer does not
// make those after it look wrong.
package layerwise

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// Options says how a dump is judged.
type Options struct {
	diagnose.Options
	Limits limit.Limits
	// Before, unless it is nil, sees each case before it is diagnosed.
	Before func(ops.Case)
	// Inputs has those that the original was given, by name, as the model takes them. It may be empty.
	Inputs map[string]ops.AnyTensor

	work float64 // in place of searchWork, unless it is 0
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
	// unjudged says why the comparison after a layer that the dump lacks gave no verdict.
	unjudged map[*graph.Layer]error

	// lastReader is the last layer whose stretch starts at a value. Until then, port
	// keeps its dumped tensor, and model what the model makes of the input.
	lastReader  map[*graph.Value]*graph.Layer
	port, model state

	differing int // stretches so far
	began     time.Time
}

// Check reports every layer, in order, as soon as it is settled. It fails only if ctx ends.
func Check(ctx context.Context, g *graph.Graph, dump Dump, options Options, report func(Finding)) error {
	c := newChecker(g, dump, options)
	for _, v := range g.Inputs {
		if f := c.compareInput(v); f != nil {
			report(*f)
		}
	}
	var waiting []Finding
	flush := func(all bool) {
		for len(waiting) > 0 && (all || c.isSettled(waiting[0].Layer)) {
			report(c.conclude(waiting[0]))
			waiting = waiting[1:]
		}
	}
	for i, l := range g.Layers {
		progress.Report(ctx, "comparing layers", i, len(g.Layers))
		waiting = append(waiting, c.compareOutputs(ctx, l))
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, kept := range []state{c.port, c.model} {
			maps.DeleteFunc(kept, func(v *graph.Value, _ ops.AnyTensor) bool {
				return c.lastReader[v] == l || c.lastReader[v] == nil
			})
		}
		flush(false)
	}
	flush(true)
	return nil
}

func newChecker(g *graph.Graph, dump Dump, options Options) *checker {
	options.Layers = options.constantsOf(g)
	c := &checker{
		Options: options, dump: dump, needed: map[*graph.Value]bool{}, covered: map[*graph.Value]bool{},
		gaps: map[*graph.Value]error{}, lastReader: map[*graph.Value]*graph.Layer{}, port: state{}, model: state{},
		unjudged: map[*graph.Layer]error{}, began: time.Now(),
	}
	for _, l := range g.Layers {
		for _, v := range slices.Concat(l.Inputs, g.Outputs) {
			c.needed[v] = true
		}
		for _, v := range slices.DeleteFunc(slices.Clone(l.Outputs), func(v *graph.Value) bool { return !c.isDumped(v) }) {
			if s, err := c.stretchTo(v); err == nil {
				for _, source := range s.sources {
					c.lastReader[source] = l
				}
			}
		}
	}
	return c
}

func (c *checker) isDumped(v *graph.Value) bool {
	return v.Name != "" && v.Err == nil && c.dump.Has(v.Name)
}

// original returns the original's tensor for an input of the model, or nil.
func (c *checker) original(v *graph.Value) ops.AnyTensor {
	t := c.Inputs[v.Name]
	if v.Node != nil || v.IsConstant() || t == nil || !compare.SameKind(t.Spec(), v.Spec) {
		return nil
	}
	return t.Reshape(v.Shape, v.Quantization)
}

func differs(r *diagnose.Result) bool { return r != nil && r.Verdict != diagnose.Match }

func (c *checker) compareOutputs(ctx context.Context, l *graph.Layer) Finding {
	first := Finding{Layer: l}
	for i, v := range l.Outputs {
		if !c.dump.Has(v.Name) {
			continue
		}
		f := Finding{Layer: l}
		if err := c.compare(ctx, v, &f); err != nil {
			c.gaps[v], f.Result = err, c.firstNaN(v)
		} else if i > 0 {
			f.Result.Summary = fmt.Sprintf("in its output %s, %s", words.Quote(v.Name), f.Result.Summary)
		}
		if first.Result == nil || differs(f.Result) && !differs(first.Result) {
			first = f
		}
	}
	return first
}

// compare judges one dumped value, and with it the layers between it and the dumped values before.
func (c *checker) compare(ctx context.Context, v *graph.Value, f *Finding) error {
	t, err := c.trialOf(progress.Mute(ctx), v)
	if err != nil {
		return err
	}
	f.Alone, f.Accumulated = figuresOf(t.want(), t.got), figuresOf(c.accumulate(ctx, t.stretch), t.got)
	result, err := t.judge(progress.Mute(ctx))
	hidden := t.hiddenLayers()
	if err != nil && len(hidden) > 0 {
		for _, l := range hidden {
			c.unjudged[l] = err
		}
		return fmt.Errorf("the dump lacks its input %s, and %w", words.Quote(hidden[len(hidden)-1].Name()), err)
	} else if err != nil {
		return err
	}
	for _, st := range t.steps {
		c.covered[st.Output] = true
	}
	if differs(&result) {
		found := c.explain(ctx, t, result)
		result, f.Case = found.Result, t.blamedCase(found.blamed)
		if found.blamed != nil {
			f.Blamed = found.blamed.Layer
		} else if len(hidden) == 0 && len(result.Causes) == 0 {
			f.Blamed = f.Layer
		}
	}
	if len(hidden) > 0 {
		result.Summary += fmt.Sprintf("; this includes %s, which the dump lacks", describe(hidden))
	}
	f.Result = &result
	return nil
}

// trialOf runs the stretch that leads to a dumped value, from the port's tensors.
func (c *checker) trialOf(ctx context.Context, v *graph.Value) (*trial, error) {
	s, err := c.stretchTo(v)
	if err != nil {
		return nil, err
	}
	sources := state{}
	for _, source := range s.sources {
		if sources[source], err = c.portTensor(source); err != nil {
			return nil, err
		}
	}
	got, err := c.dump.Read(v.Name)
	if err != nil {
		return nil, fmt.Errorf("its dumped output %w", err)
	}
	if compare.SameKind(got.Spec(), v.Spec) {
		c.port[v] = got.Reshape(v.Shape, v.Quantization)
	}
	if err := s.start(ctx, sources); err != nil {
		return nil, err
	}
	return s.trial(got)
}

// portTensor returns a source as the port had it. An input that the dump lacks is taken to be the original's.
func (c *checker) portTensor(v *graph.Value) (ops.AnyTensor, error) {
	if !c.isDumped(v) {
		return c.original(v), nil
	}
	if c.port[v] == nil {
		t, err := readInput(c.dump, v)
		if err != nil {
			return nil, err
		}
		c.port[v] = t
	}
	return c.port[v], nil
}

// accumulate returns what the model makes of the input, at the end of a stretch. Where
// it cannot be followed, as through an unknown layer, it goes on from the port's tensor.
func (c *checker) accumulate(ctx context.Context, s *stretch) ops.AnyTensor {
	sources := state{}
	for _, v := range s.sources {
		t := c.model[v]
		if t == nil {
			t = c.original(v)
		}
		if t != nil && !isSame(t, s.own[v]) {
			sources[v] = t
		}
	}
	c.model[s.target], _ = s.outputWith(ctx, sources, nil)
	return c.model[s.target]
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
		case !some && c.unjudged[f.Layer] != nil:
			f.Gap = fmt.Errorf("the dump lacks its output, and %w", c.unjudged[f.Layer])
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

package alive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
	"github.com/opexplorer/opexplorer/ops"
)

// HasPort reports whether there is a dump.
func (n *Network) HasPort() bool { return n.port != nil }

// Precision is the narrow type in which the port's tensors are kept, by the dump or by the model. It may be empty.
func (n *Network) Precision() (name string) {
	if n.port == nil {
		return ""
	}
	for _, l := range n.Levels {
		name = cmp.Or(name, l.value.Stored)
	}
	return cmp.Or(n.port.Precision, name)
}

func (n *Network) isDumped(v *graph.Value) bool { return n.port != nil && n.port.Has(v.Name) }

// dumped returns a value as the port has it. Its shape may be another than the model's.
func (n *Network) dumped(v *graph.Value) (ops.AnyTensor, error) {
	if !n.isDumped(v) {
		return nil, errors.New("the dump lacks this layer")
	}
	t, err := n.port.Read(v.Name)
	if err != nil {
		return nil, fmt.Errorf("its dumped tensor %w", err)
	}
	if spec := t.Spec(); spec.DType == v.DType {
		t = t.Reshape(spec.Shape, v.Quantization)
	}
	return t, nil
}

// fitting returns a value as the port has it, or nil unless that has the model's type and shape.
func (n *Network) fitting(v *graph.Value) ops.AnyTensor {
	if t, err := n.dumped(v); err == nil && v.Err == nil && compare.SameKind(t.Spec(), v.Spec) {
		return t
	}
	return nil
}

// takeFromPort lets the model go on from the port's tensors where it has none: inputs, and unknown layers.
func (n *Network) takeFromPort() {
	for _, l := range n.Levels {
		v := l.value
		if n.store.given[v] == nil && (v.Node == nil || v.Node.Op == nil) {
			if t := n.fitting(v); t != nil {
				n.store.given[v] = t
			}
		}
	}
}

// Report is what became of a port, level by level.
type Report struct {
	Verdicts []Verdict
	// First is the level at fault for the first difference, or −1.
	First int
	// Summary is about the whole, and Notes about the dump.
	Summary string
	Notes   []string
}

// Verdict is what became of one level.
type Verdict struct {
	// Checked says that a comparison covers it, and Matches that its own tensor is right.
	// Wrong says that it differs, or is to blame for a later one that does.
	Checked, Matches, Wrong bool
	// Figures compare the port's tensor with what the model makes of the port's tensors before it. They may be nil.
	Figures *layerwise.Figures
	// Lines say what was found, the main thing first.
	Lines []string

	open func() (ops.Case, error) // of a level at fault; may be nil
}

// Check holds the port to the model, as diagnose does, at a precision that may be empty. It may be called once.
func (n *Network) Check(ctx context.Context, precision string) (*Report, error) {
	tolerance, err := compare.ParseTolerance(cmp.Or(precision, n.port.Precision))
	if err != nil {
		return nil, err
	}
	options := diagnose.Options{Tolerance: tolerance, Fast: n.fast}
	outcome, err := n.port.Check(progress.Mute(ctx), layerwise.Options{Options: options, Limits: n.limits})
	if err != nil {
		return nil, err
	}
	r := &Report{Verdicts: make([]Verdict, len(n.Levels)), First: -1, Notes: n.port.Notes}
	unchecked := 0
	for _, f := range outcome.Findings {
		if f.Gap != nil {
			unchecked++
		}
		for _, v := range f.Layer.Outputs {
			r.Verdicts[n.levelOf(v)] = verdictOf(f)
		}
	}
	for _, f := range outcome.Findings {
		if f.Result != nil && f.Result.Verdict != diagnose.Match && !n.port.Doubted {
			r.blame(n, f)
		}
	}
	layers := len(n.graph.Layers)
	r.Summary = fmt.Sprintf("Checked %d of %s. ", layers-unchecked, words.Plural(layers, "layer"))
	switch {
	case n.port.Doubted:
		r.Summary += "No layer is blamed while the dump is in doubt."
	case r.First >= 0:
		r.Summary += "The first wrong one is " + n.Levels[r.First].short + "."
	case unchecked == 0:
		r.Summary += "All of them match."
	case unchecked < layers:
		r.Summary += "None of those differs, but a fault in another would be missed."
	default:
		r.Summary += "The dump must hold the model's input and a later tensor, or --input must give that input."
	}
	if outcome.Remark != "" {
		r.Summary += " " + outcome.Remark
	}
	return r, nil
}

// levelOf goes by name, since a finding on an input has a layer of its own making.
func (n *Network) levelOf(v *graph.Value) int {
	return slices.IndexFunc(n.Levels, func(l Level) bool { return l.value.Name == v.Name })
}

// blame gives a difference, with its case, to the layer at fault. That may be an earlier one, which the dump lacks.
func (r *Report) blame(n *Network, f layerwise.Finding) {
	compared, culprit := n.levelOf(f.Layer.Outputs[0]), n.levelOf(cmp.Or(f.Blamed, f.Layer).Outputs[0])
	if found := &r.Verdicts[compared]; culprit != compared {
		shows := "The fault is here, and shows in " + n.Levels[compared].short + "."
		r.Verdicts[culprit] = Verdict{Checked: true, Wrong: true, Lines: append([]string{shows}, found.Lines...)}
		found.Lines = append([]string{"The fault lies before it, in " + n.Levels[culprit].short + "."}, found.Lines...)
	}
	r.Verdicts[culprit].open = f.Case
	if r.First < 0 {
		r.First = culprit
	}
}

func verdictOf(f layerwise.Finding) Verdict {
	v := Verdict{Checked: f.Gap == nil, Figures: f.Alone}
	if r := f.Result; r != nil {
		v.Matches, v.Wrong = r.Verdict == diagnose.Match, r.Verdict != diagnose.Match
		for _, cause := range r.Causes {
			v.Lines = append(v.Lines, cause.ID+": "+cause.Text)
		}
		for _, causes := range r.Alternatives {
			for _, cause := range causes {
				v.Lines = append(v.Lines, "or, fitting equally well, "+cause.ID+": "+cause.Text)
			}
		}
		for _, cause := range r.Causes {
			v.Lines = append(v.Lines, "fix: "+cause.Fix)
		}
		v.Lines = append(v.Lines, r.Verdict+": "+r.Summary)
	}
	switch {
	case f.Gap != nil:
		v.Lines = append(v.Lines, "not checked: "+f.Gap.Error())
	case f.Result == nil:
		v.Lines = append(v.Lines, "The dump lacks it; the verdict on a later layer covers it.")
	}
	for i, line := range v.Lines {
		v.Lines[i] = words.Plain(line)
	}
	return v
}

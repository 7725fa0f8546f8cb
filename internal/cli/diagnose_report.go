package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
)

// unchecked is the verdict of --strict on a layer that no comparison covers.
const unchecked = "unchecked"

// layerDiagnosis is a row of the table, and a line of JSON.
type layerDiagnosis struct {
	Layer string `json:"layer"`
	Op    string `json:"op"`
	diagnose.Result
	Tensor      string        `json:"tensor,omitempty"` // the dump's name
	Alone       *errorFigures `json:"alone,omitempty"`
	Accumulated *errorFigures `json:"accumulated,omitempty"`
	Blamed      string        `json:"blamed,omitempty"`
	File        string        `json:"file,omitempty"`
	Open        string        `json:"open,omitempty"`

	// The last line also tells what concerns the whole. A line of its own would pass for a layer.
	NotChecked []skippedLayer `json:"not_checked,omitempty"`
	Warning    string         `json:"warning,omitempty"`
	Remark     string         `json:"remark,omitempty"`
	Pairing    []pairing.Pair `json:"pairing,omitempty"`

	finding  layerwise.Finding
	savedGot bool // File holds the port's output too
}

func (d layerDiagnosis) differs() bool { return d.Verdict != diagnose.Match && d.Verdict != unchecked }

// culprit is the layer at fault if that is known, and else the one that was compared.
func (d layerDiagnosis) culprit() *graph.Layer { return cmp.Or(d.finding.Blamed, d.finding.Layer) }

type skippedLayer struct {
	Layer  string `json:"layer"`
	Op     string `json:"op"`
	Reason string `json:"reason"`
}

// modelReport is what became of a model's layers. One in which NaN first
// appears can be both judged and skipped.
type modelReport struct {
	pairing *pairing.Pairing
	strict  bool
	rows    []layerDiagnosis
	skipped []skippedLayer
	// remark is about the dump as a whole, and guess about the port's framework. Either may be empty.
	remark, guess string
}

func newModelReport(p *pairing.Pairing, findings []layerwise.Finding, strict bool) *modelReport {
	r := &modelReport{pairing: p, strict: strict}
	for _, f := range findings {
		row := layerDiagnosis{
			Layer: f.Layer.Name(), Op: f.Layer.Op, finding: f,
			Alone: (*errorFigures)(f.Alone), Accumulated: (*errorFigures)(f.Accumulated),
		}
		if pair := p.Of(row.Layer); pair != nil {
			row.Tensor = pair.Tensor
		}
		if f.Blamed != nil && !p.Doubted {
			row.Blamed = f.Blamed.Name()
		}
		if f.Gap != nil {
			r.skipped = append(r.skipped, skippedLayer{row.Layer, row.Op, f.Gap.Error()})
		}
		switch {
		case f.Result != nil:
			row.Result = *f.Result
		case f.Gap != nil && (strict || f.Alone != nil || f.Accumulated != nil):
			row.Result = diagnose.Plain(unchecked, f.Gap.Error())
		default:
			continue
		}
		r.rows = append(r.rows, row)
	}
	return r
}

// verdicts returns the rows that JSON has, and that decide the exit status.
func (r *modelReport) verdicts() []layerDiagnosis {
	return slices.DeleteFunc(slices.Clone(r.rows), func(d layerDiagnosis) bool {
		return d.Verdict == unchecked && !r.strict
	})
}

// first returns the first row that differs, or nil if none is to be blamed.
func (r *modelReport) first() *layerDiagnosis {
	if i := slices.IndexFunc(r.rows, layerDiagnosis.differs); i >= 0 && !r.pairing.Doubted {
		return &r.rows[i]
	}
	return nil
}

func (r *modelReport) label(l *graph.Layer) string {
	return fmt.Sprintf("%s (%s)", r.pairing.Short[l.Name()], l.Op)
}

// shorten puts labels for the layers that a sentence names. Those whose quoted names are cut alike stay as they are.
func (r *modelReport) shorten(sentence string) string {
	named := map[string][]*graph.Layer{}
	for _, l := range r.pairing.Graph.Layers {
		named[l.String()] = append(named[l.String()], l)
	}
	for name, layers := range named {
		if len(layers) == 1 {
			sentence = strings.ReplaceAll(sentence, name, r.label(layers[0]))
		}
	}
	return sentence
}

// blindSpot is the sentence that names the skipped layers, if there are any. Short may be nil, for whole names.
func (r *modelReport) blindSpot(short map[string]string) string {
	if len(r.skipped) == 0 {
		return ""
	}
	var names []string
	for _, s := range r.skipped {
		names = append(names, fmt.Sprintf("%s (%s)", cmp.Or(short[s.Layer], s.Layer), s.Op))
	}
	return fmt.Sprintf("A fault would be missed in the %s not checked: %s.",
		words.Plural(len(names), "layer"), strings.Join(names, ", "))
}

func (a *app) noteSkipped(r *modelReport) {
	for _, s := range r.skipped {
		a.notef("not checked: %s (%s): %s", r.pairing.Short[s.Layer], s.Op, s.Reason)
	}
}

func (a *app) printModelReport(r *modelReport) {
	verdicts := r.verdicts()
	if slices.ContainsFunc(verdicts, func(d layerDiagnosis) bool { return d.Verdict != diagnose.Match }) {
		a.mismatch()
	}
	if a.json {
		a.printModelJSON(r, verdicts)
		return
	}
	if r.pairing.Doubted {
		a.sayf("%s\n", r.remark)
	}
	a.printPairing(r.pairing, a.printf)
	for _, row := range table(r.rows, r.pairing.Short, a.columns) {
		a.printf("%s", a.drawable(row))
	}
	a.noteSkipped(r)
	a.printConclusion(r)
}

func (a *app) printModelJSON(r *modelReport, verdicts []layerDiagnosis) {
	last := &verdicts[len(verdicts)-1]
	last.NotChecked, last.Warning, last.Remark = r.skipped, r.blindSpot(nil), r.remark
	if r.remark != "" {
		a.remark(r.remark)
	}
	if !r.pairing.IsPlain() {
		last.Pairing = r.pairing.Pairs
	}
	a.noteSkipped(r)
	for _, d := range verdicts {
		a.printJSON(d)
	}
}

// printPairing lists the pairs, unless names alone gave them.
func (a *app) printPairing(p *pairing.Pairing, printf func(string, ...any)) {
	if !p.IsPlain() {
		printf("%s", p)
	}
}

func (a *app) printConclusion(r *modelReport) {
	layers := len(r.pairing.Graph.Layers)
	a.printf("\nChecked %d of %s.", layers-len(r.skipped), words.Plural(layers, "layer"))
	switch first := r.first(); {
	case r.pairing.Doubted:
		a.printf("No layer is blamed while the dump is in doubt.")
	case first != nil:
		a.printFirst(r, first)
	case len(r.skipped) == 0:
		a.printf("All of them match.")
	case len(r.skipped) < layers:
		a.printf("None of those differs.")
	}
	if r.remark != "" && !r.pairing.Doubted {
		a.sayf("%s", r.remark)
	}
	if len(r.skipped) > 0 {
		a.sayf("%s", r.blindSpot(r.pairing.Short))
	}
}

// printFirst gives the first difference in full, and the causes of later ones.
func (a *app) printFirst(r *modelReport, first *layerDiagnosis) {
	a.sayf("The first that differs is %s.", r.label(first.finding.Layer))
	if first.Tensor != "" && first.Tensor != first.Layer {
		a.sayf("The dump calls it %s.", words.Quote(first.Tensor))
	}
	if first.culprit() != first.finding.Layer {
		a.sayf("The fault lies before it, in %s.", r.label(first.culprit()))
	}
	a.sayf("%s: %s", first.Verdict, r.shorten(first.Summary))
	a.printCauses(first.Result)
	explained := first.Verdict == diagnose.Explained
	for i, row := range r.rows {
		if row.Verdict == diagnose.Explained && &r.rows[i] != first {
			a.printf("\nLater, in %s:", r.label(row.culprit()))
			a.printCauses(row.Result)
			explained = true
		}
	}
	if explained && r.guess != "" {
		a.sayf("\n%s", r.guess)
	}
	if first.Open != "" {
		tensors := "input"
		if first.savedGot {
			tensors = "input and output"
		}
		a.printf("\nTo see %s with the port's %s:\n  %s", r.pairing.Short[first.culprit().Name()], tensors, first.Open)
	}
}

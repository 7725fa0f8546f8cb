package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
)

// unchecked is the verdict of --strict on a layer that no comparison covers.
const unchecked = "unchecked"

type layerDiagnosis struct {
	Layer string `json:"layer"`
	Op    string `json:"op"`
	diagnose.Result
	// The last line of JSON also tells the blind spots. A line of their own would pass for a layer.
	NotChecked []skippedLayer `json:"not_checked,omitempty"`
	Warning    string         `json:"warning,omitempty"`
}

type skippedLayer struct {
	Layer  string `json:"layer"`
	Op     string `json:"op"`
	Reason string `json:"reason"`
}

// modelReport is what became of a model's layers. One in which NaN first
// appears can be both judged and skipped.
type modelReport struct {
	layers  int
	judged  []layerDiagnosis
	skipped []skippedLayer
}

// diagnoseModel recomputes each layer from its dumped input, so that one wrong
// layer does not make those after it look wrong.
func (a *app) diagnoseModel(ctx context.Context, path string, got gotFlags, shapes inputShapes, strict bool) error {
	if got.source == "" {
		return errors.New("--got is missing; give a .npz of the model's activations, keyed by tensor name")
	}
	tolerance, err := compare.ParseTolerance(got.precision)
	if err != nil {
		return err
	}
	dump, file, err := a.openDump(got.source)
	if err != nil {
		return files.Named(got.source, err)
	}
	defer file.Close()
	g, err := a.openModelFor(dump, path, shapes)
	if err != nil {
		return err
	}
	options := layerwise.Options{
		Options: diagnose.Options{Tolerance: tolerance, Fast: a.fast}, Limits: a.limits, Before: collectSoonerIfLarge,
	}
	report := modelReport{layers: len(g.Layers)}
	err = layerwise.Check(ctx, g, dump, options, func(f layerwise.Finding) { a.reportLayer(&report, f, strict) })
	if err != nil {
		return err
	}
	if len(report.judged) == 0 {
		return fmt.Errorf("no layer could be checked: %s must hold a layer's input and output "+
			"under the names that `opexplorer field %s` lists", got.source, path)
	}
	a.summarizeLayers(report)
	return nil
}

// reportLayer prints a layer's line of text at once, since a model may take long.
func (a *app) reportLayer(r *modelReport, f layerwise.Finding, strict bool) {
	name, op := f.Layer.Name(), f.Layer.Op
	if f.Gap != nil {
		r.skipped = append(r.skipped, skippedLayer{name, op, f.Gap.Error()})
		a.notef("not checked: %s (%s): %v", name, op, f.Gap)
	}
	line := layerDiagnosis{Layer: name, Op: op}
	switch {
	case f.Result != nil:
		line.Result = *f.Result
	case f.Gap != nil && strict:
		line.Result = diagnose.Plain(unchecked, f.Gap.Error())
	default:
		return
	}
	r.judged = append(r.judged, line)
	if !a.json {
		a.printf("%-11s %s (%s)", line.Verdict, name, op)
	}
}

// blindSpot is the sentence that names the skipped layers, if there are any.
func (r modelReport) blindSpot() string {
	if len(r.skipped) == 0 {
		return ""
	}
	var names []string
	for _, s := range r.skipped {
		names = append(names, fmt.Sprintf("%s (%s)", s.Layer, s.Op))
	}
	return fmt.Sprintf("A fault would be missed in the %s not checked: %s.",
		words.Plural(len(names), "layer"), strings.Join(names, ", "))
}

func (a *app) summarizeLayers(r modelReport) {
	first := slices.IndexFunc(r.judged, func(d layerDiagnosis) bool {
		return d.Verdict != diagnose.Match && d.Verdict != unchecked
	})
	if slices.ContainsFunc(r.judged, func(d layerDiagnosis) bool { return d.Verdict != diagnose.Match }) {
		a.mismatch()
	}
	if a.json {
		last := &r.judged[len(r.judged)-1]
		last.NotChecked, last.Warning = r.skipped, r.blindSpot()
		for _, d := range r.judged {
			a.printJSON(d)
		}
		return
	}
	a.printf("\nChecked %d of %s.", r.layers-len(r.skipped), words.Plural(r.layers, "layer"))
	switch {
	case first >= 0:
		a.printf("The first that differs is %s (%s).", r.judged[first].Layer, r.judged[first].Op)
		a.printDiagnosis("", r.judged[first].Result)
		if len(r.skipped) > 0 {
			a.printf("%s", r.blindSpot())
		}
	case len(r.skipped) == r.layers:
		a.printf("%s", r.blindSpot())
	case len(r.skipped) > 0:
		a.printf("None of those differs. %s", r.blindSpot())
	default:
		a.printf("All of them match.")
	}
}

// openDump refuses an archive with any damage, which might otherwise pass for a layer that is left out.
func (a *app) openDump(path string) (dump *tensorio.Archive, file *os.File, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil {
		dump, err = tensorio.OpenArchive(f, info.Size(), a.limits)
	}
	if err == nil {
		err = dump.Check()
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return dump, f, nil
}

// openModelFor takes the shapes of the inputs from the dump, unless flags give them.
func (a *app) openModelFor(dump *tensorio.Archive, path string, shapes inputShapes) (*graph.Graph, error) {
	options := model.Options{InputShapes: shapes, Limits: a.limits, Snapshot: true}
	g, err := modelfile.Open(path, options)
	if err != nil || len(shapes) > 0 {
		return g, err
	}
	for _, input := range g.Inputs {
		t, err := dump.Read(input.Name)
		if err != nil {
			continue
		}
		// Another rank or order of axes is a mistake in the dump, not a size.
		shape := t.Spec().Shape
		if input.Err != nil || len(shape) == len(input.Shape) && shape.Len() != input.Shape.Len() {
			shapes[input.Name] = shape
		}
	}
	if len(shapes) == 0 {
		return g, nil
	}
	return modelfile.Open(path, options)
}

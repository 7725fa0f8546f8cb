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
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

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
func (a *app) diagnoseModel(ctx context.Context, path string, got gotFlags, shapes inputShapes) error {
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
	m, err := a.openModelFor(dump, path, shapes)
	if err != nil {
		return err
	}
	report, err := a.diagnoseLayers(ctx, m, dump, diagnose.Options{Tolerance: tolerance, Fast: a.fast})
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

// diagnoseLayers prints a line of text for each layer as it goes.
func (a *app) diagnoseLayers(
	ctx context.Context, m *model.Model, dump *tensorio.Archive, options diagnose.Options,
) (modelReport, error) {
	report, sources := modelReport{layers: len(m.Layers)}, m.NaNSources(dump)
	for _, layer := range m.Layers {
		result, skipReason := diagnoseLayer(ctx, layer, dump, options)
		if err := ctx.Err(); err != nil {
			return report, err
		}
		if skipReason != nil {
			report.skipped = append(report.skipped, skippedLayer{layer.Name, layer.Op, skipReason.Error()})
			a.notef("not checked: %s (%s): %v", layer.Name, layer.Op, skipReason)
			source, found := sources[layer.Name]
			if !found {
				continue
			}
			result = diagnosisOfNaN(source)
		}
		report.judged = append(report.judged, layerDiagnosis{Layer: layer.Name, Op: layer.Op, Result: result})
		if !a.json {
			a.printf("%-11s %s (%s)", result.Verdict, layer.Name, layer.Op)
		}
	}
	return report, nil
}

// diagnosisOfNaN is the verdict on a layer that was not recomputed, but in which NaN first appears.
func diagnosisOfNaN(source model.NaNSource) diagnose.Result {
	origin := "the layer's inputs hold none"
	if !source.Direct {
		origin = "no dumped tensor before it holds one, so it comes from this layer or from one that the dump lacks"
	}
	return diagnose.Result{
		Verdict: diagnose.Unexplained, Causes: []diagnose.Cause{}, Alternatives: [][]diagnose.Cause{},
		Summary: fmt.Sprintf("NaN first appears in %s, in %s from %s on; %s",
			words.Quote(source.Name), words.Plural(source.Count, "cell"), words.List(source.First), origin),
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
	first := slices.IndexFunc(r.judged, func(d layerDiagnosis) bool { return d.Verdict != diagnose.Match })
	if first >= 0 {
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
func (a *app) openModelFor(dump *tensorio.Archive, path string, shapes inputShapes) (*model.Model, error) {
	options := model.Options{InputShapes: shapes, Limits: a.limits, Snapshot: true}
	m, err := modelfile.Open(path, options)
	if err != nil || len(shapes) > 0 {
		return m, err
	}
	for _, input := range m.Inputs {
		t, err := dump.Read(input.Name)
		if err != nil {
			continue
		}
		// Another rank or order of axes is a mistake in the dump, not a size.
		shape := t.Spec().Shape
		if input.Shape == nil || len(shape) == len(input.Shape) && shape.Len() != input.Shape.Len() {
			shapes[input.Name] = shape
		}
	}
	if len(shapes) == 0 {
		return m, nil
	}
	return modelfile.Open(path, options)
}

func diagnoseLayer(
	ctx context.Context, layer model.Layer, dump *tensorio.Archive, options diagnose.Options,
) (diagnose.Result, error) {
	if layer.Case == nil {
		return diagnose.Result{}, errors.New(layer.NoCase)
	}
	if !dump.Has(layer.Name) {
		return diagnose.Result{}, errors.New("the dump lacks its output")
	}
	c, err := layer.Case(model.Dumped(dump))
	if err != nil {
		return diagnose.Result{}, err
	}
	got, err := dump.Read(layer.Name)
	if err != nil {
		return diagnose.Result{}, fmt.Errorf("its dumped output %w", err)
	}
	c.Got = catalog.AsOutput(c, got)
	collectSoonerIfLarge(c)
	return diagnose.Diagnose(ctx, c, options)
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/internal/diagnose"
	"github.com/opexplorer/opexplorer/internal/files"
	"github.com/opexplorer/opexplorer/internal/model"
	"github.com/opexplorer/opexplorer/internal/model/modelfile"
	"github.com/opexplorer/opexplorer/internal/tensorio"
	"github.com/opexplorer/opexplorer/internal/words"
)

type layerDiagnosis struct {
	Layer string `json:"layer"`
	Op    string `json:"op"`
	diagnose.Result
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
	if report.checked == 0 && report.firstWrong == nil {
		return fmt.Errorf("no layer could be checked: %s must hold a layer's input and output "+
			"under the names that `opexplorer field %s` lists", got.source, path)
	}
	a.summarizeLayers(report)
	return nil
}

// modelReport is what became of a model's layers.
type modelReport struct {
	checked    int
	skipped    []string // each as "name (op)"
	firstWrong *layerDiagnosis
}

// diagnoseLayers prints a line for each layer as it goes.
func (a *app) diagnoseLayers(
	ctx context.Context, m *model.Model, dump *tensorio.Archive, options diagnose.Options,
) (report modelReport, err error) {
	sources := m.NaNSources(dump)
	for _, layer := range m.Layers {
		label := fmt.Sprintf("%s (%s)", layer.Name, layer.Op)
		result, skipReason := diagnoseLayer(ctx, layer, dump, options)
		if err := ctx.Err(); err != nil {
			return report, err
		}
		if skipReason == nil {
			report.checked++
		} else {
			report.skipped = append(report.skipped, label)
			a.notef("not checked: %s: %v", label, skipReason)
			source, found := sources[layer.Name]
			if !found {
				continue
			}
			result = diagnosisOfNaN(source)
		}
		d := layerDiagnosis{layer.Name, layer.Op, result}
		if result.Verdict != diagnose.Match && report.firstWrong == nil {
			report.firstWrong = &d
		}
		if a.json {
			a.printJSON(d)
		} else {
			a.printf("%-11s %s", result.Verdict, label)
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

func (a *app) summarizeLayers(r modelReport) {
	if r.firstWrong != nil {
		a.mismatch()
	}
	blindSpot := fmt.Sprintf("fault would be missed in the %s not checked: %s.",
		words.Plural(len(r.skipped), "layer"), strings.Join(r.skipped, ", "))
	if a.json {
		if len(r.skipped) > 0 {
			a.notef("A %s", blindSpot)
		}
		return
	}
	a.printf("\nChecked %d of %s.", r.checked, words.Plural(r.checked+len(r.skipped), "layer"))
	switch {
	case r.firstWrong != nil:
		if len(r.skipped) > 0 {
			a.printf("A %s", blindSpot)
		}
		a.printf("The first that differs is %s (%s).", r.firstWrong.Layer, r.firstWrong.Op)
		a.printDiagnosis("", r.firstWrong.Result)
	case len(r.skipped) > 0:
		a.printf("None of those differs, but a %s", blindSpot)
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
		if shape := t.Spec().Shape; input.Shape == nil || len(shape) == len(input.Shape) && shape.Len() != input.Shape.Len() {
			shapes[input.Name] = shape
		}
	}
	if len(shapes) == 0 {
		return m, nil
	}
	return modelfile.Open(path, options)
}

func diagnoseLayer(ctx context.Context, layer model.Layer, dump *tensorio.Archive, options diagnose.Options) (diagnose.Result, error) {
	if layer.Case == nil {
		return diagnose.Result{}, errors.New(layer.NoCase)
	}
	if !slices.Contains(dump.Names, layer.Name) {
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
	return diagnose.Diagnose(ctx, c, options)
}

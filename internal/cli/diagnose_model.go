package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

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
	var checked []layerDiagnosis
	for _, layer := range m.Layers {
		result, err := diagnoseLayer(ctx, layer, dump, diagnose.Options{Tolerance: tolerance, Fast: a.fast})
		if err != nil {
			a.notef("not checked: %s (%s): %v", layer.Name, layer.Op, err)
			continue
		}
		if checked = append(checked, layerDiagnosis{layer.Name, layer.Op, result}); a.json {
			a.printJSON(checked[len(checked)-1])
		} else {
			a.printf("%-11s %s (%s)", result.Verdict, layer.Name, layer.Op)
		}
	}
	if len(checked) == 0 {
		return fmt.Errorf("no layer could be checked: %s must hold a layer's input and output under the names that `opexplorer field %s` lists", got.source, path)
	}
	a.summarizeLayers(checked, len(m.Layers))
	return nil
}

func (a *app) summarizeLayers(checked []layerDiagnosis, layers int) {
	first := slices.IndexFunc(checked, func(d layerDiagnosis) bool { return d.Verdict != diagnose.Match })
	if first >= 0 {
		a.mismatch()
	}
	if a.json {
		return
	}
	if a.printf("\nChecked %d of %s.", len(checked), words.Plural(layers, "layer")); first < 0 {
		a.printf("All of them match.")
		return
	}
	a.printf("The first that differs is %s (%s).", checked[first].Layer, checked[first].Op)
	a.printDiagnosis("", checked[first].Result)
}

func (a *app) openDump(path string) (dump *tensorio.Archive, file *os.File, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil {
		dump, err = tensorio.OpenArchive(f, info.Size(), a.limits)
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return dump, f, nil
}

// openModelFor takes the shapes of the inputs from the dump, unless flags give them.
func (a *app) openModelFor(dump *tensorio.Archive, path string, shapes inputShapes) (*model.Model, error) {
	options := model.Options{InputShapes: shapes, Limits: a.limits}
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

package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/layerwise"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/judge/target"
)

// diagnoseFlags are the flags of diagnose. Those after framework are for a model alone.
type diagnoseFlags struct {
	got       gotFlags
	framework string

	sources    *feed.Sources
	shapes     inputShapes
	pairs, out string
	strict     bool
}

func (a *app) addDiagnoseFlags(cmd *cobra.Command) *diagnoseFlags {
	f := &diagnoseFlags{sources: a.addSources(cmd), shapes: addInputShapes(cmd)}
	cmd.PersistentFlags().StringVar(&f.framework, "framework", "",
		"the `NAME` of the port's framework, for which fixes are written: "+diagnose.FrameworkNames)
	flags := cmd.Flags()
	flags.Lookup("input").Usage = "of a model: the original's input, a `TENSOR` or a picture, as run takes it"
	flags.StringVar(&f.pairs, "map", "",
		"of a model: a `FILE` that corrects the pairing, as diagnose prints it")
	flags.StringVar(&f.out, "out", failuresFolder,
		"of a model: save the first wrong layer in this `DIR`; if empty, nowhere")
	flags.BoolVar(&f.strict, "strict", false, "of a model: count a layer that could not be checked as a failure")
	return f
}

// options returns those that apply to a case and to a model alike.
func (f *diagnoseFlags) options(a *app) (options diagnose.Options, err error) {
	options.Fast = a.fast
	if options.Tolerance, err = compare.ParseTolerance(f.got.precision); err != nil {
		return options, err
	}
	options.Port, err = diagnose.ParseFramework(f.framework)
	return options, err
}

// diagnoseModel pairs a dump's tensors with a model's, and recomputes each from the
// dumped ones before it, so that one wrong layer does not make those after it look wrong.
func (a *app) diagnoseModel(ctx context.Context, path string, flags *diagnoseFlags) error {
	options, err := flags.options(a)
	switch {
	case err != nil:
		return err
	case flags.got.source == "":
		return errors.New("--got is missing; give the port's tensors, as an .npz, a .safetensors file or a folder, " +
			"or another model")
	case len(flags.sources.Texts) == 0 && len(flags.sources.Mean)+len(flags.sources.Std) > 0:
		return errors.New("--mean and --std apply to --input, which is missing")
	}
	progress.Say(ctx, "pairing the tensors of "+flags.got.source)
	p, err := pairing.Open(ctx, pairing.Request{
		Model: path, Got: flags.got.source, Map: flags.pairs, Input: *flags.sources, Fast: a.fast,
		Options: model.Options{InputShapes: flags.shapes, Limits: a.limits, Snapshot: true},
	})
	if err != nil {
		return err
	}
	defer p.Close()
	if flags.got.precision == "" {
		options.Tolerance, _ = compare.ParseTolerance(p.Precision) // It is empty, or a precision's name.
	}
	progress.Say(ctx, "checking layers")
	outcome, err := p.Check(ctx, layerwise.Options{Options: options, Limits: a.limits, Before: collectSoonerIfLarge})
	if err != nil {
		return err
	}
	a.remark(p.Notes...)
	r := newModelReport(p, outcome.Findings, flags.strict)
	r.remark, r.guess = outcome.Remark, outcome.Guess
	if len(r.verdicts()) == 0 {
		a.printPairing(p, a.notef)
		a.noteSkipped(r)
		return fmt.Errorf("no layer could be checked: %s must hold the model's input and a later tensor, "+
			"or --input must give that input", flags.got.source)
	}
	a.saveFirst(ctx, r, path, flags)
	a.printModelReport(r)
	return nil
}

// saveFirst saves the first wrong layer as a case. The diagnosis stands without it, so a failure is only a remark.
func (a *app) saveFirst(ctx context.Context, r *modelReport, modelPath string, flags *diagnoseFlags) {
	line := r.first()
	if line == nil || line.finding.Case == nil || flags.out == "" {
		return
	}
	progress.Say(ctx, "saving the first wrong layer")
	c, err := line.finding.Case()
	if err != nil {
		a.remark(fmt.Sprintf("the first wrong layer is not saved: %v", err))
		return
	}
	layer, file := line.culprit(), filepath.Base(modelPath)
	c.Name = strings.TrimSuffix(file, filepath.Ext(file)) + " " + r.pairing.Short[layer.Name()]
	c.Note = fmt.Sprintf("%s of %s, from %s", r.label(layer), file, filepath.Base(flags.got.source))
	path, err := saveCase(c, flags.out)
	if err != nil {
		a.remark(fmt.Sprintf("the first wrong layer is not saved: %v", err))
		return
	}
	line.savedGot = c.Got != nil
	line.File, line.Open = path, "opexplorer "+target.Quote(path)
	for _, precision := range []string{flags.got.precision, r.pairing.Precision, layer.Outputs[0].Stored} {
		if precision != "" && line.savedGot {
			line.Open += " --precision " + target.Quote(precision)
			break
		}
	}
}

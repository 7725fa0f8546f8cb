package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui"
)

// exploreFrom makes the root command open the explorer.
func (a *app) exploreFrom(root *cobra.Command) {
	var got gotFlags
	var view string
	shapes, sources := addInputShapes(root), a.addSources(root)
	pairs := root.Flags().String("map", "",
		"of a model with --got: a `FILE` that corrects the pairing, as diagnose prints it")
	root.PersistentFlags().StringVar(&a.theme, "theme", "",
		"the explorer's colours: dark or light (default as the terminal says)")
	root.PersistentFlags().BoolVar(&a.ascii, "ascii", false,
		"draw the explorer, and diagnose's table, with ASCII characters alone")
	a.takeCases(root, caseUse{
		complete: true,
		run: func(ctx context.Context, entries iter.Seq[casefile.Entry]) error {
			return a.explore(ctx, entries, got, view)
		},
		network: func(ctx context.Context, path string) error {
			if got.source != "" && !modelfile.Is(path) && !alive.IsBuiltin(path) {
				return fmt.Errorf("--got: %s is a stack, which has no values to compare; give an operator or a case file", path)
			}
			options := a.uiOptions()
			options.Path, options.InputShapes, options.Precision = path, shapes, got.precision
			options.Inputs, options.Mean, options.Std = sources.Texts, sources.Mean, sources.Std
			options.Got, options.Map, options.View = got.source, *pairs, view
			return ui.Run(ctx, options)
		},
	})
	got.add(root)
	root.Flags().Lookup("got").Usage += modelGot
	for _, cmd := range append(root.Commands(), root) {
		if cmd == root || isOperator(cmd) {
			cmd.Flags().StringVar(&view, "view", "",
				"the `NAME` of the view to open in, if it suits the case: "+strings.Join(views.Names(nil), ", "))
		}
	}
}

func (a *app) uiOptions() ui.Options {
	return ui.Options{
		Fast: a.fast, Theme: strings.ToLower(a.theme), ASCII: a.ascii,
		MaxElements: a.limits.Elements, MaxWork: a.limits.Work, MaxMemory: a.limits.Memory,
	}
}

func (a *app) explore(ctx context.Context, entries iter.Seq[casefile.Entry], got gotFlags, view string) error {
	options := a.uiOptions()
	options.Precision, options.View = got.precision, view
	for entry := range entries {
		if entry.Err != nil {
			a.remark(entry.Remarks...) // What was left out may be why the case is refused.
			a.refuse(entry.Err)
			continue
		}
		remarks, err := got.attach(&entry.Case, a.limits)
		options.Remarks = slices.Concat(options.Remarks, entry.Remarks, remarks)
		if err != nil {
			a.refuse(err)
			continue
		}
		options.Cases = append(options.Cases, entry.Case)
	}
	if len(options.Cases) == 0 && a.status != 0 {
		return nil
	}
	if len(options.Cases) == 0 && got.source != "" {
		return errors.New("--got needs an operator or a case file to compare it with")
	}
	return ui.Run(ctx, options)
}

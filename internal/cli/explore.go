package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/casefile"
	"github.com/opexplorer/opexplorer/internal/model/modelfile"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui"
)

// exploreFrom makes the root command open the explorer.
func (a *app) exploreFrom(root *cobra.Command) {
	var got gotFlags
	shapes := addInputShapes(root)
	root.PersistentFlags().StringVar(&a.theme, "theme", "", "the explorer's colours: dark or light (default as the terminal says)")
	root.PersistentFlags().BoolVar(&a.ascii, "ascii", false, "draw the explorer with ASCII characters alone")
	a.takeCases(root, caseUse{
		complete: true, optional: true,
		run: func(ctx context.Context, entries iter.Seq[casefile.Entry]) error {
			if len(shapes) > 0 {
				return errors.New("--input-shape is for models; a case has the shapes of its own tensors")
			}
			return a.explore(ctx, entries, got)
		},
		network: func(ctx context.Context, path string) error {
			if err := refuseGotOfNetwork(got, path); err != nil {
				return err
			}
			options := a.uiOptions()
			options.Path, options.InputShapes = path, shapes
			return ui.Run(ctx, options)
		},
	})
	got.add(root)
}

// refuseGotOfNetwork fails if --got or --precision is given: the Field view compares nothing.
func refuseGotOfNetwork(got gotFlags, path string) error {
	flag := "--got"
	if got.source == "" {
		flag = "--precision"
	}
	switch {
	case got.source == "" && got.precision == "":
		return nil
	case modelfile.Is(path):
		return fmt.Errorf("%s: the explorer does not compare a model with a dump; run `opexplorer diagnose %s --got %s`",
			flag, path, cmp.Or(got.source, "DUMP.npz"))
	}
	return fmt.Errorf("%s: %s is a stack, which has no values to compare; give an operator or a case file", flag, path)
}

func (a *app) uiOptions() ui.Options {
	return ui.Options{Fast: a.fast, Theme: strings.ToLower(a.theme), ASCII: a.ascii, MaxElements: a.limits.Elements, MaxWork: a.limits.Work}
}

func (a *app) explore(ctx context.Context, entries iter.Seq[casefile.Entry], got gotFlags) error {
	options := a.uiOptions()
	options.Precision = got.precision
	for entry := range entries {
		if entry.Err == nil {
			entry.Err = got.attach(&entry.Case, a.limits)
		}
		if entry.Err != nil {
			a.refuse(entry.Err)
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
	compares := slices.ContainsFunc(options.Cases, func(c ops.Case) bool { return c.Got != nil })
	if got.precision != "" && !compares {
		return errors.New(`--precision needs an output to judge: add --got, or open a case that has a "got"`)
	}
	return ui.Run(ctx, options)
}

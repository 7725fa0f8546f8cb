package cli

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
)

// caseUse is what a command does with the cases that it is given.
type caseUse struct {
	complete bool // make up the tensors that an operator's flags leave out
	run      func(context.Context, iter.Seq[casefile.Entry]) error
	// network, if set, takes a lone argument that is a model, or for the explorer a stack,
	// in place of run.
	network func(ctx context.Context, path string) error
}

// takeCases lets a command take case files, or an operator with its flags.
func (a *app) takeCases(cmd *cobra.Command, use caseUse) {
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 && cmd.HasParent() {
			return fmt.Errorf("%s needs an operator, a case file, or - for standard input; see %s --help",
				cmd.Name(), cmd.CommandPath())
		}
		explorable := func(path string) bool { return cmd == cmd.Root() && (field.IsFile(path) || alive.IsBuiltin(path)) }
		if len(paths) == 1 && (modelfile.Is(paths[0]) || explorable(paths[0])) {
			if use.network == nil {
				return fmt.Errorf("%s is a model, which %s does not take; open it in the explorer, and save a layer as a case",
					paths[0], cmd.Name())
			}
			return use.network(cmd.Context(), paths[0])
		}
		if err := checkFirstArgument(cmd, paths); err != nil {
			return err
		}
		if len(paths) == 1 {
			if err := refuseForeignModel(paths[0]); err != nil {
				return err
			}
		}
		if err := refuseFlags(cmd, "is for a model here, and none is named", modelFlags...); err != nil {
			return err
		}
		return use.run(cmd.Context(), a.readCases(paths))
	}
	// A mistyped operator's flags would otherwise hide the real mistake.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if mistake := checkFirstArgument(failed, failed.Flags().Args()); mistake != nil && failed == cmd {
			return mistake
		}
		return explainFlagError(failed, err)
	})
	for _, family := range catalog.Families {
		cmd.AddGroup(&cobra.Group{ID: family, Title: family + ":"})
	}
	for _, o := range catalog.All() {
		cmd.AddCommand(a.operatorCommand(cmd, o, use))
	}
	for _, o := range catalog.Variants() {
		variant := a.operatorCommand(cmd, o, use)
		variant.Hidden = true
		cmd.AddCommand(variant)
	}
}

// checkFirstArgument catches a word that is neither a file nor a subcommand.
func checkFirstArgument(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "-" || strings.ContainsAny(args[0], `./\`) || args[0] == alive.Builtin {
		return nil
	}
	if _, err := os.Stat(args[0]); err == nil {
		return nil
	}
	var known []string
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			known = append(known, sub.Name())
		}
	}
	return fmt.Errorf("%s is no file, operator or command; %s", words.Quote(args[0]), suggestOperator(args[0], known))
}

func (a *app) readCases(paths []string) iter.Seq[casefile.Entry] {
	return func(yield func(casefile.Entry) bool) {
		for _, path := range paths {
			entries := casefile.ReadFile(path, a.limits)
			if path == "-" {
				entries = casefile.Decoder{Limits: a.limits}.Read(a.stdin, "stdin")
			}
			for entry := range entries {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

func (a *app) operatorCommand(parent *cobra.Command, o *catalog.Operator, use caseUse) *cobra.Command {
	path := strings.TrimSuffix("opexplorer "+parent.Name(), " opexplorer")
	cmd := &cobra.Command{
		Use: o.Name, Short: o.Summary, GroupID: catalog.Families[o.Family()], Args: cobra.NoArgs,
		Example: strings.TrimRight(fmt.Sprintf("  %s %s %s %s", path, o.Name, o.Usage, parent.Annotations["flags"]), " "),
	}
	// Describing every operator's flags for every command would take most of a short run.
	var flags operatorFlags
	if slices.Contains(a.args, o.Name) {
		flags = newOperatorFlags(cmd, o)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		entry := casefile.Entry{Where: o.Name}
		entry.Case, entry.Err = flags.build(a.limits, use.complete, func(remark string) {
			entry.Remarks = append(entry.Remarks, remark)
		})
		if entry.Err == nil {
			entry.Where = catalog.Of(entry.Case).Name // A variant makes a case of its operator.
		}
		return use.run(cmd.Context(), slices.Values([]casefile.Entry{entry}))
	}
	return cmd
}

// eachCase returns a use that handles the cases one by one, and goes on after a bad one.
func (a *app) eachCase(handle func(context.Context, casefile.Entry) error) caseUse {
	return caseUse{run: func(ctx context.Context, entries iter.Seq[casefile.Entry]) error {
		for entry := range entries {
			a.remark(entry.Remarks...)
			err := entry.Err
			if err == nil {
				err = handle(ctx, entry)
				if !isFromFlags(entry) {
					err = files.Named(entry.Label(), err)
				}
			}
			if err != nil {
				a.refuseCase(err)
			}
		}
		return nil
	}}
}

func isFromFlags(entry casefile.Entry) bool { return entry.Where == catalog.Of(entry.Case).Name }

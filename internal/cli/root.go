// Package cli is the opexplorer command. Each subcommand has a file that
// registers it.
package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// The exit statuses.
const (
	statusMismatch = 1
	statusBadInput = 2
)

// app is one invocation: its streams, its common flags and its exit status.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer

	json, ascii bool
	theme       string
	columns     int // of standard output
	fast        fast.Options
	limits      limit.Limits
	status      int
}

var commands []func(*app) *cobra.Command

// Main runs the command line and returns the exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, endProgress := progress.Start(ctx, stderr)
	defer endProgress()
	a := &app{args: args, stdin: progress.Reader(ctx, stdin), stderr: progress.Writer(ctx, stderr)}
	a.stdout = &checkedOutput{to: progress.Writer(ctx, stdout), refuse: a.refuse}
	a.columns = columnsOf(stdout)
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	if err := root.ExecuteContext(ctx); err != nil {
		a.refuse(err)
	}
	return a.status
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "opexplorer [OP | CASES | MODEL]",
		Short: "Explore and verify neural-network operators",
		Long: `Opexplorer shows how a neural network's operators compute each cell, finds where
a ported model goes wrong, and checks fast kernels against the definition.
With no command it opens the explorer, on an operator, a case file or a model.

Exit status: 0 fine, 1 a mismatch was found, 2 bad usage or input.`,
		Example: examples(
			"opexplorer                                    # explore a convolution",
			"opexplorer conv2d --input sample --kernel sobel_x --padding same",
			"opexplorer edgenet                            # watch a small network run",
			"opexplorer learn                              # take a lesson",
			"opexplorer export conv2d -o conv.gif          # make a slide",
			"opexplorer diagnose examples/port/model.onnx --got examples/port/dump.npz",
			"opexplorer verify --duration 10s              # or yours, with --target",
		),
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.checkFlags() },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	root.SetUsageFunc(a.printUsage)
	root.SetFlagErrorFunc(explainFlagError)
	flags := root.PersistentFlags()
	flags.StringVar((*string)(&a.fast.ISA), "isa", "",
		"instruction set: generic, avx2, avx512 or neon (default the best there is)")
	flags.StringVar((*string)(&a.fast.Algorithm), "algorithm", "",
		"auto, or direct for plain sums of products (default auto)")
	flags.IntVar(&a.fast.Threads, "threads", 0, "most threads for one operator (default all processors)")
	flags.Int64Var(&a.limits.Elements, "max-elements", limit.DefaultElements, "most elements in one tensor")
	flags.Int64Var(&a.limits.Work, "max-work", limit.DefaultWork, "most multiply-adds in one case")
	flags.Var((*byteCount)(&a.limits.Memory), "max-memory", "most memory for running a model, as in 500MB (default 4GiB)")

	for _, command := range commands {
		root.AddCommand(command(a))
	}
	a.exploreFrom(root)
	describeBuiltins(root)
	return root
}

func (a *app) checkFlags() error {
	if a.limits.Elements < 1 || a.limits.Work < 1 {
		return fmt.Errorf("--max-elements %d and --max-work %d must both be at least 1", a.limits.Elements, a.limits.Work)
	}
	a.fast.ISA = fast.ISA(strings.ToLower(string(a.fast.ISA)))
	a.fast.Algorithm = fast.Algorithm(strings.ToLower(string(a.fast.Algorithm)))
	return a.fast.Check()
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
		return fmt.Errorf("%w; %s", err, param.Suggest(unknown.GetSpecifiedName(), known))
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// jsonFlag adds --json to a command and its operators.
func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&a.json, "json", false, "print one line of JSON per result")
}

// refuse reports bad input, and goes on.
func (a *app) refuse(err error) {
	a.status = statusBadInput
	a.notef("opexplorer: %v", err)
}

// refuseCase reports a case that has no result. With --json its line says why.
func (a *app) refuseCase(err error) {
	a.refuse(err)
	if a.json {
		a.printJSON(map[string]string{"error": err.Error()})
	}
}

func (a *app) mismatch() { a.status = max(a.status, statusMismatch) }

// printf and notef write a line to standard output and to standard error.
// Their arguments may come from files, and so never pass an escape code on.
func (a *app) printf(format string, args ...any) { writeLine(a.stdout, format, args) }

func (a *app) notef(format string, args ...any) { writeLine(a.stderr, format, args) }

// remark says what was left out of a file, or could be read another way.
func (a *app) remark(remarks ...string) {
	for _, remark := range remarks {
		a.notef("note: %s", remark)
	}
}

func writeLine(w io.Writer, format string, args []any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(w, words.Plain(line))
	}
}

func (a *app) printJSON(v any) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		a.refuse(err)
		return
	}
	_, _ = a.stdout.Write(words.PlainJSON(line.Bytes())) // checkedOutput reports a failure.
}

// checkedOutput is standard output. It reports the first write that fails and
// drops the rest, so that no command need check its own.
type checkedOutput struct {
	to     io.Writer
	refuse func(error)
	failed bool
}

func (o *checkedOutput) Write(b []byte) (int, error) {
	if o.failed {
		return len(b), nil
	}
	if _, err := o.to.Write(b); err != nil {
		o.failed = true
		o.refuse(files.Named("cannot write to standard output", err))
	}
	return len(b), nil
}

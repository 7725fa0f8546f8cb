package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/target"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
)

func init() { commands = append(commands, verifyCommand) }

const defaultTimeout = 10 * time.Second

type verifyFlags struct {
	options                       verify.Options
	target                        target.Target
	cases                         int
	duration                      time.Duration
	shard, out, precision, replay string
	// mayNarrow allows a second round, on what a target takes, if it declines nearly all of the first.
	mayNarrow bool
}

func verifyCommand(a *app) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the fast kernels or yours on random cases; shrink what fails",
		Example: examples(
			"opexplorer verify --duration 10s",
			"opexplorer verify --op conv2d --set dtype=uint8,int8 --set channels=1..64",
			"opexplorer verify --op conv2d --target 'python3 examples/targets/pytorch.py'",
		),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.complete(cmd.Flags().Changed); err != nil {
				return err
			}
			return a.verify(cmd.Context(), &f)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Ops, "op", nil,
		"verify only these operators; a target gets one that release 1 lacks only if it is named")
	flags.StringArrayVar(&f.options.Set, "set", nil,
		"narrow a parameter or dimension: `NAME=VALUES`, with lists (1,2) and ranges (1..8); "+
			"a target gets what release 1 lacks only if it is named, as in mode=any or grad=any")
	flags.IntVar(&f.cases, "cases", 2000, "how many cases to run, over all shards")
	flags.DurationVar(&f.duration, "duration", 0, "run for this long, as in 30s")
	flags.Int64Var(&f.options.Seed, "seed", 0, "the same seed gives the same cases (default random)")
	flags.StringVar(&f.shard, "shard", "1/1", "run only part `I/N` of the cases")
	flags.StringVar(&f.out, "out", failuresFolder, "save failures in this `DIR`")
	flags.StringVar(&f.target.Command, "target", "",
		"verify this shell `COMMAND`, which behaves like opexplorer run - --json")
	flags.DurationVar(&f.target.Timeout, "timeout", defaultTimeout,
		"how long the target may take over a case; its first and large ones get longer")
	flags.StringVar(&f.precision, "precision", "full", "the target's arithmetic: "+strings.Join(compare.Precisions, ", "))
	flags.BoolVar(&f.options.NonFinite, "non-finite", false, "send the target NaNs and infinities too")
	flags.StringVar(&f.replay, "replay", "", "run the cases of this `FILE` in place of random ones")
	a.jsonFlag(cmd)
	return cmd
}

// complete checks the flags and works out the options that follow from them.
func (f *verifyFlags) complete(given func(flag string) bool) (err error) {
	if !given("seed") {
		f.options.Seed = rand.Int64N(1e9)
	}
	if f.cases < 1 || f.duration < 0 {
		return fmt.Errorf("--cases %d must be at least 1, and --duration %v not negative", f.cases, f.duration)
	}
	f.mayNarrow = f.duration == 0 && !given("cases")
	if f.duration > 0 && !given("cases") {
		f.cases = math.MaxInt / 2
	}
	if f.options.Tolerance, err = compare.ParseTolerance(f.precision); err != nil {
		return err
	}
	if f.target.Timeout <= 0 {
		return fmt.Errorf("--timeout %v must be positive", f.target.Timeout)
	}
	switch {
	case strings.TrimSpace(f.target.Command) != "":
		f.options.Kernel, f.options.Restart = f.target.Run, f.target.Restart
	case given("target"):
		return errors.New("--target is empty, and must be a command")
	case f.options.Tolerance != compare.Tolerance{}:
		return fmt.Errorf("--precision %s describes a target, and needs --target", f.precision)
	}
	return nil
}

func (a *app) verify(ctx context.Context, f *verifyFlags) error {
	shard, err := verify.ParseShard(f.shard)
	if err != nil {
		return fmt.Errorf("--shard %s %w", words.Quote(f.shard), err)
	}
	f.options.Fast = a.fast
	v, err := verify.New(f.options)
	if err != nil {
		return err
	}
	// The target has a process group of its own, which the terminal's signals do not reach.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	defer f.target.Close()
	if f.replay != "" {
		a.replay(ctx, v, f)
		return nil
	}
	if f.duration > 0 {
		defer time.AfterFunc(f.duration, v.Stop).Stop()
	}
	// Cases leave much garbage and little that lives, so collect less often.
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(800))
	}
	start := time.Now()
	endProgress := a.showProgress(ctx, v, start)
	ctx = progress.Mute(ctx)
	v.RunAll(ctx, f.cases, shard, 0)
	misfit := findMisfit(ctx, v, f)
	if misfit != nil && f.mayNarrow && v.Narrow(misfit.fits) {
		misfit.Rerun = true
		v.RunAll(ctx, f.cases, shard, 0)
	}
	elapsed := time.Since(start)
	endProgress()
	f.target.Close()
	err = v.Err()
	if !errors.Is(err, verify.ErrCannotStart) || v.Stats().Cases > 0 {
		a.reportRun(v, f, misfit, elapsed, ctx.Err() != nil)
	}
	return err
}

func (a *app) replay(ctx context.Context, v *verify.Verifier, f *verifyFlags) {
	report := verifyReport{Failures: []savedFailure{}}
	for entry := range a.readCases([]string{f.replay}) {
		a.remark(entry.Remarks...)
		if entry.Err != nil {
			a.refuse(entry.Err)
			continue
		}
		failure, err := v.Replay(ctx, entry.Case)
		if err != nil {
			a.refuse(fmt.Errorf("%s: %w", entry.Where, err))
			if ctx.Err() != nil || errors.Is(err, verify.ErrCannotStart) {
				break
			}
			continue
		}
		report.Cases++
		verdict := "passes"
		if f.options.Kernel == nil {
			verdict += " on the fast kernels; to replay it on yours, add --target"
		}
		if failure != nil {
			a.mismatch()
			report.Failures = append(report.Failures, describeFailure(failure, f.replay, f))
			verdict = "fails: " + failure.Message + failure.Details()
		}
		if !a.json {
			a.printf("%s %s", entry.Where, verdict)
		}
	}
	if a.json {
		a.printJSON(report)
	} else if report.Cases == 0 && a.status == 0 {
		a.refuse(fmt.Errorf("%s holds no case", f.replay))
	}
}

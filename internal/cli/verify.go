package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/casefile"
	"github.com/opexplorer/opexplorer/internal/verify"
	"github.com/opexplorer/opexplorer/internal/words"
)

func init() { commands = append(commands, verifyCommand) }

type verifyFlags struct {
	options    verify.Options
	cases      int
	duration   time.Duration
	shard, out string
}

func verifyCommand(a *app) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Check the fast kernels on random cases, and shrink what fails",
		Example: "  opexplorer verify --duration 10s\n  opexplorer verify --op conv2d --set dtype=uint8,int8 --set channels=1..64 --seed 7",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("seed") {
				f.options.Seed = rand.Int64N(1e9)
			}
			if f.cases < 1 || f.duration < 0 {
				return fmt.Errorf("--cases %d must be at least 1, and --duration %v not negative", f.cases, f.duration)
			}
			if f.duration > 0 && !cmd.Flags().Changed("cases") {
				f.cases = math.MaxInt / 2
			}
			return a.verify(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Ops, "op", nil, "verify only these operators")
	flags.StringArrayVar(&f.options.Set, "set", nil, "narrow a parameter or dimension: `NAME=VALUES`, with lists (1,2) and ranges (1..8)")
	flags.IntVar(&f.cases, "cases", 2000, "how many cases to run, over all shards")
	flags.DurationVar(&f.duration, "duration", 0, "run for this long, as in 30s")
	flags.Int64Var(&f.options.Seed, "seed", 0, "the same seed gives the same cases (default random)")
	flags.StringVar(&f.shard, "shard", "1/1", "run only part `I/N` of the cases")
	flags.StringVar(&f.out, "out", "opexplorer-failures", "save failures in this `DIR`")
	a.jsonFlag(cmd)
	return cmd
}

type verifyReport struct {
	Seed       int64          `json:"seed"`
	Cases      int            `json:"cases"`
	Failures   []savedFailure `json:"failures"`
	Properties map[string]int `json:"properties"`
	Kernels    map[string]int `json:"kernels"`
}

type savedFailure struct {
	File     string          `json:"file"`
	Property string          `json:"property"`
	Message  string          `json:"message"`
	Case     json.RawMessage `json:"case"`
}

func (a *app) verify(ctx context.Context, f verifyFlags) error {
	shard, err := verify.ParseShard(f.shard)
	if err != nil {
		return fmt.Errorf("--shard %s %w", words.Quote(f.shard), err)
	}
	f.options.Fast = a.fast
	v, err := verify.New(f.options)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if f.duration > 0 {
		ctx, stop = context.WithTimeout(ctx, f.duration)
		defer stop()
	}
	start := time.Now()
	v.RunAll(ctx, f.cases, shard, runtime.GOMAXPROCS(0))
	stats := v.Stats()
	report := verifyReport{f.options.Seed, stats.Cases, []savedFailure{}, casesByName(stats.Properties), casesByName(stats.Kernels)}
	if !a.json {
		a.printCounts(stats)
	}
	for _, failure := range v.Failures() {
		a.mismatch()
		report.Failures = append(report.Failures, a.saveFailure(failure, f))
	}
	if a.json {
		a.printJSON(report)
	} else {
		a.printf("\nseed %d: %s in %.1f s, %s", report.Seed, words.Plural(report.Cases, "case"),
			time.Since(start).Seconds(), words.Plural(len(report.Failures), "failure"))
	}
	return nil
}

func casesByName(counts []verify.Count) map[string]int {
	cases := map[string]int{}
	for _, count := range counts {
		cases[count.Name] = count.Cases
	}
	return cases
}

func (a *app) printCounts(stats verify.Stats) {
	a.printf("%9s  kernel", "cases")
	unreached := 0
	for _, count := range stats.Kernels {
		if count.Cases == 0 {
			unreached++
			continue
		}
		a.printf("%9s  %s", words.Count(count.Cases), count.Name)
	}
	if unreached > 0 {
		a.printf("%9d  %s more; --json names them", 0, words.Count(unreached))
	}
	a.printf("\n%9s  property", "cases")
	for _, count := range stats.Properties {
		line := fmt.Sprintf("%9s  %s", words.Count(count.Cases), count.Name)
		if count.Failures > 0 {
			line += fmt.Sprintf(": %s FAILED", words.Count(count.Failures))
		}
		a.printf("%s", line)
	}
}

// saveFailure still reports a failure that it cannot save.
func (a *app) saveFailure(failure *verify.Failure, f verifyFlags) savedFailure {
	name := fmt.Sprintf("%s-%d-%d.json", strings.ReplaceAll(failure.Property, " ", "-"), f.options.Seed, failure.Number)
	saved := savedFailure{filepath.Join(f.out, name), failure.Property, failure.Message, casefile.Encode(failure.Case)}
	err := os.MkdirAll(f.out, 0o777)
	if err == nil {
		err = casefile.WriteFile(saved.File, failure.Case)
	}
	if !a.json {
		a.printf("\n%v", failure)
	}
	if err != nil {
		saved.File = ""
		a.refuse(err)
	} else if !a.json {
		a.printf("  replay: opexplorer check %s\n  open:   opexplorer %s", saved.File, saved.File)
	}
	return saved
}

package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/casefile"
	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func init() { commands = append(commands, benchCommand) }

const (
	warmUpRuns = 3
	leastRuns  = 5
)

type timing struct {
	Name      string   `json:"name"`
	Ns        int64    `json:"ns"`
	Work      float64  `json:"work"`
	Workspace int      `json:"workspace"`
	Kernels   []string `json:"kernels"`
}

func benchCommand(a *app) *cobra.Command {
	var window time.Duration
	cmd := &cobra.Command{
		Use:     "bench OP | CASES",
		Short:   "Time a prepared plan",
		Example: "  opexplorer bench conv2d --input 1x64x56x56 --kernel 64x64x3x3 --padding same --threads 1",
	}
	cmd.PersistentFlags().DurationVar(&window, "duration", 300*time.Millisecond, "how long to repeat each case")
	a.jsonFlag(cmd)
	a.takeCases(cmd, a.eachCase(func(_ context.Context, entry casefile.Entry) error {
		t, err := measure(entry.Case, a.fast, window)
		if err != nil {
			return err
		}
		if t.Name = cmp.Or(entry.Case.Name, entry.Where); a.json {
			a.printJSON(t)
		} else {
			a.printf("%-34s %10.1f µs %8.1f G/s  %s", t.Name, float64(t.Ns)/1e3, t.Work/float64(t.Ns), strings.Join(t.Kernels, " "))
		}
		return nil
	}))
	return cmd
}

// measure returns the median time of the runs that fit in the window.
func measure(c ops.Case, options fast.Options, window time.Duration) (timing, error) {
	plan, err := fast.NewPlan(c.Op, options, ops.Specs(c.Inputs...)...)
	if err != nil {
		return timing{}, err
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		return timing{}, err
	}
	times := make([]float64, 0, 1<<12)
	for begin := time.Now(); len(times) < warmUpRuns+leastRuns || time.Since(begin) < window; {
		start := time.Now()
		if err := plan.Run(output, c.Inputs...); err != nil {
			return timing{}, err
		}
		times = append(times, float64(time.Since(start)))
	}
	times = times[warmUpRuns:]
	slices.Sort(times)
	median := max(int64(stat.Quantile(0.5, stat.Empirical, times, nil)), 1)
	return timing{Ns: median, Work: catalog.Work(c), Workspace: plan.Workspace(), Kernels: plan.Kernels()}, nil
}

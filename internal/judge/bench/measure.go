// Package bench times prepared plans. It holds the benchmark suite, and
// peers.py, which times other libraries on it.
package bench

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

const (
	warmUpRuns = 3
	leastRuns  = 5
	keptRuns   = 1 << 22 // Of more, the latest count.
)

// Timing is how long one case takes, and on what.
type Timing struct {
	Name      string   `json:"name"`
	Ns        int64    `json:"ns"`
	Work      float64  `json:"work"`
	Workspace int      `json:"workspace"`
	Kernels   []string `json:"kernels"`
}

// Measure returns the median time of the runs that fit in the window.
func Measure(c ops.Case, options fast.Options, window time.Duration) (Timing, error) {
	plan, err := fast.NewPlan(c.Op, options, ops.Specs(c.Inputs...)...)
	if err != nil {
		return Timing{}, err
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		return Timing{}, err
	}
	ns, err := medianTime(window, func() error { return plan.Run(output, c.Inputs...) })
	return Timing{Ns: ns, Work: catalog.Work(c), Workspace: plan.Workspace(), Kernels: plan.Kernels()}, err
}

// medianTime repeats a function for a while, and returns the nanoseconds that it takes.
func medianTime(window time.Duration, do func() error) (int64, error) {
	times := make([]float64, 0, 1<<12)
	begin := time.Now()
	for run := 0; run < warmUpRuns+leastRuns || time.Since(begin) < window; run++ {
		start := time.Now()
		if err := do(); err != nil {
			return 0, err
		}
		took := float64(time.Since(start))
		if run < keptRuns {
			times = append(times, took)
		} else {
			times[run%keptRuns] = took
		}
	}
	return median(times), nil
}

// median leaves out the runs that warm up, and is at least 1.
func median(times []float64) int64 {
	times = times[warmUpRuns:]
	slices.Sort(times)
	return max(int64(stat.Quantile(0.5, stat.Empirical, times, nil)), 1)
}

package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/graph/plan"
	"github.com/opexplorer/opexplorer/internal/judge/bench"
)

func (a *app) benchModel(
	ctx context.Context, path string, shapes inputShapes, window time.Duration, layers bool,
) error {
	progress.Say(ctx, "planning "+path)
	start := time.Now()
	g, err := modelfile.Open(path, model.Options{InputShapes: shapes, Limits: a.limits})
	if err != nil {
		return err
	}
	p, err := plan.New(ctx, g.Inputs, g.Outputs, plan.Options{Fast: a.fast, Limits: a.limits})
	if err != nil {
		return files.Named(path, err)
	}
	planning := time.Since(start)
	progress.Say(ctx, "timing "+path)
	t, err := bench.MeasureNetwork(ctx, p, window, layers)
	if err != nil {
		return files.Named(path, err)
	}
	t.Name = filepath.Base(path)
	if a.json {
		a.printJSON(t)
		return nil
	}
	if layers {
		a.printSteps(t.Layers)
	}
	a.printf("%s: %.3f ms a run, %.1f G multiply-adds a second; loaded and planned in %.2f s",
		t.Name, float64(t.Ns)/1e6, t.Work/float64(t.Ns), planning.Seconds())
	return nil
}

// printSteps puts the names last, since a model's can be very long.
func (a *app) printSteps(steps []bench.StepTiming) {
	total := 0.0
	for _, s := range steps {
		total += float64(s.Ns)
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%9s\t%5s\t%6s\tstep\toutput\tlayer\n", "µs", "share", "G/s")
	for _, s := range steps {
		ns, rate := float64(s.Ns), ""
		if s.Work > 0 {
			rate = fmt.Sprintf("%.1f", s.Work/ns)
		}
		fmt.Fprintf(w, "%9.1f\t%4.1f%%\t%6s\t%s\t%v\t%s\n", ns/1e3, 100*ns/total, rate, s.Op, s.Shape, words.Plain(s.Name))
	}
	_ = w.Flush() // Standard output reports its own failures.
}

package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/bench"
)

func init() { commands = append(commands, benchCommand) }

func benchCommand(a *app) *cobra.Command {
	var window time.Duration
	cmd := &cobra.Command{
		Use:   "bench OP | CASES | MODEL",
		Short: "Time an operator or a model on the fast kernels",
		Example: examples(
			"opexplorer bench conv2d --input 1x64x56x56 --kernel 64x64x3x3 --threads 1",
			"opexplorer bench examples/classify/model.onnx --layers",
		),
	}
	cmd.PersistentFlags().DurationVar(&window, "duration", 300*time.Millisecond, "how long to repeat a case or a model")
	a.jsonFlag(cmd)
	use := a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		progress.Say(ctx, "timing "+entry.Label())
		t, err := bench.Measure(entry.Case, a.fast, window)
		if err != nil {
			return err
		}
		t.Name = cmp.Or(entry.Case.Name, entry.Where)
		if a.json {
			a.printJSON(t)
		} else {
			a.printf("%-34s %10.1f µs %8.1f G/s  %s",
				t.Name, float64(t.Ns)/1e3, t.Work/float64(t.Ns), strings.Join(t.Kernels, " "))
		}
		return nil
	})
	shapes := addInputShapes(cmd)
	layers := cmd.Flags().Bool("layers", false, "of a model: show where the time goes")
	use.network = func(ctx context.Context, path string) error { return a.benchModel(ctx, path, shapes, window, *layers) }
	a.takeCases(cmd, use)
	return cmd
}

package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { commands = append(commands, diagnoseCommand) }

func diagnoseCommand(a *app) *cobra.Command {
	var got gotFlags
	cmd := &cobra.Command{
		Use:   "diagnose OP | CASES | MODEL",
		Short: "Say why somebody's output differs, and how to fix it",
		Example: "  opexplorer diagnose conv2d --input x.npy --kernel w.npy --padding same --got y.npy\n" +
			"  opexplorer diagnose failure.json\n  opexplorer diagnose model.tflite --got dump.npz",
		Annotations: map[string]string{"flags": "--got y.npy"},
	}
	a.jsonFlag(cmd)
	shapes := addInputShapes(cmd)
	strict := cmd.Flags().Bool("strict", false, "of a model: count a layer that could not be checked as a failure")
	use := a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		tolerance, err := compare.ParseTolerance(got.precision)
		if err != nil {
			return err
		}
		c := entry.Case
		remarks, err := got.attach(&c, a.limits)
		a.remark(remarks...)
		if err != nil {
			return err
		}
		collectSoonerIfLarge(c)
		result, err := diagnose.Diagnose(ctx, c, diagnose.Options{Tolerance: tolerance, Fast: a.fast})
		if err != nil {
			return err
		}
		if result.Verdict != diagnose.Match {
			a.mismatch()
		}
		if a.json {
			a.printJSON(result)
		} else {
			a.printDiagnosis(c.Name, result)
		}
		return nil
	})
	use.network = func(ctx context.Context, path string) error {
		return a.diagnoseModel(ctx, path, got, shapes, *strict)
	}
	a.takeCases(cmd, use)
	got.add(cmd)
	return cmd
}

// collectSoonerIfLarge keeps garbage from growing as large as the tensors, which
// the collector would otherwise allow. They hold no pointers, so that costs little.
func collectSoonerIfLarge(c ops.Case) {
	if rawmem.IsLarge(c.Inputs[0].Spec().Shape) || c.Got != nil && rawmem.IsLarge(c.Got.Spec().Shape) {
		debug.SetGCPercent(10)
	}
}

// printDiagnosis prints a result for people, after a label that may be empty.
func (a *app) printDiagnosis(label string, result diagnose.Result) {
	if label != "" {
		label += ": "
	}
	a.printf("%s%s: %s", label, result.Verdict, result.Summary)
	for i, causes := range append([][]diagnose.Cause{result.Causes}, result.Alternatives...) {
		if i > 0 {
			a.printf("or, fitting equally well:")
		}
		for _, cause := range causes {
			a.printf("  %s: %s\n    fix: %s", cause.ID, cause.Text, cause.Fix)
		}
	}
}

package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/casefile"
	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/compare"
	"github.com/opexplorer/opexplorer/internal/diagnose"
	"github.com/opexplorer/opexplorer/internal/tensorio"
)

func init() { commands = append(commands, diagnoseCommand) }

func diagnoseCommand(a *app) *cobra.Command {
	var got, precision string
	cmd := &cobra.Command{
		Use:   "diagnose OP | CASES",
		Short: "Say why somebody's output differs, and how to fix it",
		Example: "  opexplorer diagnose conv2d --input x.npy --kernel w.npy --padding same --got y.npy\n" +
			"  opexplorer diagnose failure.json",
		Annotations: map[string]string{"flags": "--got y.npy"},
	}
	cmd.PersistentFlags().StringVar(&got, "got", "", "the output to judge, from this `FILE` (default the case's got)")
	cmd.PersistentFlags().StringVar(&precision, "precision", "", "the other side's arithmetic: "+strings.Join(compare.Precisions, ", "))
	a.jsonFlag(cmd)
	a.takeCases(cmd, a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		tolerance, err := compare.ParseTolerance(precision)
		if err != nil {
			return err
		}
		c := entry.Case
		if got != "" {
			hint := tensorio.Hint{Name: "got", Layout: catalog.LayoutOf(catalog.SettingsOf(c))}
			if c.Got, err = tensorio.Load(got, hint, a.limits); err != nil {
				return fmt.Errorf("--got: %w", err)
			}
		}
		if c.Got != nil {
			c.Got = catalog.AsOutput(c, c.Got)
		}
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
	}))
	return cmd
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

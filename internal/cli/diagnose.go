package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { commands = append(commands, diagnoseCommand) }

func diagnoseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose OP | CASES | MODEL",
		Short: "Say where and why another's output differs, and how to fix it",
		Long: `Say why another implementation's output differs, and how to fix it. For a model,
--got is a dump of the port's activations (an .npz, a .safetensors file or a
folder) or another model, and each layer is checked on its own.`,
		Example: examples(
			"opexplorer diagnose examples/cases/ported.json",
			"opexplorer diagnose examples/port/model.onnx --got examples/port/dump.npz",
			"opexplorer diagnose conv2d --input x.npy --kernel w.npy --got y.npy",
			"opexplorer diagnose float.tflite --got int8.tflite --input x.npy",
		),
		Annotations: map[string]string{"flags": "--got y.npy"},
	}
	a.jsonFlag(cmd)
	flags := a.addDiagnoseFlags(cmd)
	use := a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		options, err := flags.options(a)
		if err != nil {
			return err
		}
		c := entry.Case
		remarks, err := flags.got.attach(&c, a.limits)
		a.remark(remarks...)
		if err != nil {
			return err
		}
		collectSoonerIfLarge(c)
		result, err := diagnose.Diagnose(ctx, c, options)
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
		return a.diagnoseModel(ctx, path, flags)
	}
	a.takeCases(cmd, use)
	flags.got.add(cmd)
	cmd.Flags().Lookup("got").Usage += modelGot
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
	a.printf("%s%s: %s", label, result.Verdict, a.drawable(result.Summary))
	a.printCauses(result)
}

// printCauses breaks no line, so that a fix can be pasted.
func (a *app) printCauses(result diagnose.Result) {
	for i, causes := range append([][]diagnose.Cause{result.Causes}, result.Alternatives...) {
		if i > 0 {
			a.printf("or, fitting equally well:")
		}
		for _, cause := range causes {
			a.printf("  %s: %s\n    fix: %s", cause.ID, a.drawable(cause.Text), a.drawable(cause.Fix))
		}
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func init() { commands = append(commands, runCommand) }

func runCommand(a *app) *cobra.Command {
	var impl, path string
	cmd := &cobra.Command{
		Use:   "run OP | CASES | MODEL",
		Short: "Compute the output of an operator or a model",
		Example: examples(
			"opexplorer run conv2d --input sample --kernel sobel_x -o edges.png",
			"opexplorer run conv2d --input 4x4 --kernel 3x3 --upstream 2x2 --grad kernel",
			"opexplorer run - --json < examples/cases/ported.json",
			"opexplorer run examples/port/model.onnx --input 1x3x8x8 --all -o all.npz",
			"opexplorer run examples/classify/model.onnx --input examples/classify/triangle.png --std 255",
		),
	}
	cmd.PersistentFlags().StringVar(&impl, "impl", "fast", "fast, or ref for the reference")
	cmd.PersistentFlags().StringVarP(&path, "output", "o", "",
		"write the output to this `FILE`: .npy, .csv, .json or .png, or for a model .npz")
	a.jsonFlag(cmd)
	written := false
	use := a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		if written {
			return errors.New("-o holds one output, and an earlier case has filled it; use --json for several")
		}
		if err := catalog.CheckMemory(entry.Case, a.encodedBytes(path)); err != nil {
			return err
		}
		progress.Say(ctx, "computing "+entry.Label())
		output, err := a.compute(entry.Case, impl)
		if err != nil {
			return err
		}
		progress.Say(ctx, "writing "+output.Spec().String())
		if path != "" {
			if err := tensorio.WriteFile(path, output, catalog.LayoutOf(entry.Case)); err != nil {
				return err
			}
			written = true
			a.notef("wrote %v to %s", output.Spec(), path)
		}
		switch {
		case a.json:
			_, err = a.stdout.Write(append(tensorio.AppendJSON(nil, output), '\n'))
		case path == "":
			if entry.Case.Name != "" {
				a.printf("%s", entry.Case.Name)
			}
			err = tensorio.Print(a.stdout, output)
		}
		return err
	})
	network := modelRun{sources: a.addSources(cmd), shapes: addInputShapes(cmd)}
	cmd.Flags().BoolVar(&network.all, "all", false, "of a model: give the inputs and every activation too")
	use.network = func(ctx context.Context, model string) error {
		network.impl, network.output = impl, path
		return a.runModel(ctx, model, network)
	}
	a.takeCases(cmd, use)
	return cmd
}

// encodedBytes is the memory that writing takes for each cell. JSON and pictures
// are built whole, and text is copied as it grows.
func (a *app) encodedBytes(path string) float64 {
	switch extension := files.Extension(path); {
	case a.json || extension == ".json":
		return 64
	case extension == ".png":
		return 4
	}
	return 0
}

func (a *app) compute(c ops.Case, impl string) (ops.AnyTensor, error) {
	switch impl {
	case "fast":
		options := a.fast
		if options.Algorithm == "" && !compare.ExpectsWinograd(c) {
			options.Algorithm = fast.Direct // The output must pass diagnose and verify without a --precision.
		}
		return fast.Run(c.Op, options, c.Inputs...)
	case "ref":
		return ref.Run(c.Op, c.Inputs...)
	}
	return nil, badImpl(impl)
}

func badImpl(impl string) error {
	return fmt.Errorf("--impl %s must be fast or ref", words.Quote(impl))
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/ui"
)

func init() { commands = append(commands, fieldCommand) }

func fieldCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "field MODEL | STACK | -",
		Short: "List each layer's receptive field, multiply-adds and parameters",
		Long: `List each layer's receptive field, multiply-adds and parameters. It takes
  a model     an ONNX or TFLite file
  a preset    alexnet, vgg16, mobilenet_v1, lenet, resnet18 or unet
  a stack     on one line or in a file: ROWSxCOLUMNSxCHANNELS, and then layers
              such as conv3 s2 same f32, dw3, pool2 s2, tconv4 s2 p1, up2, bn,
              relu, gap and dense10. Any stride is 1 unless given. "as NAME"
              names an output, for "add NAME", "concat NAME" or "from NAME".
  a printout  what PyTorch's print(model) writes: as an argument, in a file, or
              with - on standard input. It shows neither the input nor forward,
              so the table ends with what was assumed.`,
		Example: examples(
			"opexplorer field resnet18",
			"opexplorer field '32x32x3 conv3 same f16, pool2 s2, conv3 d2' -o field.png",
			"opexplorer field '32x32x16 conv3 same, bn, relu, conv3 same, bn, add input'",
			"opexplorer field examples/classify/model.onnx",
			"python print_model.py | opexplorer field - --input-shape 1x1x28x28",
		),
		Args: cobra.MinimumNArgs(1),
	}
	shapes := addInputShapes(cmd)
	output := cmd.Flags().StringP("output", "o", "",
		"save the stack in this .json `FILE`, or draw its field in a .png, .svg or .gif")
	explore := cmd.Flags().Bool("explore", false, "open it in the explorer's Field view")
	a.jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source := strings.Join(args, " ")
		if *explore {
			return a.exploreField(cmd.Context(), source, shapes)
		}
		n, err := a.readNetwork(cmd.Context(), source, shapes)
		if err == nil && *output != "" {
			err = saveField(cmd.Context(), *output, n)
		}
		if err != nil {
			return err
		}
		if !a.json {
			return a.printFields(n)
		}
		for _, row := range fieldRows(n) {
			a.printJSON(row)
		}
		return nil
	}
	return cmd
}

func (a *app) exploreField(ctx context.Context, source string, shapes inputShapes) error {
	options := a.uiOptions()
	options.InputShapes = shapes
	switch {
	case source == "-":
		return errors.New("the explorer reads its keys from standard input; name a file, or paste the text into it")
	case field.IsPath(source):
		options.Path = source
	default:
		options.Stack = source
	}
	return ui.Run(ctx, options)
}

// readNetwork reads a model, or a stack or a printout from an argument, a file or standard input.
func (a *app) readNetwork(ctx context.Context, source string, shapes inputShapes) (*field.Network, error) {
	if modelfile.Is(source) {
		progress.Say(ctx, "reading "+source)
		g, err := modelfile.Open(source, model.Options{InputShapes: shapes, Limits: a.limits})
		if err != nil {
			return nil, err
		}
		return field.OfModel(filepath.Base(source), g), nil
	}
	if err := refuseForeignModel(source); err != nil {
		return nil, err
	}
	var stack field.Stack
	var err error
	switch shape := shapes[""]; {
	case len(shapes) > 1 || len(shapes) == 1 && shape == nil:
		err = errors.New("--input-shape takes a name only for a model's input")
	case source == "-":
		stack, err = field.Read(a.stdin, shape)
	case field.IsPath(source):
		stack, err = field.ReadFile(source, shape)
	default:
		stack, err = field.ParseFor(source, shape)
	}
	if err != nil {
		return nil, err
	}
	return stack.Network()
}

func (a *app) noteAssumed(n *field.Network) {
	for _, sentence := range n.Stack.Assumed {
		a.notef("%s", sentence)
	}
}

// otherPictures are the extensions of pictures that cannot be drawn, and that must not get a stack's JSON.
var otherPictures = []string{".jpg", ".jpeg", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".pdf", ".eps"}

// saveField draws a figure or saves a stack, as the extension of a path says.
func saveField(ctx context.Context, path string, n *field.Network) error {
	switch {
	case figure.Is(path):
		source, err := fieldFigure(n, "", "", "")
		if err == nil {
			_, err = figure.Save(ctx, path, source, figure.Options{})
		}
		return err
	case slices.Contains(otherPictures, files.Extension(path)):
		return fmt.Errorf("-o %s must end in .json for a stack, or in .png, .svg or .gif for a figure", words.Quote(path))
	case n.IsModel():
		return fmt.Errorf("-o saves a stack, and %s is a model; name a .png, .svg or .gif to draw its field", n.Name)
	}
	return field.WriteFile(path, n.Stack)
}

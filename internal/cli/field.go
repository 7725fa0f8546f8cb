package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui"
)

func init() { commands = append(commands, fieldCommand) }

// fieldRow is one layer of a stack or a model. An unknown figure is nil.
type fieldRow struct {
	Name    string      `json:"name"`
	Op      string      `json:"op"`
	Size    *[2]float64 `json:"size"`
	Stride  *[2]float64 `json:"stride"`
	Padding *[2]float64 `json:"padding"`
	Why     string      `json:"why,omitempty"`
	Shape   ops.Shape   `json:"shape"`
	Work    float64     `json:"work"`
}

func newFieldRow(name, op string, shape ops.Shape, work float64, f field.Field) fieldRow {
	row := fieldRow{Name: name, Op: op, Why: f.Why, Shape: shape, Work: work}
	if f.Why == "" {
		row.Size, row.Stride, row.Padding = &f.Size, &f.Stride, &f.Padding
	}
	return row
}

func fieldCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "field MODEL | STACK",
		Short: "List each layer's receptive field",
		Long: "List each layer's receptive field, for an ONNX or TFLite model, a stack file, a preset\n" +
			"(alexnet, vgg16, mobilenet_v1) or a stack typed on one line.",
		Example: "  opexplorer field vgg16\n  opexplorer field '32x32x3 conv3 same f16, pool2 s2, conv3 d2'\n" +
			"  opexplorer field model.onnx --input-shape 1x3x224x224",
		Args: cobra.MinimumNArgs(1),
	}
	shapes := addInputShapes(cmd)
	output := cmd.Flags().StringP("output", "o", "", "save the stack in this .json `FILE`")
	explore := cmd.Flags().Bool("explore", false, "open it in the explorer's Field view")
	a.jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var rows []fieldRow
		switch text := strings.Join(args, " "); {
		case *explore:
			options := a.uiOptions()
			options.InputShapes = shapes
			if isFileName(text) {
				options.Path = text
			} else {
				options.Stack = text
			}
			return ui.Run(cmd.Context(), options)
		case modelfile.Is(text) && *output != "":
			return fmt.Errorf("-o saves a stack, and %s is a model", text)
		case modelfile.Is(text):
			progress.Say(cmd.Context(), "reading "+text)
			rows, err = modelRows(text, model.Options{InputShapes: shapes, Limits: a.limits})
		case len(shapes) > 0:
			return fmt.Errorf("--input-shape is for models; start a stack with its size, as in '64x64x3 %s'", text)
		default:
			rows, err = stackRows(text, *output)
		}
		if err != nil {
			return err
		}
		return a.printFields(rows)
	}
	return cmd
}

func modelRows(path string, options model.Options) ([]fieldRow, error) {
	m, err := modelfile.Open(path, options)
	if err != nil {
		return nil, err
	}
	var rows []fieldRow
	for i, f := range m.Fields() {
		layer := m.Layers[i]
		rows = append(rows, newFieldRow(layer.Name, layer.Op, layer.Shape, layer.Work, f))
	}
	return rows, nil
}

// isFileName tells a path from a typed stack, which has no dots.
func isFileName(text string) bool { return filepath.Ext(text) != "" }

func stackRows(text, saveAs string) ([]fieldRow, error) {
	read := field.Parse
	if isFileName(text) {
		read = field.ReadFile
	}
	stack, err := read(text)
	if err != nil {
		return nil, err
	}
	table, err := stack.Table()
	if err == nil && saveAs != "" {
		err = field.WriteFile(saveAs, stack)
	}
	var rows []fieldRow
	for _, row := range table {
		rows = append(rows, newFieldRow(row.Name, row.Op, row.Shape, float64(row.MultiplyAdds), row.Field))
	}
	return rows, err
}

func spellFigure(pair *[2]float64) string {
	switch {
	case pair == nil:
		return "?"
	case pair[0] == pair[1]:
		return number(pair[0]).String()
	}
	return fmt.Sprintf("%vx%v", number(pair[0]), number(pair[1]))
}

// printFields puts the names last, since a model's can be very long. It gives
// each reason once, below the first layer that it applies to.
func (a *app) printFields(rows []fieldRow) error {
	if a.json {
		for _, row := range rows {
			a.printJSON(row)
		}
		return nil
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "op\toutput\tfield\tstride\tpadding\tmultiply-adds\tlayer")
	said := map[string]bool{"": true}
	for _, row := range rows {
		shape, work := "?", ""
		if row.Shape != nil {
			shape = row.Shape.String()
		}
		if row.Work > 0 {
			work = words.Count(int64(min(row.Work, 1<<62)))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", words.Plain(row.Op), shape,
			spellFigure(row.Size), spellFigure(row.Stride), spellFigure(row.Padding), work, words.Plain(row.Name))
		if !said[row.Why] {
			said[row.Why] = true
			fmt.Fprintf(w, "\t\t\t\t\t\t  unknown: %s\n", words.Plain(row.Why))
		}
	}
	return w.Flush()
}

package cli

import (
	"cmp"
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

// figures is a field in JSON. Those that are unknown are nil.
type figures struct {
	Size    *[2]float64    `json:"size"`
	Stride  *[2]float64    `json:"stride"`
	Padding *[2]float64    `json:"padding"`
	Depth   *field.Figures `json:"depth,omitempty"`
}

// fieldRow is one layer of a stack or a model.
type fieldRow struct {
	Name string `json:"name"`
	Op   string `json:"op"`
	figures
	// Where a global path exists, the figures of the other paths are Local.
	Local  *figures  `json:"local,omitempty"`
	Global bool      `json:"global,omitempty"`
	Why    string    `json:"why,omitempty"`
	Shape  ops.Shape `json:"shape"`
	Work   float64   `json:"work"`
}

func newFieldRow(name, op string, shape ops.Shape, work float64, f field.Field) fieldRow {
	row := fieldRow{Name: name, Op: op, Global: f.Global != "", Why: cmp.Or(f.Why, f.Global), Shape: shape, Work: work}
	switch known := (figures{&f.Size, &f.Stride, &f.Padding, f.Depth}); {
	case f.Why != "":
	case row.Global:
		row.Local = &known
	default:
		row.figures = known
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
	g, err := modelfile.Open(path, options)
	if err != nil {
		return nil, err
	}
	var rows []fieldRow
	fields := field.OfGraph(g)
	for _, l := range g.Layers {
		v := l.Outputs[0]
		rows = append(rows, newFieldRow(v.Name, l.Op, model.ShapeOf(v), model.Work(l), fields[v]))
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

// spell writes the size, the stride and the padding, each once if all axes agree.
func (f figures) spell() (texts [3]string) {
	if f.Size == nil {
		return [3]string{"?", "?", "?"}
	}
	for i, sides := range (field.Field{Size: *f.Size, Stride: *f.Stride, Padding: *f.Padding, Depth: f.Depth}).Sides() {
		var parts []string
		for _, side := range sides {
			parts = append(parts, number(side).String())
		}
		texts[i] = strings.Join(parts, "x")
	}
	return texts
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
	said := map[string]bool{}
	for _, row := range rows {
		shape, work := "?", ""
		if row.Shape != nil {
			shape = row.Shape.String()
		}
		if row.Work > 0 {
			work = words.Count(int64(min(row.Work, 1<<62)))
		}
		texts, note := row.spell(), "unknown: "+row.Why
		if row.Local != nil {
			texts, note = row.Local.spell(), "* the local field; "+row.Why
			texts[0] += "*"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n",
			words.Plain(row.Op), shape, strings.Join(texts[:], "\t"), work, words.Plain(row.Name))
		if row.Why != "" && !said[note] {
			said[note] = true
			fmt.Fprintf(w, "\t\t\t\t\t\t  %s\n", words.Plain(note))
		}
	}
	return w.Flush()
}

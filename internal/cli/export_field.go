package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/fieldmap"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { exportKinds = append(exportKinds, exportFields) }

// fieldMode returns the mode that a view names. That of the field itself has two names, and is the default.
func fieldMode(view string) (mode field.Mode, known bool) {
	if view == "" || view == "field" {
		return field.Trace, true
	}
	i := slices.Index(field.Modes[:], view)
	return field.Mode(i), i >= 0
}

func exportFields(e *exporter) exportKind {
	return exportKind{
		claims: func(argument string) bool {
			_, known := fieldMode(e.view)
			switch {
			case argument == "-":
				return known && e.view != ""
			case modelfile.Is(argument):
				return true
			case e.cmd.Flags().Changed("step") && field.IsSize(argument): // It is a lesson's number.
				return false
			}
			return field.IsFile(argument) || field.IsLine(argument)
		},
		open: func(ctx context.Context, argument string) (diagram.Source, error) {
			if err := refuseFlags(e.cmd, "is not for a stack or a model", "step", "input-channel"); err != nil {
				return nil, err
			}
			n, err := e.readNetwork(ctx, argument, e.shapes)
			if err != nil {
				return nil, err
			}
			e.noteAssumed(n)
			return fieldFigure(n, e.view, e.layer, e.at)
		},
	}
}

// fieldFigure takes the flags of export. Each may be empty.
func fieldFigure(n *field.Network, view, layer, at string) (source diagram.Source, err error) {
	mode, known := fieldMode(view)
	if !known {
		return nil, fmt.Errorf("--view %s is unknown; a stack or a model can be drawn as: field, %s",
			words.Quote(view), strings.Join(field.Modes[:], ", "))
	}
	c := fieldmap.Choice{Mode: mode, Level: n.Deepest(), Growth: view != "trace"}
	if layer != "" {
		if c.Level, err = n.Find(layer); err != nil {
			return nil, fmt.Errorf("--layer: %w", err)
		}
	}
	start := n.Levels[c.Level]
	if mode == field.Mask {
		start = n.Levels[0]
	}
	c.Cell = ops.HW{start.Size[0] / 2, start.Size[1] / 2}
	if at != "" {
		index, err := param.Ints(at)
		switch {
		case mode != field.Trace && mode != field.Mask:
			return nil, fmt.Errorf("--at chooses a cell for the field or the mask; %s shows them all", view)
		case err != nil || len(index) != 2 || min(index[0], index[1]) < 0 ||
			index[0] >= start.Size[0] || index[1] >= start.Size[1]:
			return nil, fmt.Errorf("--at %s must be a row and a column of %s, which is %v",
				words.Quote(at), start.Name, start.Size)
		}
		c.Cell = ops.HW(index)
	}
	c.Painted = map[ops.HW]bool{c.Cell: true}
	return fieldmap.New(n, c)
}

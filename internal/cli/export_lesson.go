package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
)

func init() { exportKinds = append(exportKinds, exportLesson) }

func exportLesson(e *exporter) exportKind {
	flags := e.cmd.Flags()
	number := flags.Int("step", 0, "the `NUMBER` of the lesson's step to draw, from 1")
	return exportKind{
		claims: func(argument string) bool { return flags.Changed("step") || lesson.IsFile(argument) },
		open: func(ctx context.Context, argument string) (diagram.Source, error) {
			l, err := e.findLesson(argument)
			if err != nil {
				return nil, err
			}
			if *number < 1 || *number > len(l.Steps) {
				return nil, fmt.Errorf("%s is a lesson of %s; choose one to draw with --step, from 1 to %d",
					argument, words.Plural(len(l.Steps), "step"), len(l.Steps))
			}
			return e.openStep(ctx, l.Steps[*number-1])
		},
	}
}

// openStep draws a step with its answer showing. The flags may choose another view or cell.
func (e *exporter) openStep(ctx context.Context, step lesson.Step) (diagram.Source, error) {
	e.Title = cmp.Or(e.Title, step.Title)
	c := step.Case
	if c.Op == nil {
		if e.view == "" && e.layer == "" && e.at == "" {
			return pose.Open(ctx, step, false, figure.Notation)
		}
		n, err := step.Stack.Network()
		if err != nil {
			return nil, err
		}
		return fieldFigure(n, cmp.Or(e.view, step.View), e.layer, e.at)
	}
	shape := catalog.Output(c).Shape
	at := shape.Index(step.Offset)
	if e.at != "" {
		var err error
		if at, err = parseIndex(e.at, c); err != nil {
			return nil, err
		}
	}
	// This checks the view and the cell. Only the window view can show one channel of several.
	source, err := e.openCase(ctx, c, at)
	if err != nil || e.cmd.PersistentFlags().Changed("input-channel") {
		return source, err
	}
	if e.cmd.PersistentFlags().Changed("view") {
		step.View = e.view
	}
	step.Offset, e.Cursor = shape.Offset(at...), nil
	return pose.Open(ctx, step, false, figure.Notation)
}

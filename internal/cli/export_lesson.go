package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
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

func (e *exporter) openStep(ctx context.Context, step lesson.Step) (diagram.Source, error) {
	e.Title = cmp.Or(e.Title, step.Title)
	c := step.Case
	if c.Op == nil {
		return nil, fmt.Errorf("the step %s shows a stack; give export the stack itself", words.Quote(step.Title))
	}
	output, err := c.Op.Output(ops.Specs(c.Inputs...)...)
	if err != nil {
		return nil, err
	}
	at := output.Shape.Index(step.Offset)
	if e.at != "" {
		if at, err = parseIndex(e.at, c); err != nil {
			return nil, err
		}
	}
	return e.openCase(ctx, c, at)
}

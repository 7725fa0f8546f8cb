package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ui"
)

func init() { commands = append(commands, learnCommand) }

func learnCommand(a *app) *cobra.Command {
	var list, check bool
	cmd := &cobra.Command{
		Use:     "learn [NAME | NUMBER | FILE]",
		Short:   "Take a guided lesson in the explorer",
		Example: "  opexplorer learn\n  opexplorer learn stride\n  opexplorer learn my-lesson.txt --check",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := a.uiOptions()
			switch {
			case list && (check || len(args) > 0):
				return errors.New("--list takes no lesson and no --check")
			case list:
				return a.listLessons()
			case check && len(args) == 0:
				return errors.New("--check needs a lesson's name, number or file")
			case check:
				return a.checkLesson(args[0])
			case len(args) > 0 && args[0] != "":
				if _, err := a.findLesson(args[0]); err != nil && args[0] != "menu" {
					return err
				}
				options.Lesson = args[0]
			default:
				options.Lesson = "menu"
			}
			return ui.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the built-in lessons")
	cmd.Flags().BoolVar(&check, "check", false, "validate a lesson and print its answers")
	return cmd
}

func (a *app) listLessons() error {
	course, err := lesson.Builtin()
	for i, l := range course {
		a.printf("%2d  %-13s %s", i+1, l.Name, l.Title)
	}
	return err
}

func (a *app) findLesson(source string) (*lesson.Lesson, error) {
	l, err := lesson.Find(source, a.limits)
	if err != nil {
		return nil, err
	}
	a.remark(l.Remarks...)
	return l, nil
}

func (a *app) checkLesson(source string) error {
	l, err := a.findLesson(source)
	if err != nil {
		return err
	}
	a.printf("%s: %s", l.Title, words.Plural(len(l.Steps), "step"))
	for i, step := range l.Steps {
		if q := step.Question; q != nil {
			a.printf("%2d  %s: %s = %s", i+1, step.Title, q.Predict, q.Answer())
		} else {
			a.printf("%2d  %s", i+1, step.Title)
		}
	}
	return nil
}

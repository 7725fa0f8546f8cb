package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/ui"
)

func init() { commands = append(commands, learnCommand) }

// learner is the learn command and its flags.
type learner struct {
	*app
	list, check, key        bool
	student, answers, sheet string
}

func learnCommand(a *app) *cobra.Command {
	l := &learner{app: a}
	cmd := &cobra.Command{
		Use:   "learn [NAME | NUMBER | FILE]",
		Short: "Take a guided lesson, or set one as homework",
		Example: examples(
			"opexplorer learn",
			"opexplorer learn stride",
			"opexplorer learn my-lesson.txt --check",
			"opexplorer learn week1.txt --student s001 --answers s001.txt",
			"opexplorer learn week1.txt --student s001 --sheet s001.html",
		),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := l.checkFlags(cmd.Flags(), args); err != nil {
				return err
			}
			return l.run(cmd.Context(), cmp.Or(strings.Join(args, ""), "menu"))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&l.list, "list", false, "list the built-in lessons")
	flags.BoolVar(&l.check, "check", false, "validate a lesson and print its answers")
	flags.StringVar(&l.student, "student", "", "the `NAME` or id of the student whose own numbers to use")
	flags.StringVar(&l.answers, "answers", "", "homework: reveal nothing, and save each answer in this `FILE`")
	flags.StringVar(&l.sheet, "sheet", "", "homework on paper: write a page to print, as `FILE.html`")
	flags.BoolVar(&l.key, "key", false, "put the answers, their working and the likely mistakes on the sheet")
	return cmd
}

func (l *learner) checkFlags(flags *pflag.FlagSet, args []string) error {
	// An unset variable in a script must not turn homework into a lesson that shows its answers.
	for _, name := range []string{"student", "answers", "sheet"} {
		if f := flags.Lookup(name); f.Changed && strings.TrimSpace(f.Value.String()) == "" {
			return fmt.Errorf("--%s is empty; give it a name", name)
		}
	}
	isHomework := l.answers != "" || l.sheet != ""
	switch source := strings.Join(args, ""); {
	case l.list && (l.check || len(args) > 0):
		return errors.New("--list takes no lesson and no --check")
	case l.check && len(args) == 0:
		return errors.New("--check needs a lesson's name, number or file")
	case l.key && (l.sheet == "" || l.answers != ""):
		return errors.New("--key puts the answers on a sheet; it needs --sheet FILE.html, and no --answers")
	case l.check && isHomework:
		return errors.New("--check prints the answers, and takes no --answers or --sheet")
	case (isHomework || l.student != "") && (source == "" || source == "menu"):
		return errors.New("--student, --answers and --sheet need a lesson's name, number or file")
	case isHomework && l.student == "":
		return errors.New("homework needs --student NAME, which chooses its numbers")
	case l.sheet != "" && !slices.Contains([]string{".html", ".htm"}, files.Extension(l.sheet)):
		return fmt.Errorf("--sheet %s must end in .html; a browser prints it, or saves it as a PDF", l.sheet)
	}
	return homework.CheckName(l.student)
}

func (l *learner) run(ctx context.Context, source string) error {
	options := l.uiOptions()
	options.Lesson, options.Student, options.Answers = source, l.student, l.answers
	switch {
	case l.list:
		return l.listLessons()
	case source == "menu" && !l.check:
		return ui.Run(ctx, options)
	}
	found, err := l.findLesson(source)
	if err != nil {
		return err
	}
	if l.check {
		return l.checkLesson(ctx, found)
	}
	if l.sheet != "" {
		if err := l.writeSheet(ctx, found); err != nil || l.answers == "" {
			return err
		}
	}
	return ui.Run(ctx, options)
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

// checkLesson prints the answers, and then tries the lesson as any student might get it.
func (l *learner) checkLesson(ctx context.Context, found *lesson.Lesson) error {
	own := found
	if l.student != "" {
		var err error
		if own, err = found.For(l.student); err != nil {
			return err
		}
	}
	l.printf("%s: %s", own.Title, words.Plural(len(own.Steps), "step"))
	l.printAnswers(own)
	for i, step := range own.Steps {
		if err := pose.Check(ctx, step); err != nil {
			l.refuse(fmt.Errorf("%s: step %d, %s: %w", own.Name, i+1, words.Quote(step.Title), err))
		}
	}
	if l.status != 0 {
		return nil
	}
	survey, err := found.Survey(func(_ int, step lesson.Step) error { return pose.Check(ctx, step) })
	if err != nil {
		return err
	}
	if len(survey.Same) > 0 {
		l.remark("as homework, every student has the same answer in " + stepsOf(survey.Same))
	}
	for i := range own.Steps {
		if others := pose.UpstreamAnswers(own.Steps, i); others != nil {
			l.remark(fmt.Sprintf("as homework, upstream in %s shows the size that step %d asks for; give that another input",
				stepsOf(others), i+1))
		}
	}
	if len(survey.Sampled) > 0 {
		l.remark("only a sample of the many combinations of alternatives was checked in " + stepsOf(survey.Sampled))
	}
	return nil
}

// printAnswers lists the steps. Homework counts only the questions, so for a student its number is added
// where that differs. Without one a line ends with its answer, on which scripts rely.
func (l *learner) printAnswers(own *lesson.Lesson) {
	questions := 0
	for i, step := range own.Steps {
		line := fmt.Sprintf("%2d  %s", i+1, step.Title)
		if q := step.Question; q != nil {
			questions++
			line += fmt.Sprintf(": %s = %s", q.Predict, q.Answer())
			if l.student != "" && questions != i+1 {
				line += fmt.Sprintf("  (question %d in homework)", questions)
			}
		}
		l.printf("%s", line)
	}
}

// stepsOf spells some places in a lesson, from 0, as the numbers of its steps.
func stepsOf(places []int) string {
	numbers := make([]int, len(places))
	for i, place := range places {
		numbers[i] = place + 1
	}
	return words.Numbered("step", numbers)
}

func (l *learner) writeSheet(ctx context.Context, found *lesson.Lesson) error {
	if err := checkReplaceable("--sheet", l.sheet, found.Name); err != nil {
		return err
	}
	assignment, err := homework.Assign(found, l.student)
	if err != nil {
		return err
	}
	page, err := assignment.Sheet(ctx, l.key)
	if err != nil {
		return err
	}
	return files.WriteBytes(l.sheet, page)
}

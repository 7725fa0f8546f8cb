package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func init() { commands = append(commands, gradeCommand) }

func gradeCommand(a *app) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "grade LESSON FILE...",
		Short: "Grade a class's homework into one CSV",
		Long: "Grade reads the answers files that learn --answers writes, or folders of them. It prints a CSV with\n" +
			"a row for each student and question, and on standard error the scores and the commonest mistakes.\n\n" +
			"Exit status: 0 all is graded, 1 something needs a look, 2 a file could not be graded.",
		Example: examples("opexplorer grade week1.txt handed-in/ -o grades.csv"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("grade needs a lesson, and then answers files or a folder of them; " +
					"see opexplorer grade --help")
			}
			return a.grade(cmd.Context(), args[0], args[1:], output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the CSV `FILE` to write (default standard output)")
	return cmd
}

func (a *app) grade(ctx context.Context, source string, arguments []string, output string) error {
	if homework.IsFile(source) && !lesson.IsFile(source) {
		return fmt.Errorf("%s holds answers; name the lesson first", source)
	}
	l, err := a.findLesson(source)
	if err != nil {
		return err
	}
	if err := homework.CheckQuestions(l); err != nil {
		return err
	}
	paths, failures := handedIn(l, arguments)
	if err := checkReplaceable("-o", output, append(paths, l.Name)...); err != nil {
		return err
	}
	var papers []homework.Paper
	for i, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.Report(ctx, "grading", i, len(paths))
		if paper, err := homework.Grade(l, path); err != nil {
			failures = append(failures, err)
		} else {
			papers = append(papers, paper)
		}
	}
	if len(papers) > 0 {
		slices.SortStableFunc(papers, func(p, q homework.Paper) int {
			return strings.Compare(lesson.StudentKey(p.Student), lesson.StudentKey(q.Student))
		})
		err = a.writeGrades(homework.CSV(papers), output)
		a.summarize(l, papers, len(failures))
	}
	// These come last, where a long list of scores does not push them out of sight.
	for _, failure := range failures {
		a.refuse(errors.New(words.Plain(failure.Error())))
	}
	return err
}

// handedIn lists each file once. Of a folder it takes all that lies below, but for hidden files.
// The lesson and earlier tables of grades often lie among the answers, and are passed over.
func handedIn(l *lesson.Lesson, arguments []string) (paths []string, failures []error) {
	seen := map[string]bool{}
	for _, argument := range arguments {
		found, unread := []string{argument}, []error(nil)
		if info, err := os.Stat(argument); err == nil && info.IsDir() {
			found, unread = filesBelow(argument)
		}
		failures = append(failures, unread...)
		for _, path := range found {
			absolute, _ := filepath.Abs(path)
			if !seen[absolute] && !sameFile(path, l.Name) && !homework.IsCSV(path) {
				paths = append(paths, path)
			}
			seen[absolute] = true
		}
	}
	if len(paths) == 0 && len(failures) == 0 {
		failures = append(failures, fmt.Errorf("found no answers file in %s", strings.Join(arguments, ", ")))
	}
	return paths, failures
}

func filesBelow(folder string) (paths []string, failures []error) {
	// The separator makes the walk follow a link to the folder. The function returns no error of its own.
	root := folder + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		isHidden := path != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			failures = append(failures, files.Named(path, err))
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	return paths, failures
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// checkReplaceable keeps a command from writing over what it reads, or over any lesson or anybody's answers.
func checkReplaceable(flag, path string, inputs ...string) error {
	switch {
	case lesson.IsFile(path):
		return fmt.Errorf("%s %s would replace a lesson; choose another name", flag, path)
	case homework.IsFile(path):
		return fmt.Errorf("%s %s would replace a student's answers; choose another name", flag, path)
	case slices.ContainsFunc(inputs, func(input string) bool { return sameFile(path, input) }):
		return fmt.Errorf("%s %s would replace a file that this command reads; choose another name", flag, path)
	}
	return nil
}

func (a *app) writeGrades(table []byte, path string) error {
	if path != "" && path != "-" {
		return files.WriteBytes(path, homework.ForSpreadsheet(table))
	}
	_, err := a.stdout.Write(table)
	return err
}

func (a *app) summarize(l *lesson.Lesson, papers []homework.Paper, failed int) {
	heading := fmt.Sprintf("%s: %s graded", l.Title, words.Plural(len(papers), "file"))
	if failed > 0 {
		heading += fmt.Sprintf(", and %s not", words.Count(failed))
	}
	a.notef("%s", heading)
	for _, section := range homework.Summary(papers) {
		a.notef("\n%s", section.Heading)
		a.noteTable(section.Rows)
	}
	doubts := homework.Twice(papers)
	for _, p := range papers {
		for _, doubt := range p.Doubts {
			doubts = append(doubts, p.Path+": "+doubt)
		}
	}
	if len(doubts)+failed > 0 {
		a.notef("")
	}
	for _, doubt := range doubts {
		a.mismatch()
		a.remark(words.Plain(doubt))
	}
}

// noteTable writes rows in columns to standard error.
func (a *app) noteTable(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], canvas.TextWidth(words.Plain(text)))
		}
	}
	for _, row := range rows {
		line := ""
		for i, text := range row {
			text = words.Plain(text)
			line += "  " + text + strings.Repeat(" ", widths[i]-canvas.TextWidth(text))
		}
		a.notef("%s", strings.TrimRight(line, " "))
	}
}

// Package lesson reads lesson files, builds each step's case or stack, and
// computes the answers to their questions. docs/lessons.md gives the format.
package lesson

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/examples/lessons"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// Lesson is a title and at least one step.
type Lesson struct {
	Name  string // of a built-in lesson, or else the file's path
	Title string
	Steps []Step
	// Student is whose numbers these are, or empty.
	Student string
	// Remarks say what was left out of its tensors' files, or could be read another way.
	Remarks []string

	source *source
}

// Step shows a case or a stack, and may ask about it.
type Step struct {
	Title, Say string
	Question   *Question // nil if the step asks nothing
	// View names one of views.All, or for a stack "field" or one of field.Modes. It is empty for the usual one.
	View string

	Case     ops.Case // without an Op if the step shows a stack
	Settings []string // to show: those that the file sets, the latest first, and any that the question needs
	Offset   int      // of the selected output

	Stack field.Stack
	Cell  ops.HW // selected in the last layer
}

// Builtin returns the course that comes with the program.
func Builtin() ([]*Lesson, error) {
	paths, _ := fs.Glob(lessons.Files, "*.txt") // Only a bad pattern fails.
	course := make([]*Lesson, len(paths))
	for i, path := range paths {
		data, err := lessons.Files.ReadFile(path)
		if err == nil {
			course[i], err = Parse(path, data, limit.Limits{})
		}
		if err != nil {
			return nil, err
		}
		_, course[i].Name, _ = strings.Cut(strings.TrimSuffix(path, ".txt"), "-")
	}
	return course, nil
}

// Find returns the built-in lesson of a name or a number, or else the one in a file.
func Find(source string, limits limit.Limits) (*Lesson, error) {
	course, err := Builtin()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, l := range course {
		names = append(names, l.Name)
	}
	if i := slices.Index(names, strings.ToLower(source)); i >= 0 {
		return course[i], nil
	}
	number, notNumber := strconv.Atoi(source)
	if notNumber == nil && number >= 1 && number <= len(course) {
		return course[number-1], nil
	}
	l, err := readFile(source, limits)
	switch {
	case !os.IsNotExist(err) || filepath.Ext(source) != "":
		return l, err
	case notNumber == nil:
		return nil, fmt.Errorf("there is no lesson %d; they run from 1 to %d", number, len(course))
	}
	return nil, fmt.Errorf("%s is no lesson or file; %s", words.Quote(source), words.Suggest(source, names))
}

func readFile(path string, limits limit.Limits) (*Lesson, error) {
	const mostBytes = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > mostBytes {
		return nil, fmt.Errorf("%s: a lesson takes at most %s bytes; put large tensors in files of their own",
			path, words.Count(mostBytes))
	}
	return Parse(path, data, limits)
}

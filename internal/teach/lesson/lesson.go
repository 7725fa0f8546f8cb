// Package lesson reads lesson files, builds each step's case or stack, and
// computes the answers to their questions. docs/lessons.md gives the format.
package lesson

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/examples/lessons"
	"github.com/opexplorer/opexplorer/internal/base/files"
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

// Builtin returns the course that comes with the program. All callers share it, so none may change it.
func Builtin() ([]*Lesson, error) { return builtin() }

var builtin = sync.OnceValues(readBuiltin)

func readBuiltin() ([]*Lesson, error) {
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

// IsBuiltin reports whether a lesson is of that course, whose names are not their files' paths.
func (l *Lesson) IsBuiltin() bool { return l.Name != l.source.path }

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
	text, err := files.LoadText(source, mostBytes)
	switch {
	case err == nil:
		return Parse(source, text, limits)
	case !os.IsNotExist(err) || filepath.Ext(source) != "":
		return nil, files.Named(source, err)
	case notNumber == nil:
		return nil, fmt.Errorf("there is no lesson %d; they run from 1 to %d", number, len(course))
	}
	return nil, fmt.Errorf("%s is no lesson or file; %s", words.Quote(source), words.Suggest(source, names))
}

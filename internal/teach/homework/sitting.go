package homework

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Sitting is a student at work on an assignment. It knows only the answers that are on disk.
type Sitting struct {
	*Assignment
	Path string
	// saved has a line for each question, in order, and then the answers to questions that have since changed.
	saved *file
}

// Sit opens a student's answers file, or starts one. It writes the file at once, to find out whether it can.
func Sit(a *Assignment, path string) (*Sitting, error) {
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no folder %s to save it in", path, filepath.Dir(path))
	}
	s := &Sitting{Assignment: a, Path: path, saved: &file{student: a.Student}}
	s.saved = s.laidOut(s.saved, make([]*line, len(a.Questions)), nil)
	return s, s.change(func(*file) {})
}

// Answer returns the saved answer to a question, from 1, or "".
func (s *Sitting) Answer(number int) string { return s.saved.lines[number-1].answer }

// Open returns the numbers of the questions that have no answer.
func (s *Sitting) Open() (numbers []int) {
	for _, q := range s.Questions {
		if s.Answer(q.Number) == "" {
			numbers = append(numbers, q.Number)
		}
	}
	return numbers
}

// Status says, a line a sentence, which questions are still open, and which file to hand in.
func (s *Sitting) Status() []string {
	state := "Every question has an answer."
	if open := s.Open(); len(open) > 0 {
		state = "Still open: " + words.Numbered("question", open) + ". The same command brings you back to your answers."
	}
	path, err := filepath.Abs(s.Path)
	if err != nil {
		path = s.Path
	}
	return []string{state, "The file to hand in is " + words.Plain(path)}
}

// Outdated reports whether an open question was answered before the lesson changed it.
func (s *Sitting) Outdated(number int) bool {
	isIt := func(l line) bool { return l.number == number }
	return s.Answer(number) == "" && slices.ContainsFunc(s.saved.lines[len(s.Questions):], isIt)
}

// Give saves an answer, or with "" takes one back. Text that is no answer at all is refused.
// Neither the error nor its absence says whether the answer is right.
func (s *Sitting) Give(number int, answer string) error {
	answer = words.Tidy(answer)
	if _, err := s.Questions[number-1].Question.Check(answer); err != nil && answer != "" {
		return err
	}
	return s.change(func(f *file) { f.lines[number-1].answer = answer })
}

// change reads the file again before it writes, so that two sittings at once keep each other's answers,
// and so that it never replaces a file that has taken this one's place.
func (s *Sitting) change(edit func(*file)) error {
	f, err := s.read()
	if err != nil {
		return files.Named(s.Path, err)
	}
	edit(f)
	if err := files.WriteBytes(s.Path, f.bytes()); err != nil {
		return err
	}
	s.saved = f
	return nil
}

func (s *Sitting) read() (*file, error) {
	f, err := readFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errEmpty) {
		f, err = s.saved, nil
	}
	if err != nil {
		return nil, err
	}
	if !sameStudent(f.student, s.Student) {
		return nil, fmt.Errorf("holds the answers of %s, not of %s", words.Quote(f.student), words.Quote(s.Student))
	}
	matched, stale, err := s.match(f)
	if err != nil {
		return nil, err
	}
	return s.laidOut(f, matched, stale), nil
}

// laidOut returns a copy of a file with a line for each question as it is now posed. No answer or remark is dropped.
func (s *Sitting) laidOut(f *file, matched []*line, stale []line) *file {
	next := &file{lesson: s.Title, student: f.student, head: f.head, tail: f.tail}
	for i, q := range s.Questions {
		l := line{comments: []string{"# " + q.Title}}
		if matched[i] != nil {
			l = *matched[i]
		}
		l.number, l.fingerprint = q.Number, q.fingerprint
		next.lines = append(next.lines, l)
	}
	for _, l := range stale {
		if l.answer != "" || len(l.comments) > 1 {
			next.lines = append(next.lines, l)
		}
	}
	return next
}

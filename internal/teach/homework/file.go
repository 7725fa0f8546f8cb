package homework

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
)

const (
	versionKey = "answers version"
	version    = "1"
	mostBytes  = 1 << 20
)

var (
	errEmpty   = errors.New("is empty")
	errForeign = errors.New(`is no answers file, which starts with "` + versionKey + ": " + version + `"`)

	opening     = regexp.MustCompile(`(?im)(^|\r)\s*` + versionKey + `\s*:`)
	questionKey = regexp.MustCompile(`^(\d{1,6}) ?(?:\[([0-9a-f]{8})\])?$`)
	halfKey     = regexp.MustCompile(`^(\d{1,6}( (\[[0-9a-f]*\]?)?)?|en?)$`) // of an answer, or of the end
)

// file is one student's answers to one lesson:
//
//	answers version: 1
//	lesson: Stride
//	student: s001
//
//	# Count the jumps
//	1 [5f0c21ab]: 3x3
//	end
//
// A typed file needs neither the fingerprints nor the end.
type file struct {
	lesson, student string
	lines           []line
	head, tail      []string // the comments before the student's name, and after the last answer
}

// line is one question's answer, which may be empty.
type line struct {
	number              int
	fingerprint, answer string
	comments            []string
}

func (l line) isTyped() bool { return l.fingerprint == "" }

// IsFile reports whether a path names a regular file that opens as an answers file does, be it valid or not.
func IsFile(path string) bool { return opening.MatchString(headOf(path)) }

// headOf returns the first text of a regular file, or else "".
func headOf(path string) string {
	f, err := files.OpenRegular(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(files.Text(f), 4096))
	return string(head)
}

func readFile(path string) (*file, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	}
	text, err := files.LoadText(path, mostBytes)
	if err != nil {
		return nil, err
	}
	return parse(string(text))
}

// parser is a file, as far as it has been read.
type parser struct {
	file
	begun, ended bool
	comments     []string // that have no line under them yet
}

func parse(content string) (*file, error) {
	if strings.TrimSpace(content) == "" {
		return nil, errEmpty
	}
	var p parser
	texts := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), "\n")
	for i, text := range texts {
		switch err := p.read(words.Tidy(text)); {
		case errors.Is(err, errForeign):
			return nil, err
		case err != nil && i == len(texts)-1 && !p.ended && halfKey.MatchString(text):
			return nil, fmt.Errorf("has been cut short: it ends in the middle of line %d, with %s", i+1, words.Quote(text))
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	p.tail = p.comments
	switch {
	case !p.begun:
		return nil, errForeign
	case p.lesson == "" || p.student == "":
		return nil, errors.New(`needs a "lesson:" line with the title, and a "student:" line with the name`)
	case len(p.lines) == 0:
		return nil, errors.New(`has no line for any question, such as "1: 28"; it may have been cut short`)
	case !p.ended && slices.ContainsFunc(p.lines, func(l line) bool { return !l.isTyped() }):
		return nil, errors.New(`has been cut short: its last line, "end", is missing`)
	}
	return &p.file, nil
}

func (p *parser) read(text string) error {
	key, value, hasColon := strings.Cut(text, ":")
	key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
	switch {
	case text == "":
	case text[0] == '#':
		p.comments = append(p.comments, strings.ToValidUTF8(text, "?"))
	case !p.begun && key != versionKey:
		return errForeign
	case !utf8.ValidString(text):
		return errors.New("this is not UTF-8; save the file in that encoding")
	case !p.begun && value != version:
		return fmt.Errorf("version %s is unknown; this program reads version %s", words.Quote(value), version)
	case !p.begun:
		p.begun = true
	case p.ended || key == versionKey:
		return fmt.Errorf("%s comes after the end of the answers; a file holds one student's", words.Quote(text))
	case key == "end" && !hasColon:
		p.ended = true
	case key == "lesson":
		return p.name(&p.lesson, key, value)
	case key == "student":
		return p.name(&p.student, key, value)
	case hasColon && questionKey.MatchString(key):
		return p.answer(questionKey.FindStringSubmatch(key), value)
	default:
		return fmt.Errorf(`%s is not an answer such as "1: 28"; start a remark with #`, words.Quote(text))
	}
	return nil
}

func (p *parser) name(field *string, key, value string) error {
	if *field != "" {
		return fmt.Errorf("a second %s; a file holds one student's answers to one lesson", key)
	}
	*field = value
	p.head, p.comments = append(p.head, p.comments...), nil
	return nil
}

func (p *parser) answer(key []string, value string) error {
	number, _ := strconv.Atoi(key[1]) // It has at most six digits.
	answer, remark, hasRemark := strings.Cut(value, "#")
	if hasRemark {
		p.comments = append(p.comments, "#"+remark)
	}
	next := line{number, key[2], strings.TrimSpace(answer), p.comments}
	// Two lines with one number answer two editions of the question, if their fingerprints say so.
	if slices.ContainsFunc(p.lines, func(l line) bool {
		return l.number == number && (l.fingerprint == next.fingerprint || l.isTyped() || next.isTyped())
	}) {
		return fmt.Errorf("a second answer to question %d", number)
	}
	p.lines, p.comments = append(p.lines, next), nil
	return nil
}

func (f *file) bytes() []byte {
	var text []string
	text = append(text, f.head...)
	text = append(text, versionKey+": "+version, "lesson: "+f.lesson, "student: "+f.student, "")
	for _, l := range f.lines {
		key := strconv.Itoa(l.number)
		if !l.isTyped() {
			key += " [" + l.fingerprint + "]"
		}
		text = append(text, l.comments...)
		text = append(text, strings.TrimSpace(key+": "+l.answer))
	}
	return []byte(strings.Join(slices.Concat(text, f.tail, []string{"end", ""}), "\n"))
}

package lesson

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

const (
	version = "1"
	// mostText keeps the panel to a part of an 80×24 screen.
	mostText = 400
)

var (
	proseKeys = []string{"title", "step", "say", "ask", "hint", "why"}
	stepKeys  = []string{"step", "say", "ask", "hint", "why", "predict", "select", "view", "op", "stack"}
)

// entry is a "key: value" line with its indented continuations.
type entry struct {
	key, value string
	line       int // zero if the entry is missing
}

func (e entry) errorf(format string, args ...any) error {
	return fmt.Errorf("%d: %w", e.line, fmt.Errorf(format, args...))
}

func (e entry) prose() string { return words.Plain(strings.Join(strings.Fields(e.value), " ")) }

// block is the entries of the heading, or of one step.
type block []entry

func (b block) get(key string) entry {
	if i := slices.IndexFunc(b, func(e entry) bool { return e.key == key }); i >= 0 {
		return b[i]
	}
	return entry{}
}

// Parse reads a lesson and builds its steps. Tensor files lie relative to path,
// and every error starts with "path:line: ".
func Parse(path string, data []byte, limits limit.Limits) (*Lesson, error) {
	l, err := parse(path, data, limits)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return l, nil
}

func parse(path string, data []byte, limits limit.Limits) (*Lesson, error) {
	blocks, err := split(data)
	if err != nil {
		return nil, err
	}
	heading := blocks[0]
	for _, e := range heading {
		if e.key != "version" && e.key != "title" {
			return nil, e.errorf("%s comes before the first step, where only version and title belong", words.Quote(e.key))
		}
	}
	l := &Lesson{Name: path, Title: heading.get("title").prose()}
	if l.Title == "" || len(blocks) == 1 {
		return nil, heading[0].errorf(`a lesson needs a "title:" line, and then at least one "step:"`)
	}
	s := setup{path: path, limits: limits}
	for _, b := range blocks[1:] {
		step, err := s.step(b)
		if err != nil {
			return nil, err
		}
		l.Steps = append(l.Steps, step)
	}
	l.Remarks = s.remarks
	return l, nil
}

// split returns the heading, which starts with a known version, and then the steps.
func split(data []byte) ([]block, error) {
	const opening = `a lesson starts with "version: ` + version + `"`
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, entry{line: 1}.errorf("%w", err)
	}
	blocks := []block{nil}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		text, last := strings.TrimSpace(line), &blocks[len(blocks)-1]
		key, value, hasColon := strings.Cut(text, ":")
		e := entry{param.Word(strings.TrimSpace(key)), strings.TrimSpace(value), i + 1}
		switch {
		case !utf8.ValidString(line):
			return nil, e.errorf("this line is not UTF-8; save the file in that encoding")
		case text == "" || line[0] == '#':
		case len(*last) == 0 && e.key != "version":
			return nil, e.errorf(opening)
		case len(*last) == 0 && e.value != version:
			return nil, e.errorf("version %s is unknown; this program reads version %s", words.Quote(e.value), version)
		case len(*last) > 0 && !strings.HasPrefix(line, text):
			continued := &(*last)[len(*last)-1]
			continued.value = strings.TrimSpace(continued.value + "\n" + text)
		case !hasColon:
			return nil, e.errorf(`%s is not "key: value"; indent a line that continues the one above`, words.Quote(text))
		case e.key == "step":
			blocks = append(blocks, block{e})
		case last.get(e.key).line > 0:
			return nil, e.errorf("%s is already given on line %d", words.Quote(e.key), last.get(e.key).line)
		default:
			*last = append(*last, e)
		}
	}
	if len(blocks[0]) == 0 {
		return nil, entry{line: 1}.errorf(opening)
	}
	if v := blocks[0][0]; v.value != version {
		return nil, v.errorf("the line after the version is indented; only a continuation may be")
	}
	for _, e := range slices.Concat(blocks...) {
		if e.value == "" {
			return nil, e.errorf("%s needs a value", words.Quote(e.key))
		}
		if n := utf8.RuneCountInString(e.prose()); n > mostText && slices.Contains(proseKeys, e.key) {
			return nil, e.errorf("%s has %d characters, and may have %d; split the step", e.key, n, mostText)
		}
	}
	return blocks, nil
}

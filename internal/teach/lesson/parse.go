package lesson

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

const (
	mostText  = 400     // characters, which keep the panel to a part of an 80×24 screen
	mostBytes = 1 << 20 // of a file; large tensors have files of their own
)

var (
	// versions differ in their made-up numbers, and in what a bar means in a stack.
	versions  = []string{"1", "2"}
	proseKeys = []string{"title", "step", "say", "ask", "hint", "why"}
	stepKeys  = []string{"step", "say", "ask", "hint", "why", "predict", "select", "view", "op", "stack"}
)

// entry is a "key: value" line with its indented continuations.
type entry struct {
	key, value   string
	line         int      // zero if the entry is missing
	step         int      // that gives it, from 0
	alternatives []string // nil unless the value offers some
}

func (e entry) errorf(format string, args ...any) error {
	return fmt.Errorf("%d: %w", e.line, fmt.Errorf(format, args...))
}

func (e entry) prose() string { return words.Plain(words.Tidy(e.value)) }

// block is the entries of the heading, or of one step.
type block []entry

func (b block) get(key string) entry {
	if i := slices.IndexFunc(b, func(e entry) bool { return e.key == key }); i >= 0 {
		return b[i]
	}
	return entry{}
}

// first returns the entry of the first of some keys that has one.
func (b block) first(keys ...string) entry {
	for _, key := range keys {
		if e := b.get(key); e.line > 0 {
			return e
		}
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
	l.source = &source{path: path, limits: limits, version: heading[0].value}
	for _, b := range blocks[1:] {
		if err := l.source.follow(b); err != nil {
			return nil, err
		}
	}
	return l, l.build("")
}

// split returns the heading, which starts with a known version, and then the steps.
func split(data []byte) ([]block, error) {
	const opening = `a lesson starts with "version: 2"`
	data, err := files.ReadText(bytes.NewReader(data), mostBytes)
	if err != nil {
		return nil, entry{line: 1}.errorf("%w", err)
	}
	blocks := []block{nil}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		text, last := strings.TrimSpace(line), &blocks[len(blocks)-1]
		key, value, hasColon := strings.Cut(text, ":")
		e := entry{key: param.Word(key), value: strings.TrimSpace(value), line: i + 1}
		switch {
		case !utf8.ValidString(line):
			return nil, e.errorf("this line is not UTF-8; save the file in that encoding")
		case text == "" || line[0] == '#':
		case len(*last) == 0 && e.key != "version":
			return nil, e.errorf(opening)
		case len(*last) == 0 && !slices.Contains(versions, e.value):
			return nil, e.errorf("version %s is unknown; this program reads versions %s",
				words.Quote(e.value), strings.Join(versions, " and "))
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
	if v := blocks[0][0]; !slices.Contains(versions, v.value) {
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

package pairing

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
)

// A map has a line for each tensor:
//
//	TENSOR = VALUE  # a comment
//	"A NAME WITH SPACES" = -
const (
	nothing     = "-"
	namePattern = `"(?:[^"\\]|\\.)*"|[^\s"=#]+`
)

var (
	bareName = regexp.MustCompile(`^[^\s"=#]+$`)
	mapLine  = regexp.MustCompile(`^(` + namePattern + `)\s*=\s*(` + namePattern + `)\s*(?:#.*)?$`)
)

func spelled(name string) string {
	if name != nothing && bareName.MatchString(name) && words.Plain(name) == name {
		return name
	}
	return strconv.Quote(name)
}

// The widths of names for display. The model's have what a table of 80 columns leaves them.
const valueWidth, tensorWidth = 23, 32

func shortNames(g *graph.Graph) map[string]string {
	var names []string
	for _, v := range valuesOf(g) {
		names = append(names, v.Name)
	}
	return words.Shorten(names, valueWidth)
}

// wholeNames undoes a shortening.
func wholeNames(short map[string]string) map[string]string {
	whole := map[string]string{}
	for name, form := range short {
		whole[form] = name
	}
	return whole
}

// String lists the pairs, one a line, as Request.Map takes them back.
func (p *Pairing) String() string {
	var dumped []string
	for _, pair := range p.Pairs {
		dumped = append(dumped, pair.Tensor)
	}
	short := words.Shorten(dumped, tensorWidth)
	var rows [][3]string
	var widths [2]int
	for _, pair := range p.Pairs {
		row := [3]string{spelled(short[pair.Tensor]), nothing, pair.Doubt}
		if pair.Value != "" {
			row[1] = spelled(p.Short[pair.Value])
			row[2] = strings.Join(append([]string{"by " + string(pair.By)}, pair.Changes...), ", ")
			if pair.Doubt != "" {
				row[2] += "; doubtful: " + pair.Doubt
			}
		}
		for i := range widths {
			widths[i] = max(widths[i], len(row[i]))
		}
		rows = append(rows, row)
	}
	var b strings.Builder
	b.WriteString("# The dump's tensor = the model's, or - for none. --map FILE corrects any line.\n")
	for _, row := range rows {
		fmt.Fprintf(&b, "%-*s = %-*s  # %s\n", widths[0], row[0], widths[1], row[1], words.Plain(row[2]))
	}
	return b.String()
}

// corrections has the model's name for some of a dump's. It is empty for a tensor that is to be left out.
type corrections map[string]string

// entry is a correction, with where it stands in its file.
type entry struct{ where, tensor, value string }

func readMap(path string, tensors []*dump.Tensor, g *graph.Graph) (corrections, error) {
	if path == "" {
		return corrections{}, nil
	}
	const mostBytes = 16 << 20
	text, err := files.LoadText(path, mostBytes)
	if err != nil {
		return nil, files.Named(path, err)
	}
	c, err := parseMap(string(text), tensors, g)
	return c, files.Named(path, err)
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

func parseLines(text string) (entries []entry, err error) {
	for i, line := range lineEnd.Split(text, -1) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		where, names := fmt.Sprintf("line %d", i+1), mapLine.FindStringSubmatch(line)
		if names == nil {
			return nil, fmt.Errorf("%s is %s; it must be TENSOR = VALUE, or TENSOR = - to leave one out, "+
				"with quotes around a name that has spaces", where, words.Quote(line))
		}
		if names[2] == nothing {
			names[2] = ""
		}
		for j, name := range names[1:] {
			if !strings.HasPrefix(name, `"`) {
				continue
			}
			if names[1+j], err = strconv.Unquote(name); err != nil {
				return nil, fmt.Errorf("%s has a bad escape in %s; write a backslash twice", where, words.Plain(name))
			}
		}
		entries = append(entries, entry{where, names[1], names[2]})
	}
	return entries, nil
}

func parseMap(text string, tensors []*dump.Tensor, g *graph.Graph) (corrections, error) {
	entries, err := parseLines(text)
	if len(entries) == 0 {
		return nil, cmp.Or(err, errors.New("has no pair; write one a line, as TENSOR = VALUE"))
	}
	var dumped, values []string
	for _, t := range tensors {
		dumped = append(dumped, t.Name)
	}
	wholeTensors, wholeValues := wholeNames(words.Shorten(dumped, tensorWidth)), wholeNames(shortNames(g))
	for _, v := range valuesOf(g) {
		values = append(values, v.Name)
	}
	c, takenBy := corrections{}, map[string]string{}
	for _, e := range entries {
		e.tensor, e.value = cmp.Or(wholeTensors[e.tensor], e.tensor), cmp.Or(wholeValues[e.value], e.value)
		if !slices.Contains(dumped, e.tensor) {
			e.tensor = fileExtension.ReplaceAllString(e.tensor, "")
		}
		tensor, value := words.Quote(e.tensor), words.Quote(e.value)
		_, twice := c[e.tensor]
		switch isDumped := slices.Contains(dumped, e.tensor); {
		case !isDumped && slices.Contains(dumped, e.value) && slices.Contains(values, e.tensor):
			return nil, fmt.Errorf("%s: %s is the model's name; the dump's comes first", e.where, tensor)
		case !isDumped:
			return nil, fmt.Errorf("%s: the dump has no tensor %s; %s", e.where, tensor, suggest(e.tensor, dumped))
		case e.value != "" && !slices.Contains(values, e.value):
			return nil, fmt.Errorf("%s: the model has no tensor %s; %s", e.where, value, suggest(e.value, values))
		case twice:
			return nil, fmt.Errorf("%s: %s comes a second time; give each tensor once", e.where, tensor)
		case e.value != "" && takenBy[e.value] != "":
			return nil, fmt.Errorf("%s: %s is already paired with %s; leave one of them out", e.where, value, takenBy[e.value])
		}
		c[e.tensor], takenBy[e.value] = e.value, tensor
	}
	return c, nil
}

var fileExtension = regexp.MustCompile(`(?i)\.(npy|bin|raw)$`)

func suggest(name string, known []string) string { return words.Plain(words.Suggest(name, known)) }

package codegen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// command is a line for a POSIX shell, without the flags that are at their defaults.
func command(s *source) (string, error) {
	draft := catalog.Open(s.Case)
	dims, lead := draft.Dims(), s.tensors[0].Spec().DType
	// Lists are read as float64 and then take --dtype, which all operands share.
	_, err := param.Find(dims, "dtype")
	lists := err == nil && lead != ops.Int64 && (catalog.Is(catalog.Forward(s.Case), catalog.Convolution) ||
		!slices.ContainsFunc(s.tensors, func(t named) bool { return t.Spec().DType != lead }))

	words := []string{"opexplorer run " + draft.Operator.Name}
	flag := func(name, value string) {
		words = append(words, "--"+strings.ReplaceAll(name, "_", "-")+" "+shellQuote(value))
	}
	for _, t := range s.tensors {
		text, large := s.file(t)
		switch shape := t.Spec().Shape; {
		case large:
		case lists && len(shape) > 0:
			text = nested(shape, func(offset int) string { return number(t, offset) }, func(int) string { return "," })
		default:
			text = string(tensorio.AppendJSON(nil, t.AnyTensor))
		}
		flag(t.name, text)
	}
	isMask := draft.Operator.Role(s.tensors[0].name) == catalog.Mask // Its lists are read as uint8.
	if lists && (lead != ops.Float32 || isMask) {
		flag("dtype", lead.String())
	}
	for _, p := range dims {
		if draft.Operator.Describes(p.Name) != "" && !p.Switch && !p.Idle && p.Get() != "none" {
			flag(p.Name, p.Get())
		}
	}
	defaults := catalog.DefaultsFor(s.Case)
	for _, p := range draft.Params() {
		usual, err := param.Find(defaults.Params(), p.Name)
		required := p.Name == "window" || p.Name == catalog.Grad // A draft has one, but a command has no default.
		switch {
		case p.Idle || p.JSON() == nil || err == nil && usual.Get() == p.Get() && !required:
			continue
		case p.Switch:
			words = append(words, "--"+strings.ReplaceAll(p.Name, "_", "-")+"="+p.Get())
		default:
			flag(p.Name, p.Get())
		}
		if p.Name == "layout" || p.Name == "mode" || p.Name == "kind" { // It decides other defaults.
			if err := defaults.Set(p.Name, p.Get()); err != nil {
				return "", err
			}
		}
	}
	return s.filesNote("#") + continued(words) + "\n", nil
}

// continued joins words, and goes on after a backslash where a line is full.
func continued(words []string) string {
	const width = 72
	text, column := words[0], len(words[0])
	for _, word := range words[1:] {
		if column+len(word) > width {
			text, column = text+" \\\n ", 1
		}
		text, column = text+" "+word, column+1+len(word)
	}
	return text
}

var shellWord = regexp.MustCompile(`^[\w.,+-]+$`)

func shellQuote(text string) string {
	if shellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
)

// source is a lesson's file, from which any student's steps are built.
type source struct {
	path    string
	limits  limit.Limits
	version string
	scripts []script

	// built has the steps that have been built, by their number and their alternatives.
	built sync.Map
}

// script has every entry that bears on a step: its own, and those that it keeps from the steps before.
type script struct {
	own     block // the texts, select and view
	subject entry // the latest op or stack
	given   block // its tensors and settings
}

// follow adds a step. It starts afresh at an op or a stack, and otherwise changes what the last step had.
func (src *source) follow(b block) (err error) {
	var s script
	op, stack := b.get("op"), b.get("stack")
	switch {
	case op.line > 0 && stack.line > 0:
		return stack.errorf("a step shows an op or a stack, not both")
	case op.line > 0 || stack.line > 0:
		s.subject = b.first("op", "stack")
	case len(src.scripts) == 0:
		return b[0].errorf(`the first step needs an "op:" or a "stack:" line`)
	default:
		last := src.scripts[len(src.scripts)-1]
		s.subject, s.given = last.subject, slices.Clone(last.given)
	}
	for _, e := range b {
		e.step = len(src.scripts)
		if e.alternatives, err = src.alternatives(e, s.subject); err != nil {
			return err
		}
		switch {
		case e.line == s.subject.line:
			s.subject = e
		case slices.Contains(stepKeys, e.key):
			s.own = append(s.own, e)
		default:
			s.given = append(slices.DeleteFunc(s.given, func(old entry) bool { return old.key == e.key }), e)
		}
	}
	src.scripts = append(src.scripts, s)
	return nil
}

var startsWithInput = regexp.MustCompile(`^\d+( ?[xX×] ?\d+)*[\s,;]+\pL`)

// alternatives splits a value at its bars. A table of numbers has bars of its own, as a stack may between its layers.
func (src *source) alternatives(e, subject entry) ([]string, error) {
	parts := strings.Split(e.value, "|")
	if len(parts) == 1 || slices.Contains(proseKeys, e.key) {
		return nil, nil
	}
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	lacksInput := slices.ContainsFunc(parts, func(part string) bool { return !startsWithInput.MatchString(part) })
	switch {
	case e.key == "op" || e.key == "predict" || e.key == "view":
		return nil, e.errorf("%s takes no alternatives; a setting, a tensor, a stack and select do", e.key)
	case e.key == "stack" && lacksInput && src.version == "1" || src.isTable(e, subject):
		return nil, nil
	case e.key == "stack" && lacksInput:
		return nil, e.errorf(`each of a stack's alternatives starts with its input, as in "9x9 conv3 | 11x11 conv5"`)
	case slices.Contains(parts, ""):
		return nil, e.errorf("%s has a bar with no alternative on one side", words.Quote(e.key))
	}
	return parts, nil
}

// isTable reports whether an entry is one tensor, bars and all.
func (src *source) isTable(e, subject entry) bool {
	o, err := catalog.Lookup(subject.value)
	if err != nil || !slices.Contains(o.Tensors, e.key) && e.key != catalog.Upstream {
		return false
	}
	_, err = tensorio.LoadUnfilled(src.locate(e.value), catalog.Hint{Name: e.key}, src.limits)
	return err == nil
}

// choices lists the entries that have alternatives.
func (s script) choices() block {
	all := slices.Concat(block{s.subject}, s.given, s.own)
	return slices.DeleteFunc(all, func(e entry) bool { return e.alternatives == nil })
}

// choose returns the script with one of each entry's alternatives, and spells those.
func (s script) choose(which func(entry) int) (chosen script, spelled string) {
	var choices []string
	each := func(b block) block {
		b = slices.Clone(b)
		for i, e := range b {
			if e.alternatives != nil {
				b[i].value = e.alternatives[which(e)]
				choices = append(choices, e.key+": "+words.Tidy(b[i].value))
			}
		}
		return b
	}
	chosen = script{subject: each(block{s.subject})[0], given: each(s.given), own: each(s.own)}
	return chosen, strings.Join(choices, ", ")
}

// step builds a step with some of its alternatives, and with the made-up numbers of version 1.
func (src *source) step(i int, which func(entry) int) (*shown, error) {
	s, choices := src.scripts[i].choose(which)
	key := fmt.Sprint(i, s.subject.value, s.given, s.own.get("select"))
	build, _ := src.built.LoadOrStore(key, sync.OnceValues(func() (*shown, error) {
		step, err := (&builder{source: src, script: s}).show()
		if err != nil {
			return nil, withChoices(err, choices)
		}
		step.choices = choices
		return step, nil
	}))
	return build.(func() (*shown, error))()
}

func withChoices(err error, choices string) error {
	if choices == "" {
		return err
	}
	return fmt.Errorf("%w (with %s)", err, words.Plain(choices))
}

package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Failure is a property that does not hold, with its shrunk case.
type Failure struct {
	Property, Message string
	Number            int // of the case that first failed
	Shrinks           int
	Case              ops.Case // with Expect, and with Got unless there was no output
	// Earlier, if set, must run just before Case, which passes without it.
	Earlier *ops.Case
	Options fast.Options
	Kind    Kind
	Stderr  string // the end of a target's standard error, or where a Go kernel panicked
	When    string // as in "only when stride width > 1"; Verifier.Failures sets it
	// Diagnosis is of the case before it was shrunk, since a tiny case fits many
	// causes by chance. It is nil if there was no wrong output.
	Diagnosis *diagnose.Result
	// StaleCause says which tensors the kernel kept from the earlier case, if that is known.
	StaleCause string

	condition condition
	history   history
}

func (f *Failure) String() string {
	var settings []string
	for _, p := range catalog.Open(f.Case).Settings() {
		if !p.Idle {
			settings = append(settings, p.Name+"="+p.Get())
		}
	}
	text := fmt.Sprintf("%s fails on case %d: %s\n  shrunk in %s to %s %s",
		f.Property, f.Number, f.Message, words.Plural(f.Shrinks, "step"), catalog.Of(f.Case).Name,
		strings.Join(settings, " "))
	if f.When != "" {
		text += "\n  happens " + f.When
	}
	return text + f.Details()
}

// Details returns indented lines, each after a newline, on why the case fails.
func (f *Failure) Details() (text string) {
	for line := range strings.Lines(f.Stderr) {
		text += "\n  | " + strings.TrimRight(line, "\r\n")
	}
	if f.StaleCause != "" {
		text += "\n  cause:  " + f.StaleCause
	}
	if f.Diagnosis == nil {
		return text
	}
	text += "\n  " + f.Diagnosis.Verdict
	if f.Shrinks > 0 {
		text += " before shrinking"
	}
	text += ": " + f.Diagnosis.Summary
	for _, cause := range f.Diagnosis.Causes {
		text += fmt.Sprintf("\n  cause:  %s (%s)\n  fix:    %s", cause.Text, cause.ID, cause.Fix)
	}
	for _, causes := range f.Diagnosis.Alternatives {
		var texts []string
		for _, cause := range causes {
			texts = append(texts, fmt.Sprintf("%s (%s)", cause.Text, cause.ID))
		}
		text += "\n  or:     " + strings.Join(texts, " and ")
	}
	return text
}

// Save writes the case into a directory, which it makes if need be. An earlier
// case goes on the line before it.
func (f *Failure) Save(dir string, seed int64) (path string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path = filepath.Join(dir, fmt.Sprintf("%s-%d-%d.json", strings.ReplaceAll(f.Property, " ", "-"), seed, f.Number))
	lines := append(casefile.Encode(f.Case), '\n')
	if f.Earlier != nil {
		path += "l"
		lines = slices.Concat(casefile.Encode(*f.Earlier), []byte("\n"), lines)
	}
	if err := files.WriteBytes(path, lines); err != nil {
		return "", err
	}
	return path, nil
}

package lesson

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

// viewOf returns the view that an entry names, if that can draw the step.
func viewOf(e entry, step *Step) (string, error) {
	if e.line == 0 {
		return "", nil
	}
	suitable := append([]string{"field"}, field.Modes[:]...)
	if step.Case.Op != nil {
		subject, err := explain.Open(step.Case, explain.Terminal)
		if err != nil {
			return "", e.errorf("%w", err)
		}
		suitable = views.Names(subject)
	}
	name := param.Word(e.value)
	if !slices.Contains(suitable, name) {
		return "", e.errorf("the view %s cannot draw this step; choose from %s",
			words.Quote(e.value), strings.Join(suitable, ", "))
	}
	return name, nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
)

func (e *exporter) caseUse() caseUse {
	written := false
	use := e.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		if written {
			return errors.New("-o holds one figure, and an earlier case has filled it")
		}
		err := e.drawCase(ctx, entry.Case)
		written = err == nil
		return err
	})
	use.complete = true
	return use
}

func (e *exporter) drawCase(ctx context.Context, c ops.Case) error {
	if err := e.checkFlags(); err != nil {
		return err
	}
	s, err := explain.Open(c, figure.Notation)
	if err != nil {
		return err
	}
	var at []int
	if e.at != "" {
		if at, err = parseIndex(e.at, c); err != nil {
			return err
		}
		if _, err := s.Definition.Cell(at...); err != nil {
			return err
		}
	}
	if e.view == "" || e.view == "window" {
		return e.drawWindow(ctx, c, at)
	}
	view, err := e.chooseView(s)
	if err != nil {
		return err
	}
	source, err := view.Open(ctx, s)
	if err != nil {
		return err
	}
	if at != nil {
		cursor := source.Find(s.Logical(at))
		e.Cursor = &cursor
	}
	return e.save(ctx, source)
}

func (e *exporter) chooseView(s *explain.Subject) (views.View, error) {
	suitable := strings.Join(viewNames(s), ", ")
	i := slices.IndexFunc(views.All, func(v views.View) bool { return v.Name == e.view })
	if i < 0 {
		return views.View{}, fmt.Errorf("--view %s is unknown; this case can be drawn as: %s", words.Quote(e.view), suitable)
	}
	if err := views.All[i].Suits(s); err != nil {
		return views.View{}, fmt.Errorf("--view %s: %w; this case can be drawn as: %s", e.view, err, suitable)
	}
	return views.All[i], nil
}

// viewNames lists the views that suit a subject, or all if it is nil.
func viewNames(s *explain.Subject) (names []string) {
	for _, v := range views.All {
		if s == nil || v.Suits(s) == nil {
			names = append(names, v.Name)
		}
	}
	return names
}

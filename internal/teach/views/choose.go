package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// Names lists the views that suit a case, or all if it is nil.
func Names(s *explain.Subject) (names []string) {
	for _, v := range All {
		if s == nil || v.Suits(s) == nil {
			names = append(names, v.Name)
		}
	}
	return names
}

// Choose returns the view that --view names, if it suits a case.
func Choose(name string, s *explain.Subject) (View, error) {
	suitable := strings.Join(Names(s), ", ")
	i := slices.IndexFunc(All, func(v View) bool { return v.Name == name })
	if i < 0 {
		return View{}, fmt.Errorf("--view %s is unknown; this case can be drawn as: %s", words.Quote(name), suitable)
	}
	if err := All[i].Suits(s); err != nil {
		return View{}, fmt.Errorf("--view %s: %w; this case can be drawn as: %s", name, err, suitable)
	}
	return All[i], nil
}

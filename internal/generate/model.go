package generate

import (
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Model is the settings of a case that a kernel takes, for drawing more like it.
type Model []catalog.Setting

// strayOdds is how seldom a setting leaves its model and is drawn afresh. That
// widens the cases, and shows which settings the kernel really needs.
const strayOdds = 16

// ModelOf returns the settings of a valid case.
func ModelOf(c ops.Case) Model {
	return modelOf(catalog.Open(c).Settings(), func(p param.Param) bool { return !p.Follows })
}

// Defaults returns an operator's default choices, which most kernels take.
func Defaults(o *catalog.Operator) Model {
	return modelOf(o.Draft().Settings(), func(p param.Param) bool { return p.Choices != nil })
}

func modelOf(settings []param.Param, keep func(param.Param) bool) (m Model) {
	for _, p := range settings {
		if !p.Idle && keep(p) {
			m = append(m, catalog.Setting{Name: p.Name, Value: p.Get()})
		}
	}
	return m
}

// most returns nearly all of the settings, as an aim.
func (m Model) most(r *rand.Rand) (aim []*constraint) {
	for _, s := range m {
		if r.IntN(strayOdds) > 0 {
			aim = append(aim, &constraint{name: s.Name, values: []string{s.Value}})
		}
	}
	return aim
}

package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// aliveKey leads to the Network tab, which is the last, since the digits are taken.
const aliveKey = "esc"

// tabKey names the key of the tab at an index.
func (m *Model) tabKey(index int) string {
	if m.tabs[index] == m.aliveTab {
		return aliveKey + " "
	}
	return digit(index)
}

// openAlive shows a network in the Network tab, in place of any other. The view may be empty.
func (m *Model) openAlive(n *alive.Network, name string) error {
	v, err := view.NewAlive(m.ctx, m, n, cmp.Or(alive.View(name), alive.MapsView), m.config.Precision)
	if err != nil {
		return err
	}
	m.tabs = slices.DeleteFunc(m.tabs, func(t *tab) bool { return t == m.aliveTab })
	m.aliveTab = m.addTab(view.Kind{Name: "Network", New: func(view.Host) view.View { return v }})
	m.prompt, m.notice = nil, notice{words.Plain(strings.Join(n.Remarks, ". ")), caution}
	if len(n.Remarks) == 0 {
		m.notice = notice{}
	}
	m.openTab(m.aliveTab)
	return nil
}

// openBuiltin runs the built-in network on the sample picture.
func (m *Model) openBuiltin() {
	ctx, request := m.ctx, pairing.Request{Model: alive.Builtin, Fast: m.config.Fast}
	m.spawn(func() event {
		n, err := alive.Open(ctx, request)
		return func() {
			if err == nil {
				err = m.openAlive(n, "")
			}
			if err != nil {
				m.Refuse(err.Error())
			}
		}
	})
}

// OpenCaseAt implements view.AliveHost.
func (m *Model) OpenCaseAt(c ops.Case, offset int) {
	opening := change{options: m.config.Fast, notice: notice{text: words.Plain(c.Note) + "; " + aliveKey + " goes back"}}
	if t := m.tabOf(c); offset >= 0 {
		opening.placed = true
		opening.shown = func() { t.caseView.Select(min(offset, t.scene.Output.Spec.Shape.Len()-1)) }
	}
	m.openBy(c, opening)
}

// Tell implements view.AliveHost.
func (m *Model) Tell(text string) { m.notice = notice{text: words.Plain(text)} }

package app

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

func (m *Model) openNetwork(n *network.Network) {
	m.prompt, m.notice = nil, notice{}
	m.openTab(m.networkTab)
	m.tab.networkView.Open(n)
}

// readNetwork reads a file, or else takes source for a preset or a stack on one line.
func readNetwork(source string, limits limit.Limits) (*network.Network, error) {
	n, err := network.Parse(source)
	_, missing := os.Stat(source)
	if err != nil && (missing == nil || filepath.Ext(source) != "") {
		return network.Read(source, nil, limits)
	}
	return n, err
}

func (m *Model) askSaveStack() {
	t := m.networkTab
	n := t.networkView.Network()
	if n.Model != nil {
		m.Refuse("a model cannot be saved; open a layer with enter, and save that case")
		return
	}
	m.askPath("save the stack as", cmp.Or(t.path, "stack.json"), "", func(path string) {
		if !strings.EqualFold(filepath.Ext(path), ".json") {
			path += ".json"
		}
		t.path, path = path, expandHome(path)
		write := func() error { return field.WriteFile(path, n.Stack) }
		m.write("the stack as ", []string{path}, write, func() { t.networkView.Saved(n) })
	})
}

package app

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// completion is what the last tab found. It holds while the line is as that tab left it.
type completion struct {
	line, folder string
	names        []string
	chosen       int // −1 until a second tab steps through the names
}

// complete extends the path as far as its matches agree. Further tabs offer them in turn.
func (p *prompt) complete() {
	c := p.completion
	if c.line == p.Value() && len(c.names) > 1 {
		c.chosen = (c.chosen + 1) % len(c.names)
		p.SetValue(c.folder + c.names[c.chosen])
	} else {
		folder, start := filepath.Split(p.Value())
		if p.Value() == "~" {
			folder, start = "~/", ""
		}
		*c = completion{folder: folder, names: namesIn(expandHome(folder), start), chosen: -1}
		if c.names != nil {
			p.SetValue(folder + commonPrefix(c.names[0], c.names[len(c.names)-1]))
		}
	}
	p.CursorEnd()
	c.line, p.selected = p.Value(), false
}

// namesIn lists a folder's names that begin with start, in order, with a slash after each folder.
func namesIn(folder, start string) (names []string) {
	entries, _ := os.ReadDir(filepath.Clean(folder)) // One that cannot be read offers nothing.
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(folder + name); err == nil && info.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names
}

func commonPrefix(a, b string) string {
	for i, r := range a {
		if !strings.HasPrefix(b[i:], string(r)) {
			return a[:i]
		}
	}
	return a
}

// matches lists the last tab's names on a few lines, from the chosen one on if they do not all fit.
func (p *prompt) matches(t *theme.Theme, width int) []widget.Line {
	const most = 3
	c := p.completion
	if c == nil || c.line != p.Value() || len(c.names) < 2 {
		return nil
	}
	items := widget.Texts(t.Text, c.names...)
	if c.chosen >= 0 {
		items[c.chosen][0].Style = t.Selected
	}
	if lines := widget.Flow(width, 2, items...); len(lines) <= most {
		return lines
	}
	lines := widget.Flow(width, 2, items[max(c.chosen, 0):]...)
	return append(lines[:min(len(lines), most-1)], widget.Text(t.Muted, "%d names in all", len(items)))
}

// expandHome reads a leading ~/ as a shell does.
func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(path, "~/") {
		return path
	}
	return home + path[1:]
}

package app

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/view"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// startIn chooses the view of the first case, if one is named.
func (m *Model) startIn(name string) error {
	if name == "" || m.config.Network != nil || m.config.Alive != nil {
		return nil
	}
	operator, _ := catalog.Lookup(m.tab.kind.Ops[0])
	first := operator.Example()
	if len(m.config.Cases) > 0 {
		first = m.config.Cases[0]
	}
	subject, err := explain.Open(first, explain.Terminal)
	if err == nil && name != view.Window {
		_, err = views.Choose(name, subject)
	}
	m.tab.caseView.Choose(name)
	return err
}

// viewBar is where the names of a case's views were last drawn.
type viewBar map[string]image.Rectangle

// drawViews names the views of the case on one line: all of them, or else those from the one in sight on.
func (m *Model) drawViews(c canvas.Canvas) {
	t := m.theme
	suited, current := m.tab.caseView.Suited()
	if len(suited) < 2 {
		return
	}
	var names []widget.Line
	for i, v := range suited {
		name := widget.Text(t.Muted, "%s", v.Name)
		if i == current {
			name = widget.Text(t.Selected, "[%s]", v.Name)
		}
		names = append(names, name.Add(t.Text, " "))
	}
	x, first := c.Write(0, 0, " V ", t.Key), 0
	for first < current && len(widget.Flow(c.Width()-x-1, 0, names[first:current+1]...)) > 1 {
		first++
	}
	for i := first; i < len(names) && x < c.Width(); i++ {
		end := names[i].Draw(c, x, 0)
		m.pointer.views[suited[i].Name] = image.Rect(x, 0, end, 1).Add(c.Bounds().Min).Intersect(c.Bounds())
		x = end
	}
}

// at returns the name at a point of the screen, or "".
func (b viewBar) at(point image.Point) string {
	for name, place := range b {
		if point.In(place) {
			return name
		}
	}
	return ""
}

// viewItems offers the views of the case on screen to the palette.
func (m *Model) viewItems() (items []item) {
	if m.tab.scene == nil {
		return nil
	}
	suited, _ := m.tab.caseView.Suited()
	for _, v := range suited {
		choose := func() { m.tab.caseView.Choose(v.Name) }
		items = append(items, item{kind: "view", name: v.Name, about: v.Summary, key: "V", do: choose})
	}
	if len(items) < 2 {
		return nil
	}
	return items
}

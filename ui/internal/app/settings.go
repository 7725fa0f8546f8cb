package app

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// hotkeys lists the settings that come first, each with the letter of its name
// that steps it up. The capital steps it down.
var hotkeys = []struct{ name, letter string }{
	{"grad", "r"}, {"mode", "m"}, {"size", "z"}, {"shape", "s"}, {"kernel_size", "n"}, {"window", "n"},
	{"stride", "s"}, {"padding", "p"}, {"dilation", "d"}, {"pad_mode", "m"},
	{"operands", "o"}, {"a_shape", "a"}, {"b_shape", "b"}, {"c_shape", "c"}, {"d_shape", "d"},
	{"channels", "c"}, {"filters", "f"}, {"multiplier", "i"}, {"groups", "g"}, {"dtype", "t"},
	{"rounding", "r"}, {"batch", "b"}, {"layout", "y"}, {"activation", "a"},
	{"kind", "n"}, {"interpolation", "i"}, {"coordinates", "c"}, {"axis", "a"}, {"axes", "a"},
	{"order", "o"}, {"to", "o"}, {"step", "p"}, {"repeats", "r"},
}

// hotkey returns a setting's place in the order, and its letter if it has one.
func hotkey(name string) (place int, letter string) {
	for i, h := range hotkeys {
		if h.name == name {
			return i, h.letter
		}
	}
	return len(hotkeys), ""
}

// settings is the panel of a case's parameters and dimensions.
type settings struct {
	params  []param.Param
	chosen  int
	focused bool
	places  []image.Point // the column and line of each, as last laid out
	// bounds and chips are where the panel and each setting were last drawn.
	bounds image.Rectangle
	chips  []image.Rectangle
}

func (s *settings) show(params []param.Param) {
	name := "stride"
	if s.params != nil {
		name = s.params[s.chosen].Name
	}
	s.params, s.places, s.chips = slices.Clone(params), nil, nil
	slices.SortStableFunc(s.params, func(a, b param.Param) int {
		placeA, _ := hotkey(a.Name)
		placeB, _ := hotkey(b.Name)
		return placeA - placeB
	})
	s.choose(name)
}

// letter returns a setting's hotkey, unless one before it has the same.
func (s *settings) letter(i int) string {
	_, letter := hotkey(s.params[i].Name)
	for _, p := range s.params[:i] {
		if _, taken := hotkey(p.Name); taken == letter {
			return ""
		}
	}
	return letter
}

func (s *settings) choose(name string) { s.chosen = max(slices.Index(param.Names(s.params), name), 0) }

// move chooses the neighbour in reading order, or the nearest on another line.
func (s *settings) move(dx, dy int) {
	if dy == 0 || s.places == nil {
		s.chosen = keys.Around(s.chosen, dx+dy, len(s.params))
		return
	}
	from := s.places[s.chosen]
	for i, place := range s.places {
		if place.Y == from.Y+dy && place.X <= from.X+4 {
			s.chosen = i
		}
	}
}

// stepSetting chooses a setting, and steps it up (+1) or down (−1).
func (m *Model) stepSetting(i, direction int) {
	m.tab.settings.chosen = i
	m.Apply(scene.Step(m.tab.settings.params[i].Name, direction))
}

// askSetting chooses a setting, and asks for its value.
func (m *Model) askSetting(i int) {
	m.tab.settings.chosen = i
	p := m.tab.settings.params[i]
	m.Ask(p.Name, p.Get(), "", func(text string) { m.Apply(scene.Set(p.Name, text)) })
}

func (m *Model) settingKeys() (bindings keys.Table) {
	s := &m.tab.settings
	ask := func() { m.askSetting(s.chosen) }
	change := keys.Pair("-", "+", "change", "chosen setting down, up", func(step int) { m.stepSetting(s.chosen, step) })
	if s.focused {
		bindings = append(bindings, keys.Arrows("choose", "choose a setting", s.move),
			keys.Action("type", "type the chosen setting", ask, "enter", "e"),
			keys.Action("", "back to the grids", func() { s.focused = false }, "esc"))
	} else {
		change.Short = ""
	}
	bindings = append(bindings, change, keys.Action("", "type the chosen setting", ask, "="))
	for i, p := range s.params {
		if letter := s.letter(i); letter != "" {
			bindings = append(bindings, keys.Stepper(letter, p.Name, func(step int) { m.stepSetting(i, step) }))
		}
	}
	return bindings
}

// chip writes one setting, its name padded to a width and its hotkey underlined.
func (s *settings) chip(t *theme.Theme, i, nameWidth int) widget.Line {
	p, mark := s.params[i], " "
	name, key, value := t.Muted, t.Key, t.Strong
	if i == s.chosen {
		mark, value = "▸", t.Focus
		if s.focused {
			name, key, value = t.Selected, t.Selected, t.Selected
		}
	}
	key.Underline = true
	before, after := p.Name, ""
	letter := s.letter(i)
	if letter != "" {
		before, after, _ = strings.Cut(p.Name, letter)
	}
	text := p.Get()
	if longest := 40; len(text) > longest {
		text = text[:longest] + "…"
	}
	return widget.Line{
		{Text: mark, Style: value}, {Text: before, Style: name}, {Text: letter, Style: key},
		{Text: after + strings.Repeat(" ", max(nameWidth-len(p.Name), 0)+1), Style: name},
		{Text: text, Style: value},
	}
}

// drawChip draws the next setting, and records where for the mouse.
func (s *settings) drawChip(c canvas.Canvas, chip widget.Line, x, y int) {
	s.chips = append(s.chips, image.Rect(x, y, chip.Draw(c, x, y), y+1).Add(c.Bounds().Min).Intersect(c.Bounds()))
}

// drawStrip runs the settings across the top of c, and returns the free part of their lower edge
// and the rest of c. Without the focus they take two lines, which hold the chosen one.
func (s *settings) drawStrip(c canvas.Canvas, t *theme.Theme, panel widget.Panel) (edge, rest canvas.Canvas) {
	chips, at := make([]widget.Line, len(s.params)), image.Point{}
	s.places = nil
	for i := range chips {
		chips[i] = s.chip(t, i, 0)
		if at.X > 0 && at.X+chips[i].Width() > c.Width()-2 {
			at = image.Pt(0, at.Y+1)
		}
		s.places = append(s.places, at)
		at.X += chips[i].Width() + 1
	}
	lines := min(at.Y+1, max(c.Height()/9, 1))
	if s.focused {
		lines = min(at.Y+1, max(c.Height()-2, 1))
	}
	first, hidden := max(s.places[s.chosen].Y+1-lines, 0), 0
	for _, place := range s.places {
		if place.Y < first || place.Y >= first+lines {
			hidden++
		}
	}
	underlined := t.Key
	underlined.Underline = true
	hint := widget.Text(underlined, "letter").Add(t.Muted, " steps up, ").Add(t.Key, "capital").Add(t.Muted, " down")
	if panel.Corner == nil {
		panel.Corner = hint
	} else if both := append(hint.Add(t.Text, "  "), panel.Corner...); len(panel.Title)+both.Width()+6 <= c.Width() {
		panel.Corner = both
	}
	if hidden > 0 {
		panel.Foot = widget.Text(t.Key, "shift+tab").Add(t.Muted, " %d more", hidden)
	}
	box, rest := c.SplitY(lines + 2)
	inside := panel.Draw(box, t)
	s.bounds, s.chips = box.Bounds(), nil
	for i, place := range s.places {
		s.drawChip(inside, chips[i], place.X, place.Y-first)
	}
	return box.Sub(1, lines+1, box.Width()-panel.Foot.Width()-4, 1), rest
}

// drawSidebar lists the settings down the left of c, and returns the rest of c.
func (s *settings) drawSidebar(c canvas.Canvas, t *theme.Theme, panel widget.Panel) canvas.Canvas {
	const width = 38
	box, rest := c.SplitX(width)
	inside, nameWidth := panel.Draw(box, t), 0
	for _, p := range s.params {
		nameWidth = max(nameWidth, len(p.Name)+1)
	}
	first := max(s.chosen+1-inside.Height(), 0)
	s.bounds, s.places, s.chips = box.Bounds(), nil, nil
	for i := range s.params {
		s.places = append(s.places, image.Pt(0, i))
		s.drawChip(inside, s.chip(t, i, nameWidth), 0, i-first)
	}
	p := s.params[s.chosen]
	notes := []widget.Line{nil, widget.Text(t.Focus, "%s", p.Name), widget.Text(t.Text, "%s", p.Help)}
	if len(p.Choices) > 0 {
		notes = append(notes, widget.Text(t.Muted, "%s", strings.Join(p.Choices, ", ")))
	}
	notes = append(notes, nil, widget.Text(t.Muted, "An underlined letter steps its setting up, and the capital down. ").
		Add(t.Key, "=").Add(t.Muted, " types a value."))
	widget.DrawLines(inside, 1, len(s.params), widget.Wrap(inside.Width()-2, notes...))
	return rest
}

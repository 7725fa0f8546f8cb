package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// paneKeys act on what only a tab's own panes show.
var paneKeys = []string{"*", "X", "W", "x", ";", "{"}

// Keys implements View.
func (s *Switcher) Keys() keys.Table {
	bindings := s.CaseView.Keys()
	if !s.inWindow() {
		bindings = s.viewKeys(bindings)
	}
	if suited, current := s.Suited(); len(suited) > 1 {
		next := suited[keys.Around(current, 1, len(suited))].Name
		bindings = slices.Insert(bindings, 1, s.chooseKey(next, "next view: "+next, next, "V"))
	}
	switch {
	case s.view().Name == views.Wiring.Name:
		bindings = append(bindings, s.chooseKey("", "back to the window view", Window, "#"))
	case views.Wiring.Suits(s.scene.Subject) == nil:
		bindings = append(bindings, s.chooseKey("", "map of the channels", views.Wiring.Name, "#"))
	}
	turn := s.turnKey()
	if len(turn) > 0 && !s.inWindow() && !s.backward {
		turn[0].Short = "" // A narrow footer would lose the key that plays.
	}
	return append(bindings, turn...)
}

func (s *Switcher) chooseKey(short, help, name, key string) keys.Binding {
	return keys.Action(short, help, func() { s.Choose(name) }, key)
}

// displayKeys returns the keys that move the display's cursor.
func (s *Switcher) displayKeys() keys.Table {
	bindings := s.display.Keys()
	if source, ok := s.source.(views.Shifter); ok {
		along := func(axis views.Axis) func(int) {
			return func(step int) { s.display.MoveTo(source.Shift(s.display.Cursor(), axis, step)) }
		}
		filter := "" // The footer has little room, and a single filter leaves the keys nothing to do.
		if s.scene.Geometry.Filters > 1 {
			filter = "filter"
		}
		bindings = append(bindings, keys.Pair("[", "]", filter, "output channel", along(views.OutputChannel)),
			keys.Pair("{", "}", "", "input channel", along(views.InputChannel)),
			keys.Pair("<", ">", "", "slice, then image", along(views.SliceThenImage)))
	}
	for i, b := range bindings {
		bindings[i].Do = func(key string) { s.follow(func() { b.Do(key) }) }
	}
	return bindings
}

// viewKeys returns those of the display, and those of the panes that it leaves free.
func (s *Switcher) viewKeys(panes keys.Table) keys.Table {
	bindings := keys.Table{keys.Arrows("", "", func(int, int) {})} // They wait for the view.
	if s.ready() {
		bindings = s.displayKeys()
	}
	bindings = append(bindings,
		keys.Action("edit", "type (or enter); paste", s.typeCell, "e", "enter").Named("type a value into the cell"))
	if s.chosen {
		bindings = append(bindings, s.chooseKey("", "back to the window view", Window, "esc"))
	}
	for _, b := range panes {
		do := b.Do
		switch {
		case slices.Contains(paneKeys, b.Keys[0]):
			b.Short, b.Do = "", func(key string) {
				s.Choose(Window)
				do(key)
			}
		case b.Keys[0] == "[" || b.Keys[0] == "<":
			b.Do = func(key string) {
				do(key)
				s.Select(s.Selected())
			}
		}
		if !slices.ContainsFunc(bindings, func(taken keys.Binding) bool { return taken.Keys[0] == b.Keys[0] }) {
			bindings = append(bindings, b)
		}
	}
	return bindings
}

// element returns the tensor of the case that the cursor is on, or nil.
func (s *Switcher) element() (*scene.Tensor, []int) {
	if !s.current() {
		return nil, nil
	}
	name, index := s.source.Element(s.display.Cursor())
	return s.scene.Tensors[name], index
}

func (s *Switcher) typeCell() {
	if t, index := s.element(); t != nil && index != nil {
		askCell(s.host, t, index)
		return
	}
	s.host.Refuse(fmt.Sprintf("this cell follows from the others; tab goes to a cell of the %s", s.scene.Given[0].Name))
}

// Target implements CaseView.
func (s *Switcher) Target() (name string, index []int) {
	if s.inWindow() {
		return s.CaseView.Target()
	}
	if t, index := s.element(); t != nil {
		return t.Name, index
	}
	return s.scene.Given[0].Name, nil
}

// route sends an action to the panes or to the display, whichever is in sight.
func (s *Switcher) route(panes, display func()) {
	if s.inWindow() {
		panes()
	} else if s.ready() {
		s.follow(display)
	}
}

// Play implements CaseView.
func (s *Switcher) Play(step int) {
	s.route(func() { s.CaseView.Play(step) }, func() { s.display.Play(step) })
}

// NextPane implements CaseView.
func (s *Switcher) NextPane(step int) (moved bool) {
	s.route(func() { moved = s.CaseView.NextPane(step) }, func() { moved = s.display.NextGrid(step) })
	return moved
}

// EnterPanes implements CaseView.
func (s *Switcher) EnterPanes(step int) {
	s.route(func() { s.CaseView.EnterPanes(step) }, func() { s.display.EnterGrids(step) })
}

// Click implements View.
func (s *Switcher) Click(at image.Point) {
	s.route(func() { s.CaseView.Click(at) }, func() { s.display.Click(at) })
}

// Drag implements View.
func (s *Switcher) Drag(at image.Point) {
	s.route(func() { s.CaseView.Drag(at) }, func() { s.display.Click(at) })
}

// Wheel implements View.
func (s *Switcher) Wheel(at, turn image.Point) {
	s.route(func() { s.CaseView.Wheel(at, turn) }, func() { s.display.Wheel(at, turn) })
}

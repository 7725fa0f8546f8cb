package app

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// pointer is where the last frame put things, and the state of the mouse.
type pointer struct {
	tabEnds  []int // the column after each tab's name
	views    viewBar
	body     image.Rectangle
	dragging *tab // whose view has had a click, and no release or key since
}

var wheelTurns = map[tea.MouseButton]image.Point{
	tea.MouseWheelUp: {Y: -1}, tea.MouseWheelDown: {Y: 1}, tea.MouseWheelLeft: {X: -1}, tea.MouseWheelRight: {X: 1},
}

// point hands a mouse event to whatever lies under it. A prompt or a question keeps the mouse out.
func (m *Model) point(msg tea.MouseMsg) {
	if m.prompt != nil || m.question != nil || m.tooSmall() {
		return
	}
	mouse := msg.Mouse()
	at := image.Pt(mouse.X, mouse.Y)
	switch msg.(type) {
	case tea.MouseClickMsg:
		m.notice, m.pointer.dragging = notice{}, nil
		m.click(at, mouse.Button)
	case tea.MouseMotionMsg:
		if m.onView(at) && m.pointer.dragging == m.tab {
			m.tab.view.Drag(at)
		}
	case tea.MouseReleaseMsg:
		m.pointer.dragging = nil
	case tea.MouseWheelMsg:
		turn := wheelTurns[mouse.Button]
		if mouse.Mod.Contains(tea.ModShift) {
			turn = image.Pt(turn.Y, turn.X)
		}
		m.wheel(at, turn)
	}
}

// onView reports whether a point is on a view that is ready for the mouse.
func (m *Model) onView(at image.Point) bool {
	return at.In(m.pointer.body) && !at.In(m.tab.settings.bounds) && !m.tab.waiting()
}

func (m *Model) click(at image.Point, button tea.MouseButton) {
	switch s := &m.tab.settings; {
	case m.palette != nil:
		m.clickPalette(at)
	case m.chooser != nil: // It hides whatever the click would reach.
	case m.help != nil:
		m.help = nil
	case m.course.hasScreen():
		m.pointAtStep(at, image.Point{}, true)
	case at.Y == 0:
		if i := slices.IndexFunc(m.pointer.tabEnds, func(end int) bool { return at.X < end }); i >= 0 {
			m.openTab(m.tabs[i])
		}
	case m.pointer.views.at(at) != "":
		m.tab.caseView.Choose(m.pointer.views.at(at))
	case at.In(s.bounds):
		// The first click chooses a setting, and the next ones step it.
		switch i := slices.IndexFunc(s.chips, at.In); {
		case i >= 0 && button == tea.MouseRight:
			m.stepSetting(i, -1)
		case i == s.chosen && s.focused:
			m.stepSetting(i, 1)
		case i >= 0:
			s.chosen = i
		}
		s.focused = true
	case m.onView(at) && button == tea.MouseLeft:
		s.focused, m.pointer.dragging = false, m.tab
		m.tab.view.Click(at)
	}
}

func (m *Model) wheel(at, turn image.Point) {
	switch s := &m.tab.settings; {
	case m.palette != nil:
		m.movePalette(turn.Y)
	case m.chooser != nil:
		m.chooser.pager.Scroll(turn.Y)
	case m.help != nil:
		m.help.Scroll(turn.Y)
	case m.course.hasScreen():
		m.pointAtStep(at, turn, false)
	case at.In(s.bounds):
		s.focused = true
		s.move(turn.X+turn.Y, 0)
	case m.onView(at):
		s.focused = false
		m.tab.view.Wheel(at, turn)
	}
}

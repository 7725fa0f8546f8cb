package view

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// turning is what a Switcher keeps of the direction that is out of sight. A tab's own panes know only
// forward cases, so the generic ones stand in for them while the case is a gradient.
type turning struct {
	backward    bool
	otherPanes  CaseView // nil until the first gradient
	forwardView string

	turned bool  // the backward view has yet to place its cursor
	origin []int // the cell that the cursor was on when the key was pressed, or nil
}

// face changes the panes and the view if a scene runs the other way than the last.
func (s *Switcher) face(sc *scene.Scene) {
	chosen, backward := s.chosen && s.scene == nil, sc.Operator.Is(catalog.Backward)
	if backward == s.backward {
		return
	}
	if s.otherPanes == nil {
		s.otherPanes = Generic().New(s.host).(CaseView)
	}
	s.CaseView, s.otherPanes = s.otherPanes, s.CaseView
	s.backward, s.turned = backward, backward && sc.Case.Got == nil
	switch {
	case chosen:
	case !backward:
		s.wanted = s.forwardView
	case sc.Case.Got != nil: // Only the panes show where somebody's gradient differs.
		s.forwardView, s.wanted = s.wanted, Window
	default:
		s.forwardView, s.wanted = s.wanted, views.Backward.Name
	}
}

// startOfGradient returns the cursor on the cell that was selected in the forward case, if one was.
func (s *Switcher) startOfGradient(source views.Source) diagram.Cursor {
	origin, shape := s.origin, s.scene.Output.Shape
	s.origin = nil
	if origin == nil || !slices.EqualFunc(origin, shape, func(i, length int) bool { return i < length }) {
		return source.Start()
	}
	return source.Find(origin)
}

// turnKey returns the key that turns the case round, if it has a gradient.
func (s *Switcher) turnKey() keys.Table {
	switch {
	case s.backward:
		forward := func() { s.host.Apply(scene.Forward) }
		return keys.Table{keys.Action("forward", "back to the forward case", forward, "ctrl+g")}
	case s.scene.Operator.Gradient() != nil:
		return keys.Table{keys.Action("gradient", "gradient of the tensor under the cursor", s.turnBackward, "ctrl+g")}
	}
	return nil
}

// turnBackward takes the tensor under the cursor, or if that has no gradient, the first that has.
func (s *Switcher) turnBackward() {
	panes, ok := s.CaseView.(interface{ onOutput() bool })
	onOutput := s.inWindow() && ok && panes.onOutput()
	name, index := "", []int(nil)
	if !onOutput {
		name, index = s.Target()
	}
	if t := s.scene.Tensors[name]; t == nil || t.Role == catalog.Mask {
		name, index = "", nil
	}
	s.origin = index
	s.host.Apply(scene.Backward(name))
}

func (b *board) onOutput() bool { return b.focus == &b.output }

// outputNames returns the title of the output's pane, and its symbol in a sum.
func (b *board) outputNames() (title, symbol string) {
	if b.scene.Operator.Is(catalog.Backward) {
		return b.scene.ResultName(), b.scene.ResultName()
	}
	return "Output", "y"
}

package view

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/display"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Window names the view that a tab's own panes stand for.
const Window = "window"

// Switcher shows a case in a tab's own panes, or in any other of views.All.
// The panes keep the selected output, whichever is in sight.
type Switcher struct {
	CaseView
	host  Host
	scene *scene.Scene

	suited []views.View // the window first
	wanted string       // the user's choice; a case that it does not suit shows in the window

	display display.Display
	shown   opening      // what the display holds
	source  views.Source // nil while it holds nothing, or err says why
	err     error
	asked   opening
	cancel  context.CancelFunc

	turning
}

// opening is a case in a view.
type opening struct {
	subject *explain.Subject
	name    string
}

// NewSwitcher adds the other views to a tab's own panes.
func NewSwitcher(host Host, panes CaseView) *Switcher {
	return &Switcher{CaseView: panes, host: host, display: display.Display{Theme: host.Theme()}, cancel: func() {}}
}

// Suited lists the views that can draw the case, and gives the place of the one in sight.
func (s *Switcher) Suited() (suited []views.View, current int) {
	return s.suited, max(slices.IndexFunc(s.suited, func(v views.View) bool { return v.Name == s.wanted }), 0)
}

func (s *Switcher) view() views.View {
	suited, current := s.Suited()
	return suited[current]
}

// inWindow reports whether the tab's own panes are in sight.
func (s *Switcher) inWindow() bool { return s.view().Name == Window }

// ready reports whether the display holds the view in sight, be it of the case before an edit.
func (s *Switcher) ready() bool { return s.source != nil && s.shown.name == s.view().Name }

// Choose shows a view, now or as soon as there is a case that it suits.
func (s *Switcher) Choose(name string) {
	s.wanted, s.chosen = name, s.scene == nil && name != ""
	if s.scene != nil {
		s.open()
	}
}

// Show implements CaseView.
func (s *Switcher) Show(sc *scene.Scene) {
	s.face(sc)
	s.CaseView.Show(sc)
	s.scene, s.suited = sc, []views.View{{Name: Window, Summary: "the usual panes"}}
	for _, v := range views.All {
		if v.Name == Window {
			s.suited[0] = v
		} else if v.Suits(sc.Subject) == nil {
			s.suited = append(s.suited, v)
		}
	}
	s.display.Restyle()
	s.open()
}

// open starts to make the source that should be in sight, and drops any other that is on its way.
func (s *Switcher) open() {
	v := s.view()
	wanted := opening{s.scene.Subject, v.Name}
	if wanted == s.asked {
		return
	}
	s.cancel()
	s.asked, s.err = wanted, nil
	if s.inWindow() {
		s.source, s.shown = nil, opening{}
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.host.Compute(func(limit.Limits) func() {
		source, err := v.Open(ctx, wanted.subject)
		return func() {
			if ctx.Err() == nil {
				s.opened(wanted, source, err)
			}
		}
	})
}

// opened shows a source. After an edit the cursor stays; in another view it goes to the selected output.
func (s *Switcher) opened(o opening, source views.Source, err error) {
	if err != nil {
		s.source, s.err = nil, err
		return
	}
	at := source.Find(s.selection())
	if s.ready() {
		at = s.display.Cursor()
	}
	if s.turned && o.name == views.Backward.Name {
		at, s.turned = s.startOfGradient(source), false
	}
	s.shown, s.source = o, source
	s.display.Show(source, at)
	s.follow()
}

// selection returns the logical index of the selected output.
func (s *Switcher) selection() []int {
	return s.scene.Logical(s.scene.Output.Spec.Shape.Index(s.CaseView.Selected()))
}

// follow selects the output that the cursor is on, if it is on one.
func (s *Switcher) follow() {
	if !s.ready() || s.shown.subject != s.scene.Subject {
		return
	}
	if name, index := s.source.Element(s.display.Cursor()); name == "output" {
		s.CaseView.Select(s.scene.Output.Offset(index...))
	}
}

// Select implements CaseView.
func (s *Switcher) Select(offset int) {
	s.CaseView.Select(offset)
	if s.ready() && s.shown.subject == s.scene.Subject {
		s.display.MoveTo(s.source.Find(s.selection()))
	}
}

// ShowWorst implements CaseView.
func (s *Switcher) ShowWorst() {
	s.CaseView.ShowWorst()
	s.Select(s.CaseView.Selected())
}

// Draw implements View.
func (s *Switcher) Draw(c canvas.Canvas, focused bool) {
	t := s.host.Theme()
	switch {
	case s.inWindow():
		s.CaseView.Draw(c, focused)
	case s.err != nil:
		widget.DrawLines(c, 1, 1, widget.Wrap(c.Width()-2, widget.Text(t.Bad, "✗ %s", words.Plain(s.err.Error()))))
	case !s.ready():
		c.Write(1, 1, "computing…", t.Warning)
	default:
		s.display.Draw(c, focused)
	}
}

// Introduction implements View.
func (s *Switcher) Introduction() string {
	if s.inWindow() {
		return s.CaseView.Introduction()
	}
	return s.view().Guide
}

// Keys implements View.
func (s *Switcher) Keys() keys.Table {
	var bindings keys.Table
	switch {
	case s.inWindow():
		bindings = s.CaseView.Keys()
	case s.ready():
		bindings = s.displayKeys()
	}
	if !s.inWindow() {
		bindings = append(bindings, keys.Action("", "back to the window view", func() { s.Choose(Window) }, "esc"))
	}
	if suited, current := s.Suited(); len(suited) > 1 {
		next := suited[keys.Around(current, 1, len(suited))].Name
		step := keys.Action(next, "next view: "+next, func() { s.Choose(next) }, "V")
		bindings = slices.Insert(bindings, min(len(bindings), 1), step)
	}
	return append(bindings, s.turnKey()...)
}

func (s *Switcher) displayKeys() keys.Table {
	rank := len(s.scene.Output.Shape)
	channel, batch := rank-3, 0
	if s.scene.Deep != nil {
		channel = 1
	}
	bindings := append(s.display.Keys(),
		keys.Action("edit", "type (or enter); paste", s.typeCell, "e", "enter").Named("type a value into the cell"))
	if source, ok := s.source.(views.Shifter); ok {
		along := func(axis views.Axis) func(int) {
			return func(step int) { s.display.MoveTo(source.Shift(s.display.Cursor(), axis, step)) }
		}
		bindings = append(bindings, keys.Pair("[", "]", "filter", "output channel", along(views.OutputChannel)),
			keys.Pair("{", "}", "channel", "input channel", along(views.InputChannel)),
			keys.Pair("<", ">", "", "slice, then image", along(views.SliceThenImage)))
	} else {
		bindings = append(bindings, keys.Pair("[", "]", "", "output channel", func(step int) { s.stepAxis(channel, step) }),
			keys.Pair("<", ">", "", "image of the batch", func(step int) { s.stepAxis(batch, step) }))
	}
	for i, b := range bindings {
		bindings[i].Do = func(key string) {
			b.Do(key)
			s.follow()
		}
	}
	return bindings
}

// stepAxis moves the selected output along an axis, and wraps around.
func (s *Switcher) stepAxis(axis, step int) {
	if at := s.selection(); axis >= 0 && axis < len(at) {
		at[axis] = keys.Around(at[axis], step, s.scene.Output.Shape[axis])
		s.Select(s.scene.Output.Offset(at...))
	}
}

// element returns the tensor of the case that the cursor is on, or nil.
func (s *Switcher) element() (*scene.Tensor, []int) {
	if !s.ready() || s.shown.subject != s.scene.Subject {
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
		display()
		s.follow()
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

// Picture implements Pictured. It opens the view again, since a figure has a notation of its own.
func (s *Switcher) Picture() (Picture, error) {
	v, c, output := s.view(), s.scene.Case, s.selection()
	if v.Open == nil {
		return Picture{}, fmt.Errorf("the %s view has no figure", v.Name)
	}
	cursor := func(source views.Source) diagram.Cursor { return source.Find(output) }
	if s.ready() {
		at := s.display.Cursor()
		cursor = func(views.Source) diagram.Cursor { return at }
	}
	return Picture{s.scene.Operator.Name + "-" + v.Name, func(ctx context.Context) (diagram.Source, diagram.Cursor, error) {
		subject, err := explain.Open(c, figure.Notation)
		if err != nil {
			return nil, diagram.Cursor{}, err
		}
		if v.Name == Window { // Its animation goes through the selected plane.
			v.Open = func(ctx context.Context, s *explain.Subject) (views.Source, error) {
				return views.OpenWindow(ctx, s, output, nil)
			}
		}
		source, err := v.Open(ctx, subject)
		if err != nil {
			return nil, diagram.Cursor{}, err
		}
		return source, cursor(source), nil
	}}, nil
}

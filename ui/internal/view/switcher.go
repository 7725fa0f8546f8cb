package view

import (
	"context"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/display"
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
	wanted string       // a case that it does not suit shows in the window
	chosen bool         // by the user, so that it outlasts the case
	offer  views.Source // the channels of a case that has just opened, until a frame shows whether they fit

	display display.Display
	shown   opening      // what the display holds
	source  views.Source // nil while it holds nothing, or err says why
	err     error
	asked   opening
	cancel  context.CancelFunc
	busy    sync.Mutex // admits one Open at a time, so that stale ones never start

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
	s.wanted, s.chosen, s.offer = name, true, nil
	if s.scene != nil {
		s.open()
	}
}

// Show implements CaseView.
func (s *Switcher) Show(sc *scene.Scene) {
	s.face(sc)
	s.CaseView.Show(sc)
	if sc != s.scene {
		s.offer = nil
	}
	s.scene, s.suited = sc, nil
	for _, v := range views.All {
		if v.Suits(sc.Subject) == nil {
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
		s.busy.Lock()
		defer s.busy.Unlock()
		if ctx.Err() != nil {
			return func() {}
		}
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
}

// selection returns the logical index of the selected output.
func (s *Switcher) selection() []int {
	return s.scene.Logical(s.scene.Output.Spec.Shape.Index(s.Selected()))
}

// current reports whether the display holds the view in sight, of the case as it is now.
func (s *Switcher) current() bool { return s.ready() && s.shown.subject == s.scene.Subject }

// follow runs an action of the display. If that moves the cursor to an output, it selects that.
func (s *Switcher) follow(action func()) {
	before := s.display.Cursor()
	action()
	if at := s.display.Cursor(); at != before && s.current() {
		if name, index := s.source.Element(at); name == "output" {
			s.CaseView.Select(s.scene.Output.Offset(index...))
		}
	}
}

// Select implements CaseView.
func (s *Switcher) Select(offset int) {
	s.CaseView.Select(offset)
	if s.current() {
		s.display.MoveTo(s.source.Find(s.selection()))
	}
}

// ShowWorst implements CaseView.
func (s *Switcher) ShowWorst() {
	s.CaseView.ShowWorst()
	s.Select(s.Selected())
}

// Draw implements View.
func (s *Switcher) Draw(c canvas.Canvas, focused bool) {
	t := s.host.Theme()
	if s.offer != nil {
		s.weighOffer(c.Bounds().Size())
	}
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

// Picture implements Pictured. It opens the view again, since a figure has a notation of its own.
func (s *Switcher) Picture() (Picture, error) {
	v, c, output := s.view(), s.scene.Case, s.selection()
	cursor := func(source views.Source) diagram.Cursor { return source.Find(output) }
	if s.ready() {
		at := s.display.Cursor()
		cursor = func(views.Source) diagram.Cursor { return at }
	}
	name := s.scene.Operator.Name + "-" + v.Name
	return Picture{name, func(ctx context.Context) (diagram.Source, diagram.Cursor, error) {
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

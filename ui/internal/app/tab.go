package app

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// tab is a view with its case and that case's history.
type tab struct {
	kind     view.Kind
	view     view.View
	caseView *view.Switcher // nil if the view shows no case
	panes    view.CaseView  // its own, which are the window view
	scene    *scene.Scene   // nil until the first case is ready
	settings settings

	entry    *entry // nil if the case holds no entered values
	entering bool   // the running change enters some
	path     string // where it was last saved

	past, future []version
	// Changes run one at a time, each on the result of the one before.
	queue  []change
	busy   bool
	cancel context.CancelFunc // ends the computation or the diagnosis of the scene

	explained  cellOf // the last trace asked for
	explaining bool
}

// reset gives the tab a fresh view.
func (t *tab) reset(host view.Host) {
	t.view, t.explained = t.kind.New(host), cellOf{}
	t.panes, _ = t.view.(view.CaseView)
	if t.panes != nil {
		t.caseView = view.NewSwitcher(host, t.panes)
		t.view = t.caseView
	}
}

// waiting reports whether the view lacks its first case.
func (t *tab) waiting() bool { return t.caseView != nil && t.scene == nil }

type version struct {
	c       ops.Case
	options fast.Options
	entry   *entry
}

func (t *tab) version() version { return version{t.scene.Case, t.scene.Options.Fast, t.entry} }

type cellOf struct {
	scene  *scene.Scene
	offset int
}

// change is one step of a tab's history.
type change struct {
	edit   scene.Edit
	travel int  // in place of an edit: −1 undoes, +1 redoes
	enters bool // the edit brings values that exist nowhere else
	amends bool // it joins the step before it
	// opens marks another case, which comes with its own options and notice.
	opens   bool
	options fast.Options
	notice  notice
	shown   func() // if set, runs once the result is on screen
	placed  bool   // shown selects a cell, so the worst one is not sought
}

// giving is the edit that gives a case which no limit may refuse: an example, or an earlier version.
func giving(c ops.Case) scene.Edit {
	return func(ops.Case, limit.Limits) (ops.Case, string, error) { return c, "", nil }
}

// maxHistory and maxHistoryElements bound what undo keeps alive.
const maxHistory, maxHistoryElements = 500, 1 << 27

func (m *Model) enqueue(t *tab, c change) {
	t.queue = append(t.queue, c)
	m.runQueue(t)
}

func (m *Model) runQueue(t *tab) {
	for !t.busy && len(t.queue) > 0 {
		next := t.queue[0]
		t.queue = t.queue[1:]
		m.start(t, next)
	}
}

// history returns the versions that a travel takes from, and those that it adds to.
func (t *tab) history(travel int) (from, to *[]version) {
	if travel < 0 {
		return &t.past, &t.future
	}
	return &t.future, &t.past
}

func (m *Model) start(t *tab, next change) {
	base := version{options: m.config.Fast}
	if t.scene != nil {
		base = t.version()
	}
	if next.opens {
		base.options, base.entry = next.options, nil
	}
	if next.enters {
		base.entry = new(entry)
	}
	if next.travel != 0 {
		from, _ := t.history(next.travel)
		if len(*from) == 0 {
			m.notice = notice{text: map[int]string{-1: "Nothing to undo", 1: "Nothing to redo"}[next.travel]}
			return
		}
		base = (*from)[len(*from)-1]
		next.edit = giving(base.c)
	}
	t.busy, t.entering = true, next.enters
	ctx, limits := m.ctx, m.config.Limits
	options := scene.Options{Fast: base.options, Tolerance: m.config.Tolerance}
	m.spawn(func() event {
		var s *scene.Scene
		c, remark, err := next.edit(base.c, limits)
		if err == nil {
			s, err = scene.Open(ctx, c, options)
		}
		return func() {
			t.busy, t.entering = false, false
			if err != nil {
				m.Refuse(err.Error())
			} else {
				m.commit(t, s, next, remark)
				t.entry = base.entry
			}
			m.runQueue(t)
			if t == m.tab && t.scene == nil && next.opens {
				m.openTab(t)
			}
		}
	})
}

// commit shows the result of a change, and records it.
func (m *Model) commit(t *tab, s *scene.Scene, done change, remark string) {
	if t.scene != nil && !done.amends {
		from, to := t.history(done.travel)
		*to = append(*to, t.version())
		if done.travel == 0 {
			t.future, t.past = nil, recent(t.past)
		} else {
			*from = (*from)[:len(*from)-1]
		}
	}
	if remark != "" {
		m.notice = notice{remark, caution}
	} else if done.notice.text != "" {
		m.notice = done.notice
	}
	first := t.scene == nil
	m.show(t, s, done.opens && !done.placed)
	if first || done.opens {
		t.caseView.Begin(first)
	}
	if done.shown != nil {
		done.shown()
	}
}

// recent drops the oldest versions of a history that has grown too long or too large.
func recent(past []version) []version {
	elements := 0
	for i := len(past) - 1; i >= 0; i-- {
		if elements > maxHistoryElements || len(past)-i > maxHistory {
			clear(past[:i+1])
			return past[i+1:]
		}
		for _, input := range past[i].c.Inputs {
			elements += input.Spec().Shape.Len()
		}
	}
	return past
}

// show puts a scene on screen, and starts what it still lacks: a large scene's
// output, and then the diagnosis of a wrong one.
func (m *Model) show(t *tab, s *scene.Scene, seekWorst bool) {
	if t.cancel != nil {
		t.cancel()
	}
	t.scene = s
	t.caseView.Show(s)
	t.settings.show(s.Settings)
	if seekWorst && s.Difference != nil {
		t.caseView.ShowWorst()
		t.settings.focused = false
	}
	switch {
	case s.Pending:
		m.compute(t, func(ctx context.Context) event {
			finished := s.Finish(ctx)
			return func() { m.show(t, finished, seekWorst) }
		})
	case s.Differs():
		m.compute(t, func(ctx context.Context) event {
			result, err := s.Diagnose(ctx)
			return func() { t.caseView.Diagnosed(result, err) }
		})
	}
}

// compute runs long work for a tab's scene, and drops it once another scene is shown.
func (m *Model) compute(t *tab, work func(context.Context) event) {
	ctx, cancel := context.WithCancel(m.ctx)
	t.cancel = cancel
	m.spawn(func() event {
		m.heavy <- struct{}{}
		defer func() { <-m.heavy }()
		if ctx.Err() != nil {
			return func() {}
		}
		done := work(ctx)
		return func() {
			if ctx.Err() == nil {
				done()
			}
		}
	})
}

// explain asks for the selected cell's trace, unless it has it or is waiting for another.
func (m *Model) explain(t *tab) {
	if t.scene == nil || t.explaining {
		return
	}
	wanted := cellOf{t.scene, t.caseView.Selected()}
	if wanted == t.explained {
		return
	}
	t.explained, t.explaining = wanted, true
	m.spawn(func() event {
		trace, err := wanted.scene.Explain(wanted.offset)
		return func() {
			t.explaining = false
			if wanted == (cellOf{t.scene, t.caseView.Selected()}) {
				t.caseView.Explained(trace, err)
			} else {
				t.explained = cellOf{}
			}
		}
	})
}

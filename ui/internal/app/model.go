// Package app is the explorer's one bubbletea model: tabs, settings, history,
// and the commands that do all of the computing.
package app

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/view"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Config says what the explorer starts with.
type Config struct {
	// Terminal is what is assumed until the terminal answers. KeepBackground
	// ignores what it says of its background.
	Terminal       theme.Terminal
	KeepBackground bool
	CanSuspend     bool // a shell is there to resume the program

	Cases     []ops.Case
	View      string   // of views.All, in which they open
	Remarks   []string // on how they were read
	Learn     bool     // starts Lesson, or without one opens the menu of lessons
	Lesson    *lesson.Lesson
	Network   *network.Network // opens first, if there is one
	Alive     *alive.Network   // opens first, if there is one
	Precision string           // the user's, for its port
	Fast      fast.Options
	Tolerance compare.Tolerance // for a case's Got
	Limits    limit.Limits
	Verifier  Verifier // nil means none
	Seed      int64    // the verifier's
}

// Model is the explorer's state.
type Model struct {
	ctx           context.Context
	config        Config
	theme         *theme.Theme
	width, height int

	tabs       []*tab
	tab        *tab
	aliveTab   *tab // nil until a network runs
	fieldTab   *tab
	field      *view.Field // its view
	caseIndex  int
	lastOpened string // the last answer to the open prompt
	edited     bool   // the user has changed some case
	nextPreset int

	notice   notice
	prompt   *prompt
	question *question
	palette  *palette      // nil while closed
	chooser  *chooser      // nil while closed
	format   int           // the chooser's, in codegen.Formats
	help     *widget.Pager // nil while closed
	playing  bool
	playTurn int // tells the ticks of one play from those of the last
	pace     pace
	pointer  pointer
	watch    watch
	course   course

	commands []tea.Cmd
	// heavy admits one large computation at a time, so that stale ones never start.
	heavy chan struct{}
	// timer is tea.Tick, unless time stands still.
	timer func(time.Duration, func(time.Time) tea.Msg) tea.Cmd
}

// event is the message of every command: it runs in Update.
type event func()

// New checks the cases and returns a model that opens on the first.
func New(ctx context.Context, config Config) (*Model, error) {
	for _, c := range config.Cases {
		if err := catalog.Admit(c, config.Limits); err != nil {
			return nil, err
		}
	}
	m := &Model{
		ctx: ctx, config: config, theme: theme.New(config.Terminal), heavy: make(chan struct{}, 1), timer: tea.Tick,
	}
	for _, kind := range view.Kinds {
		m.addTab(kind)
	}
	if len(config.Cases) > 0 {
		m.openCases(config.Cases, config.Remarks, nil)
	} else {
		m.openTab(m.tabs[0])
	}
	if err := m.startIn(config.View); err != nil {
		return nil, err
	}
	if config.Network != nil {
		m.openNetwork(config.Network)
	}
	if config.Alive != nil {
		if err := m.openAlive(config.Alive, config.View); err != nil {
			return nil, err
		}
	}
	if config.Learn {
		m.teach(config.Lesson)
	}
	m.watch.Seed = config.Seed
	m.verify()
	return m, nil
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.flush()) }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case event:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if !m.config.KeepBackground {
			m.config.Terminal.Light = !msg.IsDark()
			m.restyle()
		}
	case tea.ColorProfileMsg:
		m.config.Terminal.Colors = msg.Profile
		m.restyle()
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.MouseMsg:
		m.point(msg)
	case tea.PasteMsg:
		// Terminals send a pasted line break as a carriage return.
		m.paste(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(msg.Content))
	}
	return m, m.flush()
}

// restyle changes the theme, and has the views rewrite the text that they keep.
func (m *Model) restyle() {
	*m.theme = *theme.New(m.config.Terminal)
	if m.course.stage != nil {
		m.course.stage.display.Restyle()
	}
	for _, t := range m.tabs {
		if t.scene != nil {
			t.caseView.Show(t.scene)
		} else if v, ok := t.view.(*view.Alive); ok {
			v.Restyle()
		}
	}
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	v := tea.NewView(m.frame().ANSI())
	v.AltScreen, v.WindowTitle, v.MouseMode = true, "opexplorer", tea.MouseModeCellMotion
	return v
}

// Snapshot returns the first screen, with everything computed and no time passed.
func (m *Model) Snapshot(width, height int) canvas.Canvas {
	m.timer = func(time.Duration, func(time.Time) tea.Msg) tea.Cmd { return nil }
	m.settle(tea.WindowSizeMsg{Width: width, Height: height})
	return m.frame()
}

// frame is the screen, in the characters that the terminal has.
func (m *Model) frame() canvas.Canvas {
	c := m.draw()
	if m.config.Terminal.ASCII {
		c.ToASCII()
	}
	return c
}

// settle delivers a message, and then runs all the commands that follow from it.
func (m *Model) settle(msg tea.Msg) {
	commands, isBatch := msg.(tea.BatchMsg)
	if !isBatch {
		_, command := m.Update(msg)
		commands = []tea.Cmd{command}
	}
	for _, command := range commands {
		if command != nil {
			m.settle(command())
		}
	}
}

// spawn runs work off the event loop. It must not touch the model; its event may.
func (m *Model) spawn(work func() event) {
	m.commands = append(m.commands, func() tea.Msg { return work() })
}

func (m *Model) after(delay time.Duration, e event) {
	m.commands = append(m.commands, m.timer(delay, func(time.Time) tea.Msg { return e }))
}

func (m *Model) flush() tea.Cmd {
	m.explain(m.tab)
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

func (m *Model) addTab(kind view.Kind) *tab {
	t := &tab{kind: kind}
	t.reset(m)
	if field, ok := t.view.(*view.Field); ok {
		m.fieldTab, m.field = t, field
	}
	if i := slices.Index(m.tabs, m.aliveTab); i >= 0 {
		m.tabs = slices.Insert(m.tabs, i, t)
	} else {
		m.tabs = append(m.tabs, t)
	}
	return t
}

// tabOf returns the tab that shows a case. The generic view gets its tab with its first case.
func (m *Model) tabOf(c ops.Case) *tab {
	for _, t := range m.tabs {
		if slices.Contains(t.kind.Ops, catalog.Of(c).Name) {
			return t
		}
	}
	return m.addTab(view.Generic())
}

// openTab shows a tab, on its example if it has no case yet.
func (m *Model) openTab(t *tab) {
	m.tab, m.playing = t, false
	if t.waiting() && !t.busy {
		operator, _ := catalog.Lookup(t.kind.Ops[0]) // A test opens each tab.
		m.enqueue(t, change{edit: giving(operator.Example())})
	}
}

// open shows a case in its view. The case that it displaces is one undo away.
func (m *Model) open(c ops.Case, options fast.Options, n notice) {
	m.openBy(c, change{options: options, notice: n})
}

// openBy is open, for a change that has more to it than options and a notice.
func (m *Model) openBy(c ops.Case, opening change) {
	t := m.tabOf(c)
	// A prompt that was opened meanwhile would act on another case than it was meant for.
	m.prompt = nil
	if t.entry.unsaved() {
		opening.notice.text = strings.TrimSpace(opening.notice.text + " (u brings back your unsaved values)")
	}
	opening.edit, opening.opens = scene.Replace(c, ""), true
	m.enqueue(t, opening)
	m.openTab(t)
}

// OpenCase implements view.Host.
func (m *Model) OpenCase(c ops.Case) { m.open(c, m.config.Fast, notice{text: words.Plain(c.Note)}) }

// Compute implements view.Host.
func (m *Model) Compute(work func(limit.Limits) func()) {
	limits := m.config.Limits
	m.spawn(func() event { return work(limits) })
}

// Theme implements view.Host.
func (m *Model) Theme() *theme.Theme { return m.theme }

// Apply implements view.Host.
func (m *Model) Apply(edit scene.Edit) {
	m.edited = true
	m.enqueue(m.tab, change{edit: edit})
}

// Enter implements view.Host.
func (m *Model) Enter(edit scene.Edit) {
	m.edited = true
	m.enqueue(m.tab, change{edit: edit, enters: true})
}

// Amend implements view.Host.
func (m *Model) Amend(edit scene.Edit) {
	m.enqueue(m.tab, change{edit: edit, enters: true, amends: true})
}

// Refuse implements view.Host.
func (m *Model) Refuse(reason string) { m.notice = notice{reason, refusal} }

package app

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Homework puts a student's questions, and saves the answers. It is a model apart from the explorer's,
// and holds only pictures that give nothing away, so no key can lead from it to an answer.
type Homework struct {
	config  Config
	theme   *theme.Theme
	screen  image.Point
	sitting *homework.Sitting
	sources []*pose.Source // by step

	at      int // the step, or after the last one the list of answers
	chosen  int // in that list, from 0
	editor  editor
	notice  notice
	scroll  image.Point // of a page that is larger than the screen
	hidden  image.Point // how much larger, as last drawn
	command tea.Cmd
}

// NewHomework starts after the answers that an earlier sitting has given.
func NewHomework(ctx context.Context, config Config, sitting *homework.Sitting) (*Homework, error) {
	h := &Homework{config: config, theme: theme.New(config.Terminal), sitting: sitting}
	for i := range sitting.Steps {
		source, err := pose.OpenAmong(ctx, sitting.Steps, i, explain.Terminal)
		if err != nil {
			return nil, fmt.Errorf("%s: step %d: %w", sitting.Name, i+1, err)
		}
		h.sources = append(h.sources, source)
	}
	switch open := sitting.Open(); {
	case len(open) == 0:
		h.show(len(sitting.Steps))
	case open[0] == 1:
		h.show(0)
	default:
		h.show(sitting.Questions[open[0]-2].Place + 1)
	}
	if saved := len(sitting.Questions) - len(sitting.Open()); saved > 0 {
		h.notice.text = fmt.Sprintf("Your file has %s from before.", words.Plural(saved, "answer"))
	}
	return h, nil
}

// Init implements tea.Model.
func (h *Homework) Init() tea.Cmd { return tea.RequestBackgroundColor }

// Update implements tea.Model.
func (h *Homework) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	h.command = nil
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		h.screen = image.Pt(msg.Width, msg.Height)
	case tea.BackgroundColorMsg:
		if !h.config.KeepBackground {
			h.config.Terminal.Light = !msg.IsDark()
			h.theme = theme.New(h.config.Terminal)
		}
	case tea.ColorProfileMsg:
		h.config.Terminal.Colors = msg.Profile
		h.theme = theme.New(h.config.Terminal)
	case tea.KeyPressMsg:
		h.notice = notice{}
		if !h.keys().Press(msg.String()) && h.number() > 0 {
			h.editor.edit(msg)
		}
	case tea.PasteMsg:
		if h.number() > 0 {
			h.editor.edit(msg)
		}
	}
	return h, h.command
}

// View implements tea.Model.
func (h *Homework) View() tea.View {
	v := tea.NewView(h.frame().ANSI())
	v.AltScreen, v.WindowTitle = true, "opexplorer"
	return v
}

// Snapshot returns the first screen.
func (h *Homework) Snapshot(width, height int) canvas.Canvas {
	h.screen = image.Pt(width, height)
	return h.frame()
}

// number returns that of the question on screen, or 0.
func (h *Homework) number() int { return h.sitting.NumberOf(h.at) }

func (h *Homework) isListing() bool { return h.at == len(h.sitting.Steps) }

// unsaved reports whether what is typed differs from what is in the file.
func (h *Homework) unsaved() bool {
	n := h.number()
	return n > 0 && !slices.Equal(strings.Fields(h.editor.Value()), strings.Fields(h.sitting.Answer(n)))
}

func (h *Homework) show(at int) {
	h.at, h.scroll, h.hidden = min(max(at, 0), len(h.sitting.Steps)), image.Point{}, image.Point{}
	if n := h.number(); n > 0 {
		h.editor = newEditor(h.sitting.Answer(n))
	}
	if open := h.sitting.Open(); len(open) > 0 {
		h.chosen = open[0] - 1
	}
}

// save goes on only once the answer is on disk.
func (h *Homework) save() {
	n := h.number()
	if !h.unsaved() {
		h.show(h.at + 1)
		return
	}
	switch err := h.sitting.Give(n, h.editor.Value()); {
	case err != nil:
		h.notice = notice{"Not saved: " + words.Plain(err.Error()), refusal}
	case h.sitting.Answer(n) == "":
		h.notice.text = fmt.Sprintf("Question %d is open again.", n)
	default:
		h.notice.text = fmt.Sprintf("Saved %s for question %d.", words.Plain(h.sitting.Answer(n)), n)
		h.show(h.at + 1)
	}
}

// leaving holds an action back while it would lose what has been typed.
func (h *Homework) leaving(action func()) func() {
	return func() {
		if h.unsaved() {
			h.notice = notice{"What you typed is not saved: enter saves it, and esc drops it.", caution}
		} else {
			action()
		}
	}
}

func (h *Homework) keys() keys.Table {
	quit := func() { h.command = tea.Quit }
	turn := func(to int) func() { return h.leaving(func() { h.show(to) }) }
	back := keys.Action("back", "", turn(h.at-1), "ctrl+b", "shift+tab")
	always := keys.Table{keys.Action("quit", "", h.leaving(quit), "q"), keys.Action("", "", quit, "ctrl+c")}
	if h.config.CanSuspend {
		always = append(always, keys.Action("", "", func() { h.command = tea.Suspend }, "ctrl+z"))
	}
	if h.isListing() {
		questions := h.sitting.Questions
		choose := func(dx, dy int) { h.chosen = keys.Around(h.chosen, dx+dy, len(questions)) }
		return append(keys.Table{
			keys.Arrows("choose", "", choose).Labelled("↑↓"),
			keys.Action("go to it", "", turn(questions[h.chosen].Place), "enter"), back,
		}, always...)
	}
	bindings := keys.Table{keys.Action("next", "", turn(h.at+1), "enter", "ctrl+n", "tab")}
	if h.number() > 0 {
		next := keys.Action("next", "", turn(h.at+1), "ctrl+n", "tab")
		bindings = keys.Table{keys.Action("save", "", h.save, "enter"), next}
	}
	bindings = append(bindings, back, keys.Action("your answers", "", turn(len(h.sitting.Steps)), "ctrl+l"),
		keys.Action("", "", func() { h.show(h.at) }, "esc"))
	if h.hidden != (image.Point{}) {
		scroll := keys.Arrows("", "", func(dx, dy int) { h.scroll = h.scroll.Add(image.Pt(4*dx, dy)) })
		scroll.Keys = scroll.Keys[:4] // Letters are for typing.
		bindings = append(bindings, scroll)
	}
	return append(bindings, always...)
}

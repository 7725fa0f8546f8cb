package app

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/preset"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// finds runs the palette's first match of a query.
func (u user) finds(query string) user { return u.types("ctrl+p").pastes(query).types("enter") }

func TestPaletteOpensEveryOperatorPresetAndLesson(t *testing.T) {
	u := sit(t, Config{})
	for _, name := range catalog.Names() {
		if got := u.finds(name).tab.scene.Case.Op.Name(); got != name {
			t.Errorf("%s opens %s", name, got)
		}
	}
	for _, name := range preset.Names() {
		u.finds("preset " + name).sees("conv2d: " + name + " ")
	}
	u.finds("causal").types("@").sees("conv2d: causal_dilated")
	for _, n := range u.field.Presets {
		if got := u.finds("preset " + n.Name).field.Network(); got != n.Network {
			t.Errorf("%s opens %s", n.Name, got.Name)
		}
	}
	for _, p := range u.lessons() {
		u.finds("lesson " + p.Title).sees(p.Title + ", 1 of")
	}
	u.finds("verify view").sees("[Verify]")
}

func TestPaletteActionsDoWhatTheirKeysDo(t *testing.T) {
	for _, start := range []string{"cff", "8", ":"} {
		for i, command := range sit(t, Config{}).types(start).keys().Commands() {
			byKey, byName := sit(t, Config{}).types(start), sit(t, Config{}).types(start)
			if _, named := namedKeys[command.Key]; !named && len(command.Key) > 1 {
				t.Fatalf("the test cannot press %s", command.Key)
			}
			byKey.types(command.Key)
			byName.types("ctrl+p").pastes("actions").movePalette(i)
			byName.types("enter")
			if want, got := byKey.draw().String(), byName.draw().String(); got != want {
				t.Errorf("after %q, %q shows\n%s\nbut %s shows\n%s", start, command.Name, got, command.Key, want)
			}
		}
	}
}

func TestPaletteRanksTheBestFirst(t *testing.T) {
	u := sit(t, Config{})
	for query, want := range map[string]string{
		"max pool": "max_pool", "MXPL2": "max_pool2d", "undo": "undo", "redo": "redo", ";": "step by term or output",
		"pin": "pin, to compare", "next output": "next output channel", "prev out": "previous output channel",
		"stride down": "stride down", "bias": "has_bias", "laplacian": "outline", "vgg": "vgg16",
	} {
		if got := u.types("ctrl+p").pastes(query).matches()[0].name; got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
		u.types("esc")
	}
	u.finds("stride down").sees("stride 1x1").finds("groups").sees("groups = 1")
	u.types("esc ctrl+p zzzz enter").sees("Nothing matches").types("ctrl+w").sees("conv2d", "1 of")
}

func TestPaletteLeavesOutShadowedKeys(t *testing.T) {
	u := sit(t, Config{}).types("8 ctrl+p")
	if slices.ContainsFunc(u.matches(), func(it item) bool { return it.key == "#" }) {
		t.Error("the Field view offers the map of the channels")
	}
	u.types("esc 1 shift+tab ctrl+p")
	if slices.ContainsFunc(u.matches(), func(it item) bool { return it.name == "move: left" }) {
		t.Error("the grid's arrows are offered while the settings have them")
	}
}

func TestPaletteKeepsUnsavedWork(t *testing.T) {
	u := sit(t, Config{}).types("e 100 enter").finds("conv2d").sees("u brings back your unsaved values")
	u.types("q").sees("entered in Conv are not saved").types("n u").sees("100·1")
	u.types("8 a enter").finds("vgg16").sees("The edited stack is not saved")
	sit(t, Config{}).types("e 12 ctrl+p").sees("input[0,0,0,0] = 12")
}

func TestPaletteOpensOverEverything(t *testing.T) {
	for _, script := range []string{"?", ":", "8", "9", "#"} {
		sit(t, Config{}).types(script).sees("ctrl+p find").finds("elemwise").sees("[Broadcast]", "q quit", "elemwise")
	}
	u := sit(t, Config{}).types("L enter")
	for !u.asking() {
		u.types("enter")
	}
	u.finds("pad").sees("[Pad]", "e edit").types("L").sees("at step")
}

func TestPaletteTakesTheMouse(t *testing.T) {
	u := sit(t, Config{}).types("L ctrl+p pool").sees("1 of")
	u.settle(tea.MouseWheelMsg{X: 9, Y: 9, Button: tea.MouseWheelDown})
	u.sees("2 of")
	row := slices.IndexFunc(u.matches(), func(it item) bool { return it.name == "avg_pool2d" })
	u.settle(tea.MouseClickMsg{X: 9, Y: u.palette.list.Min.Y + row, Button: tea.MouseLeft})
	u.sees("[Pool]", "avg_pool2d").types("ctrl+p").draw()
	u.settle(tea.MouseClickMsg{Button: tea.MouseLeft})
	u.sees("[Pool]", "ctrl+p find")
}

func TestPaletteOnASmallPlainTerminal(t *testing.T) {
	u := sit(t, Config{Terminal: theme.Terminal{Colors: colorprofile.ASCII, ASCII: true}})
	screen := u.types("ctrl+p pane").Snapshot(leastWidth, leastHeight).String()
	if strings.Contains(screen, "?") || !strings.Contains(screen, ">next pane") || !strings.Contains(screen, "shift+tab") {
		t.Errorf("the choice or a key is unreadable:\n%s", screen)
	}
}

package app

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/ops/fast"
)

// user drives a model through Update, and runs its commands at once.
type user struct {
	*Model
	t *testing.T
}

func sit(t *testing.T, config Config) user {
	t.Helper()
	config.Fast = fast.Options{ISA: fast.Generic}
	m, err := New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	m.Snapshot(80, 24)
	return user{m, t}
}

var namedKeys = map[string]tea.KeyPressMsg{
	"left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight}, "up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown},
	"tab": {Code: tea.KeyTab}, "shift+tab": {Code: tea.KeyTab, Mod: tea.ModShift},
	"space": {Code: tea.KeySpace, Text: " "},
	"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "backspace": {Code: tea.KeyBackspace},
	"ctrl+c": {Code: 'c', Mod: tea.ModCtrl}, "ctrl+s": {Code: 's', Mod: tea.ModCtrl},
	"ctrl+o": {Code: 'o', Mod: tea.ModCtrl}, "ctrl+e": {Code: 'e', Mod: tea.ModCtrl},
	"ctrl+p": {Code: 'p', Mod: tea.ModCtrl}, "ctrl+w": {Code: 'w', Mod: tea.ModCtrl},
	"ctrl+g":   {Code: 'g', Mod: tea.ModCtrl},
	"alt+left": {Code: tea.KeyLeft, Mod: tea.ModAlt},
	"home":     {Code: tea.KeyHome}, "end": {Code: tea.KeyEnd}, "pgup": {Code: tea.KeyPgUp},
	"pgdown": {Code: tea.KeyPgDown},
}

// presses reads words that each name a key, or else are typed letter by letter.
func presses(script string) (keys []tea.KeyPressMsg) {
	for _, word := range strings.Fields(script) {
		if key, ok := namedKeys[word]; ok {
			keys = append(keys, key)
			continue
		}
		for _, r := range word {
			keys = append(keys, tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return keys
}

func (u user) types(script string) user {
	for _, key := range presses(script) {
		u.draw()
		u.settle(key)
	}
	return u
}

func (u user) sees(texts ...string) user {
	u.t.Helper()
	screen := u.draw().String()
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			u.t.Errorf("no %q on the screen:\n%s", text, screen)
		}
	}
	return u
}

package app

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// set changes settings of the case on screen, given as names and values.
func (u user) set(pairs ...string) user {
	for i := 0; i < len(pairs); i += 2 {
		u.settle(event(func() { u.Apply(scene.Set(pairs[i], pairs[i+1])) }))
	}
	return u
}

func TestAHugeSettingIsRefusedAndTheCaseStays(t *testing.T) {
	for want, settings := range map[string][]string{
		"limit of 67,108,864 elements": {"size", "30000"},
		"raise it with --max-work":     {"padding", "full", "kernel_size", "1000"},
		"has more than the limit":      {"padding", "10000"},
		"more than the explorer can":   {"padding", "same", "pad_mode", "wrap", "dilation", "1000000000"},
	} {
		last := len(settings) - 2
		u := sit(t, Config{}).set(settings[:last]...)
		before := u.tab.scene
		u.set(settings[last:]...)
		if u.tab.scene != before || !strings.Contains(u.notice.text, want) {
			t.Errorf("%v: the notice is %q, want %q and the same case", settings, u.notice.text, want)
		}
	}
}

func TestCtrlZSuspendsUnderAShell(t *testing.T) {
	ctrlZ := tea.KeyPressMsg{Code: 'z', Mod: tea.ModCtrl}
	for _, script := range []string{"", "/", "?"} {
		_, command := sit(t, Config{CanSuspend: true}).types(script).Update(ctrlZ)
		if command == nil || command() != (tea.SuspendMsg{}) {
			t.Errorf("after %q, ctrl+z does not suspend", script)
		}
	}
	u := sit(t, Config{})
	u.settle(ctrlZ)
	u.sees("no shell")
}

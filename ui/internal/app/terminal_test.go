package app

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

func shown(tb testing.TB, config Config, width, height int) *Model {
	tb.Helper()
	m, err := New(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	m.Snapshot(width, height)
	return m
}

func letter(text string) tea.KeyPressMsg { return tea.KeyPressMsg{Code: rune(text[0]), Text: text} }

func TestEveryViewSuitsPoorTerminals(t *testing.T) {
	for profile, forbidden := range map[colorprofile.Profile]*regexp.Regexp{
		colorprofile.ANSI:  regexp.MustCompile(`[^\x00-\x7f]|;[34]8;`),
		colorprofile.ASCII: regexp.MustCompile(`[^\x00-\x7f]|;([349]\d|10\d)[;m]`),
	} {
		m := shown(t, Config{Terminal: theme.Terminal{ASCII: true}}, 200, 60)
		m.settle(tea.ColorProfileMsg{Profile: profile})
		for tab := range m.tabs {
			m.settle(letter(strconv.Itoa(tab + 1)))
			if found := forbidden.FindString(m.View().Content); found != "" {
				t.Errorf("tab %d under %v has %q", tab+1, profile, found)
			}
			if unknown := strings.Count(m.frame().String(), "?") - strings.Count(m.draw().String(), "?"); unknown > 0 {
				t.Errorf("tab %d has %d characters without an ASCII form", tab+1, unknown)
			}
		}
	}
}

// suiting returns a case that a view draws: the first of some, or else an operator's example.
func suiting(tb testing.TB, v views.View, cases ...ops.Case) ops.Case {
	tb.Helper()
	for _, operator := range slices.Concat(catalog.All(), catalog.Variants()) {
		cases = append(cases, operator.Example())
		if gradient := operator.Gradient(); gradient != nil {
			cases = append(cases, gradient.Example())
		}
	}
	for _, c := range cases {
		if s, err := explain.Open(c, explain.Terminal); err == nil && v.Suits(s) == nil {
			return c
		}
	}
	tb.Fatalf("no example suits the view %s", v.Name)
	return ops.Case{}
}

func TestEveryDiagramHasAnASCIIForm(t *testing.T) {
	for _, v := range views.All {
		config := Config{Cases: []ops.Case{suiting(t, v, classroomConv(t))}, View: v.Name}
		config.Terminal.ASCII = true
		for _, size := range [][2]int{{80, 24}, {200, 60}} {
			m := shown(t, config, size[0], size[1])
			if plain := m.frame().String(); strings.Count(plain, "?") > strings.Count(m.draw().String(), "?") {
				t.Errorf("%s has characters without an ASCII form:\n%s", v.Name, plain)
			}
		}
	}
}

func TestASCIIKeepsProductsApartFromPadding(t *testing.T) {
	screen := shown(t, Config{Terminal: theme.Terminal{ASCII: true}}, 80, 24).frame().String()
	if !strings.Contains(screen, "4*(-1)") || !strings.Contains(screen, ".  .  .") {
		t.Error(screen)
	}
}

func BenchmarkFirstFrame(b *testing.B) {
	for b.Loop() {
		shown(b, Config{}, 200, 60).View()
	}
}

func BenchmarkKeyToFrameInEveryView(b *testing.B) {
	m := shown(b, Config{}, 200, 60)
	for i, t := range m.tabs {
		m.settle(letter(strconv.Itoa(i + 1)))
		b.Run(t.kind.Name, func(b *testing.B) {
			for b.Loop() {
				m.settle(letter("l"))
				m.View()
			}
		})
	}
}

// The convolutions are one of a classroom and one of a network. Other operators have their examples.
func BenchmarkKeyToFrameInEveryDiagram(b *testing.B) {
	small, large := classroomConv(b), classroomConv(b, "size=224", "stride=1", "channels=64", "filters=64")
	for _, v := range views.All[1:] {
		cases := map[string]ops.Case{v.Name: suiting(b, v, small)}
		if c := suiting(b, v, large); c.Op == large.Op {
			cases[v.Name+"/224x224x64"] = c
		}
		for name, c := range cases {
			b.Run(name, func(b *testing.B) {
				m := shown(b, Config{Cases: []ops.Case{c}, View: v.Name}, 200, 60)
				for i := 0; b.Loop(); i++ {
					m.settle(letter(string("lh"[i%2])))
					m.View()
				}
			})
		}
	}
}

// Every tenth key changes the case, so a computation is always under way, and
// most are stale by the time they end.
func BenchmarkKeyToFrameWhileALargeCaseComputes(b *testing.B) {
	conv, _ := catalog.Lookup("conv2d")
	d := conv.Draft()
	for _, s := range [][2]string{{"size", "224"}, {"channels", "64"}, {"filters", "64"}} {
		if err := d.Set(s[0], s[1]); err != nil {
			b.Fatal(err)
		}
	}
	c, err := d.Case(catalog.Readable)
	if err != nil {
		b.Fatal(err)
	}
	m, results := shown(b, Config{Cases: []ops.Case{c}}, 200, 60), make(chan tea.Msg, 1<<16)
	deliver := func(msg tea.Msg) {
		commands, isBatch := msg.(tea.BatchMsg)
		if !isBatch {
			_, command := m.Update(msg)
			commands = []tea.Cmd{command}
		}
		for _, command := range commands {
			if command != nil {
				go func() { results <- command() }()
			}
		}
	}
	var slowest time.Duration
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		for len(results) > 0 {
			deliver(<-results)
		}
		deliver(letter(string("alllllllll"[i%10])))
		m.View()
		slowest = max(slowest, time.Since(start))
	}
	b.ReportMetric(float64(slowest.Microseconds())/1e3, "slowest-ms")
}

package app

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

var (
	randomSteps = flag.Int("steps", 400, "of each walk of random keys")
	randomSeed  = flag.Uint64("seed", 1, "of those walks")
)

var smallLimits = limit.Limits{Elements: 2000, Work: 20000}

// step presses one of some scripts or uses the mouse, now and then at another size, and checks the frame.
func (u user) step(r *rand.Rand, scripts []string) {
	if r.IntN(20) == 0 {
		sizes := [][2]int{
			{1, 1}, {20, 5}, {40, 12}, {80, 24}, {1 + r.IntN(100), 1 + r.IntN(30)}, {40 + r.IntN(160), 12 + r.IntN(48)},
		}
		size := sizes[r.IntN(len(sizes))]
		u.settle(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
	}
	script := scripts[r.IntN(len(scripts))]
	if r.IntN(5) < 2 {
		u.usesMouse(r)
		script = ""
	}
	for _, key := range presses(script) {
		_, command := u.Update(key)
		if command != nil {
			u.draw() // as the screen is before the commands have answered
			u.settle(tea.BatchMsg{command})
		}
	}
	frame := u.View().Content
	lines := strings.Split(frame, "\n")
	tooWide := func(line string) bool { return ansi.StringWidth(line) > u.width }
	if len(lines) > u.height || slices.ContainsFunc(lines, tooWide) {
		u.t.Fatalf("after %q the frame exceeds %dx%d:\n%s", script, u.width, u.height, frame)
	}
	if strings.Contains(frame, "\x1b[2J") || strings.Contains(frame, "\x07") {
		u.t.Fatalf("after %q a case's control codes reached the frame", script)
	}
}

// anyKeys returns scripts of every named key, of each of some letters, and some more.
func anyKeys(letters string, more ...string) []string {
	return slices.Concat(slices.Sorted(maps.Keys(namedKeys)), strings.Split(letters, ""), more)
}

func TestRandomKeysInTheExplorer(t *testing.T) {
	t.Chdir(t.TempDir()) // The keys save files.
	var cases []ops.Case
	for _, operator := range catalog.All() {
		c := operator.Example()
		c.Name, c.Note = "名前 \x1b[2J", strings.Repeat("注 \x07", 99)
		cases = append(cases, c)
	}
	cases = append(cases, shiftedConv(t), catalogtest.Example(t, "elemwise", "shape=scalar", "mode=fma4"),
		catalogtest.Example(t, "pad", "shape=5"),
		catalogtest.Example(t, "pad", "shape=2x1x2x1x3x2"),
		catalogtest.Example(t, "conv2d", "layout=nhwc", "channels=4", "filters=2", "has_bias=true"))
	u := sit(t, Config{Cases: cases, Network: smallModel(t), Limits: smallLimits})
	scripts := anyKeys("1234567888990;;'()hjklJJK@xouUXWE[]{}<>+-=.,zZnNsSpPdDmMcCfFgGiItTrbByaAO#*VV",
		"VV", "ctrl+g", "w enter", "w enter y", "/ 4x5 enter", "/ blur enter", "/ enter",
		"/ conv2d.json enter", "q n", "8 t y", "8 a enter", "8 / stack.json enter", "8 = 300x7 enter", "tab", "tab",
		"esc", "? down esc", "e 7 enter", "e nan enter", "= 1 enter", "= -1 enter", "= 2x3 enter", "shift+tab down right +",
		"ctrl+p pgdown pgdown down enter", "ctrl+p preset down enter", "ctrl+p pool enter", "/ tab tab esc")
	r, networks := rand.New(rand.NewPCG(*randomSeed, 2)), map[*network.Network]bool{}
	for step := range 2 * *randomSteps {
		networks[u.field.Network()] = true
		switch {
		case step%500 == 499:
			u.openNetwork(smallModel(t))
		case step%25 == 24:
			u.settle(event(func() { u.OpenCase(cases[r.IntN(len(cases))]) }))
		}
		u.step(r, scripts)
	}
	if len(networks) < 3 {
		t.Errorf("the keys led to only %d stacks and models", len(networks))
	}
}

func TestRandomKeysInARunningNetwork(t *testing.T) {
	configs := []Config{examplePort(t), running(t, alive.Builtin, "", "9x12")}
	t.Chdir(t.TempDir())
	r, scripts := rand.New(rand.NewPCG(*randomSeed, 2)), anyKeys("mmMVVW[]]{}JKEXus", "esc", "esc esc", "tab", "? esc")
	for _, config := range configs {
		u := sit(t, config)
		for range *randomSteps / 4 {
			u.step(r, scripts)
		}
	}
}

func TestRandomKeysInTheCourse(t *testing.T) {
	t.Chdir(t.TempDir())
	course, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	u, r := sit(t, Config{Learn: true, Limits: smallLimits}), rand.New(rand.NewPCG(*randomSeed, 2))
	scripts := anyKeys("[]JKuxsSpPdDmnNtcfgaEL", "7 enter", "3x3 enter", "tab e 7 enter", "tab e nan enter", "? esc")
	for step := range *randomSteps {
		if step%20 == 0 {
			u.settle(event(func() {
				u.prompt, u.question, u.palette, u.help, u.chooser = nil, nil, nil, nil, nil
				p := u.lessons()[r.IntN(len(course))]
				clear(p.attempts)
				u.showStep(p, r.IntN(len(p.Steps)))
			}))
		}
		if step%20 == 5 {
			u.control('a')
		}
		u.step(r, scripts)
	}
}

// randomCase reports false if the settings that it draws make no valid case.
func randomCase(operator *catalog.Operator, r *rand.Rand) (ops.Case, bool) {
	draft := operator.Draft()
	draft.Limits.Work = 5000
	for i := range draft.Settings() {
		if p := draft.Settings()[i]; !p.Idle && p.Draw != nil {
			_ = p.Set(p.Draw(r)) // A value that is refused leaves the default.
		}
	}
	draft.Repair()
	c, err := draft.Case(catalog.Readable)
	return c, err == nil
}

// opensRandomCases looks for some texts in each of a number of valid cases, and then types a script.
func opensRandomCases(t *testing.T, operator *catalog.Operator, count int, script string, texts ...string) {
	r := rand.New(rand.NewPCG(*randomSeed, 4))
	for opened, tries := 0, 0; opened < count; tries++ {
		if tries == 20*count {
			t.Fatalf("only %d cases of %s were valid", opened, operator.Name)
		}
		if c, valid := randomCase(operator, r); valid {
			opened++
			sitAt(t, c).sees(texts...).types(script).draw()
		}
	}
}

// A failure may be any case that the verifier can draw.
func TestRandomCasesOpen(t *testing.T) {
	for _, operator := range catalog.All() {
		count := catalogtest.Share(operator, 10)
		opensRandomCases(t, operator, count, "end ] > } tab end tab end tab e esc", operator.Name)
	}
}

func TestRandomGradientsOpen(t *testing.T) {
	const script = "end ] > shift+tab end e esc V end tab end tab end tab ; ctrl+g"
	for _, operator := range catalog.All() {
		if gradient := operator.Gradient(); gradient != nil {
			opensRandomCases(t, gradient, 3, script, operator.Name, "The gradient of")
		}
	}
}

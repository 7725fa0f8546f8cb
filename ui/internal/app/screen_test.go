package app

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// kernelNames follow the verdict, and change as kernels are tuned.
var kernelNames = regexp.MustCompile(` +generic/.*`)

func TestGoldenScreens(t *testing.T) {
	scripts := map[string]string{
		"conv": "ll", "conv_uint8": "ll tt", "depthwise": "2 ]] m", "mask": "3", "mask_conv": "3 o",
		"pad": "4", "pad_packed": "4 y cccc [", "broadcast": "5 lj", "verify": "9", "help": "?",
		"pool": "6 l", "pool_average": "6 a ll", "transposed": "7", "transposed_stamp": "7 tab l",
		"channels": "2 # jj", "channels_grouped": "ccc fff g # j", "pin": "4 * m", "pin_shapes": "* s", "pad_modes": "4 V l",
		"field": "8", "field_gridding": "8 t", "field_checkerboard": "8 tt", "field_uses": "8 m", "field_padding": "8 mmm",
		"field_vgg16": "8 tttt [[[[[[", "field_model": "j", "field_help": "8 ?", "got": "",
		"picture": "@ jjjjjjjj llllllll", "causal": "@@@ lllll", "palette": "ctrl+p chan down", "generic": "l",
		"view_channels": "cc f V ] l", "view_matrix": "VV l", "view_sparse": "VVV", "view_stamps": "7 VVVV",
	}
	for name, script := range scripts {
		for _, size := range [][2]int{{80, 24}, {200, 60}} {
			config := Config{Verifier: &scriptedVerifier{}}
			if name == "got" {
				config.Cases = []ops.Case{shiftedConv(t)}
			}
			if name == "generic" {
				config.Cases = []ops.Case{catalogtest.Example(t, "softmax")}
			}
			if name == "picture" {
				config.Terminal.Colors = colorprofile.ASCII // Half blocks differ only in colour.
			}
			if name == "field_model" {
				config.Network = smallModel(t)
			}
			u := sit(t, config)
			u.Snapshot(size[0], size[1])
			got := kernelNames.ReplaceAllString(u.types(script).draw().String(), "") + "\n"
			path := filepath.Join("testdata", fmt.Sprintf("%s_%dx%d.txt", name, size[0], size[1]))
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != got {
				t.Errorf("%s differs (%v); -update accepts this screen:\n%s", path, err, got)
			}
		}
	}
}

func TestRandomKeysMouseAndResizes(t *testing.T) {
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
	u := sit(t, Config{Cases: cases, Network: smallModel(t), Limits: limit.Limits{Elements: 2000, Work: 20000}})
	words := slices.Sorted(maps.Keys(namedKeys))
	const letters = "1234567888990;;'()hjklJJK@xouUXWE[]{}<>+-=.,zZnNsSpPdDmMcCfFgGiItTrbByaAO"
	words = append(words, strings.Split(letters, "")...)
	words = append(words, "#", "*", "V", "V", "VV", "ctrl+g", "w enter", "w enter y", "/ 4x5 enter", "/ blur enter", "/ enter",
		"/ conv2d.json enter", "q n", "8 t y", "8 a enter", "8 / stack.json enter", "8 = 300x7 enter", "tab", "tab",
		"esc", "? down esc", "e 7 enter", "e nan enter", "= 1 enter", "= -1 enter", "= 2x3 enter", "shift+tab down right +",
		"ctrl+p pgdown pgdown down enter", "ctrl+p preset down enter", "ctrl+p pool enter", "/ tab tab esc")
	r := rand.New(rand.NewPCG(1, 2))
	networks := map[*network.Network]bool{}
	for step := range 10_000 {
		networks[u.field.Network()] = true
		if step%500 == 499 {
			u.openNetwork(smallModel(t))
		}
		if r.IntN(20) == 0 {
			sizes := [][2]int{{1, 1}, {40, 12}, {80, 24}, {1 + r.IntN(100), 1 + r.IntN(30)}, {40 + r.IntN(160), 12 + r.IntN(48)}}
			size := sizes[r.IntN(len(sizes))]
			u.settle(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		}
		script := words[r.IntN(len(words))]
		if r.IntN(5) < 2 {
			u.usesMouse(r)
			script = ""
		}
		for _, key := range presses(script) {
			_, command := u.Update(key)
			u.draw() // as the screen is before the commands have answered
			u.settle(tea.BatchMsg{command})
		}
		frame := u.View().Content
		lines := strings.Split(frame, "\n")
		tooWide := func(line string) bool { return ansi.StringWidth(line) > u.width }
		if len(lines) > u.height || slices.ContainsFunc(lines, tooWide) {
			t.Fatalf("step %d: the frame exceeds %dx%d:\n%s", step, u.width, u.height, frame)
		}
		if strings.Contains(frame, "\x1b[2J") || strings.Contains(frame, "\x07") {
			t.Fatalf("step %d: a case's control codes reached the frame", step)
		}
	}
	if len(networks) < 50 {
		t.Errorf("the keys led to only %d stacks and models", len(networks))
	}
}

// A failure may be any case that the verifier can draw.
func TestRandomCasesOpen(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, operator := range catalog.All() {
		opened, count := 0, catalogtest.Share(operator, 40)
		for range count {
			draft := operator.Draft()
			draft.Limits.Work = 50_000
			for i := range draft.Settings() {
				if p := draft.Settings()[i]; !p.Idle && p.Draw != nil {
					_ = p.Set(p.Draw(r)) // A value that is refused leaves the default.
				}
			}
			draft.Repair()
			if c, err := draft.Case(catalog.Readable); err == nil {
				opened++
				sit(t, Config{Cases: []ops.Case{c}}).sees(operator.Name).types("end ] > } tab end tab end tab e esc").draw()
			}
		}
		if 4*opened < count {
			t.Errorf("only %d cases of %s were valid", opened, operator.Name)
		}
	}
}

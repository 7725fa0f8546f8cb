package app

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func TestHomeworkCanBeDone(t *testing.T) {
	l, err := lesson.Find("testdata/homework.txt", limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	u := sit(t, Config{Learn: true, Lesson: l})
	u.sees("channel 0", "channel 1", "bias", "[7]").types("18 enter").sees("18 is what you get without the bias")
	u.types("25 enter").sees("✓ Yes", "bias: 18 + 7 = 25").types("enter").sees("channel 2", "[-3]").control('n')
	u.types("5.2 enter").sees("✗").types("47/9 enter").sees("✓ Yes")
	u.types("enter").sees("227×227", "96 filters of 3 channels", "stride 4").seesNo("55")
}

// asked opens a lesson of one step, whose lines are parted by bars.
func asked(t *testing.T, step string) user {
	t.Helper()
	text := "version: 1\ntitle: T\nstep: S\nsay: S\n" + strings.ReplaceAll(step, "|", "\n")
	l, err := lesson.Parse("l.txt", []byte(text), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return sit(t, Config{Learn: true, Lesson: l})
}

func TestAQuestionShowsWhatItNeeds(t *testing.T) {
	for step, want := range map[string][]string{
		"op: conv2d|input: 1x4x5x5|kernel: 2x2x3x3|groups: 2|select: 1,0,0|predict: value": {"channel 2", "channel 3"},
		"op: conv_transpose2d|input: 1x2x3x3|kernel: 2x1x2x2|select: 1,1|predict: value":   {"channel 0", "channel 1"},
		"op: mask_conv|input: 1x2x3x3|kernel: 1x2x2x2|predict: value":                      {"channel 1", "mask"},
		"op: conv2d|input: 1x5x40x40|kernel: 1x5x3x3|select: 30,30|predict: value":         {"channel 4", "in part"},
		"op: conv2d|input: 1x64x24x24|kernel: 128x64x1x1|predict: shape":                   {"128 filters of 64", "24×24"},
		"op: conv2d|dtype: uint8|predict: value":                                           {"input zero point"},
		"op: elemwise|a: 60x60|b: 60x1|select: 50,55|predict: value":                       {"mode add", "50", " 55 "},
	} {
		asked(t, step).sees(want...).seesNo("enlarge")
	}
}

func TestAQuestionThatDoesNotFitSaysSoAndScrolls(t *testing.T) {
	u := asked(t, "op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3|predict: value").sees("enlarge the terminal", "channel 0")
	u.seesNo("channel 15").types("pgdown pgdown pgdown").sees("channel 15", "What is")
	u.settle(tea.WindowSizeMsg{Width: 200, Height: 60})
	u.sees("channel 0", "channel 15").seesNo("enlarge")
}

func TestBroadcastClassifiesImages(t *testing.T) {
	u := asked(t, "op: elemwise|a: 2x3x5x4|b: 3x1x4").types("E")
	u.settle(tea.WindowSizeMsg{Width: 80, Height: 30})
	u.sees("packed by 4", "Image2DPack4", "channel x=1 y=1 z=5")
}

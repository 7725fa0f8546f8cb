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
	u.sees("1 [2][0]", "0  1  0", "2 [0][1]", "0  0  3", "channel 1", "[7]").types("25 enter").sees("✓ Yes")
	u.types("enter").sees("[7][6][3]", "[3][8][3]", "[0][2][7]", "channel 2", "[-3]").control('n')
	u.types("5.2 enter").sees("Not 5.2").types("47/9 enter").sees("✓ Yes")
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
		"op: mask_conv|input: 1x2x3x3|kernel: 1x2x2x2|predict: value":                      {"channel 1", "Mask"},
		"op: conv2d|input: 1x5x40x40|kernel: 1x5x3x3|select: 30,30|predict: value":         {"channel 4", "[1][2][7]"},
		"op: conv2d|input: 1x64x24x24|kernel: 128x64x1x1|predict: shape":                   {"128x64x1x1", "1x64x24x24"},
		"op: conv2d|dtype: uint8|predict: value":                                           {"input_zero_point"},
		"op: elemwise|a: 60x60|b: 60x1|select: 50,55|predict: value":                       {"mode add", "│50 ", " 55 "},
	} {
		u := asked(t, step).sees(want...)
		if screen := u.draw().String(); strings.Contains(screen, "enlarge") {
			t.Errorf("%s does not fit:\n%s", step, screen)
		}
	}
}

func TestAQuestionSaysWhatDoesNotFit(t *testing.T) {
	for step, want := range map[string]string{
		"op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3|predict: value": "of the 16 channels fit",
		"op: conv2d|input: 20x20|kernel: 15x15|predict: value":       "Not all of the window fits",
	} {
		u := asked(t, step).sees(want)
		u.settle(tea.WindowSizeMsg{Width: 200, Height: 60})
		if screen := u.draw().String(); strings.Contains(screen, want) {
			t.Errorf("%s should fit now:\n%s", step, screen)
		}
		for side := range 30 {
			u.Snapshot(3*side, side)
		}
	}
}

func TestBroadcastClassifiesImages(t *testing.T) {
	asked(t, "op: elemwise|a: 2x3x5x4|b: 3x1x4").sees("packed by 4", "Image2DPack4", "channel x=1 y=1 z=5")
}

func TestChannelsThatDoNotFitCanBeReached(t *testing.T) {
	asked(t, "op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3|predict: value").types("{").sees("channel 15", "channel 0")
}

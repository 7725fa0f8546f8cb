package app

import (
	"bytes"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
)

func classroomConv(t testing.TB, settings ...string) ops.Case {
	t.Helper()
	return catalogtest.Example(t, "conv2d", append([]string{"size=5", "channels=3", "filters=2"}, settings...)...)
}

func (u user) viewName() string {
	u.draw()
	suited, current := u.tab.caseView.Suited()
	return suited[current].Name
}

// clicksOn presses the button on the first character of a text on the screen.
func (u user) clicksOn(text string) user {
	u.t.Helper()
	for y, line := range strings.Split(u.draw().String(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			u.settle(tea.MouseClickMsg{X: len([]rune(before)), Y: y, Button: tea.MouseLeft})
			return u
		}
	}
	u.t.Fatalf("no %q to click on", text)
	return u
}

func TestTheSelectionOutlastsEveryView(t *testing.T) {
	u := sitAt(t, classroomConv(t, "batch=2", "layout=nhwc")).types("] > j l")
	selected := u.tab.caseView.Selected()
	suited, _ := u.tab.caseView.Suited()
	for _, v := range slices.Concat(suited[1:], suited[:1]) {
		u.types("V").sees("[" + v.Name + "]")
		if got := u.tab.caseView.Selected(); got != selected {
			t.Errorf("%s selects output %d, not %d", v.Name, got, selected)
		}
	}
	u.types("V l esc").sees("[window]", "y[1,1,2,1]")
}

func TestViewsTakeSettingsValuesAndTheMouse(t *testing.T) {
	u := sitAt(t, classroomConv(t)).clicksOn("channels separable").sees("[channels]")
	u.types("e").sees("this cell follows from the others")
	u.types("S").sees("[channels]", "stride 1x1")
	u.clicksOn("channel 0").types("home j l e 77 enter").sees("[channels]", "77")
	if input := u.tab.scene.Case.Inputs[0]; input.Float(0) != 77 {
		t.Errorf("the input starts with %v, not with the typed 77", input.Float(0))
	}
	u.types("*").sees("[window]", "Pinned")
	u.finds("matrix view").sees("[matrix]")
}

func TestAViewOfAnEarlierCaseIsDropped(t *testing.T) {
	u := sitAt(t, classroomConv(t))
	_, stale := u.Update(presses("V")[0])
	u.types("c").sees("72 weights")
	u.settle(tea.BatchMsg{stale})
	u.sees("72 weights")
}

func TestAConvolutionOpensInChannelsIfAllFit(t *testing.T) {
	large, small := image.Pt(200, 60), image.Pt(80, 24)
	for i, test := range []struct {
		c          ops.Case
		size       image.Point
		view, want string
	}{
		{classroomConv(t), large, "", "channels"},
		{classroomConv(t), small, "", "window"},
		{classroomConv(t), large, "window", "window"},
		{classroomConv(t), small, "matrix", "matrix"},
		{classroomConv(t, "channels=1", "filters=1"), large, "", "window"},
		{classroomConv(t, "channels=20"), large, "", "window"},
		{shiftedConv(t), large, "", "window"},
	} {
		u := user{shown(t, Config{Cases: []ops.Case{test.c}, View: test.view}, test.size.X, test.size.Y), t}
		if got := u.viewName(); got != test.want {
			t.Errorf("case %d opens in %s, not in %s", i, got, test.want)
		}
	}
	_, err := New(t.Context(), Config{Cases: []ops.Case{classroomConv(t)}, View: "modes"})
	if err == nil || !strings.Contains(err.Error(), "it needs pad") {
		t.Errorf("a view that does not suit the case gives %v", err)
	}
}

func TestExportSavesTheViewWithItsCursor(t *testing.T) {
	t.Chdir(t.TempDir())
	saved := func() []byte {
		data, _ := os.ReadFile("a.svg")
		return data
	}
	u := sitAt(t, catalogtest.Example(t, "pad")).types("V l ctrl+e").sees("pad-modes.png")
	u.types("a.txt enter").sees("must end in .png, .svg or .gif")
	u.types("ctrl+e a.svg enter").sees("Saved the figure as a.svg")
	first := saved()
	if !bytes.Contains(first, []byte("y[0,1] in each mode")) {
		t.Errorf("the figure lacks the selected cell:\n%s", first)
	}
	u.types("l % a.svg enter").sees("a.svg exists").types("n")
	if !bytes.Equal(saved(), first) {
		t.Error("a no overwrote the figure")
	}
	u.types("ctrl+e a.svg enter y")
	if !bytes.Contains(saved(), []byte("y[0,2] in each mode")) {
		t.Error("a yes did not overwrite the figure")
	}
	u.types("ctrl+e missing/a.svg enter").sees("not saved")
}

package app

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
)

// quits reports whether a key ends the program.
func (u user) quits(key string) bool {
	_, command := u.Update(presses(key)[0])
	return command != nil
}

func TestQuitAsksOnlyForUnsavedValues(t *testing.T) {
	t.Chdir(t.TempDir())
	for script, asks := range map[string]bool{
		"s p": false, "e 7 enter": true, "e x enter": false, "e 7 enter u": false, "e 7 enter u U": true,
		"3 x s 1": true, "e 7 enter w a.json enter": false, "e 7 enter w b.npy enter": true,
		"e 7 enter w c.json enter e 8 enter": true, "e 7 enter w none/d.json enter": true,
	} {
		u := sit(t, Config{}).types(script)
		if u.quits("ctrl+c") == asks {
			t.Errorf("after %q, want a question: %v", script, asks)
		}
		if asks && !u.sees("are not saved").quits("ctrl+c") {
			t.Errorf("after %q, a second ctrl+c does not quit", script)
		}
	}
}

func TestSaveAsksBeforeItOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	holds := func(want float64) {
		t.Helper()
		for entry := range casefile.ReadFile("conv2d.json", limit.Limits{}) {
			if entry.Err != nil || entry.Case.Inputs[0].Float(0) != want {
				t.Errorf("the file does not start with %v: %+v", want, entry)
			}
		}
	}
	u := sit(t, Config{}).types("e 7 enter ctrl+s enter").sees("Saved the case as conv2d.json")
	u.types("e 8 enter w enter").sees("conv2d.json exists").types("n")
	holds(7)
	u.types("w enter y").sees("Saved")
	holds(8)
}

func TestLongErrorsShowWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	u := sit(t, Config{}).types("w " + strings.Repeat("Q/", 200) + "a.json enter").sees("not saved")
	if got := strings.Count(u.draw().String(), "Q"); got < 200 {
		t.Errorf("%d of the path's 200 folders show", got)
	}
}

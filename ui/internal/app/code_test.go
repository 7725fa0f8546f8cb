package app

import (
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
)

func TestChooserCopies(t *testing.T) {
	u := sit(t, Config{}).types(":").sees("[Command]", "opexplorer run conv2d").
		types("right right").sees("[PyTorch]", "y = F.conv2d(x, w, stride=2)")
	want := tea.SetClipboard(u.chooser.code.Text)()
	if _, command := u.Update(presses("enter")[0]); command == nil || command() != want {
		t.Error("enter does not set the clipboard to the code")
	}
	u.sees("Copied").types(":").sees("[PyTorch]").types("esc").sees("step by step")
}

func TestChooserRefusesRequantization(t *testing.T) {
	sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "dtype=uint8")}}).
		types(": right right enter w").sees("requantizes")
}

func TestSavedCodeAsksBeforeItOverwritesATensor(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("big_input.npy", []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	holds := func(path, want string) {
		t.Helper()
		if text, err := os.ReadFile(path); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (error %v)", path, want, err)
		}
	}
	u := sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "size=40")}})
	u.types(": right right w big.py enter").sees("big_input.npy exists").types("n")
	holds("big_input.npy", "mine")
	u.types("w big.py enter y").sees("Saved big.py, big_input.npy")
	holds("big_input.npy", "NUMPY")
	holds("big.py", `np.load("big_input.npy")`)
}

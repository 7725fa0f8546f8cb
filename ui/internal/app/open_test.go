package app

import (
	"os"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
)

func (u user) pastes(text string) user {
	u.settle(tea.PasteMsg{Content: text})
	return u
}

func TestOpenTakesCasesAndTensors(t *testing.T) {
	t.Chdir(t.TempDir())
	pad := string(casefile.Encode(catalogtest.Example(t, "pad")))
	for name, text := range map[string]string{
		"x.csv": "1,2,3,4\n5,6,7,8\n9,10,11,12\n", "x.json": "[[1,2,3],[4,5,6],[7,8,9]]",
		"two.jsonl": pad + "\n{\"op\":\"nope\"}\n" + pad + "\n", "bad.json": `{"op":"nope"}`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	u := sit(t, Config{}).types("ctrl+o x.csv enter").sees("size 3x4")
	u.types("/ none.npy enter").sees("✗", "none.npy", "size 3x4")
	u.types("/ bad.json enter").sees("nope", "size 3x4")
	u.types("/ x.json enter").sees("size 3x3").types("/ 8x8 enter").sees("size 8x8")
	u.types("/").pastes("1 2\r3 4\r").sees("1 2↵3 4").types("enter").sees("size 2x2")
	u.types("tab / 5x5 enter").sees("kernel_size 5x5").types("u").sees("kernel_size 3x3")
	u.types("/ two.jsonl enter").sees("[Pad]", "case 1 of 2", "nope")
}

func TestPasteIntoAGrid(t *testing.T) {
	u := sit(t, Config{}).pastes("100\n").sees("100·1", "size 6x6")
	u.pastes("1\t2\t3\r4\t5\t6\r").sees("size 2x3").pastes("1 2\n3 oops").sees("oops", "size 2x3")
	u.types("q").sees("not saved").types("n u u").sees("size 6x6")
	if !u.quits("q") {
		t.Error("q asks about values that were undone")
	}
}

func TestDisplacedValuesAreStillUnsaved(t *testing.T) {
	t.Chdir(t.TempDir())
	sit(t, Config{}).types("w enter e 7 enter / conv2d.json enter q").sees("entered in Conv are not saved")
}

func TestPastedControlCodesStayOffTheTerminal(t *testing.T) {
	const text = "\x1b]0;x\x07\u009b2J\u202e名e\u0301🇩🇪\xff"
	for _, script := range []string{"", "e", "/", "shift+tab"} {
		u := sit(t, Config{}).types(script).pastes(text)
		for range 2 {
			for line := range strings.SplitSeq(u.draw().String(), "\n") {
				if ansi.StringWidth(line) > 80 || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
					t.Errorf("after %q: %+q", script, line)
				}
			}
			u.types("enter")
		}
	}
}

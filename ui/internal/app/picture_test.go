package app

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func (u user) halfBlocks() int { return strings.Count(u.draw().String(), "▀") }

func TestZoomGoesToTheNumbersAndBack(t *testing.T) {
	u := sit(t, Config{}).types("@ home").sees("1:2", "-2", "▀")
	whole := u.draw().String()
	u.types("K").sees("1:1").types("K").sees("2:1").types("K").sees("[ 30]")
	if u.halfBlocks() > 0 {
		t.Errorf("three steps in leave a picture:\n%s", u.draw())
	}
	got := u.types("JJJJ").draw().String()
	if got[:strings.LastIndex(got, "╯")] != whole[:strings.LastIndex(whole, "╯")] {
		t.Errorf("zooming out gives another screen:\n%s", got)
	}
	u.types("lj").sees("y[0,0,2,2]")
}

func TestThePictureFollowsTheKernel(t *testing.T) {
	u := sit(t, Config{}).types("/ sample enter").sees("32x56", "▀").types("@").sees(" 0 ▀▀▀▀▀ 255")
	u.types("tab tab / identity enter")
	if got := strings.Count(u.draw().String(), " 0 ▀▀▀▀▀ 255"); got != 2 {
		t.Errorf("%d panes run from 0 to 255, want the input and the output:\n%s", got, u.draw())
	}
}

func TestEveryViewZoomsOut(t *testing.T) {
	for _, view := range "1234567" {
		u := sit(t, Config{}).types(string(view))
		if before := u.halfBlocks(); u.types("J").halfBlocks() <= before || u.types("K").halfBlocks() != before {
			t.Errorf("J and K do not zoom view %c:\n%s", view, u.draw())
		}
	}
}

func TestASignalIsDrawnInStrips(t *testing.T) {
	screen := sit(t, Config{}).types("@@@").sees("causal", "length = ").draw().String()
	for line := range strings.Lines(screen) {
		if strings.Count(line, "╭") > 1 {
			t.Fatalf("panes stand side by side:\n%s", screen)
		}
	}
}

func BenchmarkPictureFrame(b *testing.B) {
	for _, size := range []string{"56", "256", "400", "2048"} {
		b.Run(size, func(b *testing.B) {
			operator, _ := catalog.Lookup("conv2d")
			draft := catalog.Open(operator.Example())
			_, _ = draft.Set("size", size), draft.Set("stride", "1")
			c, err := draft.Case(catalog.Readable)
			if err != nil {
				b.Fatal(err)
			}
			m := shown(b, Config{Cases: []ops.Case{c}}, 200, 60)
			for b.Loop() {
				m.settle(namedKeys["right"])
				m.View()
			}
		})
	}
}

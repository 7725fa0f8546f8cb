package app

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestTheGenericTabComesWithItsFirstCase(t *testing.T) {
	u := sit(t, Config{})
	if screen := u.draw().String(); strings.Contains(screen, "Other") {
		t.Errorf("the tab is there without a case:\n%s", screen)
	}
	u.OpenCase(catalogtest.Example(t, "softmax"))
	u.resized(80, 24).sees("0[Other]", "[ 1]", "[ 4]", "exp(1 − 4) + exp(2 − 4)").types("1").sees("1[Conv]")
	u.types("0 j").sees("softmax", "exp(0 − 0)", "1 / 4 → 0.25")
}

func TestTheGenericViewEditsAndPins(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "softmax")).types("tab e backspace 9 enter")
	u.types("shift+tab").sees("exp(9 − 9) + exp(2 − 9)")
	u.types("* u").sees("Pinned", "4 of 12 cells changed", "largest")
}

func TestTheGenericViewFollowsTermsAcrossPlanes(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "softmax", "shape=5x2x2", "axis=0")).sees("[0,:,:]", "{} [2,:,:]")
	u.types("; llll").sees("term 5 of 5", "[4,:,:]").types("; }").sees("[0,:,:]")
	// An edit leaves the focus on the plane where it was made.
	u.types("tab tab e backspace 7 enter e").sees("input[1,0,0] = 7 feeds 5 outputs: y[:,0,0]")
}

func TestTheGenericViewMarksEveryOutputThatAnInputFeeds(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "softmax")).types("tab j l")
	u.sees("input[1,1] = 0 feeds 4 outputs: y[1,:]", "[  0.25][  0.25][  0.25][  0.25]")
	u.types("shift+tab").sees("y[0,0] step by step", "▸0.0321◂")
}

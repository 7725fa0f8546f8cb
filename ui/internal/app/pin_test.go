package app

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

func (u user) setsTo(name, value string) user {
	u.Apply(scene.Set(name, value))
	u.settle(tea.BatchMsg{u.flush()})
	return u
}

func (u user) refOutput() ops.AnyTensor {
	u.t.Helper()
	output, err := ref.Run(u.tab.scene.Case.Op, u.tab.scene.Case.Inputs...)
	if err != nil {
		u.t.Fatal(err)
	}
	return output
}

func TestPinCountsTheChangedCells(t *testing.T) {
	for _, test := range []struct {
		c              ops.Case
		name, was, now string
	}{
		{catalogtest.Example(t, "pad"), "pad_mode", "reflect", "symmetric"},
		{catalogtest.Example(t, "conv2d"), "padding", "same_upper", "1"},
		{catalogtest.Example(t, "conv2d", "dtype=uint8", "size=24x24", "channels=3", "filters=4", "rounding=double"),
			"rounding", "double", "single"},
	} {
		u := sitAt(t, test.c).types("*").sees("No setting differs", "No change in")
		before := u.refOutput()
		after, changed := u.setsTo(test.name, test.now).refOutput(), 0
		cells := after.Spec().Shape.Len()
		for offset := range cells {
			if before.Float(offset) != after.Float(offset) {
				changed++
			}
		}
		if changed == 0 {
			t.Fatalf("%s changes nothing", test.name)
		}
		u.sees(test.name+" "+test.was+" → "+test.now, fmt.Sprintf("%d of %d cells changed", changed, cells))
		u.types("u").sees("No change in")
	}
}

func TestPinShowsNowLessPinned(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "pad", "pad_mode=constant")).types("* e 100 enter X")
	u.sees("input differs in 1 value", "1 of 56 cells changed, most at [2,2], by 99.").types("W").sees("y[2,2] 1 → 100")
	if strings.Contains(u.types("*").draw().String(), "Pinned") {
		t.Error("the pin stays")
	}
}

func TestPinShowsWhereRoundingParts(t *testing.T) {
	u := sitAt(t,
		catalogtest.Example(t, "conv2d", "dtype=uint8", "size=24x24", "channels=3", "filters=4", "rounding=double"))
	screen := u.types("*").setsTo("rounding", "single").types("W").draw().String()
	steps := regexp.MustCompile(`│ (?:pinned|now) .* → (-?\d+)`).FindAllStringSubmatch(screen, -1)
	if len(steps) != 2 || steps[0][1] == steps[1][1] {
		t.Errorf("no two steps with different values:\n%s", screen)
	}
}

func TestPinAcrossShapesAndLayouts(t *testing.T) {
	sitAt(t, catalogtest.Example(t, "conv2d")).
		types("* S").sees("stride 2x2 → 1x1", "Shape 1x1x3x3 → 1x1x6x6", "9 shared cells").
		types("end").sees("no such cell →")
	// Both layouts store this output as 1x3x3x3.
	sitAt(t, catalogtest.Example(t, "conv2d", "filters=3")).
		types("* y").sees("layout nchw → nhwc", "No change in 27 cells")
}

func TestPadModesAgreeWithRef(t *testing.T) {
	screen := sitAt(t, catalogtest.Example(t, "pad")).types("V").draw().String()
	screen = regexp.MustCompile(`[][ │▸◂]+`).ReplaceAllString(strings.ReplaceAll(screen, "·", "0"), " ")
	for _, mode := range []string{"constant", "reflect", "symmetric", "edge", "wrap"} {
		output := sitAt(t, catalogtest.Example(t, "pad", "pad_mode="+mode)).refOutput()
		shape := output.Spec().Shape
		for y := range shape[0] {
			row := ""
			for x := range shape[1] {
				row += fmt.Sprint(" ", output.Float(shape.Offset(y, x)))
			}
			if !strings.Contains(screen, row) {
				t.Errorf("no row%s of %s:\n%s", row, mode, screen)
			}
		}
	}
}

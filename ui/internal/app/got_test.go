package app

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// withGot gives a case the output of another.
func withGot(t *testing.T, c, other ops.Case) ops.Case {
	t.Helper()
	var err error
	if c.Got, err = ref.Run(other.Op, other.Inputs...); err != nil {
		t.Fatal(err)
	}
	return c
}

func sitAt(t *testing.T, c ops.Case) user {
	t.Helper()
	return sit(t, Config{Cases: []ops.Case{c}})
}

func shiftedConv(t *testing.T) ops.Case {
	t.Helper()
	return withGot(t, catalogtest.Example(t, "conv2d"), catalogtest.Example(t, "conv2d", "padding=same_lower"))
}

func TestExplanationAppliesAndUndoes(t *testing.T) {
	u := sitAt(t, shiftedConv(t)).sees("Expected", "Got", "Difference", "Explained.", "Fix:")
	u.types("E").sees("✓ Got matches", "u goes back").types("u").sees("Explained.", "padding same_upper")
	u.types("U").sees("✓ Got matches")
}

func TestEveryViewComparesAndOpensOnTheWorstCell(t *testing.T) {
	for _, operator := range catalog.All() {
		c := withGot(t, operator.Example(), operator.Example())
		sitAt(t, c).sees("✓ Got matches")
		shape := c.Got.Spec().Shape
		if last := shape.Len() - 1; c.Got.Float(last) == 0 {
			c.Got.SetFloat(last, 1)
		} else {
			c.Got.SetFloat(last, 0)
		}
		u := sitAt(t, c).sees("Expected", "Difference", "1 of ")
		if screen, _, _ := strings.Cut(u.draw().String(), "Diagnosis"); strings.Count(screen, "!") != 4 {
			t.Errorf("%s: want one marked cell in Got and one in Difference:\n%s", operator.Name, screen)
		}
		opened := u.tab.caseView.Selected()
		if again := u.types("home W").tab.caseView.Selected(); opened != shape.Len()-1 || again != opened {
			t.Errorf("%s opens on cell %d, and W goes to %d, of %v", operator.Name, opened, again, shape)
		}
		u.types("X").sees("step by step", "but ref wants").types("X").sees("Difference")
	}
}

func TestEditsKeepGot(t *testing.T) {
	u := sitAt(t, withGot(t, catalogtest.Example(t, "conv2d", "stride=1"), catalogtest.Example(t, "conv2d"))).
		sees("?!", "✗ got differs")
	u.types("s").sees("✓ Got matches").types("s end").sees("✗ got differs", "! 12!")
	u.types("S e 77 enter").sees("Kernel", "✗ got differs")
	sitAt(t, withGot(t, catalogtest.Example(t, "max_pool2d"), catalogtest.Example(t, "max_pool2d"))).
		types("a").sees("✗ got differs").types("a").sees("✓ Got matches")
}

func TestLargeGotIsComparedInFull(t *testing.T) {
	c := catalogtest.Example(t, "conv2d", "size=160", "stride=1")
	c = withGot(t, c, c)
	c.Got.SetFloat(150*160+7, 999)
	sitAt(t, c).sees("y[0,0,150,7]", "999!", "993!", "1 of 25,600 cells", "Unexplained").
		types("E").sees("no explanation to apply")
}

func TestPrecisionWidensTheBound(t *testing.T) {
	c := withGot(t, catalogtest.Example(t, "conv2d"), catalogtest.Example(t, "conv2d"))
	c.Got.SetFloat(5, 26.01)
	sitAt(t, c).sees("✗ got differs")
	half, err := compare.ParseTolerance("float16")
	if err != nil {
		t.Fatal(err)
	}
	sit(t, Config{Cases: []ops.Case{c}, Tolerance: half}).sees("✓ Got matches")
}

func TestGotOfAnotherTypeMatches(t *testing.T) {
	single, double := catalogtest.Example(t, "conv2d"), catalogtest.Example(t, "conv2d", "dtype=float64")
	sitAt(t, withGot(t, single, double)).sees("✓ Got matches", "got = fast = ref")
	sitAt(t, withGot(t, double, single)).sees("✓ Got matches", "got is float32")
}

func TestGotOfAnyShapeAndTypeIsDrawn(t *testing.T) {
	cases := []ops.Case{catalogtest.Example(t, "conv2d", "layout=nhwc"),
		catalogtest.Example(t, "pad", "layout=nc4hw4"), catalogtest.Example(t, "pad", "shape=5"),
		catalogtest.Example(t, "elemwise", "shape=scalar")}
	for _, c := range cases {
		for _, shape := range []ops.Shape{{}, {7}, {2, 40}, {2, 3, 4, 5}, {1, 2, 3, 3, 4}} {
			var err error
			if c.Got, err = ops.New(ops.Spec{DType: ops.Int16, Shape: shape}); err != nil {
				t.Fatal(err)
			}
			sitAt(t, c).types("end ] > W X X").sees("Difference", "✗ got differs")
		}
	}
}

func TestStaleDiagnosisIsDropped(t *testing.T) {
	u := sitAt(t, shiftedConv(t)).types("E")
	_, undo := u.Update(presses("u")[0])
	_, held := u.Update(undo())
	u.sees("Looking for the cause").types("s")
	before := u.draw().String()
	u.settle(tea.BatchMsg{held})
	if !strings.Contains(u.draw().String(), before[:strings.Index(before, "expected")]) {
		t.Errorf("the old case's diagnosis changed the screen:\n%s", u.draw())
	}
}

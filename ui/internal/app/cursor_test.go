package app

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
)

func (u user) resized(width, height int) user {
	u.settle(tea.WindowSizeMsg{Width: width, Height: height})
	return u
}

// find returns where a text first stands on the screen.
func (u user) find(text string) image.Point {
	u.t.Helper()
	screen := u.draw().String()
	for y, line := range strings.Split(screen, "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return image.Pt(len([]rune(before)), y)
		}
	}
	u.t.Fatalf("no %q on the screen:\n%s", text, screen)
	return image.Point{}
}

// drags presses a button at the first point, and lets it go at the last.
func (u user) drags(button tea.MouseButton, points ...image.Point) user {
	var mouse tea.Mouse
	for i, at := range points {
		u.draw()
		mouse = (tea.Mouse{X: at.X, Y: at.Y, Button: button})
		if i == 0 {
			u.settle(tea.MouseClickMsg(mouse))
		} else {
			u.settle(tea.MouseMotionMsg(mouse))
		}
	}
	u.settle(tea.MouseReleaseMsg(mouse))
	return u
}

func (u user) clicks(text string) user { return u.drags(tea.MouseLeft, u.find(text)) }

func (u user) scrolls(button tea.MouseButton, at image.Point) user {
	u.draw()
	u.settle(tea.MouseWheelMsg{X: at.X, Y: at.Y, Button: button})
	return u
}

// usesMouse clicks, drags or scrolls at random, now and then off the screen.
func (u user) usesMouse(r *rand.Rand) {
	at := image.Pt(r.IntN(u.width+2)-1, r.IntN(u.height+2)-1)
	near := func() image.Point { return at.Add(image.Pt(r.IntN(21)-10, r.IntN(7)-3)) }
	switch r.IntN(6) {
	case 0, 1:
		u.scrolls(tea.MouseWheelUp+tea.MouseButton(r.IntN(4)), at)
	case 2:
		u.drags(tea.MouseLeft, at, near(), near())
	case 3: // The button stays down across whatever comes next.
		u.settle(tea.MouseClickMsg{X: at.X, Y: at.Y, Button: tea.MouseLeft})
	case 4:
		u.settle(tea.MouseMotionMsg{X: at.X, Y: at.Y, Button: tea.MouseLeft})
	default:
		u.drags(tea.MouseLeft+tea.MouseButton(r.IntN(3)), at)
	}
}

// The outputs that an input names must be those whose traces read it.
func TestAnInputNamesTheOutputsThatReadIt(t *testing.T) {
	for _, c := range []ops.Case{
		catalogtest.Example(t, "conv2d"), catalogtest.Example(t, "conv2d", "size=4", "stride=3", "kernel_size=2"),
		catalogtest.Example(t, "conv2d", "size=4x5", "padding=2", "pad_mode=reflect", "dilation=1x2"),
		catalogtest.Example(t, "conv2d", "size=4", "padding=3", "pad_mode=wrap"),
		catalogtest.Example(t, "conv2d", "size=3", "padding=2", "pad_mode=edge"),
		catalogtest.Example(t, "max_pool2d"),
	} {
		u := sit(t, Config{Cases: []ops.Case{c}}).resized(200, 60)
		s, readers := u.tab.scene, map[string][]string{}
		for offset := range s.Output.Shape.Len() {
			trace, err := s.Explain(offset)
			if err != nil {
				t.Fatal(err)
			}
			for _, term := range trace.Terms {
				source, name := fmt.Sprint(term.Source), fmt.Sprintf("y[%d,%d] ", trace.At[2], trace.At[3])
				if !slices.Contains(readers[source], name) {
					readers[source] = append(readers[source], name)
				}
			}
		}
		u.types("tab home " + strings.Repeat("j", s.Axes[0].Before) + strings.Repeat("l", s.Axes[1].Before))
		for i := range s.Axes[0].In {
			for j := range s.Axes[1].In {
				if names := readers[fmt.Sprint([]int{0, 0, i, j})]; len(names) == 0 {
					u.sees("no output reads it")
				} else {
					u.sees(append(names, " "+words.Plural(len(names), "output"))...)
				}
				if j < s.Axes[1].In-1 {
					u.types("l")
				}
			}
			u.types(strings.Repeat("h", s.Axes[1].In-1) + "j")
		}
	}
}

func TestWeightsPaddingAndCopies(t *testing.T) {
	sit(t, Config{}).types("tab tab l").
		sees("w[0,0,0,1] = 0 meets 9 cells", "rows 0 to 4, columns 1 to 5", "0 [2] 4 [6] 8 [0]")
	sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "padding=1", "pad_mode=reflect")}}).
		types("tab home").sees("padding at -1,-1", "copies x[0,0,1,1] = 6 (reflect), and feeds 1 output", "3 [6] 9")
	sit(t, Config{}).types("tab end").sees("copies no input, and feeds 1 output", "y[2,2] += pad·(-1)")
	sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "pad", "pad_mode=constant")}}).
		types("tab home").sees("is copied to 1 output ")
	sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "elemwise", "a_shape=3x1", "b_shape=2x3x4")}}).
		types("tab j").sees("feeds 8 outputs: y[:,1,:]")
	sit(t, Config{}).types("7 tab tab").sees("and what it meets", "adds to one output for each")
}

func TestAFlippedKernelMeetsTheOppositeCells(t *testing.T) {
	u := sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "flip=true")}})
	u.types(";").sees("0·(-1) = 0", ">-1<").types("tab").sees("y[0,0] += 0·(-1)", "[-1]")
	u.types("tab home").sees("w[0,0,0,0] = 1", "rows 2 to 6, columns 2 to 6", "y[0,0] += 4·1")
}

func TestSteppingByTerm(t *testing.T) {
	u := sit(t, Config{}).types(";ll").sees("term 3 of 9", ">4<", ">-1<", ">4·(-1)<", "running total 0 − 4 = -4")
	u.types("llllll").sees("term 9 of 9", "y[0,0,0,0]").types("l").sees("term 1 of 9", "y[0,0,0,1]")
	u.types("h").sees("term 9 of 9", "y[0,0,0,0]", "− 4 = -14")
	u.types("' )").sees("backwards; steps a second: 5").types("space").sees("term 8 of 9").
		types("space ; space").sees("y[0,0,2,2]")
	u = sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "layout=nhwc", "channels=3")}})
	u.types("; lllllllll").sees("term 10 of 27", "channel 1 of 3").types("}").sees("term 19 of 27")
	sit(t, Config{}).types("6 ; l").sees("term 2 of", "largest so far")
}

func TestMouseSelects(t *testing.T) {
	u := sit(t, Config{}).clicks("26").sees("y[0,0,1,2]").clicks("Kernel").sees("▸Kernel")
	u.clicks("stride").sees("stride 2x2").clicks("stride").sees("stride 3x3")
	u.drags(tea.MouseRight, u.find("stride")).sees("stride 2x2").clicks("Pool").sees("6[Pool]")
	u.clicks("Field").clicks("Input").sees("▸Input").scrolls(tea.MouseWheelDown, u.find("mult-adds")).sees("▸1 ")
	u.drags(tea.MouseLeft, u.find("mult-adds").Add(image.Pt(0, 1))).sees("▸0 ")

	sit(t, Config{}).types("*").clicks("26").sees("y[0,0,1,2] 26 → 26")

	// From a heat map in to numbers.
	u = sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "size=60")}}).types("KKKKK")
	at := u.find("▸Output").Add(image.Pt(3, 3))
	u.scrolls(tea.MouseWheelDown, at).draw()
	if row := u.tab.caseView.Selected() / 30; row < 3 {
		t.Errorf("a notch reached row %d, which was in sight already", row)
	}
}

func TestMousePaintsAField(t *testing.T) {
	u := sit(t, Config{}).types("8 x")
	from := u.find("▸·")
	u.drags(tea.MouseLeft, from, from.Add(image.Pt(6, 0))).sees("covers 5 of the 100 cells")
	u.drags(tea.MouseLeft, from, from.Add(image.Pt(2, 0))).sees("covers 3 of the 100 cells")
}

func TestADragPaintsAndIsOneUndo(t *testing.T) {
	u := sit(t, Config{}).types("3")
	live := func() (count int) {
		mask := u.tab.scene.Tensors["mask"].Data
		for offset := range mask.Spec().Shape.Len() {
			count += int(mask.Float(offset))
		}
		return count
	}
	before, from := live(), u.find("▸0◂")
	u.drags(tea.MouseLeft, from, from.Add(image.Pt(-9, 0)))
	if live() != before+4 {
		t.Errorf("a drag over 4 cells took %d live ones to %d:\n%s", before, live(), u.draw())
	}
	u.types("u")
	if live() != before {
		t.Errorf("undo left %d live cells, want %d", live(), before)
	}
}

package exam

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
)

// axis is one axis of a window, with all that decides its Out.
type axis struct {
	window.Axis
	rule       window.Rule
	ceil       bool
	transposed bool
	extra      int // a transposed window's output padding
}

// resolved applies the rule, and sets Out.
func (a axis) resolved() axis {
	if a.transposed {
		a.Axis = a.Spread(a.rule, a.extra)
	} else {
		a.Axis = a.Slide(a.rule, a.ceil)
	}
	return a
}

func (a axis) same() bool { return a.rule == window.SameUpper || a.rule == window.SameLower }

// span gives the window so many cells, without gaps.
func (a *axis) span(cells int) { a.Taps, a.Dilation = cells, 1 }

func (a *axis) pad(before, after int) { a.rule, a.Before, a.After = window.Explicit, before, after }

// sizeMistakes change a resolved axis so that it gives the size that a student would. Under
// a same rule the window's length makes no difference, and so most change nothing.
var sizeMistakes = []struct {
	id, text string
	change   func(a *axis)
}{
	{"no_plus_one", "without the + 1 for the window's first place", func(a *axis) {
		if !a.transposed && !a.same() {
			a.pad(a.Before, a.After)
			a.span(a.Extent() + a.Stride)
		}
	}},
	{"no_minus_one", "with input · stride in place of (input − 1) · stride", func(a *axis) {
		if a.transposed {
			a.span(a.Extent() + a.Stride)
		}
	}},
	{"padding_once", "if the padding is counted on one side only", func(a *axis) {
		if !a.same() && a.Before > 0 {
			a.pad(a.Before, 0)
		}
	}},
	{"no_padding", "without the padding", func(a *axis) { a.pad(0, 0) }},
	{"no_dilation", "without the dilation", func(a *axis) { a.Dilation = 1 }},
	{"span_too_wide", "if the window spans taps · dilation cells", func(a *axis) { a.span(a.Taps * a.Dilation) }},
	{"rounded_up", "by rounding up", func(a *axis) {
		if !a.transposed && !a.same() && !a.ceil {
			a.pad(a.Before, a.After+a.Stride-1)
		}
	}},
	{"rounded_down", "by rounding down", func(a *axis) {
		a.ceil = false
		if a.same() && !a.transposed {
			a.pad(0, 0)
			a.span(a.Stride)
		}
	}},
	{"no_stride", "without the stride", func(a *axis) {
		a.span(a.Extent() + a.extra)
		a.Stride, a.extra = 1, 0
	}},
	{"no_window", "from the input and the stride alone, without the window", func(a *axis) {
		if a.Stride > 1 {
			a.pad(0, 0)
			a.span(a.Stride)
			a.extra = 0
		}
	}},
	{"padding_added", "if the padding is added, where here it is cut off", func(a *axis) {
		if a.transposed && !a.same() {
			a.span(a.Extent() + 2*(a.Before+a.After))
		}
	}},
	{"no_output_padding", "without the output padding", func(a *axis) { a.extra = 0 }},
	{"not_transposed", "by the formula of a plain convolution", func(a *axis) { a.transposed = false }},
}

// spanWorking says how wide a dilated window is. It is empty for any other.
func (a axis) spanWorking() string {
	if a.Dilation == 1 || a.Taps == 1 {
		return ""
	}
	return fmt.Sprintf("%d taps at dilation %d span (%[1]d − 1)·%[2]d + 1 = %d cells", a.Taps, a.Dilation, a.Extent())
}

// extentName is the word for the window's Extent.
func (a axis) extentName() string {
	if a.Extent() > a.Taps {
		return "span"
	}
	return "window"
}

// sizeWorking gives the arithmetic of a resolved axis's Out, with a word before each number.
func (a axis) sizeWorking() []string {
	switch {
	case a.same() && a.transposed:
		return []string{fmt.Sprintf("same padding gives input %d · stride %d = %d", a.In, a.Stride, a.Out)}
	case a.same() && a.Stride == 1:
		return []string{fmt.Sprintf("same padding keeps the input's %d", a.In)}
	case a.same():
		return []string{fmt.Sprintf("same padding gives input %d / stride %d = %d%s",
			a.In, a.Stride, a.Out, when(a.In%a.Stride != 0, ", rounded up"))}
	}
	extent := fmt.Sprint(a.extentName(), " ", a.Extent())
	padding := fmt.Sprintf("padding (%d + %d)", a.Before, a.After)
	padded := a.Before != 0 || a.After != 0
	if a.transposed {
		return []string{a.spanWorking(), fmt.Sprintf("(input %d − 1) · stride %d + %s%s%s = %d", a.In, a.Stride, extent,
			when(padded, " − "+padding), when(a.extra > 0, fmt.Sprint(" + output padding ", a.extra)), a.Out)}
	}
	room := fmt.Sprintf("input %d%s − %s", a.In, when(padded, " + "+padding), extent)
	if a.Stride == 1 {
		return []string{a.spanWorking(), fmt.Sprintf("%s + 1 = %d", room, a.Out)}
	}
	cells := a.Padded() - a.Extent()
	jumps, rounding := cells/a.Stride, ", rounded down"
	if a.ceil {
		jumps, rounding = intmath.CeilDiv(cells, a.Stride), ", rounded up"
	}
	return []string{
		a.spanWorking(), fmt.Sprintf("%s = %s to move", room, words.Plural(cells, "cell")),
		fmt.Sprintf("%d / stride %d = %s%s; with the first place, %d", cells, a.Stride, words.Plural(jumps, "jump"),
			when(cells%a.Stride != 0, rounding), jumps+1),
		when(a.Out != jumps+1, fmt.Sprintf("the last window would start past the input, which leaves %d", a.Out)),
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// alongAxes labels the lines of each of up to three axes, and leaves out empty ones. It gives the first lines
// just once, as long as all axes have the same. The label is that of a layer, or empty.
func alongAxes[T any](label string, axes []T, working func(T) []string) (lines []string) {
	each := make([][]string, len(axes))
	for i, a := range axes {
		each[i] = slices.DeleteFunc(working(a), func(line string) bool { return line == "" })
	}
	add := func(name string, own []string) {
		prefix := strings.Trim(label+", "+name, ", ")
		for _, line := range own {
			lines = append(lines, when(prefix != "", prefix+": ")+line)
		}
	}
	shared := 0
	differs := func(own []string) bool { return shared == len(own) || own[shared] != each[0][shared] }
	for !slices.ContainsFunc(each, differs) {
		shared++
	}
	add("", each[0][:shared])
	for i, name := range []string{"slices", "rows", "columns"}[3-len(axes):] {
		add(name, each[i][shared:])
	}
	return lines
}

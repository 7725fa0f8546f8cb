package ref

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// Axis says how one axis of the input becomes one of the output.
type Axis struct {
	In, Out                  int
	Before, After            int // padding; negative where it crops
	Window, Stride, Dilation int // all 1 for a Pad

	formula func(Axis) string
}

// Formula returns the arithmetic that gives Out, with its numbers.
func (a Axis) Formula() string {
	if a.formula == nil {
		return fmt.Sprintf("%d %s %s", a.In, signed(a.Before), signed(a.After))
	}
	return a.formula(a)
}

func signed(v int) string {
	if v < 0 {
		return fmt.Sprintf("− %d", -v)
	}
	return fmt.Sprintf("+ %d", v)
}

// extent is the distance that the window covers, gaps included.
func (a Axis) extent() int { return (a.Window-1)*a.Dilation + 1 }

// position is the input cell under tap t of output o.
func (a Axis) position(o, t int) int { return o*a.Stride - a.Before + t*a.Dilation }

func (a Axis) inside(i int) bool { return 0 <= i && i < a.In }

// tapsBelow counts the taps of output o that lie before a position.
func (a Axis) tapsBelow(o, position int) int {
	return min(max(-floorDiv(a.position(o, 0)-position, a.Dilation), 0), a.Window)
}

// tapsToVisit returns the range of taps that a cell must look at if padding has
// no effect on it: those inside the input or, for a trace, all.
func (a Axis) tapsToVisit(o int, t *Trace) (first, end int) {
	if t != nil {
		return 0, a.Window
	}
	return a.tapsBelow(o, 0), a.tapsBelow(o, a.In)
}

// area is the number of taps in a window.
func area(rows, cols Axis) float64 { return float64(rows.Window) * float64(cols.Window) }

// newAxes returns the rows and columns with their explicit padding and no Out.
func newAxes(in, window, stride, dilation ops.HW, p ops.Padding) []Axis {
	axes := []Axis{{Before: p.Top, After: p.Bottom}, {Before: p.Left, After: p.Right}}
	for i := range axes {
		a := &axes[i]
		a.In, a.Window, a.Stride, a.Dilation = in[i], window[i], max(stride[i], 1), max(dilation[i], 1)
	}
	return axes
}

// share splits a total padding between the two sides.
func (a *Axis) share(total int, rule ops.AutoPad) {
	a.Before = floorDiv(total, 2)
	if rule == ops.SameLower {
		a.Before = total - a.Before
	}
	a.After = total - a.Before
}

// slide returns the rows and columns of a sliding window.
func slide(in, window, stride, dilation ops.HW, p ops.Padding) []Axis {
	axes := newAxes(in, window, stride, dilation, p)
	for i := range axes {
		a := &axes[i]
		switch p.Auto {
		case ops.Full:
			a.Before, a.After = a.extent()-1, a.extent()-1
		case ops.SameUpper, ops.SameLower:
			outputs := (a.In + a.Stride - 1) / a.Stride
			a.share(max(0, (outputs-1)*a.Stride+a.extent()-a.In), p.Auto)
		}
		a.Out = floorDiv(a.In+a.Before+a.After-a.extent(), a.Stride) + 1
		a.formula = func(a Axis) string {
			return fmt.Sprintf("⌊(%d + %d + %d − %d) / %d⌋ + 1", a.In, a.Before, a.After, a.extent(), a.Stride)
		}
	}
	return axes
}

// floorDiv and mod round toward −∞, unlike Go's / and %. n is positive.
func floorDiv(i, n int) int { return (i - mod(i, n)) / n }

func mod(i, n int) int { return (i%n + n) % n }

// image addresses a batch of images by (n, c, h, w), whatever its layout.
type image struct {
	layout          ops.Layout
	batch, channels int
	size            ops.HW
}

func imageOf(t ops.AnyTensor, layout ops.Layout) image {
	m := image{layout: layout}
	m.batch, m.channels, m.size[0], m.size[1] = m.split(t.Spec().Shape)
	return m
}

// split reads an index or a shape in the layout's order.
func (m image) split(at []int) (n, c, h, w int) {
	if m.layout == ops.NHWC {
		return at[0], at[3], at[1], at[2]
	}
	return at[0], at[1], at[2], at[3]
}

// join is the inverse of split.
func (m image) join(n, c, h, w int) []int {
	if m.layout == ops.NHWC {
		return []int{n, h, w, c}
	}
	return []int{n, c, h, w}
}

func (m image) offset(n, c, h, w int) int {
	if m.layout == ops.NHWC {
		return ((n*m.size[0]+h)*m.size[1]+w)*m.channels + c
	}
	return ((n*m.channels+c)*m.size[0]+h)*m.size[1] + w
}

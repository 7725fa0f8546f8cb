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

// extent is the distance that the window covers, gaps included.
func (a *Axis) extent() int { return (a.Window-1)*a.Dilation + 1 }

// position is the input cell under tap t of output o.
func (a *Axis) position(o, t int) int { return o*a.Stride - a.Before + t*a.Dilation }

func (a *Axis) inside(i int) bool { return 0 <= i && i < a.In }

// tapsBelow counts the taps of output o that lie before a position.
func (a *Axis) tapsBelow(o, position int) int {
	switch {
	case position <= a.position(o, 0):
		return 0
	case position > a.position(o, a.Window-1):
		return a.Window
	}
	return (position-1-a.position(o, 0))/a.Dilation + 1
}

// window has an Axis for each spatial axis of an image, outermost first.
type window []Axis

// newWindow returns the axes with their explicit padding and no Out. The last three lists may be empty.
func newWindow(in, taps, stride, dilation []int, padding [][2]int) window {
	w := make(window, len(in))
	for i := range w {
		pad := entryOf(padding, i)
		w[i] = Axis{
			In: in[i], Window: taps[i], Before: pad[0], After: pad[1],
			Stride: max(entryOf(stride, i), 1), Dilation: max(entryOf(dilation, i), 1),
		}
	}
	return w
}

// entryOf returns zero from an empty list.
func entryOf[T any](list []T, i int) (item T) {
	if len(list) > 0 {
		item = list[i]
	}
	return item
}

// sidesOf lists the padding of the rows and of the columns.
func sidesOf(p ops.Padding) [][2]int { return [][2]int{{p.Top, p.Bottom}, {p.Left, p.Right}} }

// each returns one length of every axis.
func (w window) each(length func(Axis) int) ops.Shape {
	shape := make(ops.Shape, len(w))
	for i, a := range w {
		shape[i] = length(a)
	}
	return shape
}

func (w window) inputs() ops.Shape  { return w.each(func(a Axis) int { return a.In }) }
func (w window) taps() ops.Shape    { return w.each(func(a Axis) int { return a.Window }) }
func (w window) outputs() ops.Shape { return w.each(func(a Axis) int { return a.Out }) }

// share splits a total padding between the two sides.
func (a *Axis) share(total int, rule ops.AutoPad) {
	a.Before = floorDiv(total, 2)
	if rule == ops.SameLower {
		a.Before = total - a.Before
	}
	a.After = total - a.Before
}

// slide pads a sliding window by a rule, and counts its outputs.
func (w window) slide(rule ops.AutoPad) window {
	for i := range w {
		a := &w[i]
		switch rule {
		case ops.Full:
			a.Before, a.After = a.extent()-1, a.extent()-1
		case ops.SameUpper, ops.SameLower:
			outputs := (a.In + a.Stride - 1) / a.Stride
			a.share(max(0, (outputs-1)*a.Stride+a.extent()-a.In), rule)
		}
		a.Out = floorDiv(a.In+a.Before+a.After-a.extent(), a.Stride) + 1
		a.formula = func(a Axis) string {
			return fmt.Sprintf("⌊(%d + %d + %d − %d) / %d⌋ + 1", a.In, a.Before, a.After, a.extent(), a.Stride)
		}
	}
	return w
}

// tap is one tap of a window, and the input pixel that it reads. Both are
// counted in row-major order over the spatial axes: tap (p, q) is p·KW + q.
type tap struct{ number, pixel int }

// noPixel stands for constant padding, and for all else outside the input.
const noPixel = -1

// then extends a tap over the outer axes by tap t of the next, which reads cell i.
func (outer tap) then(a *Axis, t, i int) tap {
	if outer.pixel == noPixel || !a.inside(i) {
		return tap{outer.number*a.Window + t, noPixel}
	}
	return tap{outer.number*a.Window + t, outer.pixel*a.In + i}
}

// walk visits the taps of the output at a place, in row-major order. It is one
// loop for each axis, nested by recursion; outer is where the enclosing loops
// stand, and zero at first. With insideOnly it passes over the padding.
func (w window) walk(place []int, mode ops.PadMode, insideOnly bool, outer tap, visit func(tap)) {
	a, o := &w[0], place[0]
	first, end := 0, a.Window
	if insideOnly {
		first, end = a.tapsBelow(o, 0), a.tapsBelow(o, a.In)
	}
	for t := first; t < end; t++ {
		i := a.position(o, t)
		if !a.inside(i) {
			i, _ = source(mode, i, a.In)
		}
		if len(w) == 1 {
			visit(outer.then(a, t, i))
		} else {
			w[1:].walk(place[1:], mode, insideOnly, outer.then(a, t, i), visit)
		}
	}
}

// term describes a tap of the output at a place. index makes an index of the
// input from a position on the spatial axes.
func (w window) term(place []int, k tap, index func(position []int) []int) Term {
	taps, position := w.taps().Index(k.number), make([]int, len(w))
	for i, a := range w {
		position[i] = a.position(place[i], taps[i])
	}
	term := Term{At: index(position)}
	term.setTap(taps)
	if k.pixel != noPixel {
		term.Source = index(w.inputs().Index(k.pixel))
	}
	return term
}

// setTap takes a position on each spatial axis.
func (t *Term) setTap(taps []int) {
	var all [3]int
	copy(all[len(all)-len(taps):], taps)
	t.TapDepth, t.Tap = all[0], ops.HW(all[1:])
}

// floorDiv and mod round toward −∞, unlike Go's / and %. n is positive.
func floorDiv(i, n int) int { return (i - mod(i, n)) / n }

func mod(i, n int) int { return (i%n + n) % n }

// Package window sizes sliding and transposed windows over one to three axes.
// It is the one home of that arithmetic for everything but package ref, which
// derives it again so as to share no mistake.
package window

// Rule derives padding from the sizes. Its values are those of ops.AutoPad.
type Rule uint8

// The padding rules.
const (
	Explicit Rule = iota
	SameUpper
	SameLower
	Full
)

// RuleNames spells each Rule as case files do.
var RuleNames = []string{"explicit", "same_upper", "same_lower", "full"}

// Axis is one axis of a window. This one has 3 taps at dilation 2 and stride 3,
// so that its Extent is 5 and its Reach 2:
//
//	          Before|         In         |After
//	position  -2 -1 | 0  1  2  3  4  5  6| 7  8
//	window 0   x  . | x  .  x            |
//	window 1        |    x  .  x  .  x   |
//	window 2        |             x  .  x| .  x
//
// On a transposed axis the windows belong to the inputs, and lie on the outputs.
type Axis struct {
	In, Out                int
	Taps, Stride, Dilation int
	Before, After          int // padding; a transposed axis cuts it off the output
}

// Extent is the cells that one window covers, gaps included.
func (a Axis) Extent() int { return (a.Taps-1)*a.Dilation + 1 }

// Span is the cells that n consecutive windows cover.
func (a Axis) Span(n int) int { return (n-1)*a.Stride + a.Extent() }

// Padded is the input's length with its padding.
func (a Axis) Padded() int { return a.Before + a.In + a.After }

// Position is the cell under tap t of window o. Cell 0 is the first that is not padding.
func (a Axis) Position(o, t int) int { return o*a.Stride - a.Before + t*a.Dilation }

// Reach is how far the last window ends past the input. It is negative if the
// last cells go unread, and more than After if the window overhangs the padding.
func (a Axis) Reach() int { return a.Span(a.Out) - a.Before - a.In }

// TapsBelow counts the taps of window o that lie before a position.
func (a Axis) TapsBelow(o, position int) int {
	return min(max(position-a.Position(o, 0)+a.Dilation-1, 0)/a.Dilation, a.Taps)
}

// WindowsBelow counts the Out windows whose tap t lies before a position.
func (a Axis) WindowsBelow(t, position int) int {
	return min(max(position-a.Position(0, t)+a.Stride-1, 0)/a.Stride, a.Out)
}

// Transposed exchanges In and Out. That turns a transposed axis into the sliding
// one whose adjoint it is, and back.
func (a Axis) Transposed() Axis {
	a.In, a.Out = a.Out, a.In
	return a
}

// Split shares a total padding between the two sides, if the rule is a same rule.
func (a Axis) Split(rule Rule, total int) Axis {
	half := total >> 1 // rounds down, also below zero
	switch rule {
	case SameUpper:
		a.Before, a.After = half, total-half
	case SameLower:
		a.Before, a.After = total-half, half
	}
	return a
}

// Slide pads by a rule and sets Out, which is 0 if no window fits. With ceil it
// rounds up, unless the last window would then start past the input.
func (a Axis) Slide(rule Rule, ceil bool) Axis {
	if rule == Full {
		a.Before, a.After = a.Extent()-1, a.Extent()-1
	}
	// The last of a same rule's ⌈In/Stride⌉ windows starts (In−1) mod Stride cells before the last cell.
	a = a.Split(rule, max(0, a.Extent()-1-(a.In-1)%a.Stride))
	room := a.Padded() - a.Extent()
	if ceil {
		room += a.Stride - 1
	}
	a.Out = max(room+a.Stride, 0) / a.Stride
	if ceil && a.Position(a.Out-1, 0) >= a.In {
		a.Out--
	}
	return a
}

// Spread sets the Out of a transposed axis, whose far end has extra cells. A same
// rule gives In·Stride outputs, by a padding that may be negative.
func (a Axis) Spread(rule Rule, extra int) Axis {
	a = a.Split(rule, a.Extent()+extra-a.Stride)
	a.Out = a.Span(a.In) + extra - a.Before - a.After
	return a
}

// skipsInput reports whether a window that starts in the padding has no tap inside
// the input because its gaps are wider. One that starts at p < 0 first reaches
// cell p mod d, and so misses n cells if ⌊(p + d − n) / d⌋ exceeds ⌊p / d⌋.
func (a Axis) skipsInput() bool {
	n, d := a.In, a.Dilation
	windows, first := a.WindowsBelow(0, 0), d-a.Before%d
	return d > n && floorSum(windows, a.Stride, first+d-n, d) != floorSum(windows, a.Stride, first, d)
}

// floorSum returns Σ ⌊(a·i + b) / m⌋ over 0 ≤ i < n, for a, b ≥ 0, in logarithmic
// time. It counts the lattice points under a line: each round takes out the
// whole multiples of m and exchanges the axes, as Euclid's algorithm does.
func floorSum(n, a, b, m int) (sum int) {
	for n > 0 {
		sum += n*(n-1)/2*(a/m) + n*(b/m)
		top := a%m*n + b%m
		n, a, b, m = top/m, m, top%m, a%m
	}
	return sum
}

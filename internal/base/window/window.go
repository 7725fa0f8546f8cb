package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// MaxStep bounds strides, dilations, taps and pads, so that the product of two
// of them cannot overflow.
const MaxStep = math.MaxInt32

// Error is a setting that breaks a rule. Its fields are those of ops.ParamError.
type Error struct{ Field, Reason string }

func (e *Error) Error() string { return e.Field + " " + e.Reason }

func errorf(field, format string, args ...any) error {
	return &Error{field, fmt.Sprintf(format, args...)}
}

// CheckRange refuses a setting below least or above MaxStep.
func CheckRange(field string, v, least int) error {
	if v < least || v > MaxStep {
		return errorf(field, "%d must be between %d and %d", v, least, MaxStep)
	}
	return nil
}

// Window is a window's settings as a user gave them. Slide, Pool and Spread
// check them, and resolve each axis in place. Their error is an [*Error].
type Window struct {
	Axes []Axis // one to three, outermost first; a zero Stride or Dilation means 1
	Rule Rule
}

// name counts from the last axis, which is always the width.
func (w Window) name(axis int) string {
	return [...]string{"width", "height", "depth"}[len(w.Axes)-1-axis]
}

// resolve checks the settings of all axes, and then sizes one after another.
func (w Window) resolve(size func(axis int) error) error {
	if w.Rule > Full {
		return errorf("padding", "%d is not one of %s", w.Rule, strings.Join(RuleNames, ", "))
	}
	if w.Rule != Explicit && slices.ContainsFunc(w.Axes, func(a Axis) bool { return a.Before != 0 || a.After != 0 }) {
		return errorf("padding", "is %s but also has amounts; give one or the other", RuleNames[w.Rule])
	}
	for i := range w.Axes {
		a := &w.Axes[i]
		a.Stride, a.Dilation = cmp.Or(a.Stride, 1), cmp.Or(a.Dilation, 1)
		err := cmp.Or(
			CheckRange("window", a.Taps, 1), CheckRange("padding", a.Before, 0), CheckRange("padding", a.After, 0),
			CheckRange("stride", a.Stride, 1), CheckRange("dilation", a.Dilation, 1))
		if err != nil {
			return err
		}
	}
	for i := range w.Axes {
		if err := size(i); err != nil {
			return err
		}
	}
	return nil
}

// Slide sizes the window of a convolution.
func (w Window) Slide() error {
	return w.resolve(func(axis int) error { return w.slide(axis, false) })
}

func (w Window) slide(axis int, ceil bool) error {
	a := w.Axes[axis].Slide(w.Rule, ceil)
	w.Axes[axis] = a
	if err := CheckRange("padding", a.After, 0); err != nil || a.Out > 0 {
		return err
	}
	return errorf("window", "spans %d cells (%d taps at dilation %d), more than the padded input's %s of %d",
		a.Extent(), a.Taps, a.Dilation, w.name(axis), a.Padded())
}

// Pool sizes the window of a pooling, which must always have a tap inside the input.
func (w Window) Pool(ceil bool) error {
	const rule = "every window needs a tap inside the input"
	return w.resolve(func(axis int) error {
		if err := w.slide(axis, ceil); err != nil {
			return err
		}
		switch a, name := w.Axes[axis], w.name(axis); {
		case a.Before >= a.Extent():
			return errorf("padding", "%d before the input's %s holds all of the first window, which spans %d; %s",
				a.Before, name, a.Extent(), rule)
		case a.Reach() >= a.Extent():
			return errorf("padding", "%d after the input's %s holds all of the last window, which spans %d; %s",
				a.After, name, a.Extent(), rule)
		case a.skipsInput():
			return errorf("dilation", "%d lets a window step over the input's whole %s of %d; %s",
				a.Dilation, name, a.In, rule)
		}
		return nil
	})
}

// Spread sizes the window of a transposed convolution, with an output padding for each axis.
func (w Window) Spread(outputPadding []int) error {
	if w.Rule == Full {
		return errorf("padding", "full has no meaning here, where padding crops the output; valid keeps all of it")
	}
	return w.resolve(func(axis int) error {
		extra := outputPadding[axis]
		a := w.Axes[axis].Spread(w.Rule, extra)
		w.Axes[axis] = a
		if err := CheckRange("input", a.In, 1); err != nil {
			return err
		}
		switch {
		case extra < 0 || extra >= max(a.Stride, a.Dilation):
			return errorf("output_padding", "%d must be at least 0, and less than the stride %d or the dilation %d",
				extra, a.Stride, a.Dilation)
		case a.Out < 1:
			return errorf("padding", "crops %d cells from an output %s of %d; at least one must be left",
				a.Before+a.After, w.name(axis), a.Span(a.In)+extra)
		}
		return nil
	})
}

// Over returns the window that an operator's lists describe. Each has an entry for every axis of in, or is empty.
func Over(in, taps, stride, dilation []int, padding [][2]int, rule Rule) Window {
	w := Window{Axes: make([]Axis, len(in)), Rule: rule}
	for i := range w.Axes {
		pad := entry(padding, i)
		w.Axes[i] = Axis{
			In: in[i], Taps: taps[i], Stride: entry(stride, i), Dilation: entry(dilation, i), Before: pad[0], After: pad[1],
		}
	}
	return w
}

// entry returns zero from an empty list.
func entry[T any](list []T, i int) (item T) {
	if len(list) > 0 {
		item = list[i]
	}
	return item
}

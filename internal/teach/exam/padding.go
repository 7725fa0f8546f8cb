package exam

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

// Padding asks how many cells on each side keep the size of a valid case's input, along each axis of its window.
// The case's own padding plays no part. There is no such number with a stride, or for a window of even span.
func Padding(c ops.Case) (Problem, error) {
	axes := axesOf(c)
	if axes == nil {
		return Problem{}, errors.New("it needs an operator with a window")
	}
	for i, a := range axes {
		a.rule, a.ceil = window.SameUpper, false
		axes[i] = a.resolved()
		switch kept := axes[i]; {
		case a.Stride > 1:
			return Problem{}, fmt.Errorf("a stride of %d changes the size, and the question needs stride 1", a.Stride)
		case kept.Before != kept.After:
			return Problem{}, fmt.Errorf("a window that spans %d cells needs %d on one side and %d on the other",
				a.Extent(), kept.Before, kept.After)
		}
	}
	each := func(amount func(a axis) float64) (amounts []float64) {
		for _, a := range axes {
			amounts = append(amounts, amount(a))
		}
		return amounts
	}
	right := each(func(a axis) float64 { return float64(a.Before) })
	working := alongAxes("", axes, func(a axis) []string {
		change := "loses"
		if a.transposed {
			change = "gains"
		}
		return []string{
			a.spanWorking(),
			fmt.Sprintf("without padding the output %s %d − 1%s = %d", change, a.Extent(),
				when(a.extra > 0, fmt.Sprint(" + output padding ", a.extra)), a.Before+a.After),
			fmt.Sprintf("half of that goes on each side: %d", a.Before),
		}
	})
	return Problem{right, working, func() []Wrong {
		var all wrongs
		add := func(id, text string, total func(a axis) int) {
			all.add(id, text, each(func(a axis) float64 { return float64(total(a)) / 2 })...)
		}
		totalOf := func(a axis) int { return a.resolved().Before + a.resolved().After }
		add("both_sides", "for both sides together", func(a axis) int { return 2 * totalOf(a) })
		add("no_dilation", "without the dilation", func(a axis) int {
			a.Dilation = 1
			return totalOf(a)
		})
		if slices.ContainsFunc(axes, func(a axis) bool { return a.Dilation > 1 }) {
			add("span_too_wide", "if the window spans taps · dilation cells", func(a axis) int {
				a.span(a.Taps * a.Dilation)
				return totalOf(a)
			})
		}
		add("half_window", "from half the window, without first taking 1 from it", func(a axis) int { return a.Extent() })
		add("half_window", "from half the window, rounded up", func(a axis) int { return a.Extent() + a.Extent()%2 })
		all.addExchanged(right)
		return all
	}}, nil
}

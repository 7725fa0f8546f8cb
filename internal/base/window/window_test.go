package window

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomAxis(r *rand.Rand, rule Rule) Axis {
	a := Axis{In: 1 + r.IntN(9), Taps: 1 + r.IntN(4), Stride: 1 + r.IntN(4), Dilation: 1 + r.IntN(4)}
	if rule == Explicit {
		a.Before, a.After = r.IntN(5), r.IntN(5)
	}
	return a
}

// cells lists the cells under the taps of a window that starts at a cell.
func cells(a Axis, start int) (all []int) {
	for ; len(all) < a.Taps; start += a.Dilation {
		all = append(all, start)
	}
	return all
}

// placed moves a window along the padded axis, and lists its cells at each stop.
func placed(a Axis, ceil bool) (windows [][]int) {
	for start := -a.Before; ; start += a.Stride {
		window := cells(a, start)
		overhang := slices.Max(window) + 1 - a.In - a.After
		if overhang > 0 && (!ceil || overhang >= a.Stride) {
			break
		}
		windows = append(windows, window)
	}
	if last := len(windows) - 1; ceil && last >= 0 && windows[last][0] >= a.In {
		return windows[:last]
	}
	return windows
}

// grown adds padding one cell at a time, on alternate sides, until a rule is met.
func grown(a Axis, rule Rule) Axis {
	for rule == Full && slices.Max(cells(a, -a.Before)) > 0 {
		a.Before, a.After = a.Before+1, a.After+1
	}
	for (rule == SameUpper || rule == SameLower) && len(placed(a, false))*a.Stride < a.In {
		if a.Before < a.After || a.Before == a.After && rule == SameLower {
			a.Before++
		} else {
			a.After++
		}
	}
	return a
}

func TestSlidingAgainstACount(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		w, isPool := Window{Rule: Rule(r.IntN(4))}, r.IntN(2) == 0
		ceil, valid := isPool && r.IntN(2) == 0, true
		var want []Axis
		for range 1 + r.IntN(3) {
			given := randomAxis(r, w.Rule)
			a := grown(given, w.Rule)
			windows := placed(a, ceil)
			a.Out = len(windows)
			empty := slices.ContainsFunc(windows, func(window []int) bool {
				return !slices.ContainsFunc(window, func(cell int) bool { return 0 <= cell && cell < a.In })
			})
			w.Axes, want, valid = append(w.Axes, given), append(want, a), valid && a.Out > 0 && (!isPool || !empty)
		}
		var err error
		if isPool {
			err = w.Pool(ceil)
		} else {
			err = w.Slide()
		}
		if valid != (err == nil) || valid && !slices.Equal(w.Axes, want) {
			t.Fatalf("pool %v, ceil %v: got %+v, %v; want %+v, valid %v", isPool, ceil, w, err, want, valid)
		}
	}
}

func TestPositionsAgainstACount(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		a := randomAxis(r, Explicit).Slide(Explicit, true)
		windows := placed(a, true)
		if len(windows) == 0 {
			continue
		}
		o, tap, limit := r.IntN(a.Out), r.IntN(a.Taps), r.IntN(30)-10
		var taps, below int
		for _, cell := range windows[o] {
			if cell < limit {
				taps++
			}
		}
		for _, window := range windows {
			if window[tap] < limit {
				below++
			}
		}
		end := func(o int) int { return slices.Max(windows[o]) + 1 }
		want := []int{windows[o][tap], end(0) + a.Before, end(o) + a.Before, end(a.Out-1) - a.In, taps, below}
		got := []int{
			a.Position(o, tap), a.Extent(), a.Span(o + 1), a.Reach(), a.TapsBelow(o, limit), a.WindowsBelow(tap, limit),
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v, window %d, tap %d, limit %d: got %v, want %v", a, o, tap, limit, got, want)
		}
	}
}

// A transposed axis is the adjoint of a sliding one: its outputs hold a window for each input.
func TestSpreadingAgainstACount(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		w, valid := Window{Rule: Rule(r.IntN(3))}, true
		var extras, want []int
		for range 1 + r.IntN(3) {
			a := randomAxis(r, w.Rule)
			extra := r.IntN(a.Stride)
			out := a.In * a.Stride
			if w.Rule == Explicit {
				out = slices.Max(cells(a, out-a.Stride)) + 1 + extra - a.Before - a.After
			}
			w.Axes, extras, want, valid = append(w.Axes, a), append(extras, extra), append(want, out), valid && out > 0
		}
		if err := w.Spread(extras); valid != (err == nil) {
			t.Fatalf("%+v should give %v: %v", w, want, err)
		}
		for i, a := range w.Axes {
			odd := map[Rule]int{SameUpper: a.After - a.Before, SameLower: a.Before - a.After}[w.Rule]
			if valid && (a.Out != want[i] || len(placed(a.Transposed(), false)) != a.In || odd < 0 || odd > 1) {
				t.Fatalf("%+v with output padding %v should give %v", w, extras, want)
			}
		}
	}
}

func TestErrorsNameTheAxis(t *testing.T) {
	fits, short := Axis{In: 3, Taps: 3}, Axis{In: 2, Taps: 3}
	for want, axes := range map[string][]Axis{
		"width of 2": {short}, "height of 2": {short, fits}, "depth of 2": {short, fits, fits},
	} {
		problem, ok := errors.AsType[*Error](Window{Axes: axes}.Slide())
		if !ok || problem.Field != "window" || !strings.HasSuffix(problem.Reason, want) {
			t.Errorf("got %v, want %q", problem, want)
		}
	}
}

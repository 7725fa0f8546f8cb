package ops

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPoolsRefuseExactlyTheEmptyWindows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		n, k, s, d, before, after := 1+r.IntN(6), 1+r.IntN(6), 1+r.IntN(9), 1+r.IntN(9), r.IntN(30), r.IntN(30)
		ceil, room := r.IntN(2) == 0, n+before+after-(k-1)*d-1
		windows, empty := 0, 0
		for start := 0; start <= room || ceil && start < room+s; start += s {
			taps := 0
			for tap := range k {
				if i := start - before + tap*d; 0 <= i && i < n {
					taps++
				}
			}
			if last := start >= room; ceil && last && start >= n+before {
				break
			}
			windows++
			if taps == 0 {
				empty++
			}
		}
		op := MaxPool2D{Window: HW{1, k}, Stride: HW{1, s}, Dilation: HW{1, d},
			Padding: Padding{Left: before, Right: after}, CeilMode: ceil}
		g, err := op.Geometry(Spec{Shape: Shape{1, 1, 1, n}})
		if valid := windows > 0 && empty == 0; valid != (err == nil) || valid && g.Out[1] != windows {
			t.Fatalf("%+v over %d cells has %d windows, %d empty; got %v, %v", op, n, windows, empty, g.Out, err)
		}
	}
}

func TestPoolErrorsSayWhy(t *testing.T) {
	const huge = 1 << 30
	for want, c := range map[string]struct {
		op    Operator
		dtype DType
	}{
		"is bool":                       {&MaxPool2D{Window: HW{1, 1}}, Bool},
		"is uint8; it must be float32":  {&AvgPool2D{Window: HW{1, 1}}, Uint8},
		"holds all of the first window": {&AvgPool2D{Window: HW{2, 2}, Padding: Padding{Top: 2}}, Float32},
		"holds all of the last window":  {&MaxPool2D{Window: HW{2, 2}, Padding: Padding{Right: 2}}, Float32},
		"dilation 1073741824 lets a win": {&MaxPool2D{Window: HW{2, 1}, Dilation: HW{huge, 1},
			Padding: Padding{Auto: Full}}, Float32},
	} {
		if _, err := c.op.Output(Spec{DType: c.dtype, Shape: Shape{1, 1, 4, 4}}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

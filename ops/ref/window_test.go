package ref

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

// randomWindow has one to three axes, and comes with the place of an output.
func randomWindow(r *rand.Rand) (w window, place []int) {
	for range 1 + r.IntN(3) {
		w = append(w, Axis{
			In: 1 + r.IntN(4), Window: 1 + r.IntN(3), Stride: 1 + r.IntN(3), Dilation: 1 + r.IntN(3), Before: r.IntN(4),
		})
		place = append(place, r.IntN(4))
	}
	return w, place
}

func TestWalkVisitsEveryTapOfAnyNumberOfAxes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		w, place := randomWindow(r)
		mode, insideOnly := ops.PadMode(r.IntN(int(ops.PadWrap)+1)), r.IntN(2) == 0
		var got, want []tap
		for number := range w.taps().Len() {
			from, exists, inside := w.taps().Index(number), true, true
			for i, a := range w {
				position := place[i]*a.Stride - a.Before + from[i]*a.Dilation
				cell, ok := source(mode, position, a.In)
				from[i], exists, inside = cell, exists && ok, inside && ok && cell == position
			}
			switch {
			case insideOnly && !inside:
			case exists:
				want = append(want, tap{number, w.inputs().Offset(from...)})
			default:
				want = append(want, tap{number, noPixel})
			}
		}
		w.walk(place, mode, insideOnly, tap{}, func(k tap) { got = append(got, k) })
		if !slices.Equal(got, want) {
			t.Fatalf("%+v at %v, %v, inside only %v: got %v, want %v", w, place, mode, insideOnly, got, want)
		}
	}
}

func TestLandingsOnAnyNumberOfAxes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		w, place := randomWindow(r)
		var want []tap
		for pixel := range w.inputs().Len() {
			for number := range w.taps().Len() {
				target, taps := w.inputs().Index(pixel), w.taps().Index(number)
				for i, a := range w {
					target[i] = target[i]*a.Stride - a.Before + taps[i]*a.Dilation
				}
				if slices.Equal(target, place) {
					want = append(want, tap{number, pixel})
				}
			}
		}
		if got := w.landings(place, true); !slices.Equal(got, want) {
			t.Fatalf("%+v at %v: got %v, want %v", w, place, got, want)
		}
	}
}

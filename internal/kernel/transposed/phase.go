package transposed

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
)

// Phase is an ordinary convolution of stride 1 along one axis, whose padding is negative
// where it crops. It gives every so many outputs from First on, a stride of the whole apart.
type Phase struct {
	window.Axis
	First int
	// Its tap u is the kernel's tap LastTap − u·TapStep.
	LastTap, TapStep int
}

// PhasesOf returns the phases of a transposed axis, at most one for each tap. They
// share no output, and complete says that they leave none out.
//
// With g = gcd(stride, dilation), taps that are stride/g apart land on the same
// outputs, from inputs that are dilation/g apart. If the input is no longer
// than that, they never meet, and each is a phase of its own.
func PhasesOf(a window.Axis) (phases []Phase, complete bool) {
	common := intmath.GCD(a.Stride, a.Dilation)
	tapStep, gap, covered := a.Stride/common, a.Dilation/common, 0
	if gap >= a.In {
		tapStep = a.Taps
	}
	for tap := range min(a.Taps, tapStep) {
		p := Phase{Axis: window.Axis{In: a.In, Taps: (a.Taps-1-tap)/tapStep + 1, Stride: 1, Dilation: 1}, TapStep: tapStep}
		p.LastTap = tap + (p.Taps-1)*tapStep
		if p.Taps > 1 {
			p.Dilation = gap
		}
		// The full convolution has In+reach outputs from start on. Some are cropped.
		start, reach := a.Position(0, tap), p.Extent()-1
		from := max(0, -start+a.Stride-1) / a.Stride
		to := min(a.In+reach, max(0, a.Out-start+a.Stride-1)/a.Stride)
		if from < to {
			p.First, p.Out, p.Before, p.After = start+from*a.Stride, to-from, reach-from, to-a.In
			phases, covered = append(phases, p), covered+p.Out
		}
	}
	return phases, covered == a.Out
}

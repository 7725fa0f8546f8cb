package transposed

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/ops"
)

// phase is an ordinary convolution of stride 1 along one axis, which gives the
// outputs first, first+Stride, first+2·Stride and so on.
type phase struct {
	first, outputs   int
	window, dilation int
	before, after    int // padding of the input; negative where it crops
	// Its tap u is the kernel's tap lastTap − u·tapStep.
	lastTap, tapStep int
}

// phasesOf returns the phases of an axis, at most one for each tap. They share
// no output, and complete says that they leave none out.
//
// With g = gcd(stride, dilation), taps that are stride/g apart land on the same
// outputs, from inputs that are dilation/g apart. If the input is no longer
// than that, they never meet, and each is a phase of its own.
func phasesOf(g ops.Geometry, axis int) (phases []phase, complete bool) {
	in, taps, stride, dilation := g.In[axis], g.Window[axis], g.Stride[axis], g.Dilation[axis]
	common := intmath.GCD(stride, dilation)
	tapStep, gap, covered := stride/common, dilation/common, 0
	if gap >= in {
		tapStep = taps
	}
	for tap := range min(taps, tapStep) {
		p := phase{window: (taps-1-tap)/tapStep + 1, dilation: 1, tapStep: tapStep}
		p.lastTap = tap + (p.window-1)*tapStep
		if p.window > 1 {
			p.dilation = gap
		}
		// The full convolution has in+reach outputs from start on. Some are cropped.
		start, reach := tap*dilation-g.Before[axis], (p.window-1)*p.dilation
		from := max(0, -start+stride-1) / stride
		to := min(in+reach, max(0, g.Out[axis]-start+stride-1)/stride)
		if from < to {
			p.first, p.outputs, p.before, p.after = start+from*stride, to-from, reach-from, to-in
			phases, covered = append(phases, p), covered+p.outputs
		}
	}
	return phases, covered == g.Out[axis]
}

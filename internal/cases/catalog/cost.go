package catalog

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

// CheckMemory refuses a valid case if there is no room to run it, and to keep
// some further bytes for each output cell.
func CheckMemory(c ops.Case, bytesPerCell float64) error {
	output := Output(c)
	bytes := limit.Bytes(output) + planBytes(c, output) + bytesPerCell*float64(output.Shape.Len())
	if err := limit.CheckMemory(bytes); err != nil {
		return fmt.Errorf("%s with an output of %v %w; use smaller tensors", Of(c).Name, output, err)
	}
	return nil
}

// planBytes is a generous estimate of a fast plan's memory, which the plan
// itself can tell only once it has taken it.
func planBytes(c ops.Case, output ops.Spec) float64 {
	const (
		lineBytes   = 200  // for each row and column: a pool's table of windows, and scratch rows
		weightBytes = 33   // packed twice, and for Winograd's algorithm, which makes up to 25 floats of 4
		leastPanel  = 8    // filters, to which a narrower group is padded
		packedBytes = 16   // a float64 of a matrix, and its packed copy
		widestPanel = 64   // columns of a matrix, which a thread packs at once
		phaseBytes  = 4096 // the plan of each phase of a transposed convolution
	)
	if Is(c, Backward) { // It may run the forward case, and keep copies of upstream and of the result.
		forward := Forward(c)
		return planBytes(forward, Output(forward)) + 4*limit.Bytes(Output(forward)) + 2*limit.Bytes(output)
	}
	if Is(c, Matrix) {
		// A kernel is copied and packed. A second input is packed a panel at a time, and the first may be staged.
		r := matMul{conv: newConv(nil)}
		r.read(c)
		columns := widestPanel
		if r.hasKernel {
			columns += r.filters
		}
		return packedBytes*float64(r.channels)*float64(columns) + 4*limit.Bytes(c.Inputs[0].Spec())
	}
	g, windowed := Sizes(c)
	if !windowed {
		return 0
	}
	bytes := limit.Bytes(c.Inputs[0].Spec()) + limit.Bytes(output) // copies in another layout

	// Three axes add the slices under one output's taps, or those that a pool has folded.
	if len(g.Axes) == 3 {
		depth, slices := g.Axes[0], g.Axes[0].Out
		if Is(c, Convolution) {
			slices = depth.Taps
		}
		bytes += limit.Bytes(c.Inputs[0].Spec()) / float64(depth.In) * float64(slices)
	}
	parts := 1.0
	for _, a := range g.Axes {
		parts *= phases(a)
		if !Is(c, Convolution) {
			bytes += lineBytes * float64(a.Out)
		}
	}
	if Is(c, Convolution) {
		bytes += weightBytes * g.Terms() * float64(g.Groups) * float64(max(g.Filters/g.Groups, leastPanel))
	}
	if Is(c, Transposed) {
		bytes += phaseBytes * parts
	}
	return bytes
}

// phases bounds the convolutions into which one axis of a transposed one falls.
func phases(a window.Axis) float64 {
	if a.Dilation >= a.In { // No two taps meet.
		return float64(a.Taps)
	}
	return float64(min(a.Taps, a.Stride))
}

// noticeable is about a second of multiplying padding. Less does not count, so
// that the small budgets of generated cases still admit long kernels.
const noticeable = 1 << 30

// Effort is Work, or more for a transposed convolution whose kernel outreaches
// its input: every output of a phase multiplies the phase's whole window.
func Effort(c ops.Case) float64 {
	if !Is(c, Transposed) {
		return Work(c)
	}
	g, _ := Sizes(c)
	effort := float64(g.Batch) * float64(g.Filters) * float64(g.Channels/g.Groups)
	for _, a := range g.Axes {
		count := phases(a)
		taps := float64(a.Taps) / count
		effort *= taps * min(float64(a.Out), count*(float64(a.In)+taps-1))
	}
	if effort < noticeable {
		return Work(c)
	}
	return max(effort, Work(c))
}

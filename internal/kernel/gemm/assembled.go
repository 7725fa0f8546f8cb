//go:build (amd64 || arm64) && !purego

package gemm

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// routine is a micro-kernel in assembly. Limits is nil for none, and the pitches
// are in bytes. Unless pace is 0 it may prefetch: pace bytes of the next panel
// for every paceSteps rows that it reads of this one.
type routine[X Operand, S Sum] func(out *S, targets *int, in *X, starts *int, count int,
	runs *int, runCount, depth int, weights *X, bias, limits *S, batch, outPitch, inPitch, panelPitch, pace, unused int)

const paceSteps = 8

// assembler holds what the routines of an instruction set have in common.
type assembler[X Operand, S Sum] struct {
	isa    *kernel.ISA
	rows   int
	cycles float64
	lanes  int // of the last vector of a row, if a mask guards its store
}

// slower returns the assembler of routines that take so many times as long for a multiply-add.
func (a assembler[X, S]) slower(times float64) assembler[X, S] {
	a.cycles *= times
	return a
}

// wrap wraps a routine in the proof of its bounds. Starts, targets and runs all
// ascend, so their last entries reach furthest.
func (a assembler[X, S]) wrap(name string, t Tile, run routine[X, S]) Kernel[X, S] {
	t.Rows, t.Step, t.Groups = a.rows, max(t.Step, 1), max(t.Groups, 1)
	t.Spare = max(min(a.lanes, t.Width)-1, 0)
	x, s := rawmem.SizeOf[X](), rawmem.SizeOf[S]()
	multiply := func(p *Product[X, S]) {
		last, runs, depth := p.Count+t.Rows-1, len(p.Runs), (p.Depth+t.Step-1)&-t.Step
		panel := runs * depth * t.Width
		if t.Folded {
			depth = p.Depth
		}
		_ = p.In[(p.Batch-1)*p.InPitch+p.Starts[last]+p.Runs[runs-1]+t.Groups*depth-1]
		_ = p.Out[(p.Batch-1)*p.OutPitch+p.Targets[last]+t.Width-min(p.Unused, t.Spare)-1]
		_, _ = p.Weights[(p.Batch-1)*p.WeightPitch+panel-1], p.Bias[t.Width-1]
		var limits *S
		if p.Clamp {
			limits = &p.Limits[0]
		}
		pace := 0
		if p.Prefetch {
			pace = intmath.CeilDiv(paceSteps*t.Width*x, last/t.Rows) // Each tile fetches its share.
		}
		run(&p.Out[0], &p.Targets[0], &p.In[0], &p.Starts[0], p.Count, &p.Runs[0], runs, depth,
			&p.Weights[0], &p.Bias[0], limits, p.Batch, p.OutPitch*s, p.InPitch*x, p.WeightPitch*x, pace, p.Unused)
	}
	return Kernel[X, S]{kernel.Declare(a.isa, "gemm/"+name), t, multiply, a.cycles}
}

//go:build (amd64 || arm64) && !purego

package gemm

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// routine is a micro-kernel in assembly. Limits is nil for none. Unless pace is
// 0 it may prefetch: from ahead bytes past the weights on, pace bytes for every
// paceSteps rows of the panel that it reads.
type routine[X Operand, S Sum] func(out *S, targets *int, in *X, starts *int, count int,
	runs *int, runCount, depth int, weights *X, bias, limits *S, ahead, pace int)

const paceSteps = 8

// assembler holds what the routines of an instruction set have in common.
type assembler[X Operand, S Sum] struct {
	isa    *kernel.ISA
	rows   int
	cycles float64
}

// wrap wraps a routine in the proof of its bounds. Starts, targets and runs all
// ascend, so their last entries reach furthest.
func (a assembler[X, S]) wrap(name string, t Tile, run routine[X, S]) Kernel[X, S] {
	t.Rows, t.Step, t.Groups = a.rows, max(t.Step, 1), max(t.Groups, 1)
	rows, width, step, groups, folded := t.Rows, t.Width, t.Step, t.Groups, t.Folded
	bytes := width * rawmem.SizeOf[X]() // of a panel, for each k
	multiply := func(p *Product[X, S]) {
		last, runs, depth := p.Count+rows-1, len(p.Runs), (p.Depth+step-1)&-step
		size := runs * depth
		if folded {
			depth = p.Depth
		}
		_ = p.In[p.Starts[last]+p.Runs[runs-1]+groups*depth-1]
		_, _, _ = p.Out[p.Targets[last]+width-1], p.Weights[size*width-1], p.Bias[width-1]
		var limits *S
		if p.Clamp {
			limits = &p.Limits[0]
		}
		ahead, pace := 0, 0
		if p.Prefetch {
			// Each tile fetches its share of the next panel.
			ahead, pace = size*bytes, paceSteps*bytes*rows/max(p.Count, rows)
		}
		run(&p.Out[0], &p.Targets[0], &p.In[0], &p.Starts[0], p.Count,
			&p.Runs[0], runs, depth, &p.Weights[0], &p.Bias[0], limits, ahead, pace)
	}
	return Kernel[X, S]{kernel.Declare(a.isa, "gemm/"+name), t, multiply, a.cycles}
}

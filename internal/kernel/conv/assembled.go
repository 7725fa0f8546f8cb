//go:build (amd64 || arm64) && !purego

package conv

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// assembled wraps a routine in the proof of its bounds. Starts, targets and runs all
// ascend, so their last entries reach furthest.
func assembled[X operand, S sum](isa kernel.ISA, name string, s shape,
	routine func(out *S, targets *int, in *X, starts *int, count int, runs *int, runCount, depth int, weights *X, bias, limits *S),
) microKernel[X, S] {
	run := func(p *product[X, S]) {
		last, runs := p.count+tileHeight-1, len(p.runs)
		_ = p.in[p.starts[last]+p.runs[runs-1]+s.groups*p.depth-1]
		_ = p.out[p.targets[last]+s.width-1]
		_, _ = p.weights[runs*((p.depth+s.step-1)&-s.step)*s.width-1], p.bias[s.width-1]
		var limits *S
		if p.clamp {
			limits = &p.limits[0]
		}
		routine(&p.out[0], &p.targets[0], &p.in[0], &p.starts[0], p.count, &p.runs[0], runs, p.depth, &p.weights[0], &p.bias[0], limits)
	}
	return microKernel[X, S]{kernel.Declare(isa, "conv/gemm-"+name), s, run}
}

// assembledTransposer wraps a routine that transposes squares of a side.
func assembledTransposer[T float | byte](isa kernel.ISA, side int, routine func(dst *T, dstPitch int, src *T, srcPitch, rows, cols int)) transposer[T] {
	run := func(dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
		_, _ = dst[(cols-1)*dstPitch+rows-1], src[(rows-1)*srcPitch+cols-1]
		routine(&dst[0], dstPitch, &src[0], srcPitch, rows, cols)
	}
	return transposer[T]{name: kernel.Declare(isa, fmt.Sprintf("conv/transpose-%dbit", 8*sizeOf[T]())), side: side, run: run}
}

//go:build (amd64 || arm64) && !purego

package conv

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// assembledTransposer wraps a routine that transposes squares of a side.
func assembledTransposer[T float | byte](isa *kernel.ISA, side int,
	routine func(dst *T, dstPitch int, src *T, srcPitch, rows, cols int),
) transposer[T] {
	run := func(dst []T, dstPitch int, src []T, srcPitch, rows, cols int) {
		_, _ = dst[(cols-1)*dstPitch+rows-1], src[(rows-1)*srcPitch+cols-1]
		routine(&dst[0], dstPitch, &src[0], srcPitch, rows, cols)
	}
	name := kernel.Declare(isa, fmt.Sprintf("conv/transpose-%dbit", 8*rawmem.SizeOf[T]()))
	return transposer[T]{name: name, side: side, run: run}
}

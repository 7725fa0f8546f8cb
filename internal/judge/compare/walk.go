package compare

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/opexplorer/opexplorer/internal/base/progress"
)

// runCells is how many cells a goroutine takes at a time. It is a multiple of
// 64, so that no two share a word of Marks.
const runCells = 128

// Walk visits the numbers below count in parallel, a run at a time, up to the
// first error. Each goroutine asks for a visitor of its own, one after another.
func Walk(ctx context.Context, count int, visitor func() func(start, end int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count/runCells+1) {
		visit := visitor()
		group.Go(func() {
			for ctx.Err() == nil {
				start := int(next.Add(runCells)) - runCells
				if start >= count {
					return
				}
				progress.Report(ctx, "comparing cells", start, count)
				if err := visit(start, min(start+runCells, count)); err != nil {
					stop(err)
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

// Spread returns at most so many of the numbers below count, from all over.
// Multiples of the golden ratio fall in step with no axis.
func Spread(count, most int) []int {
	numbers := make([]int, min(count, most))
	for i := range numbers {
		numbers[i] = i
		if count > most {
			_, fraction := math.Modf(float64(i) * math.Phi)
			numbers[i] = int(fraction * float64(count))
		}
	}
	return numbers
}

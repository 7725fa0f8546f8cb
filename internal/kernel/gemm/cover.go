package gemm

import (
	"math"
	"math/bits"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// Shape is a right matrix: groups of columns, each of which is some runs of a depth.
type Shape struct{ Groups, Columns, Runs, Depth int }

// Panel is a range of columns, counted over all groups, and the kernel that takes it.
type Panel[X Operand, S Sum] struct {
	*Kernel[X, S]
	First, Columns int
}

// Cover cuts a matrix into the panels that take the least time, and estimates
// their cycles for one row of the left matrix.
func Cover[X Operand, S Sum](kernels []Kernel[X, S], s Shape) (panels []Panel[X, S], cycles float64) {
	single, perGroup := coverGroup(kernels, s)
	var shared *Kernel[X, S] // the best that takes several groups at once, if it pays
	perSharedGroup := perGroup
	for i := range kernels {
		k := &kernels[i]
		fits := k.Groups > 1 && k.Width == k.Groups*s.Columns && (k.Crossed == 0 || s.Depth == s.Columns)
		if cost := k.cost(s, k.Width) / float64(k.Groups); fits && cost < perSharedGroup {
			shared, perSharedGroup = k, cost
		}
	}
	group := 0
	for ; shared != nil && group+shared.Groups <= s.Groups; group += shared.Groups {
		panels = append(panels, Panel[X, S]{shared, group * s.Columns, shared.Width})
	}
	cycles = float64(group)*perSharedGroup + float64(s.Groups-group)*perGroup
	for ; group < s.Groups; group++ {
		for _, p := range single {
			p.First += group * s.Columns
			panels = append(panels, p)
		}
	}
	return panels, cycles
}

// coverGroup is Cover for the first group. Only the last panel may have unused columns.
func coverGroup[X Operand, S Sum](kernels []Kernel[X, S], s Shape) (panels []Panel[X, S], cycles float64) {
	// least[n] is the cost of the last n columns, and first[n] the kernel that they begin with.
	least, first := slices.Repeat([]float64{math.Inf(1)}, s.Columns+1), make([]*Kernel[X, S], s.Columns+1)
	least[0] = 0
	for n := 1; n <= s.Columns; n++ {
		for i := range kernels {
			k := &kernels[i]
			columns := min(n, k.Width)
			// Of equal costs, however rounded, the earlier kernel wins.
			if cost := k.cost(s, columns) + least[n-columns]; k.Groups == 1 && cost*(1+1e-9) < least[n] {
				least[n], first[n] = cost, k
			}
		}
	}
	for n := s.Columns; n > 0; n -= first[n].Width {
		panels = append(panels, Panel[X, S]{first[n], s.Columns - n, min(n, first[n].Width)})
	}
	return panels, least[s.Columns]
}

// The cycles that a row of a tile takes besides its multiply-adds.
const (
	rowCycles     = 2   // to find its input and its output
	runCycles     = 0.5 // to begin a run
	tailCycles    = 0.5 // for the masked end of a folded run
	halvingCycles = 1.5 // to add up lanes in pairs
	copyCycles    = 3   // to pass through scratch memory, if the kernel would store too much
	// A panel that does not stay in the level-2 cache is fetched again for each tile.
	uncachedSlowdown = 1.5
)

// cost estimates the cycles that one row takes with a panel of so many columns.
func (k *Kernel[X, S]) cost(s Shape, columns int) float64 {
	weights, runs := s.Runs*k.RunSize(s.Depth), float64(s.Runs)
	cycles := float64(weights) * k.Cycles
	if weights*rawmem.SizeOf[X]() > kernel.Caches.L2*3/5 {
		cycles *= uncachedSlowdown
	}
	cycles += rowCycles + runs*runCycles
	if k.Folded {
		cycles += halvingCycles * float64(bits.Len(uint(k.Step-1)))
		cycles += tailCycles * runs * float64(intmath.CeilDiv(s.Depth%k.Step, k.Step))
	}
	if k.Width-columns > k.Spare {
		cycles += copyCycles
	}
	return cycles
}

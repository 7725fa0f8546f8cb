package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// A block should fit in a level-2 cache beside a panel. It may grow up to
	// maxBlockBytes for the sake of minStrips, which share the cost of fetching
	// the weights.
	blockBytes    = 230 << 10
	maxBlockBytes = 768 << 10
	minStrips     = 3
	maxStrips     = 8

	lineFloats = kernel.CacheLine / 4

	// Weights up to cachedBytes are expected to stay in the last-level cache.
	cachedBytes         = 20 << 20
	cachedBytesPerCycle = 12
	memoryBytesPerCycle = 6
	// tileCycles is the driver's work for one tile.
	tileCycles = 150
	// leastRows is the fewest tiles that keep the multipliers busy. Fewer wait for their sums, and take as long.
	leastRows = 4
)

// multiplier is a micro-kernel of the matrix product.
type multiplier = gemm.Kernel[float32, float32]

// multiplierFor returns the best plain kernel of which a whole number make a
// panel. It need not be of the same instruction set as the transforms.
func multiplierFor(isa *kernel.ISA, width int) *multiplier {
	for kernels := range gemm.Float32.Usable(isa) {
		for i := range kernels {
			if k := &kernels[i]; k.Groups == 1 && k.Step == 1 && width%k.Width == 0 {
				return k
			}
		}
	}
	panic("winograd: the portable product does not divide a panel")
}

// tiling is a convolution cut up for one scheme.
type tiling struct {
	ops.Geometry
	*transforms
	set           *routines
	multiplier    *multiplier
	depth, panels int    // of one group
	along         ops.HW // tiles along each axis of an image
	strips        int    // the most in a block, of multiplier.Rows tiles each; 0 if not even one fits
}

func newTiling(v *kernel.Conv, set *routines, m *multiplier, scheme *transforms) *tiling {
	t := &tiling{
		Geometry: v.Geometry, transforms: scheme, set: set, multiplier: m,
		depth: v.Channels / v.Groups, panels: intmath.CeilDiv(v.Filters/v.Groups, set.width),
	}
	for axis, out := range v.Out {
		period := t.side * v.Dilation[axis]
		t.along[axis] = out/period*v.Dilation[axis] + min(out%period, v.Dilation[axis])
	}
	bytes := 4 * t.points() * m.Rows * intmath.RoundUp(t.depth, set.lanes)
	t.strips = min(max(blockBytes/bytes, minStrips), maxBlockBytes/bytes, maxStrips)
	return t
}

func (t *tiling) perImage() int    { return t.along[0] * t.along[1] }
func (t *tiling) perBlock() int    { return t.strips * t.multiplier.Rows }
func (t *tiling) panelSize() int   { return t.points() * t.depth * t.set.width }
func (t *tiling) productSize() int { return maxPoints * t.set.width }

// tilePitch returns the distance between the tiles of a block, and pointPitch
// that between its points. Neither is a multiple of 4 KiB, at which they would
// all compete for one cache set.
func (t *tiling) tilePitch() int {
	pitch := intmath.RoundUp(t.depth, t.set.lanes)
	if pitch%(64*lineFloats) == 0 {
		pitch += lineFloats
	}
	return pitch
}

func (t *tiling) pointPitch() int {
	return (intmath.CeilDiv(t.perBlock()*t.tilePitch(), lineFloats) | 1) * lineFloats
}

// origin returns the first output of the i-th tile along an axis. Under a
// dilation d, each run of d tiles interleaves.
func (t *tiling) origin(axis, i int) int {
	d := t.Dilation[axis]
	return i/d*d*t.side + i%d
}

// filtersOf returns the first filter of a panel, and how many it has.
func (t *tiling) filtersOf(panel int) (first, filters int) {
	perGroup, within := t.Filters/t.Groups, panel%t.panels*t.set.width
	return panel/t.panels*perGroup + within, min(t.set.width, perGroup-within)
}

// cost estimates the cycles that so many tiles take on one thread.
func (t *tiling) cost(tiles int) float64 {
	if t.strips == 0 {
		return math.Inf(1)
	}
	rows := tiles
	if rest := tiles % t.multiplier.Rows; rest > 0 {
		rows += max(leastRows-rest, 0)
	}
	weights := float64(t.Groups) * float64(t.panels) * float64(t.panelSize())
	speed := float64(cachedBytesPerCycle)
	if 4*weights > cachedBytes {
		speed = memoryBytesPerCycle
	}
	fetch := float64(intmath.CeilDiv(tiles, t.perBlock())) * 4 * weights / speed
	multiply := float64(rows) * weights * t.multiplier.Cycles
	values := t.points() * (intmath.RoundUp(t.depth, t.set.lanes) + t.panels*t.set.width)
	transform := float64(values)*t.set.cycles + tileCycles
	return max(fetch, multiply) + float64(tiles)*float64(t.Groups)*transform
}

// directCost estimates the cycles of the direct path, whose narrowest panel is one vector.
func (t *tiling) directCost() float64 {
	filters := intmath.RoundUp(t.Filters/t.Groups, t.set.lanes)
	return float64(t.Batch*t.Out[0]*t.Out[1]) * 9 * float64(t.Channels) * float64(filters) * t.multiplier.Cycles
}

package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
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

	// Weights up to cachedBytes are expected to stay in the last-level cache.
	cachedBytes         = 20 << 20
	cachedBytesPerCycle = 12
	memoryBytesPerCycle = 6
	// tileCycles is the driver's work for one tile.
	tileCycles = 150
)

// tiling is a convolution cut up for one scheme.
type tiling struct {
	ops.Geometry
	*transforms
	set           *routines
	depth, panels int    // of one group
	along         ops.HW // tiles along each axis of an image
	strips        int    // the most in a block; 0 if not even one fits
}

func newTiling(v *kernel.Conv, set *routines, scheme *transforms) *tiling {
	t := &tiling{
		Geometry: v.Geometry, transforms: scheme, set: set,
		depth: v.Channels / v.Groups, panels: intmath.CeilDiv(v.Filters/v.Groups, panelWidth),
	}
	for axis, out := range v.Out {
		period := t.side * v.Dilation[axis]
		t.along[axis] = out/period*v.Dilation[axis] + min(out%period, v.Dilation[axis])
	}
	bytes := 4 * t.points() * t.stripSize()
	t.strips = min(max(blockBytes/bytes, minStrips), maxBlockBytes/bytes, maxStrips)
	return t
}

func (t *tiling) perImage() int  { return t.along[0] * t.along[1] }
func (t *tiling) stripSize() int { return intmath.CeilDiv(t.depth, lanes) * chunkSize }
func (t *tiling) panelSize() int { return t.points() * t.depth * panelWidth }

// origin returns the first output of the i-th tile along an axis. Under a
// dilation d, each run of d tiles interleaves.
func (t *tiling) origin(axis, i int) int {
	d := t.Dilation[axis]
	return i/d*d*t.side + i%d
}

// filtersOf returns the first filter of a panel, and how many it has.
func (t *tiling) filtersOf(panel int) (first, filters int) {
	perGroup, within := t.Filters/t.Groups, panel%t.panels*panelWidth
	return panel/t.panels*perGroup + within, min(panelWidth, perGroup-within)
}

// cost estimates the cycles that so many tiles take on one thread.
func (t *tiling) cost(tiles int) float64 {
	if t.strips == 0 {
		return math.Inf(1)
	}
	// A strip of fewer than 4 tiles waits for its sums, and takes as long as 4.
	rows := tiles
	if rest := tiles % stripTiles; rest > 0 {
		rows += max(4-rest, 0)
	}
	weights := float64(t.Groups) * float64(t.panels) * float64(t.panelSize())
	speed := float64(cachedBytesPerCycle)
	if 4*weights > cachedBytes {
		speed = memoryBytesPerCycle
	}
	fetch := float64(intmath.CeilDiv(tiles, t.strips*stripTiles)) * 4 * weights / speed
	multiply := float64(rows) * weights * t.set.multiplyCycles
	transform := float64(t.points()*(intmath.CeilDiv(t.depth, lanes)*lanes+t.panels*panelWidth))*t.set.transformCycles + tileCycles
	return max(fetch, multiply) + float64(tiles)*float64(t.Groups)*transform
}

// directCost estimates the cycles of the direct path, whose narrowest panel is one vector.
func (r *routines) directCost(v *kernel.Conv) float64 {
	filters := intmath.CeilDiv(v.Filters/v.Groups, lanes) * lanes
	return float64(v.Batch*v.Out[0]*v.Out[1]) * 9 * float64(v.Channels) * float64(filters) * r.multiplyCycles
}

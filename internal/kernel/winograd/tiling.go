package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// A block and its products should leave nearly half of the level-2 cache to the
	// weights. They may grow up to maxBlockBytes for the sake of minStrips, which
	// share the cost of fetching those.
	blockShare    = 0.55
	maxBlockBytes = 1536 << 10
	minStrips     = 3
	maxStrips     = 8

	lineFloats = kernel.CacheLine / 4

	// The driver's work for one tile, and for each pair of passes over it.
	tileCycles = 80
	passCycles = 60
	// unhidden is the share of fetching that multiplying fails to hide, or the other way round.
	unhidden = 0.3
	// leastRows is the fewest tiles that keep the multipliers busy. Fewer wait for their sums, and take as long.
	leastRows = 4
)

// tiling is a convolution cut up for one pair of schemes.
type tiling struct {
	ops.Geometry
	*filterCut
	set        *routines
	rows, cols axis
	depth      int // of one group
	phases     int // such convolutions that take turns, and so share the caches
	strips     int // the most in a block, of stripRows tiles each; 0 if not even one fits

	sharedBytes float64 // as in kernel.Config
}

func newTiling(v *kernel.Conv, set *routines, filters *filterCut, rows, cols axis) *tiling {
	t := &tiling{
		Geometry: v.Geometry, filterCut: filters, set: set, rows: rows, cols: cols,
		depth: v.Channels / v.Groups, phases: max(v.Spacing[0]*v.Spacing[1], 1),
	}
	bytes := 4 * t.stripRows * t.points() * (t.tilePitch() + t.width)
	t.strips = min(max(int(blockShare*float64(kernel.Caches.L2))/bytes, minStrips), maxBlockBytes/bytes, maxStrips)
	return t
}

func (t *tiling) points() int   { return t.rows.Points * t.cols.Points }
func (t *tiling) perImage() int { return t.rows.tiles * t.cols.tiles }
func (t *tiling) perBlock() int { return t.strips * t.stripRows }

// tilePitch returns the distance between the tiles of a block, pointPitch that
// between its points, and productPitch that between the tiles' products. None is
// a multiple of 4 KiB, at which they would all compete for one cache set.
func (t *tiling) tilePitch() int {
	pitch := intmath.RoundUp(t.depth, t.set.lanes)
	if pitch%(64*lineFloats) == 0 {
		pitch += lineFloats
	}
	return pitch
}

func (t *tiling) pointPitch() int   { return oddLines(t.perBlock() * t.tilePitch()) }
func (t *tiling) productPitch() int { return oddLines(t.points() * t.width) }

// oddLines rounds some floats up to an odd number of cache lines.
func oddLines(floats int) int { return (intmath.CeilDiv(floats, lineFloats) | 1) * lineFloats }

// spans returns the outputs of one of an image's tiles.
func (t *tiling) spans(tile int) (rows, cols span) {
	return t.rows.span(tile / t.cols.tiles), t.cols.span(tile % t.cols.tiles)
}

// cost estimates the cycles that so many tiles take on one thread.
func (t *tiling) cost(tiles int) float64 {
	if t.strips == 0 {
		return math.Inf(1)
	}
	groups, points := float64(t.Groups), float64(t.points())
	weightBytes := 4 * groups * float64(t.matrices()) * float64(t.size)
	blocks := float64(intmath.CeilDiv(tiles, t.perBlock()))
	own := weightBytes * float64(t.phases)
	// The first block finds the weights where the rest of the network has left them.
	fetch := weightBytes * (kernel.FetchCycles(max(own, t.sharedBytes)) + (blocks-1)*kernel.FetchCycles(own))
	multiply := float64(max(intmath.RoundUp(tiles, 2), leastRows)) * groups * points * t.rowCycles

	channels := intmath.RoundUp(t.depth, t.set.lanes) + intmath.RoundUp(t.Filters/t.Groups, t.set.lanes)
	passes := intmath.CeilDiv(t.depth, chunk) + len(t.bands)
	transform := points*float64(channels)*t.set.cycles + tileCycles + float64(passes)*passCycles
	return max(fetch, multiply) + unhidden*min(fetch, multiply) + float64(tiles)*groups*transform
}

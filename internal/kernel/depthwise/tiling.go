package depthwise

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// cacheCells is the size of a tile. Somewhat more than the first-level cache
	// is fastest, because the parts of a tile are not all in use at once.
	cacheCells = 48 << 10 / cellSize
	// leastSpan is the number of output columns below which too much of the
	// gathering is spent on the columns that neighbouring tiles share.
	leastSpan = 16
	// planarSpan keeps the pieces of NCHW rows long enough to be prefetched.
	planarSpan = 128
	// bandRows keeps what neighbouring NHWC tiles share in the second-level cache.
	bandRows = 64
	// maxRingCells bounds the ring of the smallest tile.
	maxRingCells = 512 << 10 / cellSize
	// aliasingStep is a distance in bytes at which a strip's lines crowd into two sets of the first-level cache.
	aliasingStep = 2 << 10
	// threadWork is the number of multiply-adds that pays for a thread.
	threadWork = 48 << 10
)

// tiling is how the output is cut into tasks, and how their scratch memory is laid out.
type tiling struct {
	threads              int
	bands, spans, groups int // of the rows, the columns and the blocks
	planar               bool
	strip                int // outputs that convolve computes at once
	stepRows             int // output rows that the routines handle in one turn
	buffered             bool

	// Ring row r holds padded row r·rowSpacing; no window starts or has a
	// tap on the rows between. A window moves rowStep ring rows, and has
	// tapRows rows of taps, tapStep ring rows apart.
	rowSpacing, rowStep, tapRows, tapStep int

	groupBlocks        int // the most blocks in a group
	ringRows           int
	ringRow, ringBlock int // cells between the ring's rows, and between a row's blocks
	sumsBlock          int // cells between the blocks of buffered sums
}

// tile is one task: a rectangle of the output, for some blocks of one image.
type tile struct {
	image                 int
	rows, columns, blocks interval
}

type interval struct{ start, end int }

func (i interval) len() int { return i.end - i.start }

// part returns the i-th of count even parts of n things, cut at multiples of
// unit. The last part takes what is left over.
func part(i, count, n, unit int) interval {
	if count == 1 {
		return interval{0, n}
	}
	cut := func(i int) int { return int(int64(i)*int64(n/unit)/int64(count)) * unit }
	if i == count-1 {
		return interval{cut(i), n}
	}
	return interval{cut(i), cut(i + 1)}
}

// longestPart returns the length of the longest of those parts.
func longestPart(count, n, unit int) int { return intmath.CeilDiv(n/unit, count)*unit + n%unit }

// ringFits reports whether the ring of the smallest tile is within bounds.
func ringFits(v *kernel.Conv) bool {
	t := verticalTiling(v)
	rows := float64(t.tapRows-1)*float64(t.tapStep) + float64(t.rowStep)*2
	columns := float64(v.Window[1]-1)*float64(v.Dilation[1]) + float64(v.Stride[1])*3*lanes
	return rows*columns <= maxRingCells
}

func verticalTiling(v *kernel.Conv) tiling {
	t := tiling{tapRows: v.Window[0], rowSpacing: v.Stride[0], rowStep: 1}
	rowsPerLane := 1
	if v.Input.DType != ops.Float32 {
		rowsPerLane, t.tapRows = 2, intmath.CeilDiv(t.tapRows, 2)
	}
	if t.tapRows > 1 {
		t.rowSpacing = intmath.GCD(v.Stride[0], v.Dilation[0]*rowsPerLane)
		t.rowStep, t.tapStep = v.Stride[0]/t.rowSpacing, v.Dilation[0]*rowsPerLane/t.rowSpacing
	}
	return t
}

// rowsUnder returns the number of ring rows that some output rows read.
func (t *tiling) rowsUnder(outputs int) int {
	return (outputs-1)*t.rowStep + (t.tapRows-1)*t.tapStep + 1
}

// columnsUnder returns the number of padded columns that some output columns read.
func columnsUnder(g *ops.Geometry, outputs int) int {
	return window.Along(*g, 1).Span(outputs)
}

// threadsFor returns how many threads pay, up to most.
func threadsFor(v *kernel.Conv, most int) int {
	work := float64(v.Batch*v.Filters*v.Out[0]*v.Out[1]) * float64(v.Window[0]*v.Window[1])
	return int(max(1, min(float64(most), work/threadWork)))
}

func newTiling(v *kernel.Conv, threads, strip int) tiling {
	t := verticalTiling(v)
	height, width := v.Out[0], v.Out[1]
	t.planar, t.strip = v.Op.Layout == ops.NCHW, strip
	if intmath.CeilDiv(width, strip-1) == intmath.CeilDiv(width, strip) {
		t.strip = strip - 1 // as many strips, with less overlap
	}
	t.buffered = t.planar || v.Op.OutputScale != 0 || v.Filters < lanes || width < t.strip
	t.threads = threadsFor(v, threads)

	// footprint is the cache that one block of a tile takes.
	footprint := func(rows, columns int) int {
		cells := t.rowsUnder(rows)*columnsUnder(&v.Geometry, columns) + t.tapRows*v.Window[1]
		if t.buffered {
			cells += rows * columns
		}
		return cells
	}
	// Scatter needs a vector's worth of pixels, even in the shortest turn.
	rows := 1
	if t.buffered && width < lanes {
		rows = min(height, 2*intmath.CeilDiv(lanes, width))
	}
	// A tile grows first along the axis that is contiguous in memory.
	wholeBlocks := max(v.Filters/lanes, 1)
	span, blocks := min(width, leastSpan), 1
	if t.planar {
		span = largest(span, min(width, planarSpan), func(n int) bool { return footprint(rows, n) <= 2*cacheCells })
	} else {
		blocks = max(1, cacheCells/footprint(rows, span))
	}
	blocks = intmath.CeilDiv(wholeBlocks, intmath.CeilDiv(wholeBlocks, blocks))
	span = largest(span, width, func(n int) bool { return blocks*footprint(rows, n) <= cacheCells })
	t.spans = max(1, min(intmath.CeilDiv(width, span), width/(2*t.strip)))
	span = longestPart(t.spans, width, t.strip)
	rows = largest(min(rows, 2), height, func(n int) bool {
		return blocks*footprint(n, span) <= cacheCells || n <= rows && blocks*footprint(n, span) <= maxRingCells
	})
	blocks = max(blocks, cacheCells/footprint(rows, span))
	t.groups, t.stepRows = intmath.CeilDiv(wholeBlocks, blocks), rows

	t.bands = 1
	if !t.planar && t.groups*t.spans > 1 {
		t.bands = intmath.CeilDiv(height, bandRows)
	}
	if tiles := v.Batch * t.groups * t.spans; t.threads > 1 && (tiles < 4*t.threads || !t.planar && v.Batch < t.threads) {
		t.bands = min(height, intmath.CeilDiv(t.bands, t.threads)*t.threads)
	}

	t.groupBlocks = intmath.CeilDiv(longestPart(t.groups, v.Filters, lanes), lanes)
	t.ringRows = t.rowsUnder(rows)
	// Gather and convolve may each run a vector past a short row.
	t.ringBlock = columnsUnder(&v.Geometry, max(span, t.strip))
	if v.In[1] < lanes || t.spans > 1 || v.Before[1]+lanes > t.ringBlock {
		t.ringBlock += lanes - 1
	}
	t.ringRow = t.groupBlocks * t.ringBlock
	if t.buffered {
		t.sumsBlock = rows*span + lanes
	}
	return t
}

// largest returns the largest n up to most that fits, but no less than least.
func largest(least, most int, fits func(n int) bool) int {
	for least < most && fits(least+1) {
		least++
	}
	return least
}

// prefetches reports whether asking ahead for each tensor saves more than it
// costs: for the input once a thread's data is well past the second-level
// cache, and for the output once all of it strains the third.
func (p *program) prefetches() (input, output bool) {
	size := p.Batch * (p.in.image + p.out.image)
	return size/p.threads > 2*kernel.Caches.L2, outgrowsCaches(size)
}

// outgrowsCaches reports whether so many bytes strain the last-level cache, which other cores use too.
func outgrowsCaches(size int) bool { return size > kernel.Caches.Last/4 }

// tileOf numbers the tiles so that consecutive ones are close in memory.
func (p *program) tileOf(task int) tile {
	next := func(count int) int {
		i := task % count
		task /= count
		return i
	}
	var band, span, group int
	if p.planar {
		span, band, group = next(p.spans), next(p.bands), next(p.groups)
	} else {
		group, span, band = next(p.groups), next(p.spans), next(p.bands)
	}
	filters := part(group, p.groups, p.Filters, lanes)
	return tile{
		image: task, rows: part(band, p.bands, p.Out[0], 1), columns: part(span, p.spans, p.Out[1], p.strip),
		blocks: interval{filters.start / lanes, intmath.CeilDiv(filters.end, lanes)},
	}
}

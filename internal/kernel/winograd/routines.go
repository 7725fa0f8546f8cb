package winograd

import (
	"math"
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// A block of transformed tiles is laid out as [point][strip][chunk][tile][lane],
// where a strip is 6 tiles and a chunk 8 channels. If the channels do not fill
// the last chunk, it holds the last 8, and so repeats some. The products of a
// block with a panel are laid out as [tile][point][filter].
const (
	lanes       = 8
	stripTiles  = 6
	chunkSize   = stripTiles * lanes
	panelWidth  = 16
	productSize = maxPoints * panelWidth // of one tile
)

// routines is what an instruction set contributes.
type routines struct {
	schemes []transforms
	// multiply sets the products of count tiles, whose points lie pitch apart.
	multiply func(products, tiles, weights []float32, points, pitch, count, depth int)
	// Cycles for a multiply-add, here or on the direct path, and for
	// transforming one point of one channel or filter.
	multiplyCycles, transformCycles float64
}

// transforms is a scheme on one instruction set. Its routines may prefetch the
// elements that lie so far ahead of those that they touch.
type transforms struct {
	*scheme
	name kernel.Name
	// input transforms depth channels of each pixel, given row by row.
	input func(tile []float32, pitch int, pixels *[maxPoints]*float32, depth, ahead int, scratch []float32)
	// output writes a panel from filter first on. It may overwrite products.
	output func(to *target, first, ahead int, products []float32, f *finish)
}

// target is where a tile's outputs go, row by row.
type target struct {
	pixels [maxSide * maxSide]*float32
	keep   [maxSide * maxSide]uint32 // all ones, or 0 to write +0
}

// finish is a panel's bias and activation, and the largest magnitudes that it
// has met. Those are kept as bits, in whose order a NaN is the largest.
type finish struct {
	peaks  [2][panelWidth]uint32 // of the products; of the kept outputs before the limits
	bias   [panelWidth]float32
	limits [2]float32
}

// routineSets is nil for an instruction set whose direct kernels would beat
// the portable routines. An architecture's init adds its entry.
var routineSets = [kernel.NEON + 1]*routines{kernel.Generic: {
	schemes: []transforms{
		{f2, kernel.Declare(kernel.Generic, "winograd/f2"), f2.input, f2.output},
		{f4, kernel.Declare(kernel.Generic, "winograd/f4"), f4.input, f4.output},
	},
	multiply: multiplyGo, multiplyCycles: 1, transformCycles: 10,
}}

// apply transforms the columns of a tile, and then as many rows as are wanted.
func (s *scheme) apply(transform func(*line), tile *[maxSpan]line, rows int) {
	// The tile arrives transposed, so that both passes work along lines.
	for j := range s.span() {
		transform(&tile[j])
	}
	for i := range s.span() {
		for j := range i {
			tile[i][j], tile[j][i] = tile[j][i], tile[i][j]
		}
	}
	for i := range rows {
		transform(&tile[i])
	}
}

func (s *scheme) input(tile []float32, pitch int, pixels *[maxPoints]*float32, depth, _ int, scratch []float32) {
	n, d := s.span(), (*[maxSpan]line)(rawmem.Cast[line](scratch))
	for c := range depth {
		for i := range n {
			for j := range n {
				d[j][i] = unsafe.Slice(pixels[i*n+j], depth)[c]
			}
		}
		s.apply(s.spread, d, n)
		to := channelOffset(c, depth)
		for i := range n {
			for _, x := range d[i][:n] {
				tile[to] = x
				to += pitch
			}
		}
	}
}

// channelOffset returns where a strip keeps channel c of its first tile.
func channelOffset(c, depth int) int {
	chunk := c / lanes
	return chunk*chunkSize + c - min(chunk*lanes, depth-lanes)
}

func (s *scheme) output(to *target, first, _ int, products []float32, f *finish) {
	n := s.span()
	var all [panelWidth][maxSpan]line
	for point := range s.points() {
		i, j := point/n, point%n
		for lane, x := range products[point*panelWidth:][:panelWidth] {
			all[lane][j][i] = x
			f.peaks[0][lane] = max(f.peaks[0][lane], math.Float32bits(x)&math.MaxInt32)
		}
	}
	// Unlike the stack, products may be handed to a function value without an allocation.
	m := (*[maxSpan]line)(rawmem.Cast[line](products))
	for lane := range all {
		*m = all[lane]
		s.apply(s.collect, m, s.side)
		for i := range s.side {
			for j, y := range m[i][:s.side] {
				cell := i*s.side + j
				bits := math.Float32bits(y+f.bias[lane]) & to.keep[cell]
				f.peaks[1][lane] = max(f.peaks[1][lane], bits&math.MaxInt32)
				unsafe.Slice(to.pixels[cell], first+panelWidth)[first+lane] = min(max(math.Float32frombits(bits), f.limits[0]), f.limits[1])
			}
		}
	}
}

func multiplyGo(products, tiles, weights []float32, points, pitch, count, depth int) {
	strip := intmath.CeilDiv(depth, lanes) * chunkSize
	for point := range points {
		slab := weights[point*depth*panelWidth:][:depth*panelWidth]
		for i := range count {
			tile, sums := tiles[point*pitch+i/stripTiles*strip+i%stripTiles*lanes:], products[i*productSize+point*panelWidth:]
			multiplyHalf((*[lanes]float32)(sums), tile, slab, depth)
			multiplyHalf((*[lanes]float32)(sums[lanes:]), tile, slab[lanes:], depth)
		}
	}
}

// multiplyHalf multiplies a tile with 8 filters, whose sums fit in registers.
func multiplyHalf(sums *[lanes]float32, tile, weights []float32, depth int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float32
	for c := 0; c < depth; c += lanes {
		for k, x := range tile[channelOffset(c, depth):][:min(lanes, depth-c)] {
			at := (c + k) * panelWidth
			w := weights[at : at+lanes : at+lanes]
			s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
			s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
		}
	}
	*sums = [lanes]float32{s0, s1, s2, s3, s4, s5, s6, s7}
}

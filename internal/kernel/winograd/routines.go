package winograd

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// routines is what an instruction set contributes.
type routines struct {
	schemes []transforms
	lanes   int     // the fewest channels that input takes; it takes them so many at a time
	width   int     // the filters in a panel, which output takes at once
	cycles  float64 // for transforming one point of one channel or filter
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
	peaks  []uint32 // a panel's width of the products, and another of the kept outputs before the limits
	bias   []float32
	limits [2]float32
}

const portableWidth = 16

var table = kernel.Table[*routines]{kernel.Generic: {
	schemes: []transforms{
		{f2, f2.declare(kernel.Generic), f2.input, f2.output},
		{f4, f4.declare(kernel.Generic), f4.input, f4.output},
	},
	lanes: 8, width: portableWidth, cycles: 10,
}}

func (s *scheme) declare(isa *kernel.ISA) kernel.Name {
	return kernel.Declare(isa, fmt.Sprint("winograd/f", s.side))
}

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
		to := c
		for i := range n {
			for _, x := range d[i][:n] {
				tile[to] = x
				to += pitch
			}
		}
	}
}

func (s *scheme) output(to *target, first, _ int, products []float32, f *finish) {
	n, peaks := s.span(), (*[2 * portableWidth]uint32)(f.peaks)
	var all [portableWidth][maxSpan]line
	for point := range s.points() {
		i, j := point/n, point%n
		for lane, x := range products[point*portableWidth:][:portableWidth] {
			all[lane][j][i] = x
			peaks[lane] = max(peaks[lane], math.Float32bits(x)&math.MaxInt32)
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
				peaks[portableWidth+lane] = max(peaks[portableWidth+lane], bits&math.MaxInt32)
				pixel := unsafe.Slice(to.pixels[cell], first+portableWidth)
				pixel[first+lane] = min(max(math.Float32frombits(bits), f.limits[0]), f.limits[1])
			}
		}
	}
}

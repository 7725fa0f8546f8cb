package depthwise

import (
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
)

// slide is a run of neighbouring taps, at a stride, for which a vector kernel
// loads each input once for all the outputs of a strip. Runs of one tap serve
// any stride and dilation.
type slide struct{ run, stride int }

// slides are those for which every routine is unrolled. The runs of stencil go down the window.
var slides = []slide{{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {7, 2}}

// convolution computes a rectangle of sums. For row r, block b and column x,
// the cell at output[r·outputRow + x·pixel + targets[b]] is the block's bias
// plus, for each i and each q < run, its next weight times
//
//	ring[(top + r·ringStep + runs[i]) mod len(ring) + b·ringBlock + x·stride + q]
//
// Of fewer columns than a strip, a routine may compute a strip.
type convolution struct {
	paired  bool
	rectify bool    // raise negative sums to zero,
	ceiling float32 // and lower float sums to this

	ring, weights            []cell
	output                   []byte
	runs, targets            []int
	run, stride, strip       int
	rows, columns            int
	top, ringStep, ringBlock int // in cells
	outputRow, pixel         int // in bytes
}

// blockWeights returns the number of cells of weights that a block has.
func (c *convolution) blockWeights() int { return 1 + len(c.runs)*c.run }

func convolveGo(c *convolution) {
	top, size := c.top, c.blockWeights()
	for r := range c.rows {
		for b, target := range c.targets {
			weights := c.weights[b*size:][:size]
			for x := range c.columns {
				sum := unsafe.Pointer(&c.output[r*c.outputRow+x*c.pixel+target:][:cellSize][0])
				column := b*c.ringBlock + x*c.stride
				if c.paired {
					c.sumPairs((*[lanes]int32)(sum), weights, top, column)
				} else {
					c.sumFloats((*[lanes]float32)(sum), rawmem.Cast[[lanes]float32](weights), top, column)
				}
			}
		}
		top += c.ringStep
		if top >= len(c.ring) {
			top -= len(c.ring)
		}
	}
}

// inputs returns the cells under a run of taps.
func (c *convolution) inputs(start, column int) []cell {
	if start >= len(c.ring) {
		start -= len(c.ring)
	}
	return c.ring[start+column:][:c.run]
}

// floatSum is a cell of sums in a shape that the compiler keeps in registers,
// as it would not an array.
type floatSum struct{ low, high quad }

type quad struct{ a, b, c, d float32 }

func floatSumOf(v *[lanes]float32) floatSum {
	return floatSum{quad{v[0], v[1], v[2], v[3]}, quad{v[4], v[5], v[6], v[7]}}
}

func (s quad) plus(x, w []float32) quad {
	return quad{s.a + x[0]*w[0], s.b + x[1]*w[1], s.c + x[2]*w[2], s.d + x[3]*w[3]}
}

func (s floatSum) store(v *[lanes]float32, rectify bool, ceiling float32) {
	v[0], v[1], v[2], v[3] = s.low.a, s.low.b, s.low.c, s.low.d
	v[4], v[5], v[6], v[7] = s.high.a, s.high.b, s.high.c, s.high.d
	if rectify {
		for lane, sum := range v {
			v[lane] = min(max(sum, 0), ceiling)
		}
	}
}

func (c *convolution) sumFloats(output *[lanes]float32, weights [][lanes]float32, top, column int) {
	sum, next := floatSumOf(&weights[0]), 1
	for _, run := range c.runs {
		inputs := c.inputs(top+run, column)
		for q := range inputs {
			x, w := (*[lanes]float32)(unsafe.Pointer(&inputs[q])), &weights[next]
			sum.low, sum.high = sum.low.plus(x[:4], w[:4]), sum.high.plus(x[4:], w[4:])
			next++
		}
	}
	sum.store(output, c.rectify, c.ceiling)
}

func (c *convolution) sumPairs(sum *[lanes]int32, weights []cell, top, column int) {
	*sum = *(*[lanes]int32)(unsafe.Pointer(&weights[0]))
	next := 1
	for _, run := range c.runs {
		inputs := c.inputs(top+run, column)
		for q := range inputs {
			x, w := (*[2 * lanes]int16)(unsafe.Pointer(&inputs[q])), (*[2 * lanes]int16)(unsafe.Pointer(&weights[next]))
			dot := func(lane int) int32 {
				return int32(x[2*lane])*int32(w[2*lane]) + int32(x[2*lane+1])*int32(w[2*lane+1])
			}
			sum[0], sum[1], sum[2], sum[3] = sum[0]+dot(0), sum[1]+dot(1), sum[2]+dot(2), sum[3]+dot(3)
			sum[4], sum[5], sum[6], sum[7] = sum[4]+dot(4), sum[5]+dot(5), sum[6]+dot(6), sum[7]+dot(7)
			next++
		}
	}
	if c.rectify {
		for lane, s := range sum {
			sum[lane] = max(s, 0)
		}
	}
}

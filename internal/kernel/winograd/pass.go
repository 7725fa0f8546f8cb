package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

const (
	// A pass takes about chunk channels, so that a tile stays in the level-1 cache
	// between its two passes. A remainder too short for a pass of its own joins the last.
	chunk        = 64
	mostChannels = chunk + 16
	// outside is the offset of a row or column that an image lacks. Its sum with another offset is negative.
	outside = math.MinInt / 8
)

// pass is the work of a routine: to transform the columns of a tile, or its rows.
// For each channel c, element i of line l is, on one side,
//
//	scattered[grid.along.at[i] + grid.across.at[l] + c]
//
// or spare[c] if that offset is negative, and on the other side
//
//	packed[i·step + l·pitch + c]
type pass struct {
	grid                     *grid
	scattered, spare, packed []float32
	step, pitch              int
	lines, channels          int
	// ahead, unless 0, is a hint that the scattered elements so much further on are needed soon.
	ahead int

	// peaks has each channel's largest magnitude so far, as bits, in whose order a NaN is the largest.
	peaks  []uint32
	bias   []float32
	limits [2]float32
}

// grid places the elements of a tile.
type grid struct {
	along, across offsets
	// keep has, for each line of outputs, all ones where one counts, and 0 to write +0.
	keep [scheme.MostOutputs][scheme.MostOutputs]uint32
}

// offsets places the rows or the columns of a tile.
type offsets struct {
	at      [scheme.MostPoints]int
	largest int // or 0
}

// setEvenly sets offsets that begin at first, which is not negative.
func (o *offsets) setEvenly(count, first, step int) {
	for i := range o.at[:count] {
		o.at[i] = first + i*step
	}
	o.largest = first + (count-1)*step
}

// transforms is a scheme on one instruction set.
type transforms struct {
	*scheme.Scheme
	names [2]kernel.Name // down the columns, and along the rows

	spread  func(*pass) // multiplies scattered inputs by Bᵀ
	collect func(*pass) // multiplies packed products by Aᵀ, and raises the peaks to the products
	finish  func(*pass) // as collect, but adds the bias, raises the peaks to the kept outputs, and clamps those
}

// routines is what an instruction set contributes.
type routines struct {
	schemes []transforms
	lanes   int     // the channels that a pass takes at a time
	least   int     // the fewest channels of a pass
	band    int     // the filters that are best transformed together
	cycles  float64 // for both passes over one point of one channel or filter
}

var table = kernel.Table[*routines]{kernel.Generic: portable()}

func (r *routines) add(isa *kernel.ISA, s *scheme.Scheme, spread, collect, finish func(*pass)) {
	name := "winograd/" + s.String()
	names := [2]kernel.Name{kernel.Declare(isa, name+"-down"), kernel.Declare(isa, name+"-across")}
	r.schemes = append(r.schemes, transforms{s, names, spread, collect, finish})
}

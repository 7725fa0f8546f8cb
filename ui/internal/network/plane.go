package network

import (
	"errors"
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// Plane gives each cell of a level a number: its paths, or 1 if it is in a set.
type Plane struct {
	// Paths has the numbers, unless the plane is a set.
	Paths field.Paths
	set   func(row, column int) bool
	// samples bounds the rows, and the columns, of a block that Cover looks at in a set.
	samples int
}

// At returns a cell's number.
func (p Plane) At(row, column int) float64 {
	if p.set != nil && p.set(row, column) {
		return 1
	}
	return p.Paths.At(row, column)
}

// Cover returns the share of a block's cells that are not 0, and their mean.
// The block runs from first up to end.
func (p Plane) Cover(first, end ops.HW) (share, mean float64) {
	if first[0] >= end[0] || first[1] >= end[1] {
		return 0, 0
	}
	if p.set != nil {
		share = p.sample(first, end)
		return share, share
	}
	share, mean = 1, 1
	for axis, line := range p.Paths {
		var used, sum float64
		for _, paths := range line[min(first[axis], len(line)):min(end[axis], len(line))] {
			used, sum = used+min(paths, 1), sum+paths
		}
		n := float64(end[axis] - first[axis])
		share, mean = share*used/n, mean*sum/n
	}
	return share, mean
}

// sample spaces its rows and columns evenly, with the block's edges among them.
func (p Plane) sample(first, end ops.HW) float64 {
	rows, columns, on := min(end[0]-first[0], p.samples), min(end[1]-first[1], p.samples), 0
	for i := range rows {
		for j := range columns {
			if p.set(first[0]+i*(end[0]-first[0]-1)/max(rows-1, 1), first[1]+j*(end[1]-first[1]-1)/max(columns-1, 1)) {
				on++
			}
		}
	}
	return float64(on) / float64(rows*columns)
}

// Mode is what the planes of a stack show.
type Mode int

// The modes.
const (
	Trace   Mode = iota // what a cell depends on in earlier levels, and reaches in later ones
	Uses                // the paths from each cell to the last level
	Overlap             // the paths from the input to each cell
	Padding             // the cells that padding has touched
	Mask                // the cells that depend on some painted inputs
)

// Modes has their names.
var Modes = [...]string{"trace", "uses", "overlap", "padding", "mask"}

// Counts reports whether the numbers matter, and not only whether they are 0.
func (m Mode) Counts() bool { return m == Uses || m == Overlap }

// Planes returns each level's plane. Of a model it gives only the box around a cell's field, on the input.
func (n *Network) Planes(mode Mode, level int, cell ops.HW, painted map[ops.HW]bool) (planes []Plane, err error) {
	var paths []field.Paths
	switch {
	case n.Model != nil:
		return n.box(level, cell)
	case n.traceErr != nil:
		return nil, n.traceErr
	case mode == Trace:
		paths = append(n.tracer.Back(level, cell)[:level], n.tracer.Forward(level, cell)[level:]...)
	case mode == Uses:
		paths = n.tracer.Uses(len(n.Levels) - 1)
	case mode == Overlap:
		paths = n.tracer.Sources(0)
	case mode == Padding:
		for _, touched := range n.tracer.Padded() {
			planes = append(planes, Plane{set: touched.At, samples: 32})
		}
	case mode == Mask:
		masks, err := n.tracer.Spread(0, func(row, column int) bool { return painted[ops.HW{row, column}] })
		for _, mask := range masks {
			planes = append(planes, Plane{set: mask.At, samples: math.MaxInt})
		}
		return planes, err
	}
	for _, p := range paths {
		planes = append(planes, Plane{Paths: p})
	}
	return planes, nil
}

// Box returns the corners of a cell's field on an unbounded input.
func (l Level) Box(cell ops.HW) (first, last [2]float64) {
	for axis := range first {
		first[axis] = math.Floor(float64(cell[axis])*l.Field.Stride[axis] - l.Field.Padding[axis])
		last[axis] = first[axis] + l.Field.Size[axis] - 1
	}
	return first, last
}

func (n *Network) box(level int, cell ops.HW) ([]Plane, error) {
	l, size := n.Levels[level], n.Levels[0].Size
	switch {
	case l.Field.Why != "":
		return nil, fmt.Errorf("no field is known: %s", l.Field.Why)
	case min(size[0], size[1], l.Size[0], l.Size[1]) < 1:
		return nil, errors.New("no picture: the rows and columns of this layer or of the input are not known")
	case max(size[0], size[1]) > field.MostCells:
		return nil, fmt.Errorf("no picture: the input of %v is too large", size)
	}
	planes := make([]Plane, len(n.Levels))
	first, last := l.Box(cell)
	for axis := range size {
		line := make([]float64, size[axis])
		for i := range line {
			if float64(i) >= first[axis] && float64(i) <= last[axis] {
				line[i] = 1
			}
		}
		planes[0].Paths[axis] = line
	}
	return planes, nil
}

package field

import (
	"iter"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// Paths counts the paths through each cell of a level, ignoring channels. Counts above 2^53 are rounded.
// The zero value has no paths. A value never changes.
//
// Rows that come about alike are of one kind and are stored once, and so are columns. A plane then takes
// memory and time only where it varies. Kind 0 has no paths:
//
//	cells  0 0 0 0    row kinds     0 1 1      table  0 0 0
//	       4 6 6 0    column kinds  1 2 2 0           0 4 6
//	       4 6 6 0
type Paths struct {
	kinds [2][]int32
	count [2]int // of kinds
	table []float64
}

// tabulate returns the paths that a function gives for each kind of row and of column, other than 0.
func tabulate(kinds [2][]int32, paths func(row, column int) float64) Paths {
	p := Paths{kinds: kinds, count: [2]int{int(slices.Max(kinds[0])) + 1, int(slices.Max(kinds[1])) + 1}}
	p.table = make([]float64, p.count[0]*p.count[1])
	for row := 1; row < p.count[0]; row++ {
		for column := 1; column < p.count[1]; column++ {
			p.table[row*p.count[1]+column] = paths(row, column)
		}
	}
	return p
}

// block has one path through each cell from first to last.
func block(size, first, last ops.HW) Paths {
	var kinds [2][]int32
	for axis, length := range size {
		kinds[axis] = make([]int32, length)
		for i := max(first[axis], 0); i <= min(last[axis], length-1); i++ {
			kinds[axis][i] = 1
		}
	}
	return tabulate(kinds, func(int, int) float64 { return 1 })
}

// scattered has one path through each cell of a set.
func scattered(size ops.HW, set map[ops.HW]bool) Paths {
	kinds := [2][]int32{make([]int32, size[0]), make([]int32, size[1])}
	lines := [2][]int{{0}, {0}} // the row and the column of each kind
	for cell, on := range set {
		for axis, i := range cell {
			if on && i >= 0 && i < size[axis] && kinds[axis][i] == 0 {
				kinds[axis][i], lines[axis] = int32(len(lines[axis])), append(lines[axis], i)
			}
		}
	}
	return tabulate(kinds, func(row, column int) float64 {
		if set[ops.HW{lines[0][row], lines[1][column]}] {
			return 1
		}
		return 0
	})
}

// At returns the paths through a cell, which are 0 outside the level.
func (p Paths) At(row, column int) float64 {
	if row < 0 || row >= len(p.kinds[0]) || column < 0 || column >= len(p.kinds[1]) {
		return 0
	}
	return p.table[int(p.kinds[0][row])*p.count[1]+int(p.kinds[1][column])]
}

// Max returns the most paths through any cell.
func (p Paths) Max() (most float64) {
	for _, paths := range p.table {
		if paths > most {
			most = paths
		}
	}
	return most
}

// Cells returns how many cells have a path.
func (p Paths) Cells() (cells int) {
	lines := [2][]int{make([]int, p.count[0]), make([]int, p.count[1])} // of each kind
	for axis, kinds := range p.kinds {
		for _, kind := range kinds {
			lines[axis][kind]++
		}
	}
	for row, rows := range lines[0] {
		for column, paths := range p.table[row*p.count[1]:][:p.count[1]] {
			if paths > 0 {
				cells += rows * lines[1][column]
			}
		}
	}
	return cells
}

// Bounds returns the corners of the box around the cells with a path, if any.
func (p Paths) Bounds() (first, last ops.HW, found bool) {
	for axis, kinds := range p.kinds {
		along, across := p.steps(axis)
		hasPath := func(kind int32) bool {
			for other := 1; kind > 0 && other < p.count[1-axis]; other++ {
				if p.table[int(kind)*along+other*across] > 0 {
					return true
				}
			}
			return false
		}
		first[axis] = slices.IndexFunc(kinds, hasPath)
		if first[axis] < 0 {
			return ops.HW{}, ops.HW{}, false
		}
		for last[axis] = len(kinds) - 1; !hasPath(kinds[last[axis]]); {
			last[axis]--
		}
	}
	return first, last, true
}

// steps returns the distances in the table between the kinds along an axis, and across it.
func (p Paths) steps(axis int) (along, across int) {
	if axis == 0 {
		return p.count[1], 1
	}
	return 1, p.count[1]
}

// Set has one path through each cell that has any.
func (p Paths) Set() Paths {
	p.table = slices.Clone(p.table)
	for i, paths := range p.table {
		if paths > 0 {
			p.table[i] = 1
		}
	}
	return p
}

// Blocks adds up the paths in each square of so many cells a side.
func (p Paths) Blocks(side int) Paths {
	unlimited := budget(math.MaxInt)
	for axis, kinds := range p.kinds {
		p = p.carry(axis, ceilDiv(len(kinds), side), &unlimited, func(yield func(from, to int) bool) {
			for i := 0; i < len(kinds) && yield(i, i/side); {
				i++
			}
		})
	}
	return p
}

// budget is the additions that a trace has left. Once it is overdrawn, every result is empty.
type budget int64

func (b *budget) spend(additions int64) bool {
	*b -= budget(additions)
	return *b >= 0
}

// numbering gives each pair a number from 1 on, and keeps 0 for the pair of zeros.
type numbering map[[2]int32]int32

func (n numbering) of(a, b int32) int32 {
	pair := [2]int32{a, b}
	number, known := n[pair]
	if !known && pair != [2]int32{} {
		number = int32(len(n) + 1)
		n[pair] = number
	}
	return number
}

// carry returns a plane of another length along an axis, in which each line is the sum of those linked to it.
func (p Paths) carry(axis, length int, b *budget, links iter.Seq2[int, int]) Paths {
	if p.table == nil {
		return p
	}
	// Lines that sum the same kinds in the same order get the same number.
	old, kinds, sums := p.kinds[axis], make([]int32, length), numbering{}
	for from, to := range links {
		if old[from] > 0 {
			kinds[to] = sums.of(kinds[to], old[from])
		}
	}
	kindOfSum, example := make([]int32, len(sums)+1), []int{-1}
	for to, sum := range kinds {
		if sum > 0 && kindOfSum[sum] == 0 {
			kindOfSum[sum], example = int32(len(example)), append(example, to)
		}
		kinds[to] = kindOfSum[sum]
	}
	next, width := p, p.count[1-axis]
	next.kinds[axis], next.count[axis] = kinds, len(example)
	if !b.spend(int64(len(example)) * int64(width)) {
		return Paths{}
	}
	next.table = make([]float64, len(example)*width)
	fromAlong, fromAcross := p.steps(axis)
	toAlong, toAcross := next.steps(axis)
	for from, to := range links {
		if old[from] == 0 || example[kinds[to]] != to {
			continue
		}
		if !b.spend(int64(width)) {
			return Paths{}
		}
		source, sum := p.table[int(old[from])*fromAlong:], next.table[int(kinds[to])*toAlong:]
		for i := range width {
			sum[i*toAcross] += source[i*fromAcross]
		}
	}
	return next
}

// plus adds the paths of another plane of the same size.
func (p Paths) plus(q Paths, b *budget) Paths {
	switch {
	case p.table == nil:
		return q
	case q.table == nil:
		return p
	}
	var kinds [2][]int32
	example := [2][]int{{-1}, {-1}}
	for axis := range kinds {
		pairs := numbering{}
		kinds[axis] = make([]int32, len(p.kinds[axis]))
		for i := range kinds[axis] {
			kinds[axis][i] = pairs.of(p.kinds[axis][i], q.kinds[axis][i])
			if int(kinds[axis][i]) == len(example[axis]) {
				example[axis] = append(example[axis], i)
			}
		}
	}
	if !b.spend(int64(len(example[0])) * int64(len(example[1]))) {
		return Paths{}
	}
	return tabulate(kinds, func(row, column int) float64 {
		i, j := example[0][row], example[1][column]
		return p.At(i, j) + q.At(i, j)
	})
}

// Equal reports whether two planes are stored alike, as they are on either side of an activation.
func (p Paths) Equal(q Paths) bool {
	return slices.Equal(p.kinds[0], q.kinds[0]) && slices.Equal(p.kinds[1], q.kinds[1]) && slices.Equal(p.table, q.table)
}

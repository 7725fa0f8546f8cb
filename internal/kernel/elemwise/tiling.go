package elemwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// shortRow is the least row, and smallTile the least tile, in elements, that
	// repays a loop's start. Below either, rows are joined by expanding operands.
	shortRow, smallTile = 16, 64
	// blockLen is the most elements of a tile that passes through scratch
	// memory, which then stays in the first-level cache.
	blockLen = 2048
	// repeatedRow is the least row that is not joined even where that is nearly
	// free: where every tile can use the first one's expansions.
	repeatedRow = 256
)

// tiling cuts the output into tiles. A tile is up to chunk steps along the axis
// split, with all of the axes inside it.
type tiling struct {
	lengths       []int // of the jointly collapsed layouts
	split         int
	inner         int // elements in one step along split
	chunk, chunks int // chunks tiles cover the axis
	tiles         int
	joined        bool // a tile is one row, although it spans several axes
}

// newTiling makes tiles of at most limit elements.
func newTiling(layouts []broadcast.Layout, limit int, l loop) tiling {
	lengths := layouts[0].Lengths
	last := len(lengths) - 1
	t := tiling{lengths: lengths, split: last, inner: 1}
	t.joined = joins(layouts, l)
	outermost := max(last-1, 0)
	if t.joined {
		outermost, limit = 0, min(limit, blockLen)
	}
	for t.split > outermost && t.inner*lengths[t.split] <= limit {
		t.inner *= lengths[t.split]
		t.split--
	}
	t.chunk = min(limit/t.inner, lengths[t.split])
	if t.joined && t.chunk > 2*l.lanes && t.chunk < lengths[t.split] {
		t.chunk -= t.chunk % l.lanes // Every tile then starts on a whole vector.
	}
	t.chunks = intmath.CeilDiv(lengths[t.split], t.chunk)
	t.tiles = ops.Shape(lengths[:t.split]).Len() * t.chunks
	return t
}

// joins reports whether a tile is better made one row than computed a row at a time.
func joins(layouts []broadcast.Layout, l loop) bool {
	lengths := layouts[0].Lengths
	last := len(lengths) - 1
	if last == 0 {
		return false
	}
	row, rows := lengths[last], lengths[last-1]
	// An operand that is a scalar along a row is expanded an element at a time, and anew for each tile.
	hasColumn := slices.ContainsFunc(layouts, func(operand broadcast.Layout) bool {
		return operand.Strides[last] == 0 && operand.Strides[last-1] != 0
	})
	switch {
	case last > 1 && rows*row < smallTile:
		return true
	case hasColumn:
		return row < l.rowCost
	case last == 1 && (rows*row > 8*blockLen || l.codes != nil): // AVX2 is slow on a partial vector of codes.
		return row < repeatedRow
	}
	return row < shortRow
}

// source says how the tiles read one input.
type source struct {
	input       int // its place among Run's inputs
	size        int // bytes in an element
	strides     []int
	pitch, step int // as in operand
	// expansion is set if a joined row finds the input neither a vector nor a scalar.
	expansion *expansion
}

func (t *tiling) newSource(input, size int, strides []int) source {
	s := source{input: input, size: size, strides: strides, step: strides[len(strides)-1]}
	if !t.joined && t.inner > 1 {
		s.pitch = strides[t.split]
	}
	return s
}

// expansion copies a tile's elements of one input into a vector. It moves them
// in the widest units that the innermost axis keeps together.
type expansion struct {
	unit    int     // bytes
	offsets []int32 // in units, one for each unit of a whole tile
	gather  func(dst, src []byte, offsets []int32)
}

var gathers = map[int]func(dst, src []byte, offsets []int32){
	1: gather[[1]byte], 2: gather[[2]byte], 4: gather[uint32], 8: gather[[8]byte], 16: gather[[16]byte],
}

func gather[Unit any](dst, src []byte, offsets []int32) {
	to, from := rawmem.Cast[Unit](dst), rawmem.Cast[Unit](src)
	for ; len(to) >= 4 && len(offsets) >= 4; to, offsets = to[4:], offsets[4:] {
		to[0], to[1], to[2], to[3] = from[offsets[0]], from[offsets[1]], from[offsets[2]], from[offsets[3]]
	}
	for i, offset := range offsets[:len(to)] {
		to[i] = from[offset]
	}
}

// expand returns the expansion that s needs, if any.
func (t *tiling) expand(s source) *expansion {
	lengths := append([]int{t.chunk}, t.lengths[t.split+1:]...)
	within := broadcast.Layout{Lengths: lengths, Strides: s.strides[t.split:]}.Collapse()
	last := len(within.Lengths) - 1
	if !t.joined || last == 0 {
		return nil
	}
	e := &expansion{unit: s.size}
	if s.step == 1 {
		run := t.lengths[len(t.lengths)-1] * s.size
		e.unit = min(run&-run, 16)
	}
	e.gather = gathers[e.unit]
	group := e.unit / s.size
	e.offsets = make([]int32, t.chunk*t.inner/group)
	for i := range e.offsets {
		offset := 0
		for axis, rest := last, i*group; axis >= 0; axis-- {
			offset += rest % within.Lengths[axis] * within.Strides[axis]
			rest /= within.Lengths[axis]
		}
		e.offsets[i] = int32(offset / group)
	}
	return e
}

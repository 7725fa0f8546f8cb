package field

import (
	"fmt"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// mostLinks bounds the taps along rows and columns, over all layers, of a trace.
const mostLinks = 1 << 22

// Tracer follows exact dependencies through a stack, with its holes and borders.
// Level 0 is the input, and level n is the output of layer n, counted from 1.
// Methods that return a slice index it by level. A level or a cell that does not
// exist has no dependencies.
type Tracer struct {
	sizes []ops.HW
	steps []Step // steps[n] leads from level n to level n+1
}

// Tracer fails if a layer is impossible, or if the stack is too large to trace.
func (s Stack) Tracer() (*Tracer, error) {
	rows, err := s.Table()
	if err != nil {
		return nil, err
	}
	t, links := &Tracer{sizes: []ops.HW{s.Input}}, int64(0)
	for _, row := range rows {
		t.sizes, t.steps = append(t.sizes, row.Step.Out), append(t.steps, row.Step)
		links += row.Step.linkBound(0) + row.Step.linkBound(1)
	}
	if links > mostLinks {
		return nil, fmt.Errorf("the stack has up to %s taps along its rows and columns, "+
			"and at most %s can be traced; use a smaller input", words.Count(links), words.Count(mostLinks))
	}
	return t, nil
}

// Levels returns the number of layers plus one.
func (t *Tracer) Levels() int { return len(t.sizes) }

// Size returns a level's rows and columns.
func (t *Tracer) Size(level int) ops.HW {
	if level < 0 || level >= len(t.sizes) {
		return ops.HW{}
	}
	return t.sizes[level]
}

// linkBound is no less than the links, the inputs and the outputs along an axis.
func (s Step) linkBound(axis int) int64 {
	return int64(max(s.In[axis], s.Out[axis])) * int64(s.Window[axis])
}

// links yields the input and the output of every tap along an axis. The input
// is −1 for a tap on padding. Cropped outputs are left out.
func (s Step) links(axis int) iter.Seq2[int, int] {
	return func(yield func(in, out int) bool) {
		a := window.Along(s.Geometry, axis)
		if s.Transposed {
			a = a.Transposed()
		}
		for place := range a.Out {
			for tap := range a.Taps {
				at := a.Position(place, tap)
				if at < 0 || at >= a.In {
					at = -1
				}
				in, out := at, place
				if s.Transposed {
					in, out = place, at
				}
				if out >= 0 && !yield(in, out) {
					return
				}
			}
		}
	}
}

// Paths counts the paths through each cell of a level, ignoring channels. They
// are separable: cell (i, j) has Paths[0][i] · Paths[1][j]. Counts above 2^53
// are rounded.
type Paths [2][]float64

// At returns the paths through a cell, which are 0 outside the level.
func (p Paths) At(row, column int) float64 {
	if !inside(row, column, len(p[0]), len(p[1])) || p[0][row] == 0 || p[1][column] == 0 {
		return 0
	}
	return p[0][row] * p[1][column]
}

// Max returns the most paths through any cell.
func (p Paths) Max() float64 {
	if p.Cells() == 0 {
		return 0
	}
	return slices.Max(p[0]) * slices.Max(p[1])
}

// Cells returns how many cells have a path.
func (p Paths) Cells() int {
	var n ops.HW
	for axis, line := range p {
		for _, paths := range line {
			if paths > 0 {
				n[axis]++
			}
		}
	}
	return n[0] * n[1]
}

// Bounds returns the corners of the box around the cells with a path, if any.
func (p Paths) Bounds() (first, last ops.HW, found bool) {
	for axis, line := range p {
		first[axis] = slices.IndexFunc(line, func(paths float64) bool { return paths > 0 })
		if first[axis] < 0 {
			return ops.HW{}, ops.HW{}, false
		}
		for last[axis] = len(line) - 1; line[last[axis]] == 0; {
			last[axis]--
		}
	}
	return first, last, true
}

// Back counts the paths from a cell to each cell of every earlier level. Its own
// level holds the cell alone, and later ones are empty.
func (t *Tracer) Back(level int, cell ops.HW) []Paths {
	return t.walk(level, -1, func(axis, i int) bool { return i == cell[axis] })
}

// Forward counts the paths from a cell to each cell of every later level. Its
// own level holds the cell alone, and earlier ones are empty.
func (t *Tracer) Forward(level int, cell ops.HW) []Paths {
	return t.walk(level, +1, func(axis, i int) bool { return i == cell[axis] })
}

// Uses is the sum of Back over all the cells of a level: how often each earlier
// cell is used.
func (t *Tracer) Uses(level int) []Paths {
	return t.walk(level, -1, func(int, int) bool { return true })
}

// Sources is the sum of Forward over all the cells of a level: how many paths
// add into each later cell. It shows the checkerboard of a transposed layer.
func (t *Tracer) Sources(level int) []Paths {
	return t.walk(level, +1, func(int, int) bool { return true })
}

func (t *Tracer) walk(start, direction int, chosen func(axis, i int) bool) []Paths {
	paths := make([]Paths, t.Levels())
	if start < 0 || start >= len(paths) {
		return paths
	}
	for axis := range 2 {
		line := make([]float64, t.sizes[start][axis])
		for i := range line {
			if chosen(axis, i) {
				line[i] = 1
			}
		}
		paths[start][axis] = line
		for level := start + direction; level >= 0 && level < len(paths); level += direction {
			next := make([]float64, t.sizes[level][axis])
			for in, out := range t.steps[min(level, level-direction)].links(axis) {
				switch {
				case in < 0:
				case direction > 0:
					next[out] += line[in]
				default:
					next[in] += line[out]
				}
			}
			paths[level][axis], line = next, next
		}
	}
	return paths
}

func inside(row, column, rows, columns int) bool {
	return row >= 0 && row < rows && column >= 0 && column < columns
}

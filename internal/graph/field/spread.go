package field

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// mostSpread bounds the taps that spreading a mask may visit.
const mostSpread = 1 << 27

// Touched says which cells of a level depend on padding, in their own layer or
// in an earlier one. The overhang of a pool in ceil mode counts as padding.
type Touched struct{ lines [2][]history }

// history is what the paths back from a row or a column meet.
type history struct {
	padded  int // the latest level at which one has a tap on padding, or −1
	reaches int // the earliest level that one reaches; a transposed layer has gaps
}

// At reports whether padding has touched a cell: its row leads to padding at a
// level that its column reaches, or the other way round.
func (t Touched) At(row, column int) bool {
	if !inside(row, column, len(t.lines[0]), len(t.lines[1])) {
		return false
	}
	r, c := t.lines[0][row], t.lines[1][column]
	return r.padded >= c.reaches || c.padded >= r.reaches
}

// Padded returns the cells of every level that padding has touched.
func (t *Tracer) Padded() []Touched {
	touched := make([]Touched, t.Levels())
	for level, size := range t.sizes {
		for axis, n := range size {
			line := make([]history, n)
			for i := range line {
				line[i] = history{padded: -1, reaches: level}
			}
			touched[level].lines[axis] = line
			if level == 0 {
				continue
			}
			for in, out := range t.steps[level-1].links(axis) {
				from := history{padded: level, reaches: level}
				if in >= 0 {
					from = touched[level-1].lines[axis][in]
				}
				line[out] = history{max(line[out].padded, from.padded), min(line[out].reaches, from.reaches)}
			}
		}
	}
	return touched
}

// Mask is a set of cells of one level.
type Mask struct {
	Size ops.HW
	On   []bool // cell (i, j) is On[i·Size[1]+j]
}

// At reports whether a cell is in the mask.
func (m Mask) At(row, column int) bool {
	return inside(row, column, m.Size[0], m.Size[1]) && m.On[row*m.Size[1]+column]
}

// Spread starts from the cells of a level for which on is true, and returns the
// cells of every later level that depend on any of them. Earlier levels are empty.
func (t *Tracer) Spread(level int, on func(row, column int) bool) ([]Mask, error) {
	masks, size := make([]Mask, t.Levels()), t.Size(level)
	if size == (ops.HW{}) {
		return masks, nil
	}
	work := int64(size[0]) * int64(size[1])
	for _, s := range t.steps[level:] {
		work += s.linkBound(0)*int64(s.In[1]) + s.linkBound(1)*int64(s.Out[0])
	}
	if work > mostSpread {
		return nil, fmt.Errorf("spreading a mask takes up to %s steps, and at most %s are allowed; use a smaller input",
			words.Count(work), words.Count(mostSpread))
	}
	masks[level] = Mask{size, make([]bool, size[0]*size[1])}
	for i := range masks[level].On {
		masks[level].On[i] = on(i/size[1], i%size[1])
	}
	for ; level < len(t.steps); level++ {
		masks[level+1] = masks[level].through(t.steps[level], 0).through(t.steps[level], 1)
	}
	return masks, nil
}

// through carries the mask through a step along one axis.
func (m Mask) through(s Step, axis int) Mask {
	next := Mask{Size: m.Size}
	next.Size[axis] = s.Out[axis]
	next.On = make([]bool, next.Size[0]*next.Size[1])
	from, to, across := ops.HW{m.Size[1], 1}, ops.HW{next.Size[1], 1}, 1-axis
	for in, out := range s.links(axis) {
		for i := 0; in >= 0 && i < m.Size[across]; i++ {
			if m.On[in*from[axis]+i*from[across]] {
				next.On[out*to[axis]+i*to[across]] = true
			}
		}
	}
	return next
}

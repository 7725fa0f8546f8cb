package depthwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/ops"
)

// piece is some outputs along an axis, a dilation apart. They share their inputs
// as neighbours do without dilation.
type piece struct{ first, count int }

// cut divides each phase of an axis as split divides its n outputs, and sorts the pieces by their first.
func cut(g *ops.Geometry, axis int, split func(n int) []interval) []piece {
	var pieces []piece
	step := g.Dilation[axis]
	for phase := range min(step, g.Out[axis]) {
		for _, outputs := range split(intmath.CeilDiv(g.Out[axis]-phase, step)) {
			pieces = append(pieces, piece{phase + outputs.start*step, outputs.len()})
		}
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.first - b.first })
	return pieces
}

// cutRows makes even pieces of at most size rows, as many as can be dealt into equal shares.
func cutRows(g *ops.Geometry, size, shares int) []piece {
	shares /= intmath.GCD(shares, g.Dilation[0])
	return cut(g, 0, func(n int) (parts []interval) {
		count := min(n, intmath.RoundUp(intmath.CeilDiv(n, size), shares))
		for i := range count {
			parts = append(parts, part(i, count, n, 1))
		}
		return parts
	})
}

// cutColumns makes pieces of size columns. The last starts earlier, since a ragged one is slower.
func cutColumns(g *ops.Geometry, size int) []piece {
	return cut(g, 1, func(n int) (parts []interval) {
		for start := 0; start < n; start += size {
			end := min(start+size, n)
			parts = append(parts, interval{max(end-size, 0), end})
		}
		return parts
	})
}

// under returns where the i-th input under a piece lies, and whether that is within the input.
func (p piece) under(g *ops.Geometry, axis, i int) (at int, inside bool) {
	at = p.first*g.Stride[axis] - g.Before[axis] + i*g.Dilation[axis]
	return at, at >= 0 && at < g.In[axis]
}

// newStrips cuts the columns for pixels of the given bytes.
func newStrips(g *ops.Geometry, size, pixel int) []strip {
	var strips []strip
	inputs, margin := (size-1)*g.Stride[1]+g.Window[1], g.Window[1]/2
	for _, p := range cutColumns(g, size) {
		left, _ := p.under(g, 1, 0)
		s := strip{source: left * pixel, target: p.first * pixel, columns: p.count}
		for j := range inputs {
			if _, inside := p.under(g, 1, j); inside {
				s.bits |= 1 << j
			} else if j >= margin && j < inputs-margin {
				s.bits |= raggedBit
			}
		}
		if p.count < size {
			s.bits |= raggedBit
		}
		strips = append(strips, s)
	}
	return strips
}

// newCourses cuts the rows for pixels of the given bytes.
// With codes, the bias depends on which rows of taps meet the input: biasRows has those of each bias.
func newCourses(g *ops.Geometry, k *patchKernel, pixel, shares int) (courses []course, biasRows []uint32) {
	vector, tapRow := 4*k.lanes, k.tapRowBytes(g)
	for _, p := range cutRows(g, k.rows, shares) {
		c := course{target: p.first * g.Out[1] * pixel, rows: p.count}
		var met [scheduleBits]uint32
		for i := (p.count-1)*g.Stride[0] + g.Window[0] - 1; i >= 0; i-- {
			y, inside := p.under(g, 0, i)
			if !inside {
				continue
			}
			c.source, c.taps = y*g.In[1]*pixel, i*tapRow
			c.schedule <<= scheduleBits
			for r := range p.count {
				if row := i - r*g.Stride[0]; row >= 0 && row < g.Window[0] {
					c.schedule |= 1 << r
					met[r] |= 1 << row
				}
			}
		}
		for r, rows := range met[:p.count] {
			if k.arithmetic == floats {
				rows = 0
			}
			if !slices.Contains(biasRows, rows) {
				biasRows = append(biasRows, rows)
			}
			c.biases[r] = slices.Index(biasRows, rows) * vector
		}
		courses = append(courses, c)
	}
	for i := range courses {
		courses[i].taps += len(biasRows) * vector
	}
	return courses, biasRows
}

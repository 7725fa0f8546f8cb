package scene

import (
	"image"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// Plane is the last two axes of a tensor. It finds the extremes of a block in a
// time that does not grow with the tensor.
type Plane struct {
	Size image.Point // columns and rows

	tensor *Tensor
	first  int         // the offset of column 0, row 0
	stride image.Point // of the offsets
	levels []level
}

// level holds the extremes of square tiles, in rows.
type level struct {
	side, columns int
	tiles         [][2]float32
}

const (
	scanned      = 1 << 16 // the most cells of a plane that a frame reads one by one
	smallestTile = 4
)

// Plane returns the plane that holds a logical index, or nil if it has no values.
func (t *Tensor) Plane(index []int) *Plane {
	index = append([]int{0, 0}, index...)
	lead := index[:len(index)-2]
	offset := func(row, column int) (int, bool) { return t.Locate(slices.Concat(lead, []int{row, column})) }
	first, ok := offset(0, 0)
	if !ok || t.Data == nil {
		return nil
	}
	p := &Plane{Size: explain.LastTwo(t.Shape, 1), tensor: t, first: first, levels: t.levels[first]}
	if next, ok := offset(0, 1); ok {
		p.stride.X = next - first
	}
	if next, ok := offset(1, 0); ok {
		p.stride.Y = next - first
	}
	return p
}

// summarize gives each large plane its levels, from the smallest tiles to a single one.
func (t *Tensor) summarize() {
	size := explain.LastTwo(t.Shape, 1)
	if size.X*size.Y <= scanned {
		return
	}
	t.levels = map[int][]level{}
	for _, lead := range fill.Cells(append([]int{1}, t.Shape[:max(len(t.Shape)-2, 0)]...)) {
		p := t.Plane(slices.Concat(lead, []int{0, 0}))
		if p == nil {
			continue
		}
		for side := smallestTile; side/2 < max(size.X, size.Y); side *= 2 {
			l := level{side: side, columns: (size.X + side - 1) / side}
			for y := 0; y < size.Y; y += side {
				for x := 0; x < size.X; x += side {
					lo, hi := p.Extremes(image.Rect(x, y, x+side, y+side))
					l.tiles = append(l.tiles, [2]float32{float32(lo), float32(hi)})
				}
			}
			p.levels = append(p.levels, l)
		}
		t.levels[p.first] = p.levels
	}
}

// Extremes returns the least and the greatest value in a block, less the zero
// point. They are NaN if it holds one, and lo > hi if it lies outside the plane.
func (p *Plane) Extremes(block image.Rectangle) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	if block = block.Intersect(image.Rectangle{Max: p.Size}); block.Empty() {
		return lo, hi
	}
	// A tile serves if its side divides every edge of the block, save the plane's own.
	edges := block.Min.X | block.Min.Y | block.Max.X%p.Size.X | block.Max.Y%p.Size.Y
	for _, l := range slices.Backward(p.levels) {
		if edges&(l.side-1) != 0 {
			continue
		}
		for y := block.Min.Y / l.side; y*l.side < block.Max.Y; y++ {
			for _, tile := range l.tiles[y*l.columns:][block.Min.X/l.side : (block.Max.X+l.side-1)/l.side] {
				lo, hi = min(lo, float64(tile[0])), max(hi, float64(tile[1]))
			}
		}
		return lo, hi
	}
	for y := block.Min.Y; y < block.Max.Y; y++ {
		for x := block.Min.X; x < block.Max.X; x++ {
			// Few cells set a record, and min and max are slow on floats.
			if v := p.tensor.Data.Float(p.first + y*p.stride.Y + x*p.stride.X); v < lo || v > hi || math.IsNaN(v) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	return lo - p.tensor.zero, hi - p.tensor.zero
}

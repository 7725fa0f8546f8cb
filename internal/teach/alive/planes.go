package alive

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// digits is how many a cell shows.
const digits = 3

// planes is a tensor as maps of rows and columns. Cell (x, y) of map m is at the offset
// maps[m] + rows[y] + columns[x]. Signals are the rows of one map, and a list is wrapped into one.
type planes struct {
	shape               ops.Shape
	count               int                      // of elements
	value               func(offset int) float64 // a code counts as the real number that it stands for
	maps, rows, columns []int
	axes                [3]int // of depth, rows and columns; −1 for none
	form                form
}

type form uint8

const (
	pictures form = iota
	signals
	list
)

func planesOf(t ops.AnyTensor, axes [3]int) *planes {
	spec := t.Spec()
	p := &planes{shape: spec.Shape, count: spec.Shape.Len(), value: t.Float, axes: axes}
	if floats, is := t.(*ops.Tensor[float32]); is {
		p.value = func(offset int) float64 { return float64(floats.Data[offset]) }
	} else if isCoded(spec) {
		scale, zero := float64(spec.Quantization.Scale[0]), float64(spec.Quantization.ZeroPointOf(0))
		p.value = func(offset int) float64 { return scale * (t.Float(offset) - zero) }
	}
	var others []int
	for axis := range p.shape {
		if !slices.Contains(axes[:], axis) {
			others = append(others, axis)
		}
	}
	p.maps = p.offsets(append(others, axes[0])...)
	p.rows, p.columns = p.offsets(axes[1]), p.offsets(axes[2])
	switch {
	case len(p.rows)*len(p.columns) == 1:
		width := int(math.Ceil(math.Sqrt(2 * float64(len(p.maps)))))
		width = min(intmath.RoundUp(width, 10), len(p.maps)) // so that an index is easy to count
		p.rows, p.columns = steps(intmath.CeilDiv(len(p.maps), width), width), steps(width, 1)
		p.form, p.maps = list, []int{0}
	case len(p.rows) == 1:
		p.form, p.maps, p.rows = signals, []int{0}, p.maps
	}
	return p
}

func isCoded(spec ops.Spec) bool { return len(spec.Quantization.Scale) == 1 && !spec.DType.IsFloat() }

// offsets lists those of every index along some axes, of which the last runs fastest. It passes over −1.
func (p *planes) offsets(along ...int) []int {
	offsets, strides := []int{0}, p.shape.Strides()
	for _, axis := range along {
		if axis < 0 {
			continue
		}
		var longer []int
		for _, offset := range offsets {
			for i := range p.shape[axis] {
				longer = append(longer, offset+i*strides[axis])
			}
		}
		offsets = longer
	}
	return offsets
}

func steps(count, step int) []int {
	offsets := make([]int, count)
	for i := range offsets {
		offsets[i] = i * step
	}
	return offsets
}

// minus returns p − q, which has p's shape. Cells that are alike give 0, even if they are not finite.
func (p *planes) minus(q *planes) *planes {
	difference := *p
	difference.value = func(offset int) float64 {
		a, b := p.value(offset), q.value(offset)
		if a == b || math.IsNaN(a) && math.IsNaN(b) {
			return 0
		}
		return a - b
	}
	return &difference
}

func (p *planes) bounds() image.Rectangle { return image.Rect(0, 0, len(p.columns), len(p.rows)) }

// offset is not ok beyond the end of a list, for which it gives the last.
func (p *planes) offset(m int, at image.Point) (offset int, ok bool) {
	offset = p.maps[m] + p.rows[at.Y] + p.columns[at.X]
	if offset >= p.count {
		return p.count - 1, false
	}
	return offset, true
}

// locate is the inverse of offset.
func (p *planes) locate(offset int) (m int, at image.Point) {
	if p.form == list {
		return 0, image.Pt(offset%len(p.columns), offset/len(p.columns))
	}
	index := p.shape.Index(offset)
	along := func(axis int) int {
		if axis < 0 {
			return 0
		}
		return index[axis]
	}
	at = image.Pt(along(p.axes[2]), along(p.axes[1]))
	if p.form == signals {
		return 0, image.Pt(at.X, slices.Index(p.rows, offset-p.columns[at.X]))
	}
	return slices.Index(p.maps, offset-p.rows[at.Y]-p.columns[at.X]), at
}

// each visits the cells of the maps from first up to end.
func (p *planes) each(first, end int, visit func(m, offset int)) {
	for _, row := range p.rows { // Rows come first, since with channels last a row holds every map.
		for m := first; m < end; m++ {
			for _, column := range p.columns {
				if offset := p.maps[m] + row + column; offset < p.count {
					visit(m, offset)
				}
			}
		}
	}
}

// valueRange returns that of all the maps.
func (p *planes) valueRange() (r diagram.Range) {
	p.each(0, len(p.maps), func(_, offset int) { r.Include(p.value(offset)) })
	return r
}

// largest returns the offset of the value that is furthest from zero, or is NaN, in some cells of the maps
// from first up to end. If all are zero, it is that of the first map's middle.
func (p *planes) largest(first, end int, cells image.Rectangle) int {
	part := *p
	part.rows, part.columns = p.rows[cells.Min.Y:cells.Max.Y], p.columns[cells.Min.X:cells.Max.X]
	at, _ := p.offset(first, p.bounds().Max.Div(2))
	largest := 0.0
	part.each(first, end, func(_, offset int) {
		if size := math.Abs(p.value(offset)); size > largest || math.IsNaN(size) && !math.IsNaN(largest) {
			largest, at = size, offset
		}
	})
	return at
}

// highlight returns the offset of a map's largest value away from the border, where padding may have made it.
func (p *planes) highlight(m int) int {
	cells := p.bounds()
	if p.form == pictures {
		cells = cells.Inset(min(cells.Dx(), cells.Dy()) / 4)
	}
	return p.largest(m, m+1, cells)
}

// label names a map by its index along the axes that tell the maps apart.
func (p *planes) label(m int) string {
	var parts []string
	index := p.shape.Index(p.maps[m])
	for axis, i := range index {
		if p.shape[axis] > 1 && !slices.Contains(p.axes[:], axis) {
			parts = append(parts, fmt.Sprint(i))
		}
	}
	label := strings.Join(parts, ",")
	if depth := p.axes[0]; depth >= 0 {
		label += fmt.Sprint(" z", index[depth])
	}
	if label == "" {
		return "0"
	}
	return strings.TrimSpace(label)
}

// grid draws one map, as large as fits some dots.
func (p *planes) grid(m int, s diagram.Range, room image.Point) *diagram.Grid {
	return &diagram.Grid{
		Role: diagram.Output, Bounds: p.bounds(), Range: s, Dots: p.within(room),
		Shade: func(cells image.Rectangle) float64 { return p.shade(m, cells, s.Low < 0) },
		Cell: func(at image.Point) diagram.Cell {
			offset, ok := p.offset(m, at)
			if !ok {
				return diagram.Cell{Kind: diagram.Absent}
			}
			v := p.value(offset)
			return diagram.Cell{Value: v, Text: explain.Number(v, digits)}
		},
	}
}

// shade returns the mean of some cells. Of signed ones it returns the largest, since a mean would cancel a thin line.
func (p *planes) shade(m int, cells image.Rectangle, signed bool) float64 {
	var sum, largest float64
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			offset, _ := p.offset(m, image.Pt(x, y))
			v := p.value(offset)
			sum += v
			if math.Abs(v) > math.Abs(largest) {
				largest = v
			}
		}
	}
	if signed && !math.IsNaN(sum) {
		return largest
	}
	return sum / float64(cells.Dx()*cells.Dy())
}

// only returns a copy of one map, which holds on to nothing else.
func (p *planes) only(m int) *planes {
	values := make([]float64, 0, len(p.rows)*len(p.columns))
	p.each(m, m+1, func(_, offset int) { values = append(values, p.value(offset)) })
	return &planes{
		count: len(values), value: func(offset int) float64 { return values[offset] }, form: p.form,
		maps: []int{0}, rows: steps(len(p.rows), len(p.columns)), columns: steps(len(p.columns), 1),
	}
}

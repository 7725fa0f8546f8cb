package figure

import (
	"image"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// plane is the rows and columns of a tensor that pass through one index. A point's X is its column.
type plane struct {
	shape    ops.Shape
	index    []int
	row, col int // the axes; negative where the tensor has too few
}

func newPlane(shape ops.Shape, layout ops.Layout) plane {
	row := len(shape) - 2
	if layout != ops.NCHW {
		row-- // channels, or their lanes, come last
	}
	return plane{shape, make([]int, len(shape)), row, row + 1}
}

// pick returns the column and row of an index, or missing for an axis that does not exist.
func (p plane) pick(index []int, missing int) image.Point {
	point := image.Pt(missing, missing)
	if p.col >= 0 {
		point.X = index[p.col]
	}
	if p.row >= 0 {
		point.Y = index[p.row]
	}
	return point
}

func (p plane) point(index []int) image.Point { return p.pick(index, 0) }

func (p plane) bounds() image.Rectangle { return image.Rectangle{Max: p.pick(p.shape, 1)} }

func (p plane) at(point image.Point) []int {
	index := slices.Clone(p.index)
	if p.col >= 0 {
		index[p.col] = point.X
	}
	if p.row >= 0 {
		index[p.row] = point.Y
	}
	return index
}

func (p plane) holds(index []int) bool { return slices.Equal(p.at(p.point(index)), index) }

// caption gives the tensor's shape and, if it has other planes, this one as NumPy would slice it.
func (p plane) caption() string {
	if len(p.shape) == 0 {
		return "scalar"
	}
	size := p.bounds().Size()
	if p.shape.Len() == size.X*size.Y {
		return join(p.shape[max(p.row, 0):p.col+1], "×")
	}
	parts := strings.Split(join(p.index, ","), ",")
	parts[p.row], parts[p.col] = ":", ":"
	return "[" + strings.Join(parts, ",") + "] of " + join(p.shape, "×")
}

func join(numbers []int, separator string) string {
	parts := make([]string, len(numbers))
	for i, n := range numbers {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, separator)
}

func unit(p image.Point) image.Rectangle { return image.Rect(p.X, p.Y, p.X+1, p.Y+1) }

// points goes through a rectangle in reading order.
func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// crop returns the part of bounds that has at most a size, and starts as near to a corner as it can.
func crop(bounds image.Rectangle, corner, size image.Point) image.Rectangle {
	corner.X = max(bounds.Min.X, min(corner.X, bounds.Max.X-size.X))
	corner.Y = max(bounds.Min.Y, min(corner.Y, bounds.Max.Y-size.Y))
	return image.Rectangle{corner, corner.Add(size)}.Intersect(bounds)
}

package pairing

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/ops"
)

// layout says where a dump has the channels, if not where the model has them.
type layout uint8

const (
	asInModel     layout = iota
	channelsLast         // the model has N C H W, and the dump N H W C
	channelsFirst        // the model has N H W C, and the dump N C H W
)

func (t layout) String() string {
	return [...]string{"as in the model", "channels last", "channels first"}[t]
}

// layoutsOf lists the layouts of a rank, with the usual one for a format before the other.
// Three axes have only one besides the model's.
func layoutsOf(rank int, format string) []layout {
	layouts := []layout{asInModel, channelsLast, channelsFirst}
	if format == "TFLite" {
		layouts = []layout{asInModel, channelsFirst, channelsLast}
	}
	switch rank {
	case 3:
		return layouts[:2]
	case 4, 5:
		return layouts
	}
	return layouts[:1]
}

// order returns the dump's axis for each of the model's.
func (t layout) order(rank int) []int {
	switch t {
	case channelsLast:
		return slices.Concat([]int{0, rank - 1}, dims.Span(1, rank-1))
	case channelsFirst:
		return slices.Concat([]int{0}, dims.Span(2, rank), []int{1})
	}
	return dims.Span(0, rank)
}

// stored returns the dump's shape for one of the model's.
func (t layout) stored(shape ops.Shape) ops.Shape {
	return dims.Pick(shape, dims.Inverse(t.order(len(shape))))
}

// undone returns the model's shape for one of the dump's.
func (t layout) undone(stored ops.Shape) ops.Shape { return dims.Pick(stored, t.order(len(stored))) }

// moves reports whether the layout changes the order of the cells of one of the model's shapes.
func (t layout) moves(shape ops.Shape) bool {
	var long []int
	for axis, from := range t.order(len(shape)) {
		if shape[axis] > 1 {
			long = append(long, from)
		}
	}
	return !slices.IsSorted(long)
}

// offsets returns where the dump has each cell of one of the model's shapes.
func (t layout) offsets(shape ops.Shape) func(offset int) int {
	order, strides := t.order(len(shape)), t.stored(shape).Strides()
	return func(offset int) (stored int) {
		for axis, length := range slices.Backward(shape) {
			stored += offset % length * strides[order[axis]]
			offset /= length
		}
		return stored
	}
}

func batched(shape ops.Shape) ops.Shape { return append(ops.Shape{1}, shape...) }

// resized guesses the shape of a raw file that has the wrong number of cells: the model's, with the height and the
// width that are nearest to the model's. Its result is nil if the batch and the channels do not divide the cells.
func resized(want ops.Shape, cells int, format string) (shape ops.Shape) {
	rank := len(want)
	if rank < 2 || want.Len() == 0 {
		return ops.Shape{cells}
	}
	width := rank - 1
	if format == "TFLite" && rank > 2 {
		width--
	}
	plane := want[width]
	if rank > 3 {
		plane *= want[width-1]
	}
	others := want.Len() / plane
	if cells%others != 0 {
		return nil
	}
	shape, plane = slices.Clone(want), cells/others
	shape[width] = plane
	if rank <= 3 {
		return shape
	}
	best := math.Inf(1)
	for h := 1; h <= plane; h++ {
		w := plane / h
		change := math.Hypot(math.Log(float64(h)/float64(want[width-1])), math.Log(float64(w)/float64(want[width])))
		if h*w == plane && change < best {
			best, shape[width-1], shape[width] = change, h, w
		}
	}
	return shape
}

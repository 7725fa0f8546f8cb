package ref

import (
	"iter"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// lines divides the cells of a tensor. Those of a line differ only along some
// axes, and the line is known by the offset of its first cell.
type lines struct {
	lengths ops.Shape // of those axes
	strides []int
}

func linesAlong(shape ops.Shape, axes ...int) (l lines) {
	for axis, stride := range shape.Strides() {
		if slices.Contains(axes, axis) {
			l.lengths, l.strides = append(l.lengths, shape[axis]), append(l.strides, stride)
		}
	}
	return l
}

// length returns the cells in a line.
func (l lines) length() int { return l.lengths.Len() }

// first returns the line of the cell at an offset.
func (l lines) first(offset int) int {
	for i, stride := range l.strides {
		offset -= offset / stride % l.lengths[i] * stride
	}
	return offset
}

// offsets yields those of a line's cells, in row-major order.
func (l lines) offsets(first int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for position := range l.length() {
			offset, rest := first, position
			for i := len(l.lengths) - 1; i > 0; i-- {
				offset += rest % l.lengths[i] * l.strides[i]
				rest /= l.lengths[i]
			}
			if rest > 0 {
				offset += rest * l.strides[0]
			}
			if !yield(offset) {
				return
			}
		}
	}
}

// values returns a line of x.
func (l lines) values(x ops.AnyTensor, first int) []float64 {
	values := make([]float64, 0, l.length())
	for offset := range l.offsets(first) {
		values = append(values, x.Float(offset))
	}
	return values
}

// list makes each cell of a line a term, which brings some function of its value, unless t is nil.
func (l lines) list(t *Trace, x ops.AnyTensor, first int, brings func(float64) float64) {
	if t == nil {
		return
	}
	for offset := range l.offsets(first) {
		index, value := x.Spec().Shape.Index(offset), x.Float(offset)
		t.Terms = append(t.Terms, Term{At: index, Source: index, X: value, Value: brings(value)})
	}
}

// shortLine is the longest line that is summed again for each of its cells.
const shortLine = 32

// perLine returns a function that gives what the cells of a line of x have in common.
// It sums a long line only once.
func perLine[S any](l lines, x ops.AnyTensor, sum func(values []float64) S) func(first int) S {
	var summed sync.Map
	return func(first int) S {
		if l.length() <= shortLine {
			return sum(l.values(x, first))
		}
		common, known := summed.Load(first)
		if !known {
			common = sum(l.values(x, first))
			summed.Store(first, common)
		}
		return common.(S)
	}
}

func itself(x float64) float64 { return x }

func square(x float64) float64 { return x * x }

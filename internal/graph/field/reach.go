package field

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

// reach is what the elements of a value depend on. The zero value is that of a constant.
// Its methods turn the reach of an operator's input into that of its output.
type reach struct {
	lines [3]line // the input's depth, rows and columns, along the local paths
	// global says where a path that is not local has joined. It may be the only kind.
	global string
	// why says why nothing is known.
	why string
	// layer names the layer at hand, for the reasons.
	layer string
}

// start returns the reach of an input, given its one to three spatial axes.
func start(axes []int, shape ops.Shape) (r reach) {
	for i, a := range axes {
		r.lines[len(r.lines)-len(axes)+i] = line{lanes: []axis{inputAxis}, cell: digit{a, 1, shape[a]}, lane: nowhere}
	}
	return r
}

// tracked yields the lines that there are.
func (r *reach) tracked() iter.Seq2[int, *line] {
	return func(yield func(int, *line) bool) {
		for i := range r.lines {
			if r.lines[i].lanes != nil && !yield(i, &r.lines[i]) {
				return
			}
		}
	}
}

// isLocal reports whether some local path is known. Every input that has lines has columns.
func (r *reach) isLocal() bool { return r.lines[2].lanes != nil }

func (r *reach) isConstant() bool { return !r.isLocal() && r.global == "" && r.why == "" }

func (r *reach) has(is func(l *line) bool) bool {
	for _, l := range r.tracked() {
		if is(l) {
			return true
		}
	}
	return false
}

// holds reports whether the cells of some line lie along an axis.
func (r *reach) holds(axis int) bool {
	return r.has(func(l *line) bool { return l.cell.axis == axis })
}

func (r *reach) hasSingleCell() bool { return r.has(func(l *line) bool { return l.cell.length == 1 }) }

// fail gives up, unless err is nil.
func (r *reach) fail(err error) {
	if err != nil {
		r.lines, r.why = [3]line{}, cmp.Or(r.why, err.Error())
	}
}

// refuse gives up, because of what the layer does.
func (r *reach) refuse(does string) { r.fail(errors.New(r.layer + " " + does)) }

// addGlobal records a path that is not local, beside the local ones.
func (r *reach) addGlobal(does string) {
	r.global = cmp.Or(r.global, "a global path exists: "+r.layer+" "+does)
}

// onlyGlobal records that no path is local any more.
func (r *reach) onlyGlobal(does string) {
	r.addGlobal(does)
	r.lines = [3]line{}
}

const broadcasts = "broadcasts one cell over the image"

// moveAxes renumbers the axes. One that is moved to −1 must hold no more than single cells.
func (r *reach) moveAxes(to func(axis int) int) {
	for _, l := range r.tracked() {
		for _, d := range []*digit{&l.cell, &l.lane} {
			if d.axis >= 0 {
				d.axis = to(d.axis)
			}
		}
	}
}

// blend unites the lanes that lie along an axis.
func (r *reach) blend(axis int) {
	for _, l := range r.tracked() {
		if l.lane.axis == axis {
			l.blend()
		}
	}
}

// settle takes whatever lies inside the cells along their axis for more cells, each with
// the field of the one that it is in. That is how depth-to-space and tiling upsample.
func (r *reach) settle(shape ops.Shape) {
	for _, l := range r.tracked() {
		cell := l.cell
		shared := r.has(func(other *line) bool {
			return other.lane.axis == cell.axis || other != l && other.cell.axis == cell.axis
		})
		if cell.inner == 1 || shared || cell.inner*cell.length != shape[cell.axis] {
			continue
		}
		l.cell = digit{cell.axis, 1, shape[cell.axis]}
		r.fail(l.each(func(a axis) (axis, error) {
			return a.resample(1, cell.inner, func(o int) span { return a.at(o / cell.inner) })
		}))
	}
}

// along applies an operator that moves along one axis of a shape, and leaves it a length.
func (r *reach) along(axis int, shape ops.Shape, length int, change change) {
	r.blend(axis)
	if r.holds(axis) {
		r.settle(shape)
	}
	for _, l := range r.tracked() {
		switch {
		case l.cell.axis != axis:
		case l.cell.fills(shape):
			l.cell.length = length
			r.fail(l.each(change))
		default:
			r.refuse("moves along an axis in which rows or columns are merged with others")
		}
	}
}

// slide applies a window to the axes from first on.
func (r *reach) slide(first int, shape ops.Shape, axes []window.Axis, transposed bool) {
	shape = slices.Clone(shape)
	for i, w := range axes {
		r.along(first+i, shape, w.Out, func(a axis) (axis, error) { return a.through(w, transposed) })
		shape[first+i] = w.Out
	}
}

// mix makes every output read all along an axis. If the axis stays, it has one cell.
func (r *reach) mix(axis int, shape ops.Shape, stays bool) {
	r.blend(axis)
	for _, l := range r.tracked() {
		cell := l.cell
		if cell.axis != axis {
			continue
		}
		l.cell, l.resizable = nowhere, false
		if stays && cell.fills(shape) {
			l.cell.axis = axis
		}
		r.fail(l.each(pooling(cell.length)))
	}
}

// share makes every output read its own cell, and statistics of all along an axis.
func (r *reach) share(axis int, does string) {
	r.blend(axis)
	if r.has(func(l *line) bool { return l.cell.axis == axis && l.cell.length > 1 }) {
		r.addGlobal(does)
	}
}

// reshape also tries the cells as settled, which may be what the new shape divides.
func (r *reach) reshape(from, to ops.Shape) {
	if slices.Equal(from, to) {
		return
	}
	settled := *r
	if r.relocate(from, to) != nil {
		*r = settled
		r.settle(from)
		r.fail(r.relocate(from, to))
	}
}

// relocate gives a single cell the last free axis of length 1 that has as many elements behind it.
func (r *reach) relocate(from, to ops.Shape) error {
	free := len(to) - 1
	for i := range slices.Backward(r.lines[:]) {
		l := &r.lines[i]
		if l.lanes == nil {
			continue
		}
		if err := l.reshape(from, to); err != nil {
			return err
		}
		if l.cell.length > 1 || l.cell.axis < 0 {
			continue
		}
		stride := l.cell.stride(from)
		l.cell = nowhere
		for axis := free; axis > 0; axis-- {
			if to[axis] == 1 && to[axis+1:].Len() == stride {
				l.cell.axis, free = axis, axis-1
				break
			}
		}
	}
	return nil
}

// spread broadcasts a value to a shape, whose axes its own already stand for.
func (r *reach) spread(shape ops.Shape) {
	if r.has(func(l *line) bool { return l.cell.length == 1 && l.cell.axis >= 0 && shape[l.cell.axis] > 1 }) {
		r.onlyGlobal(broadcasts)
	}
}

// cells counts those of all lines together.
func (r *reach) cells() int {
	count := 1
	for _, l := range r.tracked() {
		count *= l.cell.length
	}
	return count
}

func (r *reach) liesLike(other reach) bool {
	return slices.EqualFunc(r.lines[:], other.lines[:], func(a, b line) bool {
		return a.cell == b.cell || a.cell.length == 1 && b.cell.length == 1
	})
}

// join adds the paths of another operand, over the same shape. If its cells lie elsewhere,
// that is a global path where crossing is meant, as between the rows and columns of a matrix product.
func (r *reach) join(other reach, shape ops.Shape, crossing bool) {
	r.global = cmp.Or(r.global, other.global)
	switch {
	case r.why != "" || other.why != "":
		r.lines, r.why = [3]line{}, cmp.Or(r.why, other.why)
		return
	case !other.isLocal():
		return
	case !r.isLocal():
		r.lines = other.lines
		return
	case !r.liesLike(other):
		r.settle(shape)
		other.settle(shape)
		r.why = cmp.Or(r.why, other.why)
	}
	if other.cells() > r.cells() {
		r.lines, other.lines = other.lines, r.lines
	}
	switch {
	case r.why != "":
		r.lines = [3]line{}
	case r.liesLike(other):
		r.unite(other)
	case other.hasSingleCell():
		r.addGlobal(broadcasts)
	case crossing:
		r.addGlobal("multiplies each cell by all the others")
	default:
		r.refuse("joins branches whose rows and columns lie along different axes")
	}
}

func (r *reach) unite(other reach) {
	for i, l := range r.tracked() {
		if err := l.join(other.lines[i]); err != nil && r.cells() == 1 {
			r.onlyGlobal("joins single cells that were pooled at different strides")
		} else {
			r.fail(err)
		}
	}
}

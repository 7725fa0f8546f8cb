package field

import (
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

var errFlat = errors.New("the output has no rows and columns")

// digit is a part of a value's index: at[axis] / inner mod length. Reshaping merges
// and splits axes, but leaves a digit's place in memory alone:
//
//	shape    2 × 3 × 4 × 5    →    6 × 20
//	rows     {2, 1, 4}        →    {1, 5, 4}
//	columns  {3, 1, 5}        →    {1, 1, 5}
type digit struct{ axis, inner, length int }

// nowhere is a digit of one value, which needs no axis.
var nowhere = digit{-1, 1, 1}

// fills reports whether the digit is all of an axis.
func (d digit) fills(shape ops.Shape) bool { return d.axis >= 0 && d.length == shape[d.axis] }

// stride returns the elements between one value of the digit and the next.
func (d digit) stride(shape ops.Shape) int { return shape[d.axis+1:].Len() * d.inner }

// digitAt returns the digit that starts at a stride, and runs to the end of its axis.
func digitAt(shape ops.Shape, stride int) (d digit, ok bool) {
	for axis, length := range slices.Backward(shape) {
		if stride < length {
			return digit{axis, stride, length / stride}, length%stride == 0
		}
		if stride%length != 0 {
			break
		}
		stride /= length
	}
	return d, false
}

// line follows one of the input's axes, such as its rows, to a later value. The element whose
// digits are cell and lane depends on the inputs lanes[lane].at(cell). There are several
// lanes where cells have been dealt out to channels or images, as by space-to-depth.
type line struct {
	lanes      []axis // nil if the input has no such axis; shared, and so never changed
	cell, lane digit
	// resizable says of a stack's columns that a single cell is a plane like any other, until pooling has made it.
	// In a model, to resize a single cell is to broadcast it.
	resizable bool
}

// each applies a change to every lane.
func (l *line) each(change change) (err error) {
	l.lanes = slices.Clone(l.lanes)
	for i := 0; i < len(l.lanes) && err == nil; i++ {
		l.lanes[i], err = change(l.lanes[i])
	}
	return err
}

// blend unites the lanes.
func (l *line) blend() {
	all := l.lanes[0]
	for _, a := range l.lanes[1:] {
		all, _ = all.join(a) // Lanes have one stride and the same phases.
	}
	l.lanes, l.lane = []axis{all}, nowhere
}

// deal shares the cells out to lanes, in turn.
func (l *line) deal(lane digit) (err error) {
	if lane.length > mostPhases {
		return errPhases
	}
	l.blend()
	whole := l.lanes[0]
	l.lanes, l.lane = make([]axis, lane.length), lane
	for i := 0; i < lane.length && err == nil; i++ {
		l.lanes[i], err = picking(i, lane.length)(whole)
	}
	return err
}

// interleave undoes deal, if the lanes have come to lie just inside the cells.
func (l *line) interleave() error {
	lanes, n := l.lanes, len(l.lanes)
	if n == 1 || l.lane.axis != l.cell.axis || l.lane.inner*n != l.cell.inner {
		return nil
	}
	whole, err := lanes[0].resample(1, n, func(o int) span { return lanes[o%n].at(o / n) })
	l.lanes, l.cell, l.lane = []axis{whole}, digit{l.cell.axis, l.lane.inner, l.cell.length * n}, nowhere
	return err
}

// reshape finds the digits in another shape. That of a single cell is left to the caller.
func (l *line) reshape(from, to ops.Shape) error {
	if len(l.lanes) > 1 {
		lane, ok := digitAt(to, l.lane.stride(from))
		l.lane.axis, l.lane.inner = lane.axis, lane.inner
		if !ok || lane.length%l.lane.length != 0 {
			l.blend()
		}
	}
	if l.cell.length == 1 {
		return nil
	}
	stride, length := l.cell.stride(from), l.cell.length
	for {
		room, ok := digitAt(to, stride)
		switch {
		case ok && room.length%length == 0:
			l.cell = digit{room.axis, room.inner, length}
			return l.interleave()
		case !ok || length%room.length != 0:
			return errFlat
		}
		if err := l.deal(room); err != nil {
			return err
		}
		stride, length = stride*room.length, length/room.length
	}
}

// join unites two lines whose cells lie alike.
func (l *line) join(other line) error {
	if l.lane != other.lane {
		l.blend()
		other.blend()
	}
	if l.cell.axis < 0 {
		l.cell = other.cell
	}
	lane := -1
	return l.each(func(a axis) (axis, error) {
		lane++
		return a.join(other.lanes[lane])
	})
}

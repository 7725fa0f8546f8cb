// Package compare judges an output against the reference. Integers must be exact, but
// for the code of a float that is nearly a tie. [Expected.Compare] holds floats to the worst-case bound that the
// reference derives for each cell. [Judge], for somebody else's output, also
// holds them to what rounding really produces, which on a long sum is far less.
package compare

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// winogradShare is the error that Winograd's algorithm may have, as a share of
// the largest magnitude in the output channel.
const winogradShare = 2e-5

// Expected is the cells of a reference output.
type Expected struct {
	Spec  ops.Spec
	Cells []ref.Cell
	// Offsets says where each cell lies if they are a sample, and is otherwise nil.
	Offsets []int
}

// Expect computes every cell of the reference output. It stops early if ctx ends.
func Expect(ctx context.Context, op ops.Operator, inputs ...ops.AnyTensor) (*Expected, error) {
	return ExpectAt(ctx, ops.Case{Op: op, Inputs: inputs}, nil)
}

// ExpectAt is Expect for the cells at some offsets, or at all for nil.
func ExpectAt(ctx context.Context, c ops.Case, offsets []int) (*Expected, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return nil, err
	}
	e := &Expected{Spec: d.Output(), Offsets: offsets}
	count, indexes := e.Spec.Shape.Len(), fill.Cells(e.Spec.Shape)
	if e.Offsets != nil {
		count, indexes = len(e.Offsets), func(yield func(int, []int) bool) {
			for i, offset := range e.Offsets {
				if !yield(i, e.Spec.Shape.Index(offset)) {
					return
				}
			}
		}
	}
	e.Cells = make([]ref.Cell, count)
	for i, at := range indexes {
		if i%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if e.Cells[i], err = d.Cell(at...); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *Expected) offset(i int) int {
	if e.Offsets != nil {
		return e.Offsets[i]
	}
	return i
}

// Tensor returns the reference output, rounded to its type.
func (e *Expected) Tensor() ops.AnyTensor {
	t, _ := ops.New(e.Spec) // ref.Define has checked the spec.
	for i, cell := range e.Cells {
		if e.Spec.DType.IsFloat() {
			t.SetFloat(e.offset(i), cell.Float)
		} else {
			t.SetInt(e.offset(i), cell.Int)
		}
	}
	return t
}

// Stored returns the same bounds, doubled, around a stored output of e's type
// and shape, which has rounding of its own. An integer's bound already spans all that it may be.
func (e *Expected) Stored(stored ops.AnyTensor) *Expected {
	other := &Expected{Spec: e.Spec, Cells: slices.Clone(e.Cells), Offsets: e.Offsets}
	for i := range other.Cells {
		cell, offset := &other.Cells[i], e.offset(i)
		cell.Float, cell.Int = stored.Float(offset), stored.Int(offset)
		if e.Spec.DType.IsFloat() {
			cell.Bound *= 2
		}
	}
	return other
}

// Exactly expects the values of t, with no error at all.
func Exactly(t ops.AnyTensor) *Expected {
	zeros := &Expected{Spec: t.Spec(), Cells: make([]ref.Cell, t.Spec().Shape.Len())}
	return zeros.Stored(t)
}

// Bounds returns the error that each cell may have.
func (e *Expected) Bounds(tolerance Tolerance) []float64 {
	largest := map[int]float64{}
	if tolerance.Winograd {
		for _, cell := range e.Cells {
			largest[cell.Channel] = max(largest[cell.Channel], cell.Magnitude)
		}
	}
	bounds := make([]float64, len(e.Cells))
	for offset, cell := range e.Cells {
		bounds[offset] = cell.Bound
		if !e.Spec.DType.IsFloat() {
			continue
		}
		if tolerance.Winograd && cell.Products > 0 {
			bounds[offset] = max(cell.Bound, winogradShare*largest[cell.Channel])
		}
		bounds[offset] += tolerance.Narrow.bound(cell)
	}
	return bounds
}

// Compare holds every cell of got to its worst-case bound.
func (e *Expected) Compare(got ops.AnyTensor, tolerance Tolerance) Report {
	r := Report{Want: e.Spec, Got: got.Spec(), Cells: len(e.Cells)}
	if !r.SameKind() {
		return r
	}
	r.Marks = newMarks(r.Cells)
	worstGap := -1.0
	for i, bound := range e.Bounds(tolerance) {
		cell, offset := e.Cells[i], e.offset(i)
		cell.Bound = bound
		used := Used(cell, e.Spec.DType, got, offset)
		if used > 1 {
			r.Wrong++
			r.Marks.add(i)
		}
		// Among cells that must be exact, the largest difference is the worst.
		if gap := math.Abs(got.Float(offset) - cell.Float); used > r.Used || used == r.Used && gap > worstGap {
			r.Worst, r.Used, worstGap = offset, used, gap
			r.WantValue, r.GotValue, r.Bound = cell.Float, got.Float(offset), bound
			r.WantInt, r.GotInt = cell.Int, got.Int(offset)
		}
	}
	return r
}

// Used returns the share of a cell's bound that the element of got at offset
// uses. NaN equals NaN, and −0 equals +0.
func Used(want ref.Cell, dtype ops.DType, got ops.AnyTensor, offset int) float64 {
	if !dtype.IsFloat() {
		if got.Int(offset) == want.Int || math.IsInf(want.Bound, 1) {
			return 0
		}
		return max(math.Abs(got.Float(offset)-want.Float), 1) / want.Bound // Large integers may share a float64.
	}
	y, rounded := got.Float(offset), want.Float
	if dtype == ops.Float32 {
		rounded = float64(float32(rounded))
		if math.IsInf(y, 0) && y != rounded {
			y = math.Copysign(0x1p128, y) // a value within the bound may round up to infinity
		}
	}
	if y == rounded || math.IsNaN(y) && math.IsNaN(rounded) || math.IsInf(want.Bound, 1) {
		return 0
	}
	if used := math.Abs(y-want.Float) / want.Bound; !math.IsNaN(used) {
		return used
	}
	return math.Inf(1)
}

// Identical reports whether two outputs of one kind have the same bits, but for
// those of a NaN: which of two NaNs a sum passes on depends on the order of its
// operands, which compilers are free to exchange.
func Identical(a, b ops.AnyTensor) bool {
	if same := bytes.Equal(rawmem.Bytes(a), rawmem.Bytes(b)); same || !a.Spec().DType.IsFloat() {
		return same
	}
	for offset := range a.Spec().Shape.Len() {
		x, y := a.Float(offset), b.Float(offset)
		if math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
			return false
		}
	}
	return true
}

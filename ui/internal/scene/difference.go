package scene

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// Difference is two outputs, cell against cell. If their shapes differ, cells
// pair up by logical index, with the axes aligned at the right.
type Difference struct {
	Left, Right *Tensor
	Delta       *Tensor // Right − Left, in the form of Left
	Report      compare.Report
	// Worst is the offset in Left of the cell that uses most of its bound, or,
	// if the shapes or types differ, of the largest difference.
	Worst int

	wrong []bool // by offset in Left; nil until Left has its data
}

// awaitDifference stands in while left is being computed. No cell is wrong.
func awaitDifference(left, right *Tensor) *Difference {
	form := left.Form
	form.Spec = ops.Spec{DType: ops.Float64, Shape: left.Spec.Shape}
	return &Difference{Left: left, Right: right, Delta: newTensor(form, nil)}
}

// newDifference shows a report on right against want, whose values left holds. If
// the report compared no cells, they are held to their bounds. Right may be widened.
func newDifference(
	left, right *Tensor, want *compare.Expected, report compare.Report, tolerance compare.Tolerance,
) *Difference {
	d := awaitDifference(left, right)
	form := d.Delta.Form
	delta, _ := ops.New(form.Spec) // The shape is that of left.
	d.Report, d.wrong = report, make([]bool, len(want.Cells))
	dtype, bounds, largest := left.Spec.DType, want.Bounds(tolerance), 0.0
	if dtype != right.Spec.DType {
		dtype = ops.Float64
	}
	for offset, other := range d.pairs {
		cell := want.Cells[offset]
		cell.Bound = bounds[offset]
		d.wrong[offset] = report.Marks.Has(offset) || !report.SameKind() && compare.Used(cell, dtype, right.Data, other) > 1
		a, b := left.Data.Float(offset), right.Data.Float(other)
		if a == b && !dtype.IsFloat() { // Large integers may share a float64.
			delta.SetFloat(offset, float64(right.Data.Int(other)-cell.Int))
		} else if a != b && (!math.IsNaN(a) || !math.IsNaN(b)) {
			delta.SetFloat(offset, b-a)
		}
		if gap := math.Abs(delta.Float(offset)); gap > largest {
			d.Worst, largest = offset, gap
		}
	}
	if d.Report.SameKind() {
		d.Worst = d.Report.Worst
	}
	d.Delta = newTensor(form, delta)
	// A large tensor's width comes from a sample, which may miss just the wrong cells.
	for offset, other := range d.pairs {
		if d.wrong[offset] {
			d.Delta.widenFor(offset)
			right.widenFor(other)
		}
	}
	return d
}

// pairs yields the offsets in Left and in Right of each cell that both have.
func (d *Difference) pairs(yield func(left, right int) bool) {
	if slices.Equal(d.Left.Spec.Shape, d.Right.Spec.Shape) {
		for offset := range d.Left.Spec.Shape.Len() {
			if !yield(offset, offset) {
				return
			}
		}
		return
	}
	for _, index := range fill.Cells(d.Left.Shape) {
		if other, ok := d.Right.Locate(index); ok && !yield(d.Left.Offset(index...), other) {
			return
		}
	}
}

// Wrong reports whether Right is beyond the bound of the cell at an offset in Left.
func (d *Difference) Wrong(offset int) bool { return d.wrong != nil && d.wrong[offset] }

// Differs reports whether the two are known to differ in type, shape or some cell.
func (d *Difference) Differs() bool { return d.wrong != nil && !d.Report.OK() }

// Locate returns the offset of a logical index of any rank, if t has that cell.
// The axes align at the right, and those that either lacks stand at 0.
func (t *Tensor) Locate(index []int) (offset int, ok bool) {
	all := append(make([]int, len(t.Shape)), index...)
	extra, own := all[:len(index)], all[len(index):]
	for axis, i := range own {
		if i >= t.Shape[axis] {
			return 0, false
		}
	}
	return t.Offset(own...), !slices.ContainsFunc(extra, func(i int) bool { return i > 0 })
}

// foreign reads somebody else's output in the scene's layout, if it has the axes
// for that, and in the scene's type, if that holds its values. Float32 is not
// widened: it would be held to bounds that it cannot meet.
func (s *Scene) foreign(data ops.AnyTensor) *Tensor {
	if from, to := data.Spec().DType, s.Output.Spec.DType; from != to && (from != ops.Float32 || to != ops.Float64) {
		if same, err := catalog.Convert(data, to); err == nil {
			data = same
		}
	}
	spec, form := data.Spec(), s.Output.Form
	if spec.DType == form.Spec.DType {
		spec.Quantization = form.Spec.Quantization // Equal codes get equal shades.
	}
	switch own := form.Spec.Shape; {
	case slices.Equal(spec.Shape, own):
		form.Spec = spec
	case (s.Layout == ops.NHWC || s.IsSignal()) && len(spec.Shape) == len(own):
		batch, channels, size := spatial.Split(spec.Shape, s.Layout)
		form = catalog.ImageForm("got", spec, spatial.Join(ops.NCHW, batch, channels, size...), s.Layout)
	case s.Layout == ops.NC4HW4 && len(spec.Shape) == len(own) && spec.Shape[4] == own[4]:
		shape := ops.Shape{spec.Shape[0], own[4] * spec.Shape[1], spec.Shape[2], spec.Shape[3]}
		form = catalog.ImageForm("got", spec, shape, s.Layout)
	default:
		form = catalog.Form{Name: "got", Spec: spec, Shape: spec.Shape, Offset: spec.Shape.Offset}
	}
	return newTensor(form, data)
}

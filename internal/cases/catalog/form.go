package catalog

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// Form says how one tensor of a case is stored.
type Form struct {
	Name string
	Role Role
	Spec ops.Spec
	// Shape is the logical shape, which no layout changes: N, C, H, W for an
	// image, and filter, channel, row, column for a kernel. One spatial axis is one
	// row of columns, and three have D before H.
	Shape ops.Shape
	// Offset returns where the element at a logical index is stored.
	Offset func(index ...int) int
	// Axes names the stored axes by letter, as in "nhwc" or "oihw". It is empty
	// if they have no meaning of their own.
	Axes string
	// Transposed says that the last two axes are stored the other way round.
	Transposed bool
	// Positions is the length of the axis into which a tensor of the role Index points.
	Positions int
	// Inner counts, for a constant whose axes are some of the output's, the output's axes after those.
	Inner int
}

// IsSignal reports whether the tensor has one spatial axis, and so a logical row that is not stored.
func (f Form) IsSignal() bool { return len(f.Axes) == 3 && len(f.Shape) == 4 }

// packedAxes are those of NC4HW4, whose last axis holds the channels of a block.
const packedAxes = "nchw4"

// Rule fills one element of a tensor, given its logical index.
type Rule = fill.Rule

// Values chooses the values of the cells that a draft adds.
type Values func(Form) Rule

// plainForm stores a shape as it is. Of spec it takes the type and the quantization.
func plainForm(name string, role Role, spec ops.Spec, shape ops.Shape) Form {
	spec.Shape = slices.Clone(shape)
	return Form{Name: name, Role: role, Spec: spec, Shape: spec.Shape, Offset: spec.Shape.Offset}
}

// reorder returns a number for each letter of to, given one for each letter of from.
func reorder(numbers []int, from, to string) []int {
	reordered := make([]int, len(to))
	for axis, letter := range to {
		reordered[axis] = numbers[strings.IndexRune(from, letter)]
	}
	return reordered
}

// permutedForm stores the axes that are named by the letters of logical in the
// order of stored.
func permutedForm(name string, role Role, spec ops.Spec, shape ops.Shape, logical, stored string) Form {
	spec.Shape = reorder(shape, logical, stored)
	strides := reorder(spec.Shape.Strides(), stored, logical)
	return Form{Name: name, Role: role, Spec: spec, Shape: shape, Axes: stored, Offset: func(index ...int) (offset int) {
		for axis, i := range index {
			offset += i * strides[axis]
		}
		return offset
	}}
}

// namedForm stores its axes in the order of their letters.
func namedForm(name string, role Role, dtype ops.DType, shape ops.Shape, axes string) Form {
	return permutedForm(name, role, ops.Spec{DType: dtype}, slices.Clone(shape), axes, axes)
}

// ImageForm describes a batch of images of the shape N, C, H, W, or with other spatial axes.
func ImageForm(name string, spec ops.Spec, shape ops.Shape, layout ops.Layout) Form {
	if layout != ops.NC4HW4 {
		return spatialForm(name, Data, spec, shape, "nchw", layout.String())
	}
	spec.Shape = ops.Shape{shape[0], (shape[1] + 3) / 4, shape[2], shape[3], 4}
	offset := func(i ...int) int { return spec.Shape.Offset(i[0], i[1]/4, i[2], i[3], i[1]%4) }
	return Form{Name: name, Role: Data, Spec: spec, Shape: shape, Offset: offset, Axes: packedAxes}
}

// Readable fills a tensor with small whole numbers that a person can sum.
func Readable(form Form) Rule {
	noise := fill.NewNoise(0, form.Name)
	lo, hi := int64(0), int64(9)
	switch form.Role {
	case Mask:
		return noise.Mask(0.3)
	case Weights:
		lo, hi = -2, 2
	case Bias:
		lo, hi = -5, 5
	case Divisor, Constant, Variance:
		lo, hi = 1, 4
	case Index:
		lo, hi = 0, int64(form.Positions-1)
		if form.Positions == 0 { // Whatever the axis, it has a last cell and a first.
			lo, hi = -1, 0
		}
	}
	if form.Name == Upstream {
		lo, hi = 1, 3
	}
	zero := int64(form.Spec.Quantization.ZeroPointOf(0))
	least, most := form.Spec.DType.Range()
	return noise.Between(max(zero+lo, least), min(zero+hi, most))
}

// stored is a tensor with its form.
type stored struct {
	Form
	tensor ops.AnyTensor
}

// sameCells reports whether two forms keep every logical index in one place.
// It tests one step along each axis, which settles any layout that exists.
func sameCells(a, b Form) bool {
	if a.Spec.DType != b.Spec.DType || !slices.Equal(a.Shape, b.Shape) || a.Spec.Shape.Len() != b.Spec.Shape.Len() {
		return false
	}
	for axis, length := range a.Shape {
		index := make([]int, len(a.Shape))
		index[axis] = min(1, length-1)
		if a.Offset(index...) != b.Offset(index...) {
			return false
		}
	}
	return true
}

// conform returns a tensor of a new form. It keeps the old value wherever the
// logical index, aligned at the right, existed and the new type can hold it.
// With fromEnd, an axis that shrinks loses its first cells and not its last.
func conform(old stored, form Form, values Values, fromEnd bool) (ops.AnyTensor, error) {
	if old.tensor != nil && form.Positions < old.Positions {
		old.tensor = pointingInto(old.tensor, int64(form.Positions))
	}
	if old.tensor != nil && sameCells(old.Form, form) {
		return old.tensor.Reshape(form.Spec.Shape, form.Spec.Quantization), nil
	}
	if err := limit.CheckMadeUp(form.Spec); err != nil {
		return nil, err
	}
	t, err := ops.New(form.Spec)
	if err != nil {
		return nil, err
	}
	rule, oldIndex := values(form), make([]int, len(old.Shape))
	for _, index := range fill.Cells(form.Shape) {
		offset := form.Offset(index...)
		if old.tensor == nil || !old.locate(oldIndex, index, form.Shape, fromEnd) || !old.copyCell(t, offset, oldIndex) {
			rule(t, offset, index)
		}
	}
	return t, nil
}

// pointingInto returns a copy of some indices, moved to the nearest end of an axis if they lie beyond it.
func pointingInto(indices ops.AnyTensor, length int64) ops.AnyTensor {
	indices = indices.Clone()
	for offset := range indices.Spec().Shape.Len() {
		indices.SetInt(offset, min(max(indices.Int(offset), -length), length-1))
	}
	return indices
}

// locate sets oldIndex to the cell that stands at index of a new shape, if any.
func (old stored) locate(oldIndex, index []int, shape ops.Shape, fromEnd bool) bool {
	extra := len(index) - len(oldIndex)
	for axis, i := range index {
		if axis < extra {
			if i > 0 {
				return false
			}
			continue
		}
		length := old.Shape[axis-extra]
		if fromEnd {
			i += max(length-shape[axis], 0)
		}
		oldIndex[axis-extra] = i
		if i >= length {
			return false
		}
	}
	return true
}

// copyCell keeps a value's distance from the zero point when the type changes.
func (old stored) copyCell(t ops.AnyTensor, offset int, oldIndex []int) bool {
	from, to := old.Offset(oldIndex...), t.Spec()
	if to.DType == old.Spec.DType && !to.DType.IsFloat() {
		t.SetInt(offset, old.tensor.Int(from))
		return true
	}
	v := old.tensor.Float(from)
	if shift := to.Quantization.ZeroPointOf(0) - old.Spec.Quantization.ZeroPointOf(0); shift != 0 {
		v += float64(shift)
	}
	if !to.DType.Holds(v) {
		return false
	}
	t.SetFloat(offset, v)
	return true
}

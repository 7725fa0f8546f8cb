package ref

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(resize) }

// resizing samples x along some of its axes.
type resizing struct {
	*ops.Resize
	x       ops.AnyTensor
	strides []int
	axes    []*resizedAxis // in the order of x's
}

func resize(op *ops.Resize, inputs []ops.AnyTensor) *Definition {
	if op.OutputScale != 0 && op.Rounding == ops.RoundFloat {
		plain := *op
		plain.Requantization = ops.Requantization{}
		return throughFloats(op.Requantization, inputs, func(floats []ops.AnyTensor) *Definition {
			return resize(&plain, floats)
		})
	}
	spec := inputs[0].Spec()
	v := &resizing{Resize: op, x: inputs[0], strides: spec.Shape.Strides()}
	output, terms := spec, 1.0
	output.Shape = slices.Clone(spec.Shape)
	for i := range max(len(op.Size), len(op.Scale)) {
		a := newResizedAxis(op, spec, i)
		v.axes, output.Shape[a.axis], terms = append(v.axes, a), a.out, terms*min(2*a.reach(), float64(a.in))
	}
	slices.SortFunc(v.axes, func(a, b *resizedAxis) int { return a.axis - b.axis })
	compute := v.blendedCell
	if op.Interpolation == ops.InterpolateNearest {
		compute = v.nearestCell
	} else if op.OutputScale != 0 {
		compute = v.codeCell
	}
	return &Definition{output: output, terms: terms, cell: func(at []int, t *Trace) (Cell, error) {
		return compute(at, t), nil
	}}
}

// corner returns the offset in x of an output's index, with 0 on the resized axes.
func (v *resizing) corner(at []int) (offset int) {
	for axis, i := range at {
		offset += i * v.strides[axis]
	}
	for _, a := range v.axes {
		offset -= at[a.axis] * v.strides[a.axis]
	}
	return offset
}

// eachTap visits the cells that an output may read: every choice of one tap on each axis. Their
// weights multiply, and most is the largest that the product's magnitude may be.
func (v *resizing) eachTap(at []int, visit func(offset int, weight, most float64)) {
	var from func(i, offset int, weight, most float64)
	from = func(i, offset int, weight, most float64) {
		if i == len(v.axes) {
			visit(offset, weight, most)
			return
		}
		a := v.axes[i]
		for _, tap := range a.tapsOf(at[a.axis]) {
			from(i+1, offset+tap.cell*v.strides[a.axis], weight*tap.weight, most*(math.Abs(tap.weight)+tap.slack))
		}
	}
	from(0, v.corner(at), 1, 1)
}

// locate records where an output samples the input.
func (v *resizing) locate(at []int, t *Trace) {
	if t != nil {
		for _, a := range v.axes {
			a.explain(at[a.axis], t)
		}
	}
}

// term records an input with its weight, unless t is nil or the weight is 0.
func (v *resizing) term(t *Trace, offset int, weight float64) {
	if t != nil && weight != 0 {
		index, x := v.x.Spec().Shape.Index(offset), v.x.Float(offset)
		t.Terms = append(t.Terms, Term{At: index, Source: index, X: x, W: weight, Value: x * weight})
	}
}

// nearestCell copies one cell. Its bound reaches any other that a runtime may rightly choose.
func (v *resizing) nearestCell(at []int, t *Trace) Cell {
	source := v.corner(at)
	for _, a := range v.axes {
		source += a.nearest(a.nearestPosition(at[a.axis])) * v.strides[a.axis]
	}
	cell := copyCell(v.x, source)
	v.eachTap(at, func(offset int, _, _ float64) {
		other := v.x.Float(offset)
		switch {
		case offset == source || other == cell.Float:
		case finite(other) && finite(cell.Float):
			cell.Bound = max(cell.Bound, math.Abs(other-cell.Float))
		default:
			cell.Bound = math.Inf(1)
		}
	})
	if t != nil {
		v.locate(at, t)
		lines{}.list(t, v.x, source, itself)
		t.gather(CombineCopy, "copy", cell.Float, "of input %v", t.Terms[0].Source)
	}
	return cell
}

// blendedCell computes Σ weight·x. It is unspecified beside an infinity, or a NaN of no weight,
// since some libraries multiply by zero weights, and some subtract neighbours.
func (v *resizing) blendedCell(at []int, t *Trace) Cell {
	var y, largest, magnitude float64
	var taps int
	var unspecified, poisoned bool
	v.eachTap(at, func(offset int, weight, most float64) {
		x := v.x.Float(offset)
		if weight != 0 {
			y += weight * x
			taps++
		}
		v.term(t, offset, weight)
		unspecified = unspecified || !finite(x)
		poisoned = poisoned || math.IsNaN(x) && most < 2*math.Abs(weight)
		largest, magnitude = max(largest, math.Abs(x)), magnitude+most*math.Abs(x)
	})
	v.locate(at, t)
	t.gather(CombineSum, "sum", y, "Σ x·weight over %d inputs", taps)
	f := formatOf(v.x.Spec().DType)
	switch {
	case poisoned:
		return Cell{Float: y}
	case unspecified || 2*max(largest, magnitude) > f.largest:
		return Cell{Float: y, Bound: math.Inf(1)}
	}
	cell := f.rounded(y, magnitude, float64(taps+4*len(v.axes)))
	// Weights add up to 1 wherever the position falls, so an error in them counts only with x − y.
	v.eachTap(at, func(offset int, weight, most float64) {
		cell.Bound += (most-math.Abs(weight))*math.Abs(v.x.Float(offset)-y) + f.tiny
	})
	return cell
}

// codeCell is TFLite's bilinear interpolation of codes. It takes the four cells in this order.
func (v *resizing) codeCell(at []int, t *Trace) Cell {
	signed := v.x.Spec().DType == ops.Int8
	down, across := v.axes[0], v.axes[1]
	rows, columns := down.codeTaps(at[down.axis], signed, t), across.codeTaps(at[across.axis], signed, t)
	var exact float64
	var rounded float32
	for _, column := range columns {
		for _, row := range rows {
			offset := v.corner(at) + row.cell*v.strides[down.axis] + column.cell*v.strides[across.axis]
			x := v.x.Float(offset)
			exact += x * row.weight * column.weight
			rounded += float32(float32(float32(x)*float32(row.weight)) * float32(column.weight))
			v.term(t, offset, row.weight*column.weight)
		}
	}
	if signed {
		t.gather(CombineSum, "sum", exact, "Σ code·weight")
		t.step("round", math.Round(exact), "%v, ties away from zero", exact)
		return intCell(int64(math.Round(exact)))
	}
	y := int64(rounded + 0.5)
	t.gather(CombineSum, "sum", float64(rounded), "Σ code·weight, in float32")
	t.step("round", float64(y), "%v, ties up", rounded)
	return intCell(y)
}

package ref

import (
	"fmt"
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
	switch {
	case op.Interpolation == ops.InterpolationNearest:
		compute = v.nearestCell
	case spec.DType == ops.Int8:
		compute = v.int8Cell
	case spec.DType == ops.Uint8:
		compute = v.uint8Cell
	}
	return &Definition{
		output: output, terms: terms,
		cell:    func(at []int, t *Trace) (Cell, error) { return compute(at, t), nil },
		adjoint: func(string) adjoint { return v.adjoint(output.Shape) },
	}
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
		for _, tap := range a.sample(at[a.axis]).taps {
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
	for _, a := range v.axes {
		cell.Bound += a.sample(at[a.axis]).noise * largest
	}
	// Weights add up to 1 wherever the position falls, so an error in them counts only with x − y.
	v.eachTap(at, func(offset int, weight, most float64) {
		cell.Bound += (most-math.Abs(weight))*math.Abs(v.x.Float(offset)-y) + f.tiny
	})
	return cell
}

// corners returns the four codes of TFLite's bilinear kernels, in the order in which
// they add them, and the weight of each on either axis.
func (v *resizing) corners(at []int, position func(*resizedAxis, int) float64, t *Trace) (x, down, across [4]float64) {
	var taps [2][2]weightedTap
	for i, a := range v.axes {
		p := position(a, at[a.axis])
		taps[i] = a.twoTaps(p)
		if t != nil {
			t.step(fmt.Sprint("axis ", a.axis), p, "samples at %s, as TFLite rounds it", a.formula(at[a.axis]))
		}
	}
	for i := range x {
		row, column := taps[0][i%2], taps[1][i/2]
		offset := v.corner(at) + row.cell*v.strides[v.axes[0].axis] + column.cell*v.strides[v.axes[1].axis]
		x[i], down[i], across[i] = v.x.Float(offset), row.weight, column.weight
		v.term(t, offset, row.weight*column.weight)
	}
	return x, down, across
}

// int8Cell is TFLite's kernel, which is exact once it has rounded the positions.
func (v *resizing) int8Cell(at []int, t *Trace) Cell {
	x, down, across := v.corners(at, (*resizedAxis).fixedPosition, t)
	y := 0.0
	for i := range x {
		y += x[i] * down[i] * across[i]
	}
	t.gather(CombineSum, "sum", y, "Σ code·weight")
	t.step("round", math.Round(y), "%v, ties away from zero", y)
	return intCell(int64(math.Round(y)))
}

// uint8Cell is TFLite's kernel, which computes in float32. Near a tie its code depends on whether the compiler
// has fused multiplications with additions. The value is that of one that has, and the bound reaches the other.
func (v *resizing) uint8Cell(at []int, t *Trace) Cell {
	single := func(x float64) float64 { return float64(float32(x)) }
	x, down, across := v.corners(at, (*resizedAxis).fusedPosition, t)
	fused := single(single(x[1]*down[1]) * across[1])
	for _, i := range []int{0, 2, 3} {
		fused = single(fused + single(x[i]*down[i])*across[i])
	}
	cell := intCell(int64(single(fused + 0.5)))
	t.gather(CombineSum, "sum", fused, "Σ code·weight, in float32")
	t.step("round", cell.Float, "%v, ties up", fused)

	x, down, across = v.corners(at, (*resizedAxis).multipliedPosition, nil)
	plain := 0.0
	for i := range x {
		plain = single(plain + single(single(x[i]*down[i])*across[i]))
	}
	cell.Bound = math.Abs(math.Floor(single(plain+0.5)) - cell.Float)
	return cell
}

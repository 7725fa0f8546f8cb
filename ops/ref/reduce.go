package ref

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(reduce) }

// reduction turns each line of x into one cell.
type reduction struct {
	*ops.Reduce
	lines
	x ops.AnyTensor
	f format
}

func reduce(op *ops.Reduce, inputs []ops.AnyTensor) *Definition {
	if op.OutputScale != 0 && op.Rounding == ops.RoundFloat {
		plain := *op
		plain.Requantization = ops.Requantization{}
		return throughFloats(op.Requantization, inputs, func(floats []ops.AnyTensor) *Definition {
			return reduce(&plain, floats)
		})
	}
	spec := inputs[0].Spec()
	output := ops.Spec{DType: spec.DType, Shape: ops.Shape{}}
	var along, steps []int // steps are those in the input for each axis of the output
	for axis, stride := range spec.Shape.Strides() {
		length := spec.Shape[axis]
		if len(op.Axes) == 0 || slices.Contains(op.Axes, axis) || slices.Contains(op.Axes, axis-len(spec.Shape)) {
			along, length = append(along, axis), 1
			if !op.KeepDims {
				continue
			}
		}
		output.Shape, steps = append(output.Shape, length), append(steps, stride)
	}
	v := &reduction{Reduce: op, lines: linesAlong(spec.Shape, along...), x: inputs[0], f: formatOf(spec.DType)}
	compute := v.floatCell
	switch {
	case op.Mode == ops.ReduceArgMax || op.Mode == ops.ReduceArgMin:
		compute, output.DType = v.extremeCell, ops.Int64
	case op.Mode == ops.ReduceMax || op.Mode == ops.ReduceMin:
		compute, output.Quantization = v.extremeCell, spec.Quantization
	case op.OutputScale != 0:
		compute = v.codeCell
		output.Quantization = ops.Quantization{Scale: []float32{op.OutputScale}, ZeroPoint: []int32{op.OutputZeroPoint}}
	case !spec.DType.IsFloat():
		compute = v.integerCell
	}
	return &Definition{output: output, terms: float64(v.length()), cell: func(at []int, t *Trace) (Cell, error) {
		first := 0
		for axis, i := range at {
			first += i * steps[axis]
		}
		return compute(first, t), nil
	}}
}

// extremeCell finds the greatest or the least of a line. A NaN is both.
func (v *reduction) extremeCell(first int, t *Trace) Cell {
	how, name, sign := CombineMax, "max", 1
	if v.Mode == ops.ReduceMin || v.Mode == ops.ReduceArgMin {
		how, name, sign = CombineMin, "min", -1
	}
	best, place, position := copyCell(v.x, first), 0, 0
	for offset := range v.offsets(first) {
		x := copyCell(v.x, offset)
		order := cmp.Or(cmp.Compare(x.Float, best.Float), cmp.Compare(x.Int, best.Int))
		if math.IsNaN(x.Float) || math.IsNaN(best.Float) {
			order = -order // cmp puts NaN first
		} else {
			order *= sign
		}
		if order > 0 || order == 0 && v.Last {
			best, place = x, position
		}
		position++
	}
	v.list(t, v.x, first, itself)
	t.gather(how, name, best.Float, "of %d inputs", v.length())
	if v.Mode == ops.ReduceMax || v.Mode == ops.ReduceMin {
		return best
	}
	which := "first"
	if v.Last {
		which = "last"
	}
	t.step("position", float64(place), "of the %s %v, counting from 0", which, best.Float)
	return intCell(int64(place))
}

// term returns what an input brings to the sum or the product, as a function and as a formula.
func (v *reduction) term() (brings func(float64) float64, formula string) {
	switch v.Mode {
	case ops.ReduceL1:
		return math.Abs, "|%s|"
	case ops.ReduceSumSquare, ops.ReduceL2:
		return square, "%s²"
	}
	return itself, ""
}

// record lists the terms of a sum or a product, and their total.
func (v *reduction) record(t *Trace, first int, total float64) {
	if t == nil {
		return
	}
	brings, formula := v.term()
	v.list(t, v.x, first, brings)
	t.XFormula = formula
	if v.Mode == ops.ReduceProd {
		t.gather(CombineProduct, "product", total, "Π x over %d inputs", v.length())
	} else {
		t.gather(CombineSum, "sum", total, "Σ %s over %d inputs", fmt.Sprintf(cmp.Or(formula, "%s"), "x"), v.length())
	}
}

func (v *reduction) floatCell(first int, t *Trace) Cell {
	values, f := v.values(v.x, first), v.f
	switch v.Mode {
	case ops.ReduceProd:
		cell := f.product(values)
		v.record(t, first, cell.Float)
		return cell
	case ops.ReduceLogSumExp:
		return v.logSumExp(values, first, t)
	}
	// A mean or a root is rounded even if its sum is exact.
	s := sum{fractional: v.Mode == ops.ReduceMean || v.Mode == ops.ReduceL2}
	brings, _ := v.term()
	for _, x := range values {
		s.add(brings(x), 1)
	}
	v.record(t, first, s.value)
	cell, n := s.cell(f), float64(len(values))
	if cell.Bound > 0 && finite(cell.Bound) {
		_, slack := f.total(values, brings)
		cell.Bound = min(cell.Bound, slack) + n*f.tiny // Each square may underflow.
	}
	switch v.Mode {
	case ops.ReduceMean:
		cell.Float, cell.Magnitude, cell.Norm, cell.Bound = cell.Float/n, cell.Magnitude/n, cell.Norm/n, cell.Bound/n
		t.step("mean", cell.Float, "%v / %d", s.value, len(values))
	case ops.ReduceL2:
		root := f.rounded(math.Sqrt(s.value), math.Sqrt(s.value), 2)
		if cell.Bound > 0 {
			root.Bound += math.Sqrt(cell.Bound) * min(1, math.Sqrt(cell.Bound/s.value))
		}
		cell = root
		t.step("root", cell.Float, "√%v", s.value)
	}
	return cell
}

// product is unspecified if, in some order, it leaves the type's range on the way.
func (f format) product(values []float64) Cell {
	y, largest, least := 1.0, 1.0, 1.0
	for _, x := range values {
		y *= x
		if finite(x) && x != 0 {
			largest, least = largest*max(math.Abs(x), 1), least*min(math.Abs(x), 1)
		}
	}
	if largest > f.largest || least < f.tiny && !slices.Contains(values, 0) {
		return Cell{Float: y, Bound: math.Inf(1)}
	}
	return f.rounded(y, math.Abs(y), float64(len(values)))
}

// logSumExp computes m + log Σ exp(x − m), where m is the largest x, or 0 if that is not finite.
func (v *reduction) logSumExp(values []float64, first int, t *Trace) Cell {
	shift, total := slices.Max(values), 0.0
	if !finite(shift) {
		shift = 0
	}
	power := func(x float64) float64 { return math.Exp(x - shift) }
	for _, x := range values {
		total += power(x)
	}
	y := shift + math.Log(total)
	if t != nil {
		v.list(t, v.x, first, power)
		t.XFormula = fmt.Sprintf("exp(%%s %v)", less(shift))
		t.step("max", shift, "of %d inputs; it keeps exp from overflowing", len(values))
		t.gather(CombineSum, "sum", total, "Σ exp(x %v) over %d inputs", less(shift), len(values))
		t.step("log", y, "%v + log(%v)", shift, total)
	}
	// The logarithm turns the relative error of the sum into an absolute one.
	cell := v.f.rounded(y, 1+math.Abs(shift)+math.Log(total), 8)
	if finite(y) {
		cell.Bound += v.f.references * v.f.unit * float64(len(values))
	}
	return cell
}

// integerCell computes in int64, whose low bits are those of any narrower type.
func (v *reduction) integerCell(first int, t *Trace) Cell {
	var total int64
	if v.Mode == ops.ReduceProd {
		total = 1
	}
	for offset := range v.offsets(first) {
		switch x := v.x.Int(offset); v.Mode {
		case ops.ReduceProd:
			total *= x
		case ops.ReduceL1:
			total += max(x, -x)
		case ops.ReduceSumSquare:
			total += x * x
		default:
			total += x
		}
	}
	v.record(t, first, float64(total))
	dtype, n := v.x.Spec().DType, int64(v.length())
	if v.Mode == ops.ReduceMean {
		t.step("mean", float64(total/n), "%d / %d, toward zero", total, n)
		return intCell(total / n)
	}
	y := wrap(total, dtype)
	if y != total {
		t.step("wrap", float64(y), "%d into %v", total, dtype)
	}
	return intCell(y)
}

// codeCell is TFLite's sum or mean of codes: clamp(Zy + round(M · Σ (x − Zx))), with M = Sx/Sy.
func (v *reduction) codeCell(first int, t *Trace) Cell {
	spec, n := v.x.Spec(), v.length()
	sx, zx := spec.Quantization.ScaleOf(0), int64(spec.Quantization.ZeroPointOf(0))
	var acc int64
	for offset := range v.offsets(first) {
		acc += v.x.Int(offset) - zx
	}
	if t != nil {
		v.list(t, v.x, first, func(x float64) float64 { return x - float64(zx) })
		t.XFormula = minus(zx).formula()
	}
	t.gather(CombineSum, "sum", float64(acc), "Σ (x %s) over %d inputs", minus(zx), n)
	m := float64(sx) / float64(v.OutputScale)
	t.step("multiplier", m, "%v / %v", sx, v.OutputScale)
	q, e := split(m)
	if v.Mode == ops.ReduceMean {
		// The fraction is divided by n and truncated, once it has been shifted left to keep its bits.
		shift := min(bits.Len(uint(n))-1, 32, 31+e)
		q, e = q<<shift/int64(n), e-shift
		t.step("mean", m/float64(n), "%v / %d, the multiplier of the sum", m, n)
	}
	steps, fits := requantizeBy(acc, q, e, ops.RoundDouble, t)
	if !fits {
		steps = int64(cmp.Compare(acc, 0)) * math.MaxInt32
		t.step("saturate", float64(steps), "%d, shifted left for the multiplier, overflows int32", acc)
	}
	return quantizerOf(v.Requantization, spec.DType).code(steps, t)
}

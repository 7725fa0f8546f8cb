package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Cell is one output value, with the error that rounding may add to it.
type Cell struct {
	// Float is the value, computed in float64 and not yet rounded to the
	// output's type. For an integer or bool output it repeats Int.
	Float float64
	// Int is the value of an integer or bool output.
	Int int64
	// Magnitude is what the effect of rounding the inputs is proportional to:
	// for a sum, the sum of its terms' absolute values. It is 0 for a copied value.
	Magnitude float64
	// Bound is the furthest from Float that a correct implementation can be.
	// It is +Inf where the result is unspecified, and any value is correct.
	// An integer's is 0, unless it is the code of a float so near to a tie that
	// rounding can take it to either side.
	Bound float64
	// Products counts the multiply-adds of a convolution's or a matmul's cell, and Channel
	// is its filter or column. Both are 0 for any other cell.
	Products, Channel int
	// Terms counts the terms of a float sum, and Norm is the root of the sum of
	// their squares, to which independent errors in the terms are proportional.
	// Both are 0 for any other cell.
	Terms int
	Norm  float64
}

func intCell(v int64) Cell { return Cell{Float: float64(v), Int: v} }

// copyCell is the element of t at an offset, unchanged.
func copyCell(t ops.AnyTensor, offset int) Cell {
	if t.Spec().DType.IsFloat() {
		return Cell{Float: t.Float(offset)}
	}
	return intCell(t.Int(offset))
}

// format describes a float type.
type format struct {
	unit          float64 // u, the relative error of one rounding
	tiny, largest float64 // the least normal and the greatest finite number
	references    float64 // 2 if the reference rounds as coarsely as the type, else 1
}

func formatOf(dtype ops.DType) format {
	if dtype == ops.Float32 {
		return format{0x1p-24, 0x1p-126, math.MaxFloat32, 1}
	}
	return format{0x1p-53, 0x1p-1022, math.MaxFloat64, 2}
}

// rounded is a value that may be off by some roundings of a magnitude.
func (f format) rounded(value, magnitude, roundings float64) Cell {
	if !finite(value) {
		return Cell{Float: value}
	}
	return Cell{Float: value, Magnitude: magnitude, Bound: f.references*roundings*f.unit*magnitude + f.tiny}
}

// sum adds terms in float64, where a product of two float32 values is exact.
type sum struct {
	value              float64
	magnitude, squares float64 // Σ|term| and Σ term², over the finite terms
	terms, products    int
	fractional         bool // some factor is not a whole number
	unspecified        bool
}

// add adds x·w. The conversion keeps Go from fusing the multiply and the add.
func (s *sum) add(x, w float64) {
	product := float64(x * w)
	s.value += product
	if finite(x) && finite(w) {
		s.magnitude += math.Abs(product)
		s.squares += product * product
	}
	s.terms++
	s.products++
	s.fractional = s.fractional || x != math.Trunc(x) || w != math.Trunc(w)
}

// addend adds a term that is not multiplied.
func (s *sum) addend(term float64) {
	s.add(term, 1)
	s.products--
}

// cell bounds the sum in any order of summation. With K products and magnitude
// A, whole numbers are exact while A ≤ 1/u; otherwise the error is at most
// A·γ/(1−γ), γ = (K+1)u. Past the type's range it depends on the order.
func (s *sum) cell(f format) Cell {
	cell := Cell{Float: s.value, Magnitude: s.magnitude}
	gamma := float64(s.products+1) * f.unit
	switch {
	case s.unspecified || gamma >= 1 || s.magnitude > f.largest && s.products > 0:
		cell.Bound = math.Inf(1)
	case s.fractional || s.magnitude > 1/f.unit || !finite(s.value):
		cell = f.rounded(s.value, s.magnitude, float64(s.products+1)/(1-gamma))
	}
	cell.Terms, cell.Norm = s.terms, math.Sqrt(s.squares)
	return cell
}

// finite does not test x−x, which Go may fuse with the product that made x.
func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

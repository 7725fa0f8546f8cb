package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// ridge keeps an unknown at zero where the equations say nothing about it. It is
// near the square of float32's rounding, so it hides no effect that is larger.
const ridge = 1e-12

// squares solves Aᵀu ≈ r by least squares, for any number of r. A has a row for each
// unknown. With its rows scaled to length 1, A·Aᵀ + ridge = UᵀU.
type squares struct {
	scales  []float64
	inverse *mat.TriDense // U⁻¹
	// deviations are those of the unknowns, if each equation has an independent error of deviation 1.
	deviations []float64
}

// newSquares scales a in place. It returns nil if a is not finite.
func newSquares(a *mat.Dense) *squares {
	unknowns, _ := a.Dims()
	s := &squares{scales: make([]float64, unknowns)}
	for i := range unknowns {
		s.scales[i] = 1
		if length := floats.Norm(a.RawRowView(i), 2); length != 0 {
			s.scales[i] = 1 / length
		}
		floats.Scale(s.scales[i], a.RawRowView(i))
	}
	var gram mat.SymDense
	gram.SymOuterK(1, a)
	for i := range unknowns {
		gram.SetSym(i, i, gram.At(i, i)+ridge)
	}
	u := mat.NewTriDense(unknowns, mat.Upper, gram.RawSymmetric().Data)
	if _, ok := lapack64.Potrf(gram.RawSymmetric()); !ok || !lapack64.Trtri(u.RawTriangular()) {
		return nil
	}
	s.inverse = u
	for i, scale := range s.scales {
		row := u.RawTriangular().Data[i*unknowns:][i:unknowns]
		s.deviations = append(s.deviations, scale*math.Sqrt(floats.Dot(row, row)))
	}
	return s
}

// solve returns u, given A as newSquares left it. A second pass takes out what ridge and rounding left.
func (s *squares) solve(a *mat.Dense, r []float64) []float64 {
	u, rest := make([]float64, len(s.scales)), mat.NewVecDense(len(r), slices.Clone(r))
	for range 2 {
		var step, explained mat.VecDense
		step.MulVec(a, rest)
		blas64.Trmv(blas.Trans, s.inverse.RawTriangular(), step.RawVector())
		blas64.Trmv(blas.NoTrans, s.inverse.RawTriangular(), step.RawVector())
		floats.Add(u, step.RawVector().Data)
		explained.MulVec(a.T(), &step)
		rest.SubVec(rest, &explained)
	}
	floats.Mul(u, s.scales)
	return u
}

// leverage returns the variance of u·x, if each equation has an independent error of variance 1.
func (s *squares) leverage(x []float64) float64 {
	scaled := floats.MulTo(make([]float64, len(x)), x, s.scales)
	blas64.Trmv(blas.Trans, s.inverse.RawTriangular(), blas64.Vector{N: len(x), Data: scaled, Inc: 1})
	return floats.Dot(scaled, scaled)
}

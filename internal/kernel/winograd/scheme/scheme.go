// Package scheme derives Winograd's algorithms in one dimension. F(m,r) gives m
// outputs of r taps w from n = m+r−1 inputs d with n multiplications:
//
//	y = Aᵀ·[(G·w) ⊙ (Bᵀ·d)]
//
// It evaluates at n points: pairs ±a, ∞, and 0 if n is even. With M(x) the
// product of x−p over the finite points,
//
//	Bᵀ[p] = the coefficients of M(x)/(x−p)    Bᵀ[∞] = those of M(x)
//	G[p]  = (1, p, p², …) / M′(p)             G[∞]  = (0, …, 0, 1)
//	A[p]  = (1, p, p², …)                     A[∞]  = (0, …, 0, 1)
//
// The portable routines interpret the transforms, and the generators translate them.
package scheme

import (
	"fmt"
	"math"
	"slices"
)

// All lists the schemes that have routines.
var All = []*Scheme{
	derive(4, 1, 1),
	derive(2, 2, 1), derive(4, 2, 1),
	derive(2, 3, 1), derive(4, 3, 1),
	derive(4, 4, 1),
	derive(2, 5, 1), derive(4, 5, 1),
	derive(2, 7, 1),
	derive(4, 3, 2), derive(4, 4, 2), derive(4, 5, 2),
}

// The largest sizes in All.
const (
	MostOutputs = 4
	MostTaps    = 7
	MostPoints  = 11
	MostValues  = 19 // of a transform
)

// pairs has the positive points for each n. They lie about evenly around the
// circle x = tan θ, which keeps the transforms well conditioned, and make every
// coefficient of A and B exact in float32.
var pairs = map[int][]float64{3: {1}, 4: {1}, 5: {0.375, 1.25}, 6: {0.625, 1.5}, 7: {0.25, 0.75, 2}, 8: {0.5, 1, 2}}

// Scheme is F(Outputs, Taps) at a stride. A stride splits the taps and the inputs
// into phases. Each has a scheme of its own, and their outputs add up.
type Scheme struct {
	Outputs, Taps, Stride int
	Points                int         // as many as inputs
	G                     [][]float64 // without repeated rows
	RowOf                 []int       // in G, for each point
	Spread, Collect       Transform   // multiply by Bᵀ and by Aᵀ
}

// String names the scheme, as in "F4x3Stride2".
func (s *Scheme) String() string {
	if s.Stride > 1 {
		return fmt.Sprintf("F%dx%dStride%d", s.Outputs, s.Taps, s.Stride)
	}
	return fmt.Sprintf("F%dx%d", s.Outputs, s.Taps)
}

func derive(outputs, taps, stride int) *Scheme {
	n := (outputs-1)*stride + taps
	s := &Scheme{Outputs: outputs, Taps: taps, Stride: stride, Points: n}
	s.Spread.Inputs, s.Collect.Inputs = n, n
	results := make([][]Term, outputs)
	for first := range stride {
		p := phase{Scheme: s, first: first, taps: (taps-first-1)/stride + 1, results: results}
		if p.taps == 1 {
			p.passThrough()
		} else {
			p.interpolate()
		}
	}
	for _, terms := range results {
		s.Collect.result(terms...)
	}
	s.Spread.markLastUses()
	s.Collect.markLastUses()
	return s
}

// phase is every Stride-th tap and input, from first on.
type phase struct {
	*Scheme
	first, taps int
	results     [][]Term // of Collect, which all phases add to
}

// passThrough adds a phase of one tap, whose points are its inputs and share a weight.
func (p *phase) passThrough() {
	for i := range p.Outputs {
		point := p.addPoint([]float64{1}, p.inputs([]float64{1}, i)...)
		p.results[i] = append(p.results[i], Term{Factor: 1, Value: point})
	}
}

// interpolate adds a phase of several taps.
func (p *phase) interpolate() {
	n := p.Outputs + p.taps - 1
	zero := 1 - n%2 // how often 0 is a point
	all := squaresProduct(pairs[n], 0)
	if zero == 1 {
		point := p.addPoint(powers(0, 1/all[0], p.taps), p.inputs(all, 0)...)
		p.results[0] = append(p.results[0], Term{Factor: 1, Value: point})
	}
	for _, a := range pairs[n] {
		p.addPair(a, squaresProduct(pairs[n], a), zero)
	}
	lastTap := append(make([]float64, p.taps-1), 1)
	point := p.addPoint(lastTap, p.inputs(all, zero)...)
	p.results[p.Outputs-1] = append(p.results[p.Outputs-1], Term{Factor: 1, Value: point})
}

// addPair adds ±a. With others the polynomial Q that has the other pairs' squares as
// roots, M(x)/(x∓a) = x^zero·(x ± a)·Q(x²), so both points share two sums. Their
// products are kept too large by a power of two, so that no factor of A exceeds 1 and
// every point counts about equally towards the outputs.
func (p *phase) addPair(a float64, others []float64, zero int) {
	high, low := p.Spread.value(p.inputs(others, zero+1)...), p.Spread.value(p.inputs(others, zero)...)
	enlarged := math.Exp2(math.Ceil(float64(p.Outputs-1) * math.Log2(max(a, 1))))
	var points []int
	for _, x := range []float64{a, -a} {
		slope := 0.0
		for i, q := range others {
			slope += q * 2 * math.Pow(x, float64(2*i+1+zero))
		}
		weights := powers(x, enlarged/slope, p.taps)
		points = append(points, p.addPoint(weights, Term{Factor: 1, Value: high}, Term{Factor: x, Value: low}))
	}
	var parities []int
	for _, sign := range []float64{1, -1} {
		parities = append(parities, p.Collect.value(Term{Factor: 1, Value: points[0]}, Term{Factor: sign, Value: points[1]}))
	}
	for i, factor := range powers(a, 1/enlarged, p.Outputs) {
		p.results[i] = append(p.results[i], Term{Factor: factor, Value: parities[i%2]})
	}
}

// addPoint adds a row to G and to Bᵀ, and returns its number.
func (p *phase) addPoint(weights []float64, inputs ...Term) int {
	row := make([]float64, p.Taps)
	for tap, weight := range weights {
		row[p.first+tap*p.Stride] = weight
	}
	if len(p.G) == 0 || !slices.Equal(row, p.G[len(p.G)-1]) {
		p.G = append(p.G, row)
	}
	p.RowOf = append(p.RowOf, len(p.G)-1)
	p.Spread.result(inputs...)
	return len(p.RowOf) - 1
}

// inputs returns the terms that apply x^shift·Q(x²) to the phase's inputs.
func (p *phase) inputs(q []float64, shift int) []Term {
	terms := make([]Term, len(q))
	for i, factor := range q {
		terms[i] = Term{Factor: factor, Value: p.first + (2*i+shift)*p.Stride}
	}
	return terms
}

// squaresProduct returns the coefficients of the product of y−a² over all points but one, lowest first.
func squaresProduct(points []float64, but float64) []float64 {
	product := []float64{1}
	for _, a := range points {
		if a == but {
			continue
		}
		next := append([]float64{0}, product...)
		for i, c := range product {
			next[i] -= a * a * c
		}
		product = next
	}
	return product
}

// powers returns factor·(1, x, x², …).
func powers(x, factor float64, count int) []float64 {
	row := make([]float64, count)
	for i := range row {
		row[i] = factor
		factor *= x
	}
	return row
}

package diagnose

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// foldedCells is how many cells of each filter go into the equations of a folded normalization.
	foldedCells = 24
	// mostFoldedWork bounds the multiply-adds of all the kernel's orders.
	mostFoldedWork = 2e9
)

// byFoldedLayout explains got by a kernel in another order, in a layer that has a BatchNorm folded in.
// That has multiplied each filter f by a gain g[f]. The port moves the weights before it applies the gains, so a
// weight that goes from filter s to filter f is the layer's times g[f]/g[s]. The gains are solved for.
func (s *search) byFoldedLayout(ctx context.Context, f *fitter) (found []*variant) {
	if f == nil || s.dtype != ops.Float32 || f.whole || !s.origin.is(catalog.Convolution) {
		return nil
	}
	tensors, filters := catalog.TensorsOf(s.origin.Case), float64(len(f.weights))
	work := filters*foldedCells*(filters*filters+float64(f.terms())) + 100*filters*float64(f.terms())
	if tensors["bias"] == nil || work > mostFoldedWork {
		return nil
	}
	// In this kernel each weight is its own number, so that a reordering of it tells where each comes from.
	numbered := tensors[f.kernel].Clone()
	for filter := range f.weights {
		for k := range f.terms() {
			numbered.SetFloat(f.stored(filter, k), float64(filter*f.terms()+k))
		}
	}
	from, spent := s.origin.with(catalog.Tensors{f.kernel: numbered}), 0.0
	if from == nil {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.vary(ctx, from, family{"kernel_layout", 3, kernelLayout}, func(moved *variant) {
		if moved.get("kernel_layout") != from.get("kernel_layout") {
			return
		}
		if weights := f.refolded(catalog.TensorsOf(moved.Case)[f.kernel]); weights != nil {
			if v := f.store(s.origin, weights); v != nil && s.reproduces(ctx, v) {
				v.changes, found = moved.changes, []*variant{v}
				v.changes[0].Text += ", before a BatchNorm that is folded in here"
			}
		}
		spent += work
		if found != nil || spent > mostFoldedWork {
			stop()
		}
	})
	return found
}

// refolded returns the weights that the numbers in a kernel stand for, with the gains that fit got, or nil.
// With h = 1/g, each cell y of a filter f gives an equation, and h must be their one solution but for a factor:
//
//	Σ h[s]·(the products with the weights from filter s) − h[f]·(y − bias[f]) = 0
func (f *fitter) refolded(numbered ops.AnyTensor) [][]float64 {
	filters, terms := len(f.weights), f.terms()
	source := func(filter, k int) (from int, weight float64) {
		number := int(numbered.Float(f.stored(filter, k)))
		return number / terms, f.weights[number/terms][number%terms]
	}
	squares, equations := mat.NewSymDense(filters, nil), 0
	for filter, live := range f.live {
		for _, j := range compare.Spread(len(live), foldedCells) {
			row, equation := f.rows[f.group(filter)][live[j]], make([]float64, filters)
			for k := range terms {
				from, weight := source(filter, k)
				equation[from] += weight * row[k]
			}
			equation[filter] -= f.target(filter, f.sampled[live[j]]).low - f.weights[filter][terms]
			squares.SymRankOne(squares, 1, mat.NewVecDense(filters, equation))
			equations++
		}
	}
	var eigen mat.EigenSym
	if filters < 2 || equations < 2*filters+leastChecks || !compare.IsFinite(squares.Trace()) ||
		!eigen.Factorize(squares, true) {
		return nil
	}
	const zero, nonzero = 1e-6, 1e-12 // of the next eigenvalue, and of the largest
	if values := eigen.Values(nil); values[0] > zero*values[1] || values[1] <= nonzero*values[filters-1] {
		return nil
	}
	var h mat.Dense
	eigen.VectorsTo(&h)
	weights := make([][]float64, filters)
	for filter := range weights {
		for k := range terms {
			from, weight := source(filter, k)
			weights[filter] = append(weights[filter], weight*h.At(from, 0)/h.At(filter, 0))
		}
		weights[filter] = append(weights[filter], f.weights[filter][terms])
	}
	return weights
}

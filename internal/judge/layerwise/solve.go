package layerwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// A fit of an input's scaling reads so many cells of the output, and takes at most so many steps.
	scalingCells, scalingSteps = 4096, 16
	// scalingProbe is the share by which it moves a gain or a shift to find its effect.
	scalingProbe = 1e-3
)

// solveScaling fits the gains and shifts of an input that the dump lacks, by the method of Gauss and Newton.
func (t *trial) solveScaling(ctx context.Context) *verdict {
	if len(t.assumed) == 0 || !t.target.DType.IsFloat() || !compare.SameKind(t.got.Spec(), t.target.Spec) {
		return nil
	}
	accepts := t.acceptor(ctx)
	offsets := compare.Spread(t.target.Shape.Len(), scalingCells)
	for _, v := range t.assumed {
		im := imageOf(t.own[v])
		if accepts == nil || !v.DType.IsFloat() || len(offsets) < 2*im.channels+leastEvidence {
			continue
		}
		for _, p := range im.orders() {
			var output ops.AnyTensor
			size := measure(im.AnyTensor, im.AnyTensor).want
			// The unknowns are the gains, and then the shifts in units of the input's size.
			misses := func(unknowns []float64) []float64 {
				p.gains, p.shifts = slices.Clone(unknowns[:im.channels]), slices.Clone(unknowns[im.channels:])
				for c := range p.shifts {
					p.shifts[c] *= size
				}
				if t.isSpent(ctx) {
					return nil
				}
				var err error
				if output, err = t.outputWith(ctx, state{v: p.of(im)}, nil); err != nil {
					return nil
				}
				left := make([]float64, len(offsets))
				for i, offset := range offsets {
					left[i] = t.got.Float(offset) - output.Float(offset)
				}
				return left
			}
			best := minimize(slices.Concat(slices.Repeat([]float64{1}, im.channels), make([]float64, im.channels)), misses)
			if misses(best) != nil && accepts(output, new(float64)) {
				return explained(nil, p.causes(im)...)
			}
		}
	}
	return nil
}

// minimize returns the unknowns near a start that leave the least squares. Misses returns nil if it fails.
func minimize(unknowns []float64, misses func([]float64) []float64) []float64 {
	norm := func(v []float64) float64 {
		if v == nil {
			return math.Inf(1)
		}
		return mat.Norm(mat.NewVecDense(len(v), v), 2)
	}
	left := misses(unknowns)
	for step := 0; step < scalingSteps && compare.IsFinite(norm(left)); step++ {
		effects := mat.NewDense(len(left), len(unknowns), nil)
		for j := range unknowns {
			probe, by := slices.Clone(unknowns), scalingProbe*max(math.Abs(unknowns[j]), math.Abs(unknowns[0]), scalingProbe)
			probe[j] += by
			for i, miss := range misses(probe) {
				effects.Set(i, j, (left[i]-miss)/by)
			}
		}
		var move mat.VecDense
		if move.SolveVec(effects, mat.NewVecDense(len(left), left)) != nil {
			break
		}
		before := norm(left)
		for share := 1.0; share > 0.1 && norm(left) == before; share /= 2 {
			next := slices.Clone(unknowns)
			for j := range next {
				next[j] += share * move.AtVec(j)
			}
			if nextLeft := misses(next); norm(nextLeft) < before {
				unknowns, left = next, nextLeft
			}
		}
		if norm(left) > 0.98*before {
			break
		}
	}
	return unknowns
}

// solve works a cause out from the port's output: in the last operator, or in the product that it only clamps.
func (t *trial) solve(ctx context.Context) *verdict {
	for _, e := range []*ending{t.ending, t.clampedProduct()} {
		if e == nil {
			continue
		}
		if r, err := t.diagnose(ctx, e.Case); err == nil && r.Verdict == diagnose.Explained {
			t.ending = e
			return &verdict{r, e.step}
		}
	}
	return nil
}

var clamps = map[ops.ElemwiseMode]ops.Activation{ops.ReLU: ops.ActivationReLU, ops.ReLU6: ops.ActivationReLU6}

// clampedProduct fuses a ReLU or ReLU6 that ends the stretch into the product before it, or returns nil.
func (t *trial) clampedProduct() *ending {
	last := t.steps[len(t.steps)-1]
	op, is := last.Op.(*ops.Elemwise)
	if !is || clamps[op.Mode] == ops.ActivationNone || !compare.SameKind(t.got.Spec(), t.target.Spec) {
		return nil
	}
	st := t.stepOf(last.Inputs[0])
	if st == nil || !isProduct(st.bound(t.own)) || activationOf(st.Op) != ops.ActivationNone {
		return nil
	}
	c := st.asCase(t.own)
	c.Op = opfield.With(c.Op, "Activation", clamps[op.Mode])
	c.Got = t.got.Reshape(catalog.Output(c).Shape, ops.Quantization{})
	return &ending{st, c}
}

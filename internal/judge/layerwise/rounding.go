package layerwise

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// sampleCells is how many cells of a step the reference computes, to learn its bounds and to check the fast kernel.
	sampleCells = 256
	// A rounding's relative error has a root mean square of so many units.
	roundingUnits = 0.42
	// Winograd's transforms add so many units of a typical sum.
	winogradUnits = 24
	// A worst-case bound spans at least so many deviations.
	boundDeviations = 4
)

// rounding says how honest kernels may differ in one step's output. The zero value is exact.
type rounding struct {
	// deviations has the standard deviation of each float's error.
	deviations ops.AnyTensor
	// flips is the share of the codes that may be off by one.
	flips float64
}

func (r *rounding) isExact() bool { return r.deviations == nil && r.flips == 0 }

// disturb returns an output with random errors, some times as large or as many as the likely ones.
func (r *rounding) disturb(t ops.AnyTensor, times float64, random *rand.PCG) ops.AnyTensor {
	uniform := func() float64 { return float64(int64(random.Uint64())) * 0x1p-63 } // from −1 to 1
	if r.deviations != nil {
		width := times * math.Sqrt(3)
		return compare.Map(t, func(offset int, v float64) float64 { return v + width*uniform()*r.deviations.Float(offset) })
	}
	least, most := t.Spec().DType.Range()
	return compare.Map(t, func(_ int, code float64) float64 {
		// A code at the end of the range has mostly been clamped from far away.
		if draw := uniform(); math.Abs(draw) < times*r.flips && float64(least) < code && code < float64(most) {
			return code + math.Copysign(1, draw)
		}
		return code
	})
}

// roundingOf works out a step's rounding on the port's data.
// It fails if the reference does not bear out the fast kernel.
func (s *stretch) roundingOf(st *step) (*rounding, error) {
	if r := s.roundings[st]; r != nil {
		return r, nil
	}
	r := &rounding{}
	if !model.Moves(st.Node) {
		c, output := st.bound(s.own), s.own[st.Output]
		cells, err := sample(c, output)
		if err != nil {
			return nil, st.Named(err)
		}
		switch {
		case !output.Spec().DType.IsFloat():
			r.flips = s.flips(c, output, cells)
		case isProduct(c):
			r.deviations, err = s.productDeviations(st, output, cells)
		default:
			r.deviations = s.boundDeviations(output, cells)
		}
		if err != nil {
			return nil, st.Named(err)
		}
	}
	s.roundings[st] = r
	return r, nil
}

// sample computes some cells of a case by the reference, and holds the fast kernel's output to them.
func sample(c ops.Case, output ops.AnyTensor) ([]ref.Cell, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return nil, err
	}
	spec := d.Output()
	var cells []ref.Cell
	for _, offset := range compare.Spread(spec.Shape.Len(), sampleCells) {
		cell, err := d.Cell(spec.Shape.Index(offset)...)
		if err != nil {
			return nil, err
		}
		if compare.Used(cell, spec.DType, output, offset) > 1 {
			return nil, errKernel
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// isProduct reports whether a case adds up products of floats.
func isProduct(c ops.Case) bool {
	switch c.Op.(type) {
	case *ops.Conv, *ops.ConvTranspose, *ops.MatMul:
		return c.Inputs[0].Spec().DType.IsFloat() && opfield.Get[ops.Dynamic](c.Op, "Dynamic") == ops.DynamicNone
	}
	return false
}

// activationOf returns an operator's fused activation, which is none if it can have none.
func activationOf(op ops.Operator) ops.Activation {
	return opfield.Get[ops.Activation](op, "Activation")
}

func unitOf(t ops.AnyTensor) float64 {
	if t.Spec().DType == ops.Float64 {
		return 0x1p-53
	}
	return 0x1p-24
}

// sumSizes returns √(Σ (x·w)² + bias² + y²) for each cell y of a product: the size of its partial sums.
// The same operator gives the first two terms, from squared tensors.
func (s *stretch) sumSizes(st *step, output ops.AnyTensor) (ops.AnyTensor, error) {
	// The squares of a faint or a strong input would leave the range of floats.
	scale := measure(s.own[st.Inputs[0]], s.own[st.Inputs[0]]).want
	scale = math.Min(math.Max(scale, 0x1p-40), 0x1p40)
	square := func(v *graph.Value, scale float64) ops.AnyTensor {
		return compare.Map(s.own[v], func(_ int, x float64) float64 {
			if x *= x / (scale * scale); x > 0x1p-60 { // Subnormal products are slow.
				return x
			}
			return 0
		})
	}
	op, _ := st.Bind(func(v *graph.Value) (ops.AnyTensor, error) {
		if v == st.Weights["Bias"] {
			return square(v, scale), nil
		}
		return square(v, 1), nil
	})
	op = opfield.With(op, "Activation", ops.ActivationNone)
	inputs := []ops.AnyTensor{square(st.Inputs[0], scale)}
	for _, v := range st.Inputs[1:] {
		inputs = append(inputs, square(v, 1))
	}
	squares, err := fast.Run(op, s.Fast, inputs...)
	if err != nil {
		return nil, err
	}
	return compare.Map(squares, func(offset int, sum float64) float64 {
		y := output.Float(offset)
		if size := math.Sqrt(sum*scale*scale + y*y); compare.IsFinite(size) {
			return size
		}
		return 0
	}), nil
}

// productDeviations gives a sum of K terms the errors of K roundings of its partial sums. Those of
// folding a normalization into the weights are a few more. Winograd's algorithm mixes neighbouring cells' errors.
func (s *stretch) productDeviations(st *step, output ops.AnyTensor, cells []ref.Cell) (ops.AnyTensor, error) {
	sizes, err := s.sumSizes(st, output)
	if err != nil {
		return nil, err
	}
	terms := 0
	for _, cell := range cells {
		terms = max(terms, cell.Terms)
	}
	unit := unitOf(output)
	share, floor := roundingUnits*(unit*math.Sqrt(float64(terms+8))+s.Tolerance.Narrow.Unit()), 0.0
	if s.Tolerance.Winograd || unit == 0x1p-24 && compare.ExpectsWinograd(st.asCase(s.own)) {
		floor = (winogradUnits*unit + share) * measure(sizes, sizes).want
	}
	return compare.Map(sizes, func(_ int, size float64) float64 { return max(share*size, floor) }), nil
}

// boundDeviations extends the bounds of some cells to all, as a·|y| + b. It returns nil if they are all 0.
func (s *stretch) boundDeviations(output ops.AnyTensor, cells []ref.Cell) ops.AnyTensor {
	likely := func(cell ref.Cell) float64 { // Independent errors grow with the root of their number.
		return cell.Bound/boundDeviations/math.Sqrt(max(float64(cell.Terms)/4, 1)) +
			roundingUnits*s.Tolerance.Narrow.Unit()*max(cell.Magnitude, math.Abs(cell.Float))
	}
	cells = slices.DeleteFunc(cells, func(cell ref.Cell) bool {
		return !compare.IsFinite(cell.Float) || !compare.IsFinite(likely(cell))
	})
	a, b := math.Inf(1), 0.0
	for _, cell := range cells {
		if cell.Float != 0 && likely(cell) > 0 {
			a = min(a, likely(cell)/math.Abs(cell.Float))
		}
	}
	if !compare.IsFinite(a) {
		a = 0
	}
	for _, cell := range cells {
		b = max(b, likely(cell)-a*math.Abs(cell.Float))
	}
	if a == 0 && b == 0 {
		return nil
	}
	return compare.Map(output, func(_ int, y float64) float64 {
		if !compare.IsFinite(y) {
			return 0
		}
		return a*math.Abs(y) + b
	})
}

// flips returns the share of a requantization's codes that lie near a tie, or that another rule rounds otherwise.
func (s *stretch) flips(c ops.Case, output ops.AnyTensor, cells []ref.Cell) float64 {
	if opfield.Get[float32](c.Op, "OutputScale") == 0 {
		return 0
	}
	count, share := output.Spec().Shape.Len(), 0.0
	for _, cell := range cells {
		share += min(cell.Bound, 1) / float64(len(cells))
	}
	other := ops.RoundFloat
	if opfield.Get[ops.Rounding](c.Op, "Rounding") == ops.RoundFloat {
		other = ops.RoundDouble
	}
	if t, err := fast.Run(opfield.With(c.Op, "Rounding", other), s.Fast, c.Inputs...); err == nil {
		d := measure(output, t)
		share += d.typical * d.typical
	}
	// Other inputs have other ties, of which a small tensor may show none.
	return share + 0.25/float64(count)
}

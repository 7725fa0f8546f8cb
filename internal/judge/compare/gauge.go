package compare

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// A rounding's relative error has a root mean square of 0.42 units. Rounding
	// errors that are independent add as squares, and are allowed this many units
	// for each root: seven deviations, which chance exceeds once in 10¹¹ cells.
	deviations = 3

	// winogradDepth is the least number of channels in a group from which
	// libraries choose Winograd's algorithm unasked.
	winogradDepth = 8
	// Winograd's transforms add so many roundings of a channel's largest sum,
	// and magnify the roundings of the sums between them so many times.
	winogradRoundings     = 300
	winogradMagnification = 12
)

// Gauge says how far rounding may move the cells of one case. It depends on the
// case and the tolerance alone.
type Gauge struct {
	dtype      ops.DType // in which the output is judged
	unit, tiny float64   // of that type
	narrowed   bool      // the case is float64, and the output float32
	narrow     Narrow

	// sums is set for the sums of a window or a matrix product, which are long enough
	// for real rounding to stay far below the worst case.
	sums bool
	// floor is the tolerance's, for such sums, and else 0.
	floor float64
	// stampDepth is the number of terms in a stamp of a transposed convolution.
	// Libraries store each stamp, and add it to the stored output.
	stampDepth int
	// interim is how many results an elementwise operator may store on its way.
	interim int
	// transforms is set if the case can be computed by Winograd's algorithm or its
	// kin, winograd if it also gets their wider worst case, and wholeWinograd if
	// their errors may come up to that.
	transforms, winograd, wholeWinograd bool

	bias   ops.AnyTensor // may be nil
	clamps bool          // the case has an activation

	backward     bool // the case is a gradient
	narrowSlopes bool // whose slopes may be computed in the narrow format
}

// NewGauge returns the gauge for an output of a valid case. Its type is the
// case's own, or float32 for a float64 case.
func NewGauge(c ops.Case, dtype ops.DType, tolerance Tolerance) *Gauge {
	g := &Gauge{dtype: dtype, unit: 0x1p-24, tiny: 0x1p-126, narrow: tolerance.Narrow}
	if dtype == ops.Float64 {
		// The reference rounds as coarsely as the kernel, so the unit counts twice.
		g.unit, g.tiny = 0x1p-52, 0x1p-1022
	}
	output := catalog.Output(c)
	g.narrowed = output.DType != dtype
	if catalog.Is(c, catalog.Backward) {
		g.gaugeGradient(catalog.Forward(c), tolerance)
		return g
	}
	geometry, windowed := catalog.Geometry(c)
	product, multiplies := c.Op.(*ops.MatMul)
	multiplies = multiplies && product.Dynamic == ops.DynamicNone
	if !windowed && !multiplies || !dtype.IsFloat() {
		g.interim = max(len(c.Inputs)-2, 0)
		return g
	}
	g.sums, g.floor = true, tolerance.Floor
	g.bias, _ = catalog.TensorOf(c, catalog.Bias)
	g.transforms = tolerance.Winograd || catalog.Is(c, catalog.Convolution) && geometry.Window != ops.HW{1, 1}
	g.winograd = tolerance.Winograd || dtype == ops.Float32 && ExpectsWinograd(c)
	// The transforms mix in the weights that lie over padding. If the window is larger
	// than the input, no cell tells how large those are.
	g.wholeWinograd = tolerance.Winograd || geometry.In[0] < geometry.Window[0] || geometry.In[1] < geometry.Window[1]
	g.clamps = slices.ContainsFunc(catalog.SettingsOf(c), func(s catalog.Setting) bool {
		return s.Name == "activation" && s.Value != ops.ActivationNone.String()
	})
	if catalog.Is(c, catalog.Transposed) {
		g.stampDepth = geometry.Channels / geometry.Groups
	}
	return g
}

// gaugeGradient treats that of a convolution or a matrix product as one more such product. Behind an
// activation whole terms may be in doubt, for which only the worst case allows. So it is in a narrow
// format, since libraries add into the stored gradient.
func (g *Gauge) gaugeGradient(forward ops.Case, tolerance Tolerance) {
	g.backward, g.interim = true, narrowRoundings
	g.narrowSlopes = g.narrow.exists() && catalog.Is(forward, catalog.Elementwise)
	if catalog.Is(forward, catalog.Convolution|catalog.Matrix) {
		own := NewGauge(forward, g.dtype, tolerance)
		g.sums = !own.clamps && !g.narrow.exists()
		g.transforms, g.winograd, g.wholeWinograd = own.transforms, own.winograd, own.wholeWinograd
	}
}

// multiplies reports whether Winograd's algorithm may have computed a cell, if the case suits it.
func (g *Gauge) multiplies(cell ref.Cell) bool { return cell.Products > 0 || g.backward }

// ExpectsWinograd reports whether a case has a shape for which libraries choose that algorithm
// unasked. Any float32 output of such a case gets its bound.
func ExpectsWinograd(c ops.Case) bool {
	if !catalog.Is(c, catalog.Convolution) {
		return false
	}
	g, _ := catalog.Geometry(c)
	return g.Channels/g.Groups >= winogradDepth && g.Window == ops.HW{3, 3} && g.Stride == ops.HW{1, 1}
}

// worstCase returns the error of a cell if every rounding in the judged type
// falls the same way. It is finite wherever the cell's terms are.
func (g *Gauge) worstCase(cell ref.Cell) float64 {
	bound, magnitude := cell.Bound, max(cell.Magnitude, math.Abs(cell.Float))
	switch {
	case !IsFinite(magnitude):
		return 0
	case !IsFinite(bound):
		// An order of summation that does not overflow is still bounded.
		return float64(cell.Terms+1)*g.unit*magnitude + g.tiny
	case g.narrowed:
		// The same roundings in float32, and those of the inputs.
		return max(bound*0x1p28, float64(cell.Products)*g.unit*magnitude) + 2*g.unit*magnitude + g.tiny
	case g.narrowSlopes:
		// What the bound has beyond a sum's is the error of the slopes.
		slopes := max(bound-float64(cell.Terms+1)*g.unit*magnitude-g.tiny, 0)
		return bound + slopes*g.narrow.unit()/g.unit
	}
	return bound + g.floor
}

// peak returns the largest partial sum of a cell in any order: the sum of its
// positive terms, or of its negative ones.
func peak(cell ref.Cell) float64 { return cell.Magnitude/2 + math.Abs(cell.Float)/2 }

// summing returns the error of adding up a cell's terms if the roundings are
// independent. Each is relative to a partial sum. Those climb to the peak and
// back, with a root mean square of peak/√3, unless a few large terms come first.
func (g *Gauge) summing(cell ref.Cell) float64 {
	partial := peak(cell)/math.Sqrt(3) + cell.Norm
	return deviations*g.unit*math.Sqrt(float64(cell.Terms))*partial + float64(cell.Terms)*g.tiny + g.floor
}

// errors returns the error that rounding may give many cells alike, and what
// chance may add to it. The rounding of the inputs is not included.
func (g *Gauge) errors(cell ref.Cell) (alike, chance float64) {
	alike = g.worstCase(cell)
	isSum := g.sums && cell.Terms > 0
	if isSum {
		alike = g.summing(cell)
	}
	if !g.narrow.exists() {
		return alike, 0
	}
	unit, y := g.narrow.unit(), math.Abs(cell.Float)
	alike += unit*y + 3*g.narrow.step
	switch {
	case isSum:
		// The bias, and the sum before it, are stored. Each term may be rounded.
		bias := g.biasOf(cell)
		return alike + unit*(math.Abs(bias)+math.Abs(cell.Float-bias)) + g.stamping(cell), deviations * unit * cell.Norm
	case cell.Terms > 0:
		return alike + float64(g.interim)*unit*cell.Magnitude, 0
	case cell.Bound > 0: // The value is computed, and not copied.
		return alike, 2 * unit * y
	}
	return alike, 0
}

// stamping returns the error of storing a cell's stamps and their partial sums.
// Where the input is smooth, neighbouring cells share it.
func (g *Gauge) stamping(cell ref.Cell) float64 {
	if g.stampDepth == 0 {
		return 0
	}
	stamps := float64(cell.Products / g.stampDepth)
	partial := math.Hypot(cell.Norm, cell.Float)
	return math.Sqrt(stamps) * (deviations*g.narrow.unit()*partial + g.narrow.step)
}

func (g *Gauge) biasOf(cell ref.Cell) float64 {
	if g.bias == nil || cell.Products == 0 || !IsFinite(g.bias.Float(cell.Channel)) {
		return 0
	}
	return g.bias.Float(cell.Channel)
}

// clearBias returns a cell's bias, or 0 if a rounding or the activation can swallow it.
func (g *Gauge) clearBias(cell ref.Cell) float64 {
	bias, rounding := g.biasOf(cell), g.unit*peak(cell)
	if g.narrow.exists() {
		rounding += g.narrow.unit()*math.Abs(cell.Float) + g.narrow.step + g.stamping(cell)
	}
	if clamped := g.clamps && (cell.Float == 0 || cell.Float == 6); clamped || !(math.Abs(bias) > 4*rounding) {
		return 0
	}
	return bias
}

// extremes is the largest figures among the cells of one output channel.
type extremes struct {
	magnitude float64
	sum       float64 // Norm + |Float|
	terms     int
}

func (e *extremes) include(cell ref.Cell) {
	if IsFinite(cell.Magnitude) && IsFinite(cell.Float) {
		e.merge(extremes{cell.Magnitude, cell.Norm + math.Abs(cell.Float), cell.Terms})
	}
}

func (e *extremes) merge(other extremes) {
	*e = extremes{max(e.magnitude, other.magnitude), max(e.sum, other.sum), max(e.terms, other.terms)}
}

// winogradErrors returns the worst-case and the real error of Winograd's
// algorithm. It spreads errors over a tile, so both follow from the whole channel.
func (g *Gauge) winogradErrors(channel extremes) (worstCase, likely float64) {
	if g.winograd {
		worstCase = winogradShare * channel.magnitude
	}
	likely = (winogradRoundings + winogradMagnification*math.Sqrt(float64(channel.terms))) * g.unit * channel.sum
	if g.wholeWinograd {
		likely = max(likely, winogradShare*channel.magnitude)
	}
	return worstCase, likely
}

// Ceiling returns an error that Judge all but never allows a cell, if no
// magnitude in its channel is above the given one.
func (g *Gauge) Ceiling(cell ref.Cell, largestMagnitude float64) float64 {
	if !g.dtype.IsFloat() {
		return cell.Bound
	}
	bound, narrow := g.worstCase(cell), g.narrow.bound(cell)
	if g.winograd && g.multiplies(cell) {
		bound = max(bound, winogradShare*largestMagnitude)
	}
	if g.sums && cell.Terms > 0 {
		alike, chance := g.errors(cell)
		narrow = min(narrow, alike+3*chance)
	}
	return bound + narrow
}

// Likely returns the error that independent roundings may give a cell. Judge
// allows at least that to any cell whose magnitudes are no smaller.
func (g *Gauge) Likely(cell ref.Cell) float64 {
	if !g.dtype.IsFloat() {
		return cell.Bound
	}
	worstCase := g.worstCase(cell) + g.narrow.bound(cell)
	if !IsFinite(cell.Float) {
		return worstCase
	}
	alike, chance := g.errors(cell)
	return min(worstCase, alike+chance)
}

// Admits reports whether the element of got at an offset is within the Ceiling of a cell.
func (g *Gauge) Admits(cell ref.Cell, largestMagnitude float64, got ops.AnyTensor, offset int) bool {
	bounded := cell
	bounded.Bound = g.Ceiling(cell, largestMagnitude)
	return Used(bounded, g.dtype, got, offset) <= 1 ||
		g.dtype.IsFloat() && g.overflows(cell, bounded.Bound, got.Float(offset))
}

// overflows reports whether got is what overflow may make of a cell, given its bound.
func (g *Gauge) overflows(cell ref.Cell, bound, got float64) bool {
	if !IsFinite(cell.Bound) && float64(cell.Terms)*g.unit < 1 {
		// The result is unspecified, or some orders of summation overflow. An
		// activation clamps what comes of that, and a gradient may leave the term out.
		return !IsFinite(got) || g.backward || g.clamps && (got == 0 || got == 6)
	}
	if !g.narrow.exists() {
		return false
	}
	if g.interim > 0 && cell.Terms > 0 && !IsFinite(got) {
		return peak(cell)+bound >= g.narrow.largest
	}
	// Hardware gives infinity, or saturates.
	return math.Abs(got) >= g.narrow.largest && got*cell.Float > 0 && math.Abs(cell.Float)+bound >= g.narrow.largest &&
		(math.IsInf(got, 0) || math.Abs(got) == g.narrow.largest)
}

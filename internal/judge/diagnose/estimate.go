package diagnose

import (
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// largeWork is the number of multiply-adds from which fast saves time.
	largeWork = 1e7
	// plainlyWrong is how many times its likely rounding an error must be, for the estimate's own not to matter.
	plainlyWrong = 16
	// unknownSize stands for a magnitude whose exponent a byte cannot hold.
	unknownSize = math.MinInt8
)

// estimate is a large convolution's output as fast computes it.
type estimate struct {
	*search
	claim  compare.Claim
	gauge  *compare.Gauge
	moved  bool // the variant's cells are not the case's
	values ops.AnyTensor
	// A float cell's magnitude is at least 2^size, and less than twice that.
	sizes    []int8
	whole    bool // all factors are whole numbers
	products int  // in a cell
	// Cell number i is in channel i / channelStride mod channels.
	channelStride, channels int
}

// estimate returns nil if v is no large convolution of got's shape.
func (s *search) estimate(v *variant) *estimate {
	claim := v.claim(s.dtype)
	if v.arithmetic != nil || !v.is(catalog.Convolution) || catalog.Work(v.Case) < largeWork ||
		!compare.SameKind(claim.Spec, s.got.Spec()) {
		return nil
	}
	options := s.Fast
	options.Algorithm = fast.Direct
	run := func(v *variant) (ops.AnyTensor, error) {
		rawmem.MakeRoom(claim.Spec.Shape)
		return fast.Run(v.Op, options, v.Inputs...)
	}
	e := &estimate{search: s, claim: claim, gauge: compare.NewGauge(v.Case, s.dtype, s.Tolerance), moved: !v.isCase()}
	if s.dtype.IsFloat() {
		e.whole = true
		tensors := compare.MapFloats(v.Case, func(x float64) float64 {
			e.whole = e.whole && x == math.Trunc(x)
			return math.Abs(x)
		})
		positive := v.with(tensors, "activation", "")
		if positive == nil {
			return nil
		}
		magnitudes, err := run(positive)
		if err != nil {
			return nil
		}
		e.sizes = sizesOf(magnitudes)
	}
	var err error
	if e.values, err = run(v); err != nil {
		return nil
	}
	shape, axis := e.values.Spec().Shape, strings.Index(v.axes(), "c")
	e.products = max(int(catalog.Work(v.Case))/shape.Len(), 1)
	e.channelStride, e.channels = shape.Strides()[axis], shape[axis]
	return e
}

func sizesOf(magnitudes ops.AnyTensor) []int8 {
	sizes := make([]int8, magnitudes.Spec().Shape.Len())
	for offset := range sizes {
		sizes[offset] = unknownSize
		if size := math.Ilogb(magnitudes.Float(offset)); unknownSize < size && size < math.MaxInt8 {
			sizes[offset] = int8(size)
		}
	}
	return sizes
}

// cell returns the cell at an offset of the variant's output, with magnitudes
// and a bound that are at most the reference's, and a cell with at least those.
// A nil estimate has no cells.
func (e *estimate) cell(offset int) (least, most ref.Cell, ok bool) {
	if e == nil {
		return least, most, false
	}
	if e.moved {
		source := e.claim.Source(e.claim.Spec.Shape.Index(offset))
		if source == nil {
			return least, most, false
		}
		offset = e.values.Spec().Shape.Offset(source...)
	}
	least = ref.Cell{Float: e.values.Float(offset), Channel: offset / e.channelStride % e.channels}
	if e.sizes == nil {
		least.Int = e.values.Int(offset)
		return least, least, true
	}
	if e.sizes[offset] == unknownSize {
		return least, most, false
	}
	unit := 0x1p-24
	if e.values.Spec().DType == ops.Float64 {
		unit = 0x1p-52
	}
	least.Products, least.Terms = e.products, e.products
	least.Magnitude = math.Ldexp(1, int(e.sizes[offset]))
	least.Norm = least.Magnitude / math.Sqrt(float64(e.products+1))
	if !e.whole || least.Magnitude*unit >= 1 {
		least.Bound = float64(e.products) * unit * least.Magnitude
	}
	most = least
	most.Magnitude, most.Norm, most.Bound = 2*least.Magnitude, 2*least.Norm, 4*least.Bound
	return least, most, true
}

// settled returns the cell at an offset if got is plainly right there, or plainly wrong.
func (e *estimate) settled(offset int) (ref.Cell, bool) {
	least, most, ok := e.cell(offset)
	miss := math.Abs(e.got.Float(offset) - least.Float)
	wrong := min(2*e.gauge.Ceiling(most, 4*most.Magnitude), plainlyWrong*e.gauge.Likely(most))
	return least, ok && (miss <= e.gauge.Likely(least)/2 || miss > wrong)
}

// largestMagnitude returns a number that no magnitude in a convolution's output is above.
func (v *variant) largestMagnitude() float64 {
	kernel, _ := catalog.TensorOf(v.Case, catalog.Weights)
	bias, _ := catalog.TensorOf(v.Case, catalog.Bias)
	if kernel == nil || !v.is(catalog.Windowed) {
		return 0
	}
	return v.sizes().Terms()*compare.Largest(v.Inputs[0])*compare.Largest(kernel) + compare.Largest(bias)
}

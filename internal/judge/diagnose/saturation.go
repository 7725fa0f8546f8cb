package diagnose

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// pairing is an order in which a kernel walks a cell's products, two at a time.
type pairing struct {
	name  string
	order string // of channel, row and column, the outermost first
	// run names the inner axes that are walked in one go. An odd product at
	// the end of a run stands alone.
	run string
}

var pairings = []pairing{
	{"neighbouring channels", "hwc", "c"},
	{"neighbours in row, column, channel order", "hwc", "hwc"},
	{"neighbours in channel, row, column order", "chw", "chw"},
	{"neighbours in column, channel order within a row", "hwc", "wc"},
	{"neighbouring columns", "chw", "w"},
}

func saturation(v *variant, add variants) {
	kernel, form := catalog.TensorOf(v.Case, catalog.Weights)
	if kernel.Spec().DType != ops.Int8 && v.Inputs[0].Spec().DType != ops.Int8 {
		return
	}
	sums := newPairSums(v, kernel, form.Axes)
	for _, p := range pairings {
		next := *v
		next.arithmetic = func(d *ref.Definition) compare.Evaluator { return sums.evaluator(d, p) }
		add(&next, fmt.Sprintf("sums of two uint8×int8 products (%s) are clipped to int16, as by x86's VPMADDUBSW", p.name),
			"widen to 16 bits before multiplying, use VNNI, or keep the weights within ±63 (reduce_range=True in ONNX Runtime)")
	}
}

// pairSums computes an 8-bit convolution as kernels built on VPMADDUBSW do. They
// multiply the raw codes, int8 inputs after adding 128, and correct for the zero
// points afterwards, so that a sum is off by just what its pairs lose to clipping.
type pairSums struct {
	*variant
	geometry       ops.Geometry
	kernel         ops.AnyTensor
	image, weights []int // strides of the logical axes
}

func newPairSums(v *variant, kernel ops.AnyTensor, kernelAxes string) *pairSums {
	g, _ := catalog.Geometry(v.Case)
	image := ops.Shape{g.Batch, g.Channels, g.In[0], g.In[1]}
	weights := ops.Shape{g.Filters, g.Channels / g.Groups, g.Window[0], g.Window[1]}
	return &pairSums{v, g, kernel, stridesIn(image, "nchw", v.axes()), stridesIn(weights, "oihw", kernelAxes)}
}

// product is one term of every cell.
type product struct {
	tap             int // row-major in the window
	channel, weight int // offsets from the group's first channel and from the filter
	ends            bool
}

func (s *pairSums) products(p pairing) []product {
	g := s.geometry
	lengths := map[rune]int{'c': g.Channels / g.Groups, 'h': g.Window[0], 'w': g.Window[1]}
	var shape ops.Shape
	for _, letter := range p.order {
		shape = append(shape, lengths[letter])
	}
	run, axes, flip := shape[len(shape)-len(p.run):].Len(), axesIn(p.order, "chw"), s.get("flip") == "true"
	all := make([]product, shape.Len())
	for i, index := range fill.Cells(shape) {
		c, row, col := index[axes[0]], index[axes[1]], index[axes[2]]
		tap := row*g.Window[1] + col
		if flip {
			row, col = g.Window[0]-1-row, g.Window[1]-1-col
		}
		ends := i%run%2 == 1 || i%run == run-1
		all[i] = product{tap, c * s.image[1], c*s.weights[1] + row*s.weights[2] + col*s.weights[3], ends}
	}
	return all
}

func (s *pairSums) evaluator(d *ref.Definition, p pairing) compare.Evaluator {
	g, x := s.geometry, s.Inputs[0]
	bias, _ := catalog.TensorOf(s.Case, catalog.Bias)
	products, axes, mode, logical := s.products(p), d.Axes(), s.padMode(), axesIn(s.axes(), "nchw")
	least, _ := x.Spec().DType.Range()
	if s.kernel.Spec().DType == ops.Uint8 {
		least = 0 // The kernel is the unsigned operand, so the input stays signed.
	}
	zx, taps, finish := int64(x.Spec().Quantization.ZeroPointOf(0)), make([]int, g.Window[0]*g.Window[1]), s.requantizer()
	rows, cols := window.Along(g, 0), window.Along(g, 1)
	return func(at ...int) (ref.Cell, error) {
		f := at[logical[1]]
		first := at[logical[0]]*s.image[0] + f/(g.Filters/g.Groups)*(g.Channels/g.Groups)*s.image[1]
		for tap := range taps {
			row, rowExists := axes[0].Source(mode, rows.Position(at[logical[2]], tap/cols.Taps))
			col, colExists := axes[1].Source(mode, cols.Position(at[logical[3]], tap%cols.Taps))
			taps[tap] = -1
			if rowExists && colExists {
				taps[tap] = first + row*s.image[2] + col*s.image[3]
			}
		}
		filter, zw := f*s.weights[0], int64(s.kernel.Spec().Quantization.ZeroPointOf(f))
		var sum, pair int64
		for _, term := range products {
			code, w := zx, s.kernel.Int(filter+term.weight)
			if start := taps[term.tap]; start >= 0 {
				code = x.Int(start + term.channel)
			}
			sum += (code - zx) * (w - zw)
			pair += (code - least) * w
			if term.ends {
				sum, pair = sum+min(max(pair, math.MinInt16), math.MaxInt16)-pair, 0
			}
		}
		if bias != nil {
			sum += bias.Int(f)
		}
		return finish(f, sum)
	}
}

// requantizer returns what the reference makes of a filter's sum. The sum is
// the bias of a 1×1 convolution whose one input is the zero point.
func (s *pairSums) requantizer() func(filter int, sum int64) (ref.Cell, error) {
	var op ops.Conv2D
	switch own := s.Op.(type) {
	case *ops.Conv2D:
		op = *own
	case *ops.DepthwiseConv2D:
		op = ops.Conv2D(*own)
	}
	filters, spec := s.geometry.Filters, s.Inputs[0].Spec()
	sums := &ops.Tensor[int32]{Shape: ops.Shape{filters}, Data: make([]int32, filters)}
	weights := s.kernel.Spec()
	weights.Shape = ops.Shape{filters, 1, 1, 1}
	op.Kernel, _ = ops.New(weights)
	op.Bias, op.Layout, op.KernelLayout, op.Groups, op.Padding = sums, ops.NCHW, ops.OIHW, 1, ops.Padding{}
	spec.Shape = ops.Shape{1, 1, 1, 1}
	x, _ := ops.New(spec) // The type comes from a valid input.
	x.SetInt(0, int64(spec.Quantization.ZeroPointOf(0)))
	d, err := ref.Define(&op, x)
	return func(filter int, sum int64) (ref.Cell, error) {
		if err != nil {
			return ref.Cell{}, err
		}
		sums.SetInt(filter, sum)
		return d.Cell(0, filter, 0, 0)
	}
}

package diagnose

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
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

const (
	saturationText = "sums of two uint8×int8 products (%s) are clipped to int16, as by x86's VPMADDUBSW"
	saturationFix  = "widen to 16 bits before multiplying, use VNNI, " +
		"or keep the weights within ±63 (reduce_range=True in ONNX Runtime)"
)

func saturation(v *variant, add variants) {
	if v.is(catalog.Matrix) {
		saturatedProduct(v, add)
		return
	}
	kernel, form := catalog.TensorOf(v.Case, catalog.Weights)
	if x := v.Inputs[0].Spec().DType; x.IsFloat() || kernel.Spec().DType != ops.Int8 && x != ops.Int8 {
		return
	}
	sums := newPairSums(v, kernel, form.Axes)
	for _, p := range pairings {
		next := *v
		next.arithmetic = func(d *ref.Definition) compare.Evaluator { return sums.evaluator(d, p) }
		add(&next, fmt.Sprintf(saturationText, p.name), saturationFix)
	}
}

// saturatedProduct tries a matrix product as the 1×1 convolution of an image whose pixels are a's rows.
func saturatedProduct(v *variant, add variants) {
	op, a := v.Op.(*ops.MatMul), v.Inputs[0].Spec()
	factors, _ := v.factors()
	b := factors.Spec()
	if !rawmem.Is8Bit(a.DType) || op.TransposeA || len(b.Shape) != 2 {
		return
	}
	conv := ops.Conv2D{
		Kernel: factors.Reshape(ops.Shape{1, 1, b.Shape[0], b.Shape[1]}, b.Quantization), KernelLayout: ops.HWIO,
		Bias: op.Bias, Layout: ops.NHWC, Activation: op.Activation, MultiplierPrecision: op.MultiplierPrecision,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint, Rounding: op.Rounding,
	}
	if op.TransposeB {
		conv.Kernel, conv.KernelLayout = factors.Reshape(ops.Shape{b.Shape[0], 1, 1, b.Shape[1]}, b.Quantization), ops.OHWI
	}
	depth, shape := a.Shape[len(a.Shape)-1], catalog.Output(v.Case).Shape
	image := v.withOp(&conv, v.Inputs[0].Reshape(ops.Shape{1, 1, a.Shape.Len() / depth, depth}, a.Quantization))
	if image == nil || a.DType != ops.Int8 && b.DType != ops.Int8 {
		return
	}
	next, columns := *v, shape[len(shape)-1]
	next.arithmetic = func(*ref.Definition) compare.Evaluator {
		d, _ := ref.Define(image.Op, image.Inputs...) // withOp has checked the case.
		cell := newPairSums(image, conv.Kernel, conv.KernelLayout.String()).evaluator(d, pairings[0])
		return func(at ...int) (ref.Cell, error) {
			offset := shape.Offset(at...)
			return cell(0, 0, offset/columns, offset%columns)
		}
	}
	add(&next, fmt.Sprintf(saturationText, "neighbours along the depth"), saturationFix)
}

// pairSums computes an 8-bit convolution as kernels built on VPMADDUBSW do. They
// multiply the raw codes, int8 inputs after adding 128, and correct for the zero
// points afterwards, so that a sum is off by just what its pairs lose to clipping.
type pairSums struct {
	*variant
	spatial.Sizes
	codes          ops.AnyTensor // the kernel
	image, weights []int         // strides of the logical axes
}

func newPairSums(v *variant, kernel ops.AnyTensor, kernelAxes string) *pairSums {
	g := v.sizes()
	image := stridesIn(append(ops.Shape{g.Batch, g.Channels}, g.In()...), v.spell("nchw"), v.axes())
	weights := stridesIn(append(ops.Shape{g.Filters, g.Channels / g.Groups}, g.Taps()...), v.spell("oihw"), kernelAxes)
	return &pairSums{v, g, kernel, image, weights}
}

// product is one term of every cell.
type product struct {
	tap             int // row-major in the window
	channel, weight int // offsets from the group's first channel and from the filter
	ends            bool
}

func (s *pairSums) products(p pairing) []product {
	taps, order, logical := s.Taps(), s.spell(p.order), s.spell("chw")
	shape := dims.Pick(append(ops.Shape{s.Channels / s.Groups}, taps...), axesIn(logical, order))
	run, axes, flip := shape[len(shape)-len(s.spell(p.run)):].Len(), axesIn(order, logical), s.get("flip") == "true"
	all := make([]product, shape.Len())
	for i, walked := range fill.Cells(shape) {
		index := dims.Pick(walked, axes)
		tap := taps.Offset(index[1:]...)
		if flip {
			copy(index[1:], taps.Index(taps.Len()-1-tap))
		}
		ends := i%run%2 == 1 || i%run == run-1
		all[i] = product{tap, index[0] * s.image[1], dot(index, s.weights[1:]), ends}
	}
	return all
}

func (s *pairSums) evaluator(d *ref.Definition, p pairing) compare.Evaluator {
	g, x, window := s.Sizes, s.Inputs[0], s.Taps()
	bias, _ := catalog.TensorOf(s.Case, catalog.Bias)
	products, axes, mode, logical := s.products(p), d.Axes(), s.padMode(), axesIn(s.axes(), s.spell("nchw"))
	least, _ := x.Spec().DType.Range()
	if s.codes.Spec().DType == ops.Uint8 {
		least = 0 // The kernel is the unsigned operand, so the input stays signed.
	}
	zx, taps, finish := int64(x.Spec().Quantization.ZeroPointOf(0)), make([]int, window.Len()), s.requantizer()
	return func(at ...int) (ref.Cell, error) {
		f := at[logical[1]]
		first := at[logical[0]]*s.image[0] + f/(g.Filters/g.Groups)*(g.Channels/g.Groups)*s.image[1]
		for tap, place := range fill.Cells(window) {
			taps[tap] = first
			for i, a := range g.Axes {
				cell, exists := axes[i].Source(mode, a.Position(at[logical[2+i]], place[i]))
				if !exists {
					taps[tap] = -1
					break
				}
				taps[tap] += cell * s.image[2+i]
			}
		}
		filter, zw := f*s.weights[0], int64(s.codes.Spec().Quantization.ZeroPointOf(f))
		var sum, pair int64
		for _, term := range products {
			code, w := zx, s.codes.Int(filter+term.weight)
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
	case *ops.Conv:
		op.OutputScale, op.OutputZeroPoint, op.Rounding = own.OutputScale, own.OutputZeroPoint, own.Rounding
		op.Activation, op.MultiplierPrecision = own.Activation, own.MultiplierPrecision
	}
	filters, spec := s.Filters, s.Inputs[0].Spec()
	sums := &ops.Tensor[int32]{Shape: ops.Shape{filters}, Data: make([]int32, filters)}
	weights := s.codes.Spec()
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

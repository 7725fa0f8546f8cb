package diagnose

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// mostWeights and mostFilters bound the layers whose weights are copied as float64.
	mostWeights = 1 << 24
	mostFilters = 1 << 16
)

// linear is a layer before its activation, in real numbers. At each place, filter f gives
//
//	weights[f] · row(group of f, place)
//
// A row lists the inputs under the window, channel by channel, and ends in a 1 for the bias.
type linear struct {
	groups, placeCount int
	depth              int       // channels in a group
	window             ops.Shape // empty for a dense layer
	weights            [][]float64
	read               func(group, place int, row []float64) // fills all but the 1
	offset             func(filter, place int) int           // in the output

	// kernel names the tensor of the weights, and stored says where it has one. Both may be absent.
	kernel string
	stored func(filter, term int) int
	// whole is set if a row's one input is all that the layer computes but for its scale and bias.
	whole bool
	// The real value of a step of the input's and of the output's codes. Both are 1 for floats and plain sums.
	inputStep, outputStep float64
	requantized           bool
	quantization          ops.Quantization // of the weights
}

func (l *linear) terms() int           { return l.depth * l.window.Len() }
func (l *linear) group(filter int) int { return filter / (len(l.weights) / l.groups) }

func (l *linear) row(group, place int) []float64 {
	row := make([]float64, l.terms()+1)
	l.read(group, place, row)
	row[l.terms()] = 1
	return row
}

// linear returns nil unless v is a convolution, a matrix product or a normalization.
func (v *variant) linear(options fast.Options) *linear {
	output, input := v.output(), v.Inputs[0].Spec()
	filters, axis := v.filters()
	if filters == 0 || filters > mostFilters || !input.DType.IsFloat() && input.DType.Size() > 1 {
		return nil
	}
	inner := output.Shape[axis+1:].Len()
	l := &linear{
		groups: 1, depth: 1, placeCount: output.Shape.Len() / filters, weights: make([][]float64, filters),
		offset:    func(f, place int) int { return (place/inner*filters+f)*inner + place%inner },
		inputStep: 1, outputStep: 1, requantized: output.DType.Size() == 1,
	}
	if l.requantized {
		l.inputStep, l.outputStep = float64(input.Quantization.ScaleOf(0)), float64(output.Quantization.ScaleOf(0))
	}
	_, normalizes := v.Op.(*ops.Normalize)
	plain := !normalizes && cmp.Or(v.get("dynamic"), "none") == "none" &&
		catalog.Work(v.Case)/float64(l.placeCount) <= mostWeights
	switch {
	case plain && v.is(catalog.Convolution):
		l.slide(v)
	case plain && l.multiply(v):
	case !output.DType.IsFloat() || !l.takeWhole(v, options):
		return nil
	}
	l.load(v)
	return l
}

// filters returns how many values a bias would have, or 0, and the last axis of the output that they span.
func (v *variant) filters() (count, axis int) {
	shape := v.output().Shape
	last := len(shape) - 1
	op, normalizes := v.Op.(*ops.Normalize)
	switch {
	case v.is(catalog.Convolution):
		axis = strings.Index(v.axes(), "c")
	case v.is(catalog.Matrix):
		if b, _ := v.factors(); len(b.Spec().Shape) < 2 {
			return 0, 0
		}
		axis = last
	case !normalizes || op.Kind == ops.NormLocalResponse:
		return 0, 0
	case op.Kind == ops.NormLayer:
		return shape[dims.Resolve(op.Axis, len(shape)):].Len(), last
	default:
		axis = channelAxisOf(*op, shape)
	}
	return shape[axis], axis
}

// reals returns a reader of the real values of v's input.
func (l *linear) reals(v *variant) func(offset int) float64 {
	x := v.Inputs[0]
	zero := float64(x.Spec().Quantization.ZeroPointOf(0))
	return func(offset int) float64 { return (x.Float(offset) - zero) * l.inputStep }
}

// slide describes a convolution of any kind.
func (l *linear) slide(v *variant) {
	g, form, transposed := v.sizes(), v.kernel(), v.is(catalog.Transposed)
	l.groups, l.depth, l.window, l.kernel = g.Groups, g.Channels/g.Groups, g.Taps(), form.Name
	strides, taps, each, flip := stridesOf(form), l.window.Len(), g.Filters/g.Groups, v.get("flip") == "true"
	tapOffsets := make([]int, taps)
	for tap, index := range fill.Cells(l.window) {
		tapOffsets[tap] = dot(index, strides[2:])
	}
	if flip {
		slices.Reverse(tapOffsets)
	}
	l.stored = func(f, term int) int {
		if transposed {
			return (f/each*l.depth+term/taps)*strides[0] + f%each*strides[1] + tapOffsets[term%taps]
		}
		return f*strides[0] + term/taps*strides[1] + tapOffsets[term%taps]
	}

	d, _ := ref.Define(v.Op, v.Inputs...) // The case is valid.
	axes, mode := d.Axes(), ops.PadConstant
	if !transposed {
		mode = v.padMode()
	}
	source := func(axis, o, tap int) (cell int, exists bool) {
		a := g.Axes[axis]
		if !transposed {
			return axes[axis].Source(mode, a.Position(o, tap))
		}
		at := o + a.Before - tap*a.Dilation
		return at / a.Stride, at >= 0 && at%a.Stride == 0 && at/a.Stride < a.In
	}
	image := stridesIn(append(ops.Shape{g.Batch, g.Channels}, g.In()...), v.spell("nchw"), v.axes())
	places, x := append(ops.Shape{g.Batch}, g.Out()...), l.reals(v)
	l.read = func(group, place int, row []float64) {
		at := places.Index(place)
		for tap, index := range fill.Cells(l.window) {
			start, inside := at[0]*image[0]+group*l.depth*image[1], true
			for axis, t := range index {
				cell, exists := source(axis, at[1+axis], t)
				start, inside = start+cell*image[2+axis], inside && exists
			}
			for c := 0; inside && c < l.depth; c++ {
				row[c*taps+tap] = x(start + c*image[1])
			}
		}
	}
}

// multiply describes a product with one matrix, and reports whether v is one.
func (l *linear) multiply(v *variant) bool {
	_, form := v.factors()
	if len(form.Shape) != 2 {
		return false
	}
	strides, x, rows := stridesOf(form), l.reals(v), 1
	l.depth, l.kernel = form.Shape[0], form.Name
	l.stored = func(f, term int) int { return term*strides[0] + f*strides[1] }
	if shape := v.Inputs[0].Spec().Shape; v.get("transpose_a") == "true" && len(shape) > 1 {
		rows = shape[len(shape)-1]
	}
	l.read = func(_, place int, row []float64) {
		for k := range l.depth {
			row[k] = x((place/rows*l.depth+k)*rows + place%rows)
		}
	}
	return true
}

// takeWhole describes any layer of floats by its own output, without scale, bias and activation.
func (l *linear) takeWhole(v *variant, options fast.Options) bool {
	bare := v.with(catalog.Tensors{"scale": nil, "bias": nil}, "activation", "")
	if bare == nil {
		return false
	}
	y, err := fast.Run(bare.Op, options, bare.Inputs...)
	if err != nil {
		return false
	}
	l.groups, l.whole = len(l.weights), true
	l.read = func(f, place int, row []float64) { row[0] = y.Float(l.offset(f, place)) }
	if catalog.TensorsOf(v.Case)["scale"] != nil {
		l.kernel, l.stored = "scale", func(f, _ int) int { return f }
	}
	return true
}

// codes returns the step and the zero point of a filter's weights.
func (l *linear) codes(filter int) (step, zero float64) {
	step = 1
	if l.requantized {
		step = float64(l.quantization.ScaleOf(filter))
	}
	return step, float64(l.quantization.ZeroPointOf(filter))
}

// load reads v's weights and bias.
func (l *linear) load(v *variant) {
	tensors := catalog.TensorsOf(v.Case)
	if kernel := tensors[l.kernel]; kernel != nil {
		l.quantization = kernel.Spec().Quantization
	}
	for f := range l.weights {
		l.weights[f] = l.filterOf(tensors[l.kernel], tensors["bias"], f)
	}
}

// filterOf returns one filter's real weights from tensors like the layer's own. Either may be nil.
func (l *linear) filterOf(kernel, bias ops.AnyTensor, f int) []float64 {
	terms := l.terms()
	w := make([]float64, terms+1)
	w[0] = 1
	step, zero := l.codes(f)
	for k := 0; kernel != nil && k < terms; k++ {
		w[k] = (kernel.Float(l.stored(f, k)) - zero) * step
	}
	if bias != nil {
		w[terms] = bias.Float(f) * step * l.inputStep
	}
	return w
}

// store returns v with other weights, as nearly as its types hold them, or nil.
func (l *linear) store(v *variant, weights [][]float64) *variant {
	tensors, terms := catalog.TensorsOf(v.Case), l.terms()
	var kernel ops.AnyTensor
	if l.stored != nil {
		kernel = tensors[l.kernel].Clone()
	}
	spec := ops.Spec{DType: v.Inputs[0].Spec().DType, Shape: ops.Shape{len(weights)}}
	if own := tensors["bias"]; own != nil {
		spec = own.Spec()
	} else if !spec.DType.IsFloat() {
		spec.DType = ops.Int32
	}
	bias, _ := ops.New(spec) // It has at most mostFilters elements.
	set := func(t ops.AnyTensor, offset int, value float64) {
		if dtype := t.Spec().DType; !dtype.IsFloat() {
			least, most := dtype.Range()
			value = min(max(math.Round(value), float64(least)), float64(most))
		}
		t.SetFloat(offset, value)
	}
	for f, w := range weights {
		step, zero := l.codes(f)
		if kernel != nil {
			for k := range terms {
				set(kernel, l.stored(f, k), w[k]/step+zero)
			}
		} else if w[0] != 1 {
			return nil
		}
		set(bias, f, w[terms]/(step*l.inputStep))
	}
	return v.with(catalog.Tensors{l.kernel: kernel, "bias": bias})
}

// stridesOf returns the step in memory of each logical axis. An axis of length 1 has none.
func stridesOf(form catalog.Form) []int {
	strides := make([]int, len(form.Shape))
	for axis, length := range form.Shape {
		unit := make([]int, len(form.Shape))
		unit[axis] = min(1, length-1)
		strides[axis] = form.Offset(unit...)
	}
	return strides
}

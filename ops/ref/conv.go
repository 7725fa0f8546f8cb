package ref

import (
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(anyConv) }

func anyConv(op *ops.Conv, inputs []ops.AnyTensor) *Definition {
	v := newConv(op.Name(), &ops.Conv2D{
		Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, KernelLayout: op.KernelLayout,
		PadMode: op.PadMode, Groups: op.Groups, Activation: op.Activation,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint,
		Rounding: op.Rounding, MultiplierPrecision: op.MultiplierPrecision,
	}, inputs[0])
	if op.Dynamic != ops.DynamicNone {
		v.quantizeImages(op.Dynamic)
	}
	return v.slide(op.Stride, op.Dilation, op.Padding, op.AutoPad).definition()
}

// kernel addresses weights by (filter, channel in the group, tap). Every layout
// keeps the spatial axes together, so the taps are evenly spaced.
type kernel struct {
	filters, taps int
	size          ops.Shape // of the spatial axes
	strides       [3]int
}

// kernelOf finds each axis by its letter in the layout's name, where s stands for a spatial one.
func kernelOf(op *ops.Conv2D) kernel {
	shape, letters := op.Kernel.Spec().Shape, op.KernelLayout.Under(op.Layout).String()
	letters = strings.Replace(letters, "hw", strings.Repeat("s", len(shape)-2), 1)
	strides := shape.Strides()
	o, i := strings.Index(letters, "o"), strings.Index(letters, "i")
	first, last := strings.Index(letters, "s"), strings.LastIndex(letters, "s")
	size := shape[first : last+1]
	return kernel{shape[o], size.Len(), size, [3]int{strides[o], strides[i], strides[last]}}
}

func (k *kernel) offset(f, c, tap int) int { return f*k.strides[0] + c*k.strides[1] + tap*k.strides[2] }

// conv is a convolution of any kind, applied to its input.
type conv struct {
	weighted
	image  image
	kernel kernel
	groups int
	window window
}

// newConv reads all of the settings but those of the window, which may have any number of axes.
func newConv(name string, op *ops.Conv2D, x ops.AnyTensor) *conv {
	v := &conv{image: imageOf(x, op.Layout), kernel: kernelOf(op), groups: max(op.Groups, 1)}
	v.weighted = weighted{Conv2D: op, multiplicands: v, name: name, x: x}
	return v
}

// slide sets the window.
func (v *conv) slide(stride, dilation []int, padding [][2]int, rule ops.AutoPad) *conv {
	v.window = newWindow(v.image.size, v.kernel.size, stride, dilation, padding).slide(rule)
	return v
}

func (v *conv) filter(at []int) int {
	_, f, _ := v.image.split(at)
	return f
}

func (v *conv) definition() *Definition {
	d := v.weighted.definition()
	d.axes = v.window
	d.terms = float64(v.kernel.taps) * float64(v.image.channels/v.groups)
	d.output.Shape = v.image.join(v.image.batch, v.kernel.filters, v.window.outputs())
	d.adjoint = v.adjoint
	return d
}

// products visits every input value and weight that meet in one output cell.
// Constant padding holds the value zero. The visitor returns their product.
func (v *conv) products(at []int, zero float64, t *Trace, visit func(x, w float64, padding bool) float64) {
	n, f, place := v.image.split(at)
	depth := v.image.channels / v.groups
	first := f / (v.kernel.filters / v.groups) * depth
	v.window.walk(place, v.PadMode, false, tap{}, func(k tap) {
		weightTap := v.facing(k.number)
		for c := range depth {
			x, weightAt := zero, v.kernel.offset(f, c, weightTap)
			if k.pixel != noPixel {
				x = v.x.Float(v.image.offset(n, first+c, k.pixel))
			}
			weight := v.Kernel.Float(weightAt)
			product := visit(x, weight, k.pixel == noPixel)
			if t != nil {
				term := v.window.term(place, k, func(p []int) []int { return v.image.join(n, first+c, p) })
				term.X, term.W, term.Weight = x, weight, v.Kernel.Spec().Shape.Index(weightAt)
				term.Value = product
				t.Terms = append(t.Terms, term)
			}
		}
	})
}

// facing returns the weight that a tap uses, and equally the tap that uses a weight.
func (v *conv) facing(tap int) int {
	if v.Flip { // Reversing every axis reverses the row-major order.
		return v.kernel.taps - 1 - tap
	}
	return tap
}

func (v *conv) outputImage() *image { return v.image.resized(v.kernel.filters, v.window.outputs()) }

package ref

import (
	"fmt"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(convTranspose)
	register(func(op *ops.ConvTranspose2D, inputs []ops.AnyTensor) *Definition {
		return convTranspose(&ops.ConvTranspose{
			Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, Groups: op.Groups,
			Stride: op.Stride[:], Dilation: op.Dilation[:], OutputPadding: op.OutputPadding[:],
			Padding: sidesOf(op.Padding), AutoPad: op.Padding.Auto,
		}, inputs)
	})
}

// convTranspose is a convolution in all but the products that meet in a cell.
func convTranspose(op *ops.ConvTranspose, inputs []ops.AnyTensor) *Definition {
	shape := op.Kernel.Spec().Shape
	v := &transposed{shape: shape, conv: newConv(op.Name(), &ops.Conv2D{
		Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, KernelLayout: ops.OIHW,
		Groups: op.Groups, Activation: op.Activation,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint,
		Rounding: op.Rounding, MultiplierPrecision: op.MultiplierPrecision,
	}, inputs[0])}
	v.kernel.filters, v.multiplicands, v.insideOnly = shape[1]*v.groups, v, sync.OnceValue(v.hugeAndFinite)
	if op.Dynamic != ops.DynamicNone {
		v.quantizeImages(op.Dynamic)
	}
	v.window = newWindow(v.image.size, shape[2:], op.Stride, op.Dilation, op.Padding)
	v.window.spread(op.AutoPad, op.OutputPadding)
	d := v.definition()
	d.terms = float64(v.window.each(Axis.mostLandings).Len() * v.image.channels / v.groups)
	d.adjoint = v.adjoint
	return d
}

// spread crops a transposed convolution by a rule, and counts its outputs.
func (w window) spread(rule ops.AutoPad, outputPadding []int) {
	for i := range w {
		a, extra := &w[i], entryOf(outputPadding, i)
		whole := (a.In-1)*a.Stride + a.extent() + extra
		if rule != ops.Explicit {
			a.share(whole-a.In*a.Stride, rule)
		}
		a.Out = whole - a.Before - a.After
		a.formula = func(a Axis) string {
			return fmt.Sprintf("(%d − 1)·%d + %d %s %s + %d",
				a.In, a.Stride, a.extent(), minus(a.Before), minus(a.After), extra)
		}
	}
}

// Target returns the output to which tap t of input i adds in a transposed
// convolution, and whether that output exists or is cropped.
func (a Axis) Target(i, t int) (o int, exists bool) {
	o = a.position(i, t)
	return o, 0 <= o && o < a.Out
}

// landing is a tap that falls on an output, and the input that it comes from.
// That may lie beyond the border.
type landing struct{ tap, input int }

// landings inverts Target, and appends to all in the order of the inputs. With
// insideOnly it leaves out those from beyond the border.
func (a *Axis) landings(all []landing, o int, insideOnly bool) []landing {
	first, end := 0, a.Window
	if insideOnly {
		first, end = a.tapsBelow(0, o-(a.In-1)*a.Stride), a.tapsBelow(0, o+1)
	}
	for t := end - 1; t >= first; t-- {
		if distance := o - a.position(0, t); distance%a.Stride == 0 {
			all = append(all, landing{t, distance / a.Stride})
		}
	}
	return all
}

// landings combines those of every axis, for the output at a place.
func (w window) landings(place []int, insideOnly bool) []tap {
	all := []tap{{}}
	for i, o := range place {
		along := w[i].landings(make([]landing, 0, 8), o, insideOnly)
		next := make([]tap, 0, len(all)*len(along))
		for _, outer := range all {
			for _, l := range along {
				next = append(next, outer.then(&w[i], l.tap, l.input))
			}
		}
		all = next
	}
	return all
}

// mostLandings bounds the inputs that add to one output. They lie a stride apart within one extent.
func (a Axis) mostLandings() int { return min(a.Window, a.In, (a.extent()-1)/a.Stride+1) }

// transposed is a transposed convolution applied to its input.
type transposed struct {
	*conv
	shape ops.Shape // of the kernel
	// insideOnly reports whether a cell may pass over the taps from beyond the border.
	insideOnly func() bool
}

// hugeWindow is the number of taps from which one look at all the weights is
// worth saving each cell a look at its own.
const hugeWindow = 1 << 10

// hugeAndFinite relies on this: beyond the border, only a weight that is not finite has an effect.
func (v *conv) hugeAndFinite() bool {
	return v.kernel.taps >= hugeWindow && allFinite(v.Kernel)
}

func allFinite(t ops.AnyTensor) bool {
	for offset := range t.Spec().Shape.Len() {
		if !finite(t.Float(offset)) {
			return false
		}
	}
	return true
}

// products gathers what the inputs of its group scatter onto one output.
func (v *transposed) products(at []int, zero float64, t *Trace, visit func(x, w float64, padding bool) float64) {
	n, f, place := v.image.split(at)
	depth, width := v.image.channels/v.groups, v.shape[1]
	first := f / width * depth
	for _, k := range v.window.landings(place, v.insideOnly()) {
		for c := first; c < first+depth; c++ {
			weightAt := (c*width+f%width)*v.kernel.taps + k.number
			w := v.Kernel.Float(weightAt)
			if k.pixel == noPixel {
				// Implementations that gather multiply a zero here, and those that scatter do not.
				if !finite(w) {
					visit(zero, w, true)
				}
				continue
			}
			x := v.x.Float(v.image.offset(n, c, k.pixel))
			product := visit(x, w, false)
			if t != nil {
				from, weight := v.image.size.Index(k.pixel), v.shape.Index(weightAt)
				term := Term{At: v.image.join(n, c, from), Source: v.image.join(n, c, from), Weight: weight}
				term.X, term.W, term.Value = x, w, product
				term.setTap(weight[2:])
				t.Terms = append(t.Terms, term)
			}
		}
	}
}

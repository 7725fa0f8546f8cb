package ref

import (
	"fmt"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.ConvTranspose2D, inputs []ops.AnyTensor) *Definition {
		m, shape := imageOf(inputs[0], op.Layout), op.Kernel.Spec().Shape
		w := newWindow(m.size, shape[2:], op.Stride, op.Dilation, op.Padding)
		w.spread(op.Padding.Auto, op.OutputPadding[:])
		v := &transposed{op, inputs[0], m, shape, w, w.taps().Len(), nil}
		v.insideOnly = sync.OnceValue(v.hugeAndFinite)
		groups := max(op.Groups, 1)
		output := ops.Spec{DType: v.x.Spec().DType, Shape: m.join(m.batch, shape[1]*groups, w.outputs())}
		terms := w.each(Axis.mostLandings).Len() * m.channels / groups
		return &Definition{output: output, axes: w, terms: float64(terms), cell: v.cell}
	})
}

// spread crops a transposed convolution by a rule, and counts its outputs.
func (w window) spread(rule ops.AutoPad, outputPadding []int) {
	for i, extra := range outputPadding {
		a := &w[i]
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
	*ops.ConvTranspose2D
	x      ops.AnyTensor
	image  image
	kernel ops.Shape
	window window
	taps   int // of one window
	// insideOnly reports whether a cell may pass over the taps from beyond the border.
	insideOnly func() bool
}

// hugeWindow is the number of taps from which one look at all the weights is
// worth saving each cell a look at its own.
const hugeWindow = 1 << 10

// hugeAndFinite relies on this: beyond the border, only a weight that is not finite has an effect.
func (v *transposed) hugeAndFinite() bool {
	if v.taps < hugeWindow {
		return false
	}
	for offset := range v.kernel.Len() {
		if !finite(v.Kernel.Float(offset)) {
			return false
		}
	}
	return true
}

// cell gathers what the inputs of its group scatter onto one output.
func (v *transposed) cell(at []int, t *Trace) (Cell, error) {
	n, f, place := v.image.split(at)
	depth, width := v.image.channels/max(v.Groups, 1), v.kernel[1]
	first := f / width * depth
	var s sum
	for _, k := range v.window.landings(place, v.insideOnly()) {
		for c := first; c < first+depth; c++ {
			weightAt := (c*width+f%width)*v.taps + k.number
			w := v.Kernel.Float(weightAt)
			if k.pixel == noPixel {
				// Implementations that gather multiply a zero here, and those that scatter do not.
				s.unspecified = s.unspecified || !finite(w)
				continue
			}
			x := v.x.Float(v.image.offset(n, c, k.pixel))
			s.add(x, w)
			if t != nil {
				from, weight := v.image.size.Index(k.pixel), v.kernel.Index(weightAt)
				t.Terms = append(t.Terms, Term{
					At: v.image.join(n, c, from), Source: v.image.join(n, c, from),
					Tap: ops.HW(weight[2:]), Weight: weight, X: x, W: w, Value: x * w,
				})
			}
		}
	}
	return s.filterCell(v.Bias, f, v.x.Spec().DType, t), nil
}

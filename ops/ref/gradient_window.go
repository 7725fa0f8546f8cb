package ref

import (
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// copies inverts Source: it yields the positions that hold input i, in order.
func (a *Axis) copies(mode ops.PadMode, i int) iter.Seq[int] {
	start := max(-a.Before, 0)
	n, j := a.In-max(-a.After, 0)-start, i-start
	first, end := -max(a.Before, 0), n+max(a.After, 0)
	period, places := 1, []int{0} // Within each period, these places hold the cell.
	switch {
	case j < 0 || j >= n: // It is cropped.
		places = nil
	case mode == ops.PadConstant:
		first, end = j, j+1
	case mode == ops.PadEdge || n == 1:
		if j > 0 {
			first = j
		}
		if j < n-1 {
			end = j + 1
		}
	case mode == ops.PadWrap:
		period, places = n, []int{j}
	case mode == ops.PadSymmetric:
		period, places = 2*n, []int{j, 2*n - 1 - j}
	default:
		period, places = 2*n-2, slices.Compact([]int{j, mod(-j, 2*n-2)})
	}
	return func(yield func(int) bool) {
		for base := first - mod(first, period); base < end && places != nil; base += period {
			for _, place := range places {
				if p := base + place; first <= p && p < end && !yield(start+p) {
					return
				}
			}
		}
	}
}

// turned exchanges the inputs and the outputs, so that a window that slides spreads, and one that spreads slides.
func (w window) turned() window {
	w = slices.Clone(w)
	for i := range w {
		w[i].In, w[i].Out = w[i].Out, w[i].In
	}
	return w
}

// readers visits the taps that read the input at a place, or a copy of it in the padding, each with
// the pixel of its output. Unless insideOnly is set, that may lie beyond the border.
func (w window) readers(place []int, mode ops.PadMode, insideOnly bool, visit func(tap)) {
	turned, along := w.turned(), make([][]landing, len(w))
	for axis, i := range place {
		for position := range w[axis].copies(mode, i) {
			along[axis] = turned[axis].landings(along[axis], position, insideOnly)
		}
	}
	var from func(axis int, outer tap)
	from = func(axis int, outer tap) {
		if axis == len(w) {
			visit(outer)
			return
		}
		for _, l := range along[axis] {
			from(axis+1, outer.then(&turned[axis], l.tap, l.input))
		}
	}
	from(0, tap{})
}

// under visits the pixel of every output, with the input pixel that one of its taps reads.
func (w window) under(tapNumber int, mode ops.PadMode, visit func(output, input int)) {
	taps, outputs, place := w.taps().Index(tapNumber), w.outputs(), make([]int, len(w))
	for output := range outputs.Len() {
		var k tap
		for axis := range w {
			a := &w[axis]
			i, _ := source(mode, a.position(place[axis], taps[axis]), a.In)
			k = k.then(a, 0, i)
		}
		visit(output, k.pixel)
		advance(place, outputs)
	}
}

// times is a use whose slope is an element of a tensor, or 0 if that is nowhere.
func times(output int, factors ops.AnyTensor, factor, tap int) use {
	u := use{output: output, factor: factor, tap: tap}
	if factor != nowhere {
		u.slope = factors.Float(factor)
	}
	return u
}

// adjoint gives, for y[n,f,o] = bias[f] + Σ x[n,c,position(o,t)]·w[f,c,t],
//
//	∂x[n,c,i] = Σ upstream[n,f,o]·w[f,c,t]                 over the f, o and t whose position holds i
//	∂w[f,c,t] = Σ upstream[n,f,o]·x[n,c,position(o,t)]     over n and o
//	∂bias[f]  = Σ upstream[n,f,o]                          over n and o
func (v *conv) adjoint(name string) adjoint {
	y, k := v.outputImage(), &v.kernel
	depth, width := v.image.channels/v.groups, k.filters/v.groups
	switch name {
	case "input":
		insideOnly := sync.OnceValue(v.hugeAndFinite)
		return adjoint{v.x.Spec().Shape, v.Kernel, k.size, func(at []int, visit func(use)) {
			n, c, place := v.image.split(at)
			v.window.readers(place, v.PadMode, insideOnly(), func(r tap) {
				for f := c / depth * width; f < (c/depth+1)*width; f++ {
					visit(times(y.find(n, f, r.pixel), v.Kernel, k.offset(f, c%depth, v.facing(r.number)), r.number))
				}
			})
		}}
	case "kernel":
		shape := v.Kernel.Spec().Shape
		return adjoint{shape, v.x, k.size, func(at []int, visit func(use)) {
			offset := shape.Offset(at...)
			f, c, t := offset/k.strides[0]%k.filters, offset/k.strides[1]%depth, v.facing(offset/k.strides[2]%k.taps)
			for n := range y.batch {
				v.window.under(t, v.PadMode, func(output, input int) {
					visit(times(y.offset(n, f, output), v.x, v.image.find(n, f/width*depth+c, input), t))
				})
			}
		}}
	}
	shape := y.join(y.batch, y.channels, y.size)
	if y.layout == ops.NHWC {
		return biasAdjoint(v.Bias, shape, len(shape)-1)
	}
	return biasAdjoint(v.Bias, shape, 1)
}

// adjoint slides the window over upstream:
//
//	∂x[n,c,i] = Σ upstream[n,f,position(i,t)]·w[c,f,t]     over f and t
//	∂w[c,f,t] = Σ upstream[n,f,position(i,t)]·x[n,c,i]     over n and i
func (v *transposed) adjoint(name string) adjoint {
	y, turned, taps := v.outputImage(), v.window.turned(), v.kernel.taps
	depth, width := v.image.channels/v.groups, v.shape[1]
	switch name {
	case "input":
		return adjoint{v.x.Spec().Shape, v.Kernel, v.shape[2:], func(at []int, visit func(use)) {
			n, c, place := v.image.split(at)
			turned.walk(place, ops.PadConstant, v.insideOnly(), tap{}, func(k tap) {
				for f := range width {
					visit(times(y.find(n, c/depth*width+f, k.pixel), v.Kernel, (c*width+f)*taps+k.number, k.number))
				}
			})
		}}
	case "kernel":
		return adjoint{v.shape, v.x, v.shape[2:], func(at []int, visit func(use)) {
			c, f, t := at[0], at[0]/depth*width+at[1], v.shape[2:].Offset(at[2:]...)
			for n := range y.batch {
				turned.under(t, ops.PadConstant, func(input, output int) {
					visit(times(y.find(n, f, output), v.x, v.image.offset(n, c, input), t))
				})
			}
		}}
	}
	return v.conv.adjoint(name)
}

// adjoint visits the windows over a cell. share says what part of a window's upstream goes to it, if any.
func (v *pool) adjoint(share func(output, input int) (use, bool)) adjoint {
	y, shape := v.image.resized(v.image.channels, v.window.outputs()), v.x.Spec().Shape
	return adjoint{shape: shape, taps: v.window.taps(), uses: func(at []int, visit func(use)) {
		n, c, place := v.image.split(at)
		v.window.readers(place, ops.PadConstant, true, func(k tap) {
			output := y.offset(n, c, k.pixel)
			if u, ok := share(output, shape.Offset(at...)); ok {
				u.output, u.factor, u.tap = output, nowhere, k.number
				visit(u)
			}
		})
	}}
}

// averageAdjoint gives each cell of a window 1/divisor.
func (v *pool) averageAdjoint(includePad bool) adjoint {
	shape, f := v.outputShape(), formatOf(v.x.Spec().DType)
	return v.adjoint(func(output, _ int) (use, bool) {
		slope := 1 / float64(v.divisor(shape.Index(output), includePad, nil))
		if slope == 1 {
			return use{slope: 1}, true
		}
		return use{slope: slope, slack: f.references * f.unit * slope}, true
	})
}

// maxAdjoint gives all to the first of a window's largest cells or, as PyTorch does, to its last NaN.
func (v *pool) maxAdjoint() adjoint {
	shape := v.outputShape()
	winner := remembered(shape.Len(), func(output int) int {
		best := nowhere
		v.elements(shape.Index(output), 0, nil, func(offset int) {
			if x := v.x.Float(offset); best == nowhere || x > v.x.Float(best) || math.IsNaN(x) {
				best = offset
			}
		})
		return best
	})
	return v.adjoint(func(output, input int) (use, bool) { return use{slope: 1}, winner(output) == input })
}

// padAdjoint adds every copy of a cell into it.
func padAdjoint(op *ops.Pad, axes []Axis, input, output ops.Shape) adjoint {
	packed := op.Layout == ops.NC4HW4
	return adjoint{shape: input, uses: func(at []int, visit func(use)) {
		if packed {
			at = unpack(at)
		}
		index := make([]int, len(axes))
		var from func(axis int)
		from = func(axis int) {
			if axis < len(axes) {
				for position := range axes[axis].copies(op.Mode, at[axis]) {
					index[axis] = position + axes[axis].Before
					from(axis + 1)
				}
				return
			}
			stored := index
			if packed {
				stored = pack(index)
			}
			visit(use{output: output.Offset(stored...), slope: 1, factor: nowhere})
		}
		from(0)
	}}
}

package ref

import (
	"fmt"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.ConvTranspose2D, inputs []ops.AnyTensor) *Definition {
		m, shape := imageOf(inputs[0], op.Layout), op.Kernel.Spec().Shape
		axes := spread(m.size, ops.HW(shape[2:]), op)
		v := &transposed{op, inputs[0], m, shape, axes[0], axes[1], nil}
		v.insideOnly = sync.OnceValue(v.hugeAndFinite)
		output := ops.Spec{DType: v.x.Spec().DType, Shape: m.join(m.batch, shape[1]*max(op.Groups, 1), v.rows.Out, v.cols.Out)}
		terms := v.rows.mostLandings() * v.cols.mostLandings() * m.channels / max(op.Groups, 1)
		return &Definition{output: output, axes: axes, terms: float64(terms), cell: v.cell}
	})
}

// spread returns the rows and columns of a transposed convolution.
func spread(in, window ops.HW, op *ops.ConvTranspose2D) []Axis {
	axes := newAxes(in, window, op.Stride, op.Dilation, op.Padding)
	for i, extra := range op.OutputPadding {
		a := &axes[i]
		whole := (a.In-1)*a.Stride + a.extent() + extra
		if op.Padding.Auto != ops.Explicit {
			a.share(whole-a.In*a.Stride, op.Padding.Auto)
		}
		a.Out = whole - a.Before - a.After
		a.formula = func(a Axis) string {
			cut := func(pad int) string {
				if pad == 0 {
					return "− 0"
				}
				return signed(-pad)
			}
			return fmt.Sprintf("(%d − 1)·%d + %d %s %s + %d", a.In, a.Stride, a.extent(), cut(a.Before), cut(a.After), extra)
		}
	}
	return axes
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

// landings inverts Target, in the order of the inputs. With insideOnly it leaves
// out those from beyond the border.
func (a Axis) landings(o int, insideOnly bool) (all []landing) {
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

// mostLandings bounds the inputs that add to one output. They lie a stride apart within one extent.
func (a Axis) mostLandings() int { return min(a.Window, a.In, (a.extent()-1)/a.Stride+1) }

// transposed is a transposed convolution applied to its input.
type transposed struct {
	*ops.ConvTranspose2D
	x          ops.AnyTensor
	image      image
	kernel     ops.Shape
	rows, cols Axis
	// insideOnly reports whether a cell may pass over the taps from beyond the border.
	insideOnly func() bool
}

// hugeWindow is the number of taps from which one look at all the weights is
// worth saving each cell a look at its own.
const hugeWindow = 1 << 10

// hugeAndFinite relies on this: beyond the border, only a weight that is not finite has an effect.
func (v *transposed) hugeAndFinite() bool {
	if area(v.rows, v.cols) < hugeWindow {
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
	n, f, i, j := v.image.split(at)
	depth, width := v.image.channels/max(v.Groups, 1), v.kernel[1]
	first, cols := f/width*depth, v.cols.landings(j, v.insideOnly())
	var s sum
	for _, row := range v.rows.landings(i, v.insideOnly()) {
		for _, col := range cols {
			for c := first; c < first+depth; c++ {
				weightAt := v.kernel.Offset(c, f%width, row.tap, col.tap)
				w := v.Kernel.Float(weightAt)
				if !v.rows.inside(row.input) || !v.cols.inside(col.input) {
					// Implementations that gather multiply a zero here, and those that scatter do not.
					s.unspecified = s.unspecified || !finite(w)
					continue
				}
				x := v.x.Float(v.image.offset(n, c, row.input, col.input))
				s.add(x, w)
				if t != nil {
					t.Terms = append(t.Terms, Term{
						At: v.image.join(n, c, row.input, col.input), Source: v.image.join(n, c, row.input, col.input),
						Tap: ops.HW{row.tap, col.tap}, Weight: v.kernel.Index(weightAt), X: x, W: w, Value: x * w,
					})
				}
			}
		}
	}
	s.addBias(v.Bias, f, t)
	cell := s.cell(formatOf(v.x.Spec().DType))
	cell.Products, cell.Channel = s.products, f
	return cell, nil
}

package ref

import (
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.Conv2D, inputs []ops.AnyTensor) *Definition {
		return newConv(op, inputs[0], max(op.Groups, 1), kernelOf(op)).definition()
	})
}

// kernel addresses weights by (filter, channel in the group, row, column).
type kernel struct {
	filters int
	window  ops.HW
	strides [4]int
}

// kernelOf finds each axis by its letter in the layout's name.
func kernelOf(op *ops.Conv2D) kernel {
	shape, letters := op.Kernel.Spec().Shape, op.KernelLayout.Under(op.Layout).String()
	strides := shape.Strides()
	o, i := strings.Index(letters, "o"), strings.Index(letters, "i")
	h, w := strings.Index(letters, "h"), strings.Index(letters, "w")
	return kernel{shape[o], ops.HW{shape[h], shape[w]}, [4]int{strides[o], strides[i], strides[h], strides[w]}}
}

func (k *kernel) offset(f, c, p, q int) int {
	return f*k.strides[0] + c*k.strides[1] + p*k.strides[2] + q*k.strides[3]
}

// conv is a convolution of any kind, applied to its input.
type conv struct {
	*ops.Conv2D
	name       string
	x          ops.AnyTensor
	image      image
	kernel     kernel
	groups     int
	rows, cols Axis
}

func newConv(op *ops.Conv2D, x ops.AnyTensor, groups int, k kernel) *conv {
	m := imageOf(x, op.Layout)
	axes := slide(m.size, k.window, op.Stride, op.Dilation, op.Padding)
	return &conv{op, op.Name(), x, m, k, groups, axes[0], axes[1]}
}

func (v *conv) definition() *Definition {
	d := &Definition{axes: []Axis{v.rows, v.cols}, cell: v.floatCell}
	d.terms = area(v.rows, v.cols) * float64(v.image.channels/v.groups)
	d.output.DType = v.x.Spec().DType
	if !d.output.DType.IsFloat() {
		d.output, d.cell = v.quantizedOutput(), v.quantizedCell
	}
	d.output.Shape = v.image.join(v.image.batch, v.kernel.filters, v.rows.Out, v.cols.Out)
	return d
}

// products visits every input value and weight that meet in one output cell.
// Constant padding holds the value zero. The visitor returns their product.
func (v *conv) products(at []int, zero float64, t *Trace, visit func(x, w float64, padding bool) float64) {
	n, f, i, j := v.image.split(at)
	depth := v.image.channels / v.groups
	first := f / (v.kernel.filters / v.groups) * depth
	for p := range v.rows.Window {
		for q := range v.cols.Window {
			row, col := v.rows.position(i, p), v.cols.position(j, q)
			h, rowExists := source(v.PadMode, row, v.rows.In)
			w, colExists := source(v.PadMode, col, v.cols.In)
			exists := rowExists && colExists
			weightRow, weightCol := p, q
			if v.Flip {
				weightRow, weightCol = v.rows.Window-1-p, v.cols.Window-1-q
			}
			for c := range depth {
				x, weightAt := zero, v.kernel.offset(f, c, weightRow, weightCol)
				if exists {
					x = v.x.Float(v.image.offset(n, first+c, h, w))
				}
				weight := v.Kernel.Float(weightAt)
				product := visit(x, weight, !exists)
				if t != nil {
					term := Term{At: v.image.join(n, first+c, row, col), Tap: ops.HW{p, q}, X: x, W: weight}
					term.Weight, term.Value = v.Kernel.Spec().Shape.Index(weightAt), product
					if exists {
						term.Source = v.image.join(n, first+c, h, w)
					}
					t.Terms = append(t.Terms, term)
				}
			}
		}
	}
}

func (v *conv) floatCell(at []int, t *Trace) (Cell, error) {
	var s sum
	v.products(at, 0, t, func(x, w float64, padding bool) float64 {
		if padding && !finite(w) {
			// Some implementations multiply the padding, and some skip it.
			s.unspecified, w = true, 0
		}
		s.add(x, w)
		return x * w
	})
	_, f, _, _ := v.image.split(at)
	s.addBias(v.Bias, f, t)
	cell := s.cell(formatOf(v.x.Spec().DType))
	cell.Products, cell.Channel = s.products, f
	switch y := cell.Float; v.Activation {
	case ops.ActivationReLU:
		cell.Float = max(y, 0)
		t.step("relu", cell.Float, "max(%v, 0)", y)
	case ops.ActivationReLU6:
		cell.Float = min(max(y, 0), 6)
		t.step("relu6", cell.Float, "min(max(%v, 0), 6)", y)
	}
	return cell, nil
}

// addBias ends the products of filter f.
func (s *sum) addBias(bias ops.AnyTensor, f int, t *Trace) {
	products := s.value
	t.gather(CombineSum, "sum", products, "Σ x·w over %d terms", s.products)
	if bias != nil {
		s.addend(bias.Float(f))
		t.step("bias", s.value, "%v + %v", products, bias.Float(f))
	}
}

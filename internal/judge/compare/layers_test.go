package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/ops"
)

// style gives the value at a share of the way through a tensor's or a filter's memory.
type style struct {
	name  string
	value func(r *rand.Rand, share float64) float64
}

var (
	normal   = style{"normal", func(r *rand.Rand, _ float64) float64 { return r.NormFloat64() }}
	relu     = style{"relu", func(r *rand.Rand, _ float64) float64 { return max(r.NormFloat64(), 0) }}
	positive = style{"positive", func(r *rand.Rand, _ float64) float64 { return r.Float64() }}

	// Besides the usual data, these have whatever makes rounding errors add up.
	styles = []style{
		normal, normal, relu, positive, positive,
		{"constant", func(*rand.Rand, float64) float64 { return 0.1 }},
		{"binary", func(r *rand.Rand, _ float64) float64 { return float64(r.IntN(2)) }},
		{"pixels", func(r *rand.Rand, _ float64) float64 { return float64(r.IntN(256)) / 255 }},
		{"offset", func(r *rand.Rand, _ float64) float64 { return 1 + r.NormFloat64()/1000 }},
		{"heavy", func(r *rand.Rand, _ float64) float64 { return math.Exp(3*r.NormFloat64()) / 100 }},
		{"edge", func(r *rand.Rand, share float64) float64 { return math.Copysign(r.Float64(), 0.5-share) }},
		{"steps", func(_ *rand.Rand, share float64) float64 { return math.Floor(4*share)/10 - 0.13 }},
		{"ramp", func(_ *rand.Rand, share float64) float64 { return share }},
	}
)

func tensor(r *rand.Rand, s style, scale float64, shape ...int) *ops.Tensor[float32] {
	t := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, ops.Shape(shape).Len())}
	period := len(t.Data)
	if len(shape) == 4 {
		period /= shape[0]
	}
	for i := range t.Data {
		t.Data[i] = float32(scale * s.value(r, float64(i%period)/float64(period)))
	}
	return t
}

// layer is a square convolution of one image, at stride 1.
type layer struct {
	depth, filters, window, size, pad int
	x, w, bias                        *ops.Tensor[float32]
	relu                              bool
	data                              string
}

// newLayer scales the weights as training does, so that outputs are about 1.
func newLayer(r *rand.Rand, l layer, x, w style, biasScale float64) *layer {
	l.x = tensor(r, x, 1, 1, l.depth, l.size, l.size)
	l.w = tensor(r, w, 1/math.Sqrt(float64(l.terms())), l.filters, l.depth, l.window, l.window)
	l.bias = tensor(r, normal, biasScale, l.filters)
	l.data = fmt.Sprintf("%s inputs, %s weights, a bias of %g", x.name, w.name, biasScale)
	return &l
}

func oneOf[T any](r *rand.Rand, all ...T) T { return all[r.IntN(len(all))] }

// randomLayer has up to 9,216 terms in a cell, and the more cells the fewer those are.
func randomLayer(r *rand.Rand, window int) *layer {
	l := layer{window: window, filters: 1 + r.IntN(4), pad: r.IntN(window/2 + 1), relu: r.IntN(4) == 0}
	l.depth = int(math.Pow(9217/float64(window*window), r.Float64()))
	most := int(math.Sqrt(1e5 / float64(l.terms()*l.filters)))
	l.size = window - 2*l.pad + r.IntN(min(most, 24)+1)
	return newLayer(r, l, oneOf(r, styles...), oneOf(r, styles...), oneOf(r, 0, 0.01, 1, 100))
}

func (l *layer) terms() int { return l.depth * l.window * l.window }
func (l *layer) out() int   { return l.size + 2*l.pad - l.window + 1 }

func (l *layer) String() string {
	return fmt.Sprintf("input %v, kernel %v, padding %d, relu %v, %s", l.x.Shape, l.w.Shape, l.pad, l.relu, l.data)
}

func (l *layer) asCase() ops.Case {
	op := &ops.Conv2D{Kernel: l.w, Bias: l.bias}
	op.Padding = ops.Padding{Top: l.pad, Bottom: l.pad, Left: l.pad, Right: l.pad}
	if l.relu {
		op.Activation = ops.ActivationReLU
	}
	return ops.Case{Op: op, Inputs: []ops.AnyTensor{l.x}}
}

// at returns the input under a position of the padded plane.
func (l *layer) at(c, row, col int) float32 {
	row, col = row-l.pad, col-l.pad
	if min(row, col) < 0 || max(row, col) >= l.size {
		return 0
	}
	return l.x.Data[(c*l.size+row)*l.size+col]
}

// output applies the activation to each cell.
func (l *layer) output(cell func(f, row, col int) float32) *ops.Tensor[float32] {
	out := l.out()
	y := &ops.Tensor[float32]{Shape: ops.Shape{1, l.filters, out, out}}
	for i := range y.Shape.Len() {
		y.Data = append(y.Data, cell(i/out/out, i/out%out, i%out))
		if l.relu {
			y.Data[i] = max(y.Data[i], 0)
		}
	}
	return y
}

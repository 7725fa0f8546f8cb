package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// recipe is a random graph, as the choices that make it. Any list of layers is valid,
// since one that does not fit is passed over, and so a recipe shrinks by losing some.
type recipe struct {
	input  ops.Shape
	layout ops.Layout
	layers []choice
}

type choice struct {
	kind     string
	back     int    // it reads the value so many before the latest
	seed     uint64 // of its settings and weights
	isOutput bool
}

func drawRecipe(r *rand.Rand) *recipe {
	c := &recipe{input: ops.Shape{1 + r.IntN(4)/3}, layout: ops.Layout(r.IntN(2))}
	for range []int{2, 3, 3, 3, 3, 4}[r.IntN(6)] {
		c.input = append(c.input, 1+r.IntN(6))
	}
	coded := r.IntN(3) == 0
	for range 1 + r.IntN(10) {
		kind := kinds[r.IntN(len(kinds))]
		if coded && r.IntN(4) > 0 {
			c.layers = append(c.layers, choice{kind: "qdq", seed: r.Uint64N(3)})
		}
		c.layers = append(c.layers, choice{kind, r.IntN(8) / 6 * (1 + r.IntN(3)), r.Uint64(), r.IntN(12) == 0})
	}
	return c
}

// simpler lists the recipes that are one step simpler.
func (c *recipe) simpler() (recipes []*recipe) {
	change := func(edit func(*recipe)) {
		next := &recipe{slices.Clone(c.input), c.layout, slices.Clone(c.layers)}
		if edit(next); !reflect.DeepEqual(next, c) {
			recipes = append(recipes, next)
		}
	}
	for i := range c.layers {
		change(func(c *recipe) { c.layers = slices.Delete(c.layers, i, i+1) })
		change(func(c *recipe) { c.layers[i].back = 0 })
		change(func(c *recipe) { c.layers[i].isOutput = false })
	}
	for axis := range c.input {
		change(func(c *recipe) { c.input[axis] = max(c.input[axis]-1, 1) })
	}
	return recipes
}

func (c *recipe) graph() *graph.Graph {
	g := &graph.Graph{Inputs: []*graph.Value{graph.Input("x", ops.Spec{Shape: c.input})}}
	values := slices.Clone(g.Inputs)
	for i, layer := range c.layers {
		m := maker{rand.New(rand.NewPCG(layer.seed, 0)), c.layout, values}
		v := makers[layer.kind](m, values[max(len(values)-1-layer.back, 0)])
		if v.Err != nil || v.Shape.Len() > 4000 {
			continue
		}
		values = append(values, g.Add(layer.kind, []string{fmt.Sprint("v", i)}, []*graph.Value{v})...)
		if layer.isOutput {
			g.Outputs = append(g.Outputs, v)
		}
	}
	g.Outputs = append(g.Outputs, values[len(values)-1])
	return g
}

// String lists the graph's nodes.
func (c *recipe) String() string {
	lines := []string{fmt.Sprint("x is ", c.input)}
	for _, l := range c.graph().Layers {
		for _, n := range l.Nodes {
			lines = append(lines, fmt.Sprintf("%v: %s%v %+v", l, n.Op.Name(), n.InputSpecs(), n.Op))
		}
	}
	return strings.Join(lines, "\n")
}

// maker draws the settings of one layer.
type maker struct {
	*rand.Rand
	layout  ops.Layout
	earlier []*graph.Value
}

func (m maker) tensor(dtype ops.DType, lo, hi float64, shape ...int) *graph.Value {
	t, err := ops.New(ops.Spec{DType: dtype, Shape: shape})
	if err != nil {
		return graph.Unknown(err)
	}
	for i := range ops.Shape(shape).Len() {
		t.SetFloat(i, lo+(hi-lo)*m.Float64())
	}
	return graph.Literal(t)
}

func (m maker) floats(shape ...int) *graph.Value   { return m.tensor(ops.Float32, -1, 1, shape...) }
func (m maker) positive(shape ...int) *graph.Value { return m.tensor(ops.Float32, 0.5, 2, shape...) }

func (m maker) list(n, lo, hi int) (list []int) {
	for range n {
		list = append(list, lo+m.IntN(hi-lo+1))
	}
	return list
}

func (m maker) pads(n, most int) (pads [][2]int) {
	for range n {
		pads = append(pads, [2]int(m.list(2, 0, most)))
	}
	return pads
}

func (m maker) axis(x *graph.Value) int { return m.IntN(2*max(len(x.Shape), 1)) - len(x.Shape) }

func (m maker) channelAxis(x *graph.Value) int {
	if m.layout == ops.NHWC {
		return max(len(x.Shape)-1, 0)
	}
	return 1
}

func (m maker) channels(x *graph.Value) int {
	return append(slices.Clone(x.Shape), 1, 1)[m.channelAxis(x)]
}

// weights returns a kernel and mostly a bias. After a Dequantize they are dequantized too, as in ONNX's QDQ form.
func (m maker) weights(x *graph.Value, filterAxis, filters int, shape ...int) graph.Weights {
	w := graph.Weights{"Kernel": m.floats(shape...), "Bias": m.floats(filters)}
	if x.Node != nil && x.Node.Op.Name() == "dequantize" {
		kernel, bias := ops.Quantization{}, ops.Quantization{}
		for range []int{1, filters}[m.IntN(2)] {
			scale := (1 + m.Float32()) / 256
			kernel.Scale = append(kernel.Scale, scale)
			bias.Scale = append(bias.Scale, scale*x.Node.Inputs[0].Quantization.Scale[0])
		}
		w["Kernel"] = apply(&ops.Dequantize{Axis: filterAxis}, m.tensor(ops.Int8, -127, 127, shape...).View(shape, kernel))
		w["Bias"] = apply(&ops.Dequantize{}, m.tensor(ops.Int32, -999, 999, filters).View(ops.Shape{filters}, bias))
	}
	if m.IntN(4) == 0 {
		delete(w, "Bias")
	}
	return w
}

// partner returns an earlier value that an operator takes beside x, or else x.
func (m maker) partner(op ops.Operator, x *graph.Value) *graph.Value {
	for _, i := range m.Perm(len(m.earlier)) {
		if v := m.earlier[i]; v != x && apply(op, x, v).Err == nil {
			return v
		}
	}
	return x
}

func apply(op ops.Operator, inputs ...*graph.Value) *graph.Value {
	return graph.Apply(op, nil, inputs...)
}

func call(mode ops.ElemwiseMode, inputs ...*graph.Value) *graph.Value {
	return apply(&ops.Elemwise{Mode: mode}, inputs...)
}

func scalar(v float64) *graph.Value { return graph.Scalar(ops.Float32, v) }

// kinds repeats those that most passes are about.
var kinds = strings.Fields(`conv conv conv same same same transposed dense pool batchnorm batchnorm norm affine affine
	residual residual residual clamp clamp clamp activation activation pad pad transpose transpose reshape reshape
	concat slice gather tile reduce resize softmax requantize`)

var makers = map[string]func(m maker, x *graph.Value) *graph.Value{
	"conv": func(m maker, x *graph.Value) *graph.Value {
		axes, groups := max(len(x.Shape)-2, 0), []int{1, m.channels(x)}[m.IntN(2)]
		op := &ops.Conv{Layout: m.layout, KernelLayout: ops.OIHW, Groups: groups, Stride: m.list(axes, 1, 2)}
		op.Padding = m.pads(axes, m.IntN(2))
		filters := groups * (1 + m.IntN(20/groups+1))
		shape := append([]int{filters, m.channels(x) / groups}, m.list(axes, 1, 3)...)
		return graph.Apply(op, m.weights(x, 0, filters, shape...), x)
	},
	"same": func(m maker, x *graph.Value) *graph.Value {
		op, c := &ops.Conv{Layout: m.layout, KernelLayout: ops.HWIO, AutoPad: ops.SameUpper}, m.channels(x)
		shape := append(m.list(max(len(x.Shape)-2, 0), 1, 3), c, c)
		return graph.Apply(op, m.weights(x, -1, c, shape...), x)
	},
	"transposed": func(m maker, x *graph.Value) *graph.Value {
		axes, filters := max(len(x.Shape)-2, 0), 1+m.IntN(5)
		shape := append([]int{m.channels(x), filters}, m.list(axes, 1, 3)...)
		op := &ops.ConvTranspose{Layout: m.layout, Stride: m.list(axes, 1, 2)}
		return graph.Apply(op, m.weights(x, 1, filters, shape...), x)
	},
	"dense": func(m maker, x *graph.Value) *graph.Value {
		depth, filters := append(ops.Shape{1}, x.Shape...)[len(x.Shape)], 1+m.IntN(6)
		if m.IntN(2) == 0 {
			return graph.Apply(&ops.MatMul{TransposeB: true}, m.weights(x, 0, filters, filters, depth), x)
		}
		return graph.Apply(&ops.MatMul{}, m.weights(x, 1, filters, depth, filters), x)
	},
	"pool": func(m maker, x *graph.Value) *graph.Value {
		window := m.list(max(len(x.Shape)-2, 0), 1, 3)
		if m.IntN(2) == 0 {
			return apply(&ops.MaxPool{Layout: m.layout, Window: window, AutoPad: ops.SameUpper}, x)
		}
		return apply(&ops.AvgPool{Layout: m.layout, Window: window, AutoPad: ops.SameLower}, x)
	},
	"batchnorm": func(m maker, x *graph.Value) *graph.Value {
		c := m.channels(x)
		w := graph.Weights{"Scale": m.floats(c), "Bias": m.floats(c), "Mean": m.floats(c), "Variance": m.positive(c)}
		delete(w, []string{"Scale", "Bias", "", ""}[m.IntN(4)])
		return graph.Apply(&ops.Normalize{Layout: m.layout, Epsilon: 0.01}, w, x)
	},
	"norm": func(m maker, x *graph.Value) *graph.Value {
		if m.IntN(2) == 0 {
			return apply(&ops.Normalize{Kind: ops.NormLayer, Axis: m.axis(x), Epsilon: 0.01}, x)
		}
		return apply(&ops.Normalize{Kind: ops.NormInstance, Layout: m.layout, Epsilon: 0.01}, x)
	},
	"affine": func(m maker, x *graph.Value) *graph.Value {
		var shape ops.Shape
		if axis := []int{m.channelAxis(x), m.IntN(6)}[m.IntN(2)]; axis < len(x.Shape) {
			shape = append(ops.Shape{x.Shape[axis]}, slices.Repeat([]int{1}, len(x.Shape)-1-axis)...)
		}
		mode := []ops.ElemwiseMode{ops.Add, ops.Mul, ops.Sub, ops.Div}[m.IntN(4)]
		if mode != ops.Div && m.IntN(2) == 0 {
			return call(mode, m.floats(shape...), x)
		}
		return call(mode, x, m.positive(shape...))
	},
	"residual": func(m maker, x *graph.Value) *graph.Value {
		op := &ops.Elemwise{Mode: []ops.ElemwiseMode{ops.Add, ops.Add, ops.Mul, ops.Sub}[m.IntN(4)]}
		if m.IntN(2) == 0 {
			return apply(op, m.partner(op, x), x)
		}
		return apply(op, x, m.partner(op, x))
	},
	"clamp": func(m maker, x *graph.Value) *graph.Value {
		return []*graph.Value{
			call(ops.ReLU, x), call(ops.ReLU6, x), call(ops.Max, scalar(0), x),
			call(ops.Clip, x, scalar(0), scalar(6)), call(ops.Clip, x, scalar(0), scalar(1)),
		}[m.IntN(5)]
	},
	"activation": func(m maker, x *graph.Value) *graph.Value {
		// Each formula comes right, and with a number that makes it another one.
		off := float64(m.IntN(4) / 3)
		erf := call(ops.Erf, call(ops.Div, x, scalar(math.Sqrt2+off)))
		return []*graph.Value{
			call(ops.Tanh, x), apply(&ops.Elemwise{Mode: ops.LeakyReLU, Alpha: 0.1}, x),
			call(ops.Mul, call(ops.Sigmoid, x), x),
			call(ops.Mul, x, call(ops.Tanh, call(ops.Softplus, x))),
			call(ops.Mul, x, apply(&ops.Elemwise{Mode: ops.HardSigmoid, Alpha: float32(1 / (6 - off)), Beta: 0.5}, x)),
			call(ops.Div, call(ops.Mul, x, call(ops.ReLU6, call(ops.Add, x, scalar(3)))), scalar(6+off)),
			call(ops.Mul, call(ops.Mul, x, call(ops.Add, erf, scalar(1))), scalar(0.5)),
		}[m.IntN(7)]
	},
	"pad": func(m maker, x *graph.Value) *graph.Value {
		op := &ops.Pad{Padding: m.pads(len(x.Shape), 2), Mode: ops.PadMode(m.IntN(8) % 5), Value: float64(m.IntN(4) / 3)}
		if len(x.Shape) > 2 && m.IntN(4) > 0 {
			op.Padding[0], op.Padding[m.channelAxis(x)] = [2]int{}, [2]int{}
		}
		return apply(op, x)
	},
	"transpose": func(m maker, x *graph.Value) *graph.Value {
		return apply(&ops.Transpose{Order: [][]int{m.Perm(len(x.Shape)), nil}[m.IntN(5)/4]}, x)
	},
	"reshape": func(m maker, x *graph.Value) *graph.Value {
		// Split each length in two, and merge neighbours at random.
		shape := ops.Shape{1}
		for _, length := range x.Shape {
			factor := 1 + m.IntN(3)
			if length%factor != 0 {
				factor = 1
			}
			for _, part := range []int{factor, length / factor} {
				if m.IntN(2) == 0 {
					shape = append(shape, 1)
				}
				shape[len(shape)-1] *= part
			}
		}
		return apply(&ops.Reshape{Shape: shape}, x)
	},
	"concat": func(m maker, x *graph.Value) *graph.Value {
		op := &ops.Concat{Axis: m.axis(x)}
		return apply(op, x, m.partner(op, x))
	},
	"slice": func(m maker, x *graph.Value) *graph.Value {
		op := &ops.Slice{Step: m.list(len(x.Shape), -1, 2)}
		for _, length := range x.Shape {
			op.Start = append(op.Start, m.IntN(min(length, 2)))
		}
		return apply(op, x)
	},
	"gather": func(m maker, x *graph.Value) *graph.Value {
		axis := m.IntN(max(len(x.Shape), 1))
		length := append(slices.Clone(x.Shape), 1)[axis]
		indices := m.tensor(ops.Int64, -float64(length)-0.9, float64(length)-0.1, m.list(m.IntN(3), 1, 3)...)
		return apply(&ops.Gather{Axis: axis - m.IntN(2)*len(x.Shape)}, x, indices)
	},
	"tile": func(m maker, x *graph.Value) *graph.Value {
		return apply(&ops.Tile{Repeats: m.list(len(x.Shape), 1, 2)}, x)
	},
	"reduce": func(m maker, x *graph.Value) *graph.Value {
		mode := []ops.ReduceMode{ops.ReduceMean, ops.ReduceMax, ops.ReduceArgMax}[m.IntN(3)]
		axes := m.Perm(len(x.Shape))[:min(m.IntN(3), len(x.Shape))]
		y := apply(&ops.Reduce{Mode: mode, Axes: axes, KeepDims: m.IntN(2) == 0}, x)
		if mode == ops.ReduceArgMax {
			return apply(&ops.Cast{}, y)
		}
		return y
	},
	"resize": func(m maker, x *graph.Value) *graph.Value {
		op := &ops.Resize{Size: m.list(1+m.IntN(2), 1, 8), Interpolation: ops.Interpolation(m.IntN(2))}
		if m.IntN(2) == 0 && len(x.Shape) >= len(op.Size) {
			op.Axes = m.Perm(len(x.Shape))[:len(op.Size)]
		}
		return apply(op, x)
	},
	"softmax": func(m maker, x *graph.Value) *graph.Value { return apply(&ops.Softmax{Axis: m.axis(x)}, x) },
	"requantize": func(m maker, x *graph.Value) *graph.Value {
		for range 2 {
			x = apply(&ops.Transpose{}, m.quantize(x))
		}
		return apply(&ops.Dequantize{}, x)
	},
	"qdq": func(m maker, x *graph.Value) *graph.Value {
		codes := m.quantize(x)
		return apply(&ops.Dequantize{}, codes.View(x.Shape, ops.Quantization{}).View(x.Shape, codes.Quantization))
	},
}

func (m maker) quantize(x *graph.Value) *graph.Value {
	q := ops.Quantization{Scale: []float32{(1 + m.Float32()) / 50}, ZeroPoint: []int32{m.Int32N(40)}}
	return apply(&ops.Quantize{To: ops.Int8, Quantization: q, Rounding: ops.RoundFloat}, x)
}

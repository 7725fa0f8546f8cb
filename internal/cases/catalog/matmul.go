package catalog

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	const matrices = "a_vector=false b_vector=false "
	register(&Operator{
		Name: "matmul", Summary: "Multiply matrices: each row of one with each column of the other",
		Traits:  Matrix | Differentiable,
		Tensors: []string{"a", "b", "kernel", "bias"},
		Causes:  "kernel_layout bias weights activation channel_scale rounding operand_order saturation quantization pitch",
		Usage:   "--a 3x4 --b 4x2",
		Aims: []string{
			matrices + "dtype=float32 rows=1..20 depth=1..40 columns=1..70",
			matrices + "dtype=float32 kernel_dtype=float32 has_kernel=true transpose_a=false a_batch=scalar rows=1,1,2 " +
				"depth=1..200 columns=50..150",
			matrices + "dtype=float32 kernel_dtype=int8 has_kernel=true transpose_a=false depth=1..70 columns=1..70",
			matrices + "dtype=uint8,int8 rows=1..9 depth=1..70,255..258 columns=1..70",
		},
		Layers: sharing(matrices+"a_batch=scalar b_batch=scalar transpose_a=false has_kernel=true",
			"rows=1 depth=2048 columns=1000",                                     // ResNet-50
			"rows=3136 depth=96 columns=384",                                     // ConvNeXt-T
			"rows=196 depth=1536 columns=384",                                    // ConvNeXt-T
			"rows=197 depth=64 columns=197 has_kernel=false a_batch=3 b_batch=3", // DeiT-Ti
		),
		recipe: func() recipe {
			r := &matMul{conv: newConv(append(slices.Clone(codedTypes), ops.Int32, ops.Int64)), rows: 3}
			r.channels, r.filters, r.window = 4, 2, ops.HW{1, 1}
			return r
		},
		values: map[string][]float64{
			"a": {1, 2, 0, 3, 4, 0, 1, 2, 0, 5, 2, 1},
			"b": {2, 1, 0, -1, 3, 2, 1, 0},
		},
		work: func(c ops.Case) float64 {
			var r matMul
			r.conv = newConv(nil)
			r.read(c)
			return float64(Output(c).Shape.Len()) * float64(r.channels)
		},
	})
}

// matMul is the recipe of a matrix product. Its types, its bias and all that follows the sum are those of a
// convolution, whose channels are the depth and whose filters are the columns.
type matMul struct {
	*conv
	rows                   int
	batchA, batchB         ops.Shape
	vectorA, vectorB       bool
	transposeA, transposeB bool
	hasKernel              bool
	dynamic                ops.Dynamic
}

func (r *matMul) hybrid() hybrid { return hybrid{&r.input, &r.kernel, &r.dynamic} }

func isWide(dtype ops.DType) bool { return dtype == ops.Int32 || dtype == ops.Int64 }

// borrow returns some of a convolution's settings, of which plain integers have no use.
func (r *matMul) borrow(from []param.Param, names ...string) (params []param.Param) {
	words := strings.NewReplacer("the input code", "a's code", "the input", "a",
		"the kernel code", "the code of b or the kernel", "the kernel", "b or the kernel", "filter", "column")
	for _, p := range from {
		if slices.Contains(names, p.Name) {
			p.Help = words.Replace(p.Help)
			p.Idle = p.Idle || isWide(r.input.DType) && p.Name != "dtype" && p.Name != "has_bias"
			params = append(params, p)
		}
	}
	return params
}

func (r *matMul) params() []param.Param {
	return slices.Concat([]param.Param{
		param.Bool("transpose_a", &r.transposeA, 4, "a is stored with its last two axes exchanged"),
		param.Bool("transpose_b", &r.transposeB, 2, "b or the kernel is stored with its last two axes exchanged"),
		r.hybrid().param(),
	}, r.borrow(r.conv.params(), "activation", "output_scale", "output_zero_point", "rounding", "multiplier_precision"))
}

func (r *matMul) dims() []param.Param {
	before := r.input.DType
	dims := []param.Param{
		channelsParam("rows", &r.rows, "rows of a, and of the output").IdleUnless(!r.vectorA),
		channelsParam("depth", &r.channels, "length of a row of a, and of a column of b"),
		channelsParam("columns", &r.filters, "columns of b, and of the output").IdleUnless(!r.isVectorB()),
		param.Bool("has_kernel", &r.hasKernel, 2, "b is a constant, named kernel, as in a dense layer"),
		param.Bool("a_vector", &r.vectorA, 8, "a is one row, with one axis"),
		param.Bool("b_vector", &r.vectorB, 8, "b is one column, with one axis").IdleUnless(!r.hasKernel),
		batchesParam("a_batch", &r.batchA, nil).IdleUnless(!r.vectorA),
		batchesParam("b_batch", &r.batchB, &r.batchA).IdleUnless(!r.vectorB && !r.hasKernel),
	}
	for _, p := range r.borrow(r.hybrid().dims(r.conv.dims()),
		"has_bias", "dtype", "kernel_dtype", "input_zero_point", "kernel_zero_point", "input_scale", "kernel_scale") {
		if p.Name == "dtype" {
			p = p.Then(func() { r.followWidth(before) })
		}
		p.Name = strings.Replace(p.Name, "input_", "a_", 1)
		if property, ok := strings.CutPrefix(p.Name, "kernel_"); ok { // It goes by the name that the matrix has.
			ofB := p.IdleUnless(!p.Idle && !r.hasKernel)
			ofB.Name = "b_" + property
			dims = append(dims, ofB)
			p = p.IdleUnless(!p.Idle && r.hasKernel)
		}
		dims = append(dims, p)
	}
	return dims
}

// batchesParam describes the axes before an operand's matrix. It is often drawn to fit another's.
func batchesParam(name string, v, other *ops.Shape) param.Param {
	p := param.Shape(name, v, 0, 3, "lengths of the axes before the matrix, which broadcast")
	if len(*v) == 0 {
		p.Step = func(n int) (string, bool) { return ops.Shape{1 + n}.String(), n > 0 }
	}
	return p.Drawn(func(rng *rand.Rand) string {
		shape := make(ops.Shape, param.Pick(rng, 0, 0, 1, 1, 2, 3))
		for axis := range shape {
			shape[axis] = 1 + rng.IntN(3)
		}
		if other != nil && rng.IntN(2) == 0 {
			shape = *other
		}
		return shape.String()
	})
}

// followWidth mends what the convolution did on a change of type, to which all integers are codes.
func (r *matMul) followWidth(before ops.DType) {
	switch dtype := r.input.DType; {
	case isWide(dtype):
		r.input, r.kernel, r.op = ops.Spec{DType: dtype}, ops.Spec{DType: dtype}, ops.Conv2D{Groups: 1}
	case isWide(before):
		r.followType(ops.Float32)
	}
}

func (r *matMul) isVectorB() bool { return r.vectorB && !r.hasKernel }

// matrixForm stores matrices of some rows and columns, or their transposes. The logical shape is never transposed.
func matrixForm(name string, role Role, spec ops.Spec, batch ops.Shape, rows, columns int, transposed bool) Form {
	form := plainForm(name, role, spec, append(slices.Clone(batch), rows, columns))
	if transposed {
		form.Spec.Shape, form.Transposed = append(slices.Clone(batch), columns, rows), true
		form.Offset = func(index ...int) int {
			last := len(index) - 1
			return (batch.Offset(index[:last-1]...)*columns+index[last])*rows + index[last-1]
		}
	}
	return form
}

func (r *matMul) forms() ([]Form, error) {
	if r.isVectorB() {
		r.filters = 1
	}
	spec := r.kernel
	spec.Quantization.Scale = perFilter(spec.Quantization.Scale, r.filters)
	spec.Quantization.ZeroPoint = perFilter(spec.Quantization.ZeroPoint, r.filters)
	a := matrixForm("a", Data, r.input, r.batchA, r.rows, r.channels, r.transposeA)
	if r.vectorA {
		a = plainForm("a", Data, r.input, ops.Shape{r.channels})
	}
	b := matrixForm("b", Data, spec, r.batchB, r.channels, r.filters, r.transposeB)
	if r.hasKernel {
		b = matrixForm("kernel", Weights, spec, nil, r.channels, r.filters, r.transposeB)
	} else if r.vectorB {
		b = plainForm("b", Data, spec, ops.Shape{r.channels})
	}
	forms := []Form{a, b}
	if r.hasBias {
		dtype := r.input.DType
		if dtype.Size() == 1 {
			dtype = ops.Int32
		}
		forms = append(forms, plainForm("bias", Bias, ops.Spec{DType: dtype}, ops.Shape{r.filters}))
	}
	return forms, nil
}

// repair gives b's batch the lengths of a's where they clash.
func (r *matMul) repair() {
	r.conv.repair()
	if _, fits := broadcast.Join(r.batchA, r.batchB); fits {
		return
	}
	r.batchB = slices.Clone(r.batchB)
	for axis, length := range lastOf(r.batchA, len(r.batchB), 1) {
		if length != 1 && r.batchB[axis] != 1 {
			r.batchB[axis] = length
		}
	}
}

// shortcuts drop an axis of both batches.
func (r *matMul) shortcuts() []func() {
	if len(r.batchA) == 0 || len(r.batchB) == 0 {
		return nil
	}
	return []func(){func() { r.batchA, r.batchB = r.batchA[:len(r.batchA)-1], r.batchB[:len(r.batchB)-1] }}
}

// measureMatrices splits the shape of an operand, if it is there and has an axis.
func measureMatrices(t ops.AnyTensor, summedLast bool, batch *ops.Shape, vector *bool, lines, depth *int) bool {
	if t == nil || len(t.Spec().Shape) == 0 {
		return false
	}
	s := t.Spec().Shape
	last := len(s) - 1
	*vector = last == 0
	switch {
	case *vector:
		*batch, *lines, *depth = nil, 1, s[0]
	case summedLast:
		*batch, *lines, *depth = s[:last-1], s[last-1], s[last]
	default:
		*batch, *lines, *depth = s[:last-1], s[last], s[last-1]
	}
	return true
}

func (r *matMul) adopt(tensors Tensors) {
	a, b := tensors["a"], tensors["b"]
	if b != nil || tensors["kernel"] != nil {
		r.hasKernel = b == nil
	}
	if r.hasKernel {
		b = tensors["kernel"]
	}
	if bias := tensors["bias"]; bias != nil {
		r.filters = bias.Spec().Shape.Len()
	}
	hasB := measureMatrices(b, r.transposeB, &r.batchB, &r.vectorB, &r.filters, &r.channels)
	hasA := measureMatrices(a, !r.transposeA, &r.batchA, &r.vectorA, &r.rows, &r.channels)
	if hasA {
		r.input = a.Spec()
	}
	if hasB {
		r.kernel = b.Spec()
	}
	// A missing operand takes the other's type, unless both are codes already.
	switch {
	case r.dynamic != ops.DynamicNone || r.input.DType.Size() == 1 && r.kernel.DType.Size() == 1:
	case hasA && !hasB:
		r.kernel = ops.Spec{DType: r.input.DType}
	case hasB && !hasA:
		r.input = ops.Spec{DType: r.kernel.DType}
	}
}

func (r *matMul) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op := &ops.MatMul{
		TransposeA: r.transposeA, TransposeB: r.transposeB, Activation: r.op.Activation,
		Requantization: ops.Requantization{
			OutputScale: r.op.OutputScale, OutputZeroPoint: r.op.OutputZeroPoint, Rounding: r.op.Rounding,
		},
		MultiplierPrecision: r.op.MultiplierPrecision, Dynamic: r.dynamic,
	}
	inputs := make([]ops.AnyTensor, 1)
	inputs[0], op.Kernel, op.Bias = r.hybrid().typed(tensors["a"], tensors["kernel"], asVector(tensors["bias"]))
	if _, b, _ := r.hybrid().typed(nil, tensors["b"], nil); b != nil || op.Kernel == nil {
		inputs = append(inputs, b)
	}
	return op, inputs
}

func (r *matMul) read(c ops.Case) Tensors {
	op := c.Op.(*ops.MatMul)
	r.op = ops.Conv2D{
		Groups: 1, Activation: op.Activation, MultiplierPrecision: op.MultiplierPrecision,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint, Rounding: op.Rounding,
	}
	r.transposeA, r.transposeB, r.dynamic, r.hasBias = op.TransposeA, op.TransposeB, op.Dynamic, op.Bias != nil
	tensors := Tensors{"a": c.Inputs[0], "kernel": op.Kernel, "bias": op.Bias}
	if op.Kernel == nil {
		tensors["b"] = c.Inputs[1]
	}
	r.adopt(tensors)
	return tensors
}

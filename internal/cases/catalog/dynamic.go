package catalog

import (
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// hybrid adds an [ops.Dynamic] to the recipe of a product, whose float32 input may then meet an int8 kernel.
type hybrid struct {
	input, kernel *ops.Spec
	dynamic       *ops.Dynamic
}

func (h hybrid) possible() bool { return h.input.DType == ops.Float32 }

func (h hybrid) active() bool { return h.possible() && h.kernel.DType == ops.Int8 }

// followKernel brings the rule in line with the types.
func (h hybrid) followKernel() {
	switch {
	case h.active():
		*h.dynamic = max(*h.dynamic, ops.DynamicSymmetric)
		if len(h.kernel.Quantization.Scale) == 0 {
			h.kernel.Quantization = ops.Quantization{Scale: []float32{0.25}}
		}
	case h.input.DType.IsFloat():
		*h.dynamic, *h.kernel = ops.DynamicNone, ops.Spec{DType: h.input.DType}
	default:
		*h.dynamic = ops.DynamicNone
	}
}

func (h hybrid) param() param.Param {
	p := param.Enum("dynamic", h.dynamic, param.Through(ops.DynamicAsymmetric), nil,
		"how a float32 input is quantized on each run, to meet an int8 kernel")
	if *h.dynamic == ops.DynamicNone {
		p.JSON = func() any { return nil }
	}
	draw := func(rng *rand.Rand) string {
		if !h.active() {
			return ops.DynamicNone.String()
		}
		return param.Pick(rng, ops.DynamicSymmetric, ops.DynamicAsymmetric).String()
	}
	return p.Drawn(draw).IdleUnless(h.possible()).Then(func() {
		if !h.possible() {
			return // The operator says why not.
		}
		h.kernel.DType = ops.Int8
		if *h.dynamic == ops.DynamicNone {
			h.kernel.DType = ops.Float32
		}
		h.followKernel()
	})
}

// dims changes those of a convolution, so that its kernel can be codes while its input is not.
func (h hybrid) dims(dims []param.Param) []param.Param {
	for i, p := range dims {
		switch {
		case p.Name == "dtype":
			dims[i] = p.Then(h.followKernel)
		case p.Name == "kernel_dtype" && h.possible():
			dims[i] = typeParam(p.Name, &h.kernel.DType, []ops.DType{ops.Float32, ops.Int8}, p.Help).Then(h.followKernel).
				Drawn(func(rng *rand.Rand) string { return param.Pick(rng, "float32", "float32", "float32", "int8") })
		case (p.Name == "kernel_scale" || p.Name == "kernel_zero_point") && h.active():
			dims[i].Idle = false
		}
	}
	return dims
}

// typed gives numbers that came without a type those that the rule calls for. They were
// taken for floats beside a float input, and for codes beside a kernel of codes.
func (h hybrid) typed(input, kernel, bias ops.AnyTensor) (_, _, _ ops.AnyTensor) {
	if *h.dynamic == ops.DynamicNone {
		return input, kernel, bias
	}
	floats := func(t ops.AnyTensor) ops.AnyTensor {
		if t == nil || t.Spec().DType == ops.Float32 || hasQuantization(t) {
			return t
		}
		return firstThatHolds(t, ops.Float32)
	}
	if kernel != nil && hasQuantization(kernel) {
		kernel = firstThatHolds(kernel, ops.Int8)
	}
	return floats(input), kernel, floats(bias)
}

// dynamicConv is the recipe of a convolution that may quantize its input on each run.
type dynamicConv struct {
	*anyConv
	dynamic ops.Dynamic
}

func (r *dynamicConv) hybrid() hybrid { return hybrid{&r.input, &r.kernel, &r.dynamic} }

func (r *dynamicConv) params() []param.Param { return append(r.anyConv.params(), r.hybrid().param()) }

func (r *dynamicConv) dims() []param.Param { return r.hybrid().dims(r.anyConv.dims()) }

func (r *dynamicConv) adopt(tensors Tensors) { r.adoptApart(tensors, r.anyConv.adopt) }

// adoptApart keeps the two types apart, which a plain convolution makes alike when it adopts them.
func (r *dynamicConv) adoptApart(tensors Tensors, adopt func(Tensors)) {
	kernel := r.kernel
	adopt(tensors)
	if r.dynamic == ops.DynamicNone {
		return
	}
	r.input, r.kernel = ops.Spec{DType: ops.Float32}, kernel
	if given := tensors["kernel"]; given != nil {
		r.kernel = given.Spec()
	}
}

func (r *dynamicConv) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	plain, inputs := r.anyConv.assemble(tensors)
	op := plain.(*ops.Conv)
	op.Dynamic = r.dynamic
	inputs[0], op.Kernel, op.Bias = r.hybrid().typed(inputs[0], op.Kernel, op.Bias)
	return op, inputs
}

func (r *dynamicConv) read(c ops.Case) Tensors {
	r.dynamic = c.Op.(*ops.Conv).Dynamic
	return r.anyConv.read(c)
}

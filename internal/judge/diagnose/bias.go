package diagnose

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// otherBias tries the mistakes that need no fit, which a layer with one output for each filter would not bear.
func otherBias(v *variant, add variants) {
	bias, form := catalog.TensorOf(v.Case, catalog.Bias)
	if bias == nil {
		return
	}
	place, in := "to the sums", how{PyTorch: "bias=True", Keras: "use_bias=True"}
	if !v.is(catalog.Convolution | catalog.Matrix) {
		place, in = "after the scale", how{PyTorch: "affine=True, or for LayerNorm bias=True", Keras: "center=True"}
	}
	add(v.with(catalog.Tensors{form.Name: nil}), "the bias is dropped",
		v.advise(fmt.Sprintf("add the bias (%v) %s, and load its values", bias.Spec(), place), in))

	count := bias.Spec().Shape.Len()
	offer := func(text, fix string, value func(i int) float64) {
		other := bias.Clone()
		for i := range count {
			other.SetFloat(i, value(i))
		}
		add(v.with(catalog.Tensors{form.Name: other}), text, fix)
	}
	offer("the bias is doubled, or added twice",
		"add it once: in the layer or after it, and not again in a folded BatchNorm",
		func(i int) float64 { return 2 * bias.Float(i) })
	offer("the bias is negated", v.biasFix(), func(i int) float64 { return -bias.Float(i) })
	if count > 1 {
		offer("the bias's values are reversed", v.biasFix(), func(i int) float64 { return bias.Float(count - 1 - i) })
	}
}

func (v *variant) biasFix() string {
	if !v.Inputs[0].Spec().DType.IsFloat() {
		return "load the original's bias: int32 in steps of input scale · kernel scale[f], added before requantizing"
	}
	if !v.is(catalog.Convolution | catalog.Matrix) {
		return v.advise("load the original's bias, and its mean if it has one: another mean shifts the output alike",
			how{PyTorch: "they are bias and running_mean", Keras: "they are beta and moving_mean"})
	}
	return "load the original's bias, and add it once; with a BatchNorm folded in, it is (b−μ)·γ/√(σ²+ε) + β"
}

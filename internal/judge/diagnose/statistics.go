package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func statistics(v *variant, add variants) {
	op := v.normalization()
	eps := float64(op.Epsilon)
	switch {
	case v.arithmetic != nil:
		return
	case op.Kind == ops.NormLocalResponse:
		localResponse(v, add)
		return
	case op.Mean != nil:
		storedStatistics(v, add)
	default:
		measuredStatistics(v, add)
	}
	affine(v, add)
	fix := fmt.Sprintf("divide by √(variance + %g)", op.Epsilon)
	for _, slip := range []struct {
		text      string
		deviation func(variance, count float64) float64
	}{
		{"the variance is taken for the deviation: the root is left out", func(x, _ float64) float64 { return x + eps }},
		{"the variance is taken for the deviation, with no root and no epsilon", func(x, _ float64) float64 { return x }},
		{"the variance is taken for the deviation, and squared", func(x, _ float64) float64 { return math.Sqrt(x*x + eps) }},
		{"the deviation is taken for the variance", func(x, _ float64) float64 { return math.Sqrt(math.Sqrt(x) + eps) }},
		{"the division by the deviation is dropped", func(_, _ float64) float64 { return 1 }},
	} {
		add(v.withDeviation(slip.deviation), slip.text, fix)
	}
}

func constant(value float64) func(float64) float64 { return func(float64) float64 { return value } }

// storedStatistics tries the mistakes of a batch normalization that holds its mean and variance.
func storedStatistics(v *variant, add variants) {
	own := v.normalization()
	inference := v.advise("normalize by the stored mean and variance", how{
		PyTorch: "call model.eval(), and keep track_running_stats=True", Keras: "call the model with training=False",
		ONNX: "export the model in evaluation mode, so that training_mode is 0",
	})
	batch := v.normalizing(func(op *ops.Normalize) { op.Mean, op.Variance = nil, nil })
	add(batch, "the batch's own mean and variance are used, as in training, and not the stored ones", inference)
	add(batch.withDeviation(unbiased(own.Epsilon)),
		"the batch's own mean and unbiased variance are used, and not the stored ones", inference)
	if v.Inputs[0].Spec().Shape[0] > 1 {
		add(batch.normalizing(func(op *ops.Normalize) { op.Kind = ops.NormInstance }),
			"each image's own mean and variance are used, and not the stored ones", inference)
	}

	load := v.advise("load all four of gamma, beta, mean and variance, each into its own place", how{
		PyTorch: "they are weight, bias, running_mean and running_var, of which parameters() lacks the last two",
		Keras:   "set_weights takes [gamma, beta, moving_mean, moving_variance]",
	})
	zeros, ones := mapped(own.Mean, constant(0)), mapped(own.Mean, constant(1))
	for _, slip := range []struct {
		text   string
		change func(*ops.Normalize)
	}{
		{"the mean is dropped", func(op *ops.Normalize) { op.Mean = zeros }},
		{"the stored variance is not loaded: it is 1", func(op *ops.Normalize) { op.Variance = ones }},
		{"the stored statistics are not loaded: the mean is 0 and the variance 1",
			func(op *ops.Normalize) { op.Mean, op.Variance = zeros, ones }},
		{"nothing is loaded: gamma and the variance are 1, and beta and the mean 0",
			func(op *ops.Normalize) { op.Mean, op.Variance, op.Scale, op.Bias = zeros, ones, nil, nil }},
		{"the normalization is dropped", func(op *ops.Normalize) {
			op.Mean, op.Variance, op.Scale, op.Bias, op.Epsilon = zeros, ones, nil, nil, 0
		}},
		{"the mean is added, not subtracted",
			func(op *ops.Normalize) { op.Mean = mapped(op.Mean, func(x float64) float64 { return -x }) }},
		{"the mean and the variance are exchanged", func(op *ops.Normalize) { op.Mean, op.Variance = op.Variance, op.Mean }},
		{"beta and the mean are exchanged", func(op *ops.Normalize) { op.Mean, op.Bias = op.Bias, op.Mean }},
		{"gamma and beta are exchanged with the mean and the variance", func(op *ops.Normalize) {
			op.Scale, op.Bias, op.Mean, op.Variance = op.Mean, op.Variance, op.Scale, op.Bias
		}},
	} {
		next := v.normalizing(slip.change)
		if next != nil && next.normalization().Mean != nil && next.hasRoots() {
			add(next, slip.text, load)
		}
	}
}

// hasRoots reports whether no stored variance is negative. NaN is left unexplained.
func (v *variant) hasRoots() bool {
	variance := v.normalization().Variance
	for offset := range variance.Spec().Shape.Len() {
		if !(variance.Float(offset) >= 0) {
			return false
		}
	}
	return true
}

// affine tries the mistakes with gamma. Beta dropped alone is the cause bias.
func affine(v *variant, add variants) {
	own := v.normalization()
	if own.Scale == nil {
		return
	}
	fix := v.advise("multiply by gamma, add beta, and load the values of both", how{
		PyTorch: "they are weight and bias, with affine=True or elementwise_affine=True",
		Keras:   "pass scale=True and center=True",
	})
	add(v.normalizing(func(op *ops.Normalize) { op.Scale = nil }), "gamma, the scale, is dropped", fix)
	add(v.normalizing(func(op *ops.Normalize) { op.Scale = mapped(op.Scale, func(x float64) float64 { return 1 + x }) }),
		"the scale is 1 + gamma, not gamma", fix)
	if own.Bias != nil {
		add(v.normalizing(func(op *ops.Normalize) { op.Scale, op.Bias = nil, nil }), "gamma and beta are dropped", fix)
		add(v.normalizing(func(op *ops.Normalize) { op.Scale, op.Bias = op.Bias, op.Scale }),
			"gamma and beta are exchanged", fix)
	}
}

func unbiased(epsilon float32) func(variance, count float64) float64 {
	return func(variance, count float64) float64 { return math.Sqrt(variance*count/(count-1) + float64(epsilon)) }
}

// measuredStatistics tries the mistakes of a normalization that measures its input.
func measuredStatistics(v *variant, add variants) {
	own := v.normalization()
	eps := float64(own.Epsilon)
	fix := v.advise("divide the sum of squares by n, and add epsilon under the root",
		how{PyTorch: "use x.var(..., unbiased=False): var and std divide by n − 1 unasked"})
	add(v.withDeviation(unbiased(own.Epsilon)), "the variance is the unbiased one, which divides by n − 1", fix)
	add(v.withDeviation(func(variance, count float64) float64 { return unbiased(0)(variance, count) + eps }),
		"the divisor is the unbiased deviation plus epsilon, as in x.std() + eps", fix)

	const centre = "subtract the mean, and measure the variance around it"
	add(v.standardized(v.ownLines(), func(m moments) (float64, float64) { return 0, math.Sqrt(m.variance + eps) }),
		"the mean is dropped", centre)
	add(v.standardized(v.ownLines(), func(m moments) (float64, float64) {
		return 0, math.Sqrt(m.variance + m.mean*m.mean + eps)
	}), "the mean is dropped, and the divisor is the root mean square, as in RMSNorm", centre)

	if own.Kind == ops.NormLayer {
		return
	}
	shape := v.Inputs[0].Spec().Shape
	channels, mine := shape[channelAxisOf(own, shape)], sharing(own)
	offer := func(kind ops.NormKind, groups int) {
		next := v.normalizing(func(op *ops.Normalize) { op.Kind, op.Groups = kind, groups })
		if next != nil && sharing(next.normalization()) != mine {
			add(next, fmt.Sprintf("the statistics are those of %s, not of %s", sharing(next.normalization()), mine),
				"measure the mean and the variance over "+mine)
		}
	}
	offer(ops.NormInstance, 0)
	offer(ops.NormBatch, 0)
	for groups := 1; groups < channels; groups++ {
		if channels%groups == 0 {
			offer(ops.NormGroup, groups)
		}
	}
}

// sharing names the cells that share their statistics.
func sharing(op ops.Normalize) string {
	switch {
	case op.Kind == ops.NormBatch:
		return "each channel of the whole batch"
	case op.Kind == ops.NormInstance:
		return "each channel of each image"
	case op.Groups <= 1:
		return "all channels of each image"
	}
	return fmt.Sprintf("%d groups of channels in each image", op.Groups)
}

// localResponse tries the two ways in which TensorFlow's arguments differ from PyTorch's and ONNX's.
func localResponse(v *variant, add variants) {
	own := v.normalization()
	size := float32(own.Size)
	fix := v.advise(fmt.Sprintf("sum the squares of %d channels, and multiply that by %g", own.Size, own.Alpha/size), how{
		PyTorch: fmt.Sprintf("pass size=%d, alpha=%g", own.Size, own.Alpha),
		Keras:   fmt.Sprintf("pass depth_radius=%d, alpha=%g", own.Size/2, own.Alpha/size),
	})
	for _, n := range slices.Compact([]int{own.Size, 2*own.Size + 1, own.Size / 2}) {
		for _, factor := range slices.Compact([]float32{own.Alpha / size, own.Alpha, own.Alpha / size / float32(n)}) {
			if n != own.Size || factor != own.Alpha/size {
				add(v.normalizing(func(op *ops.Normalize) { op.Size, op.Alpha = n, factor*float32(n) }),
					fmt.Sprintf("the squares of %d channels are summed, and multiplied by %g", n, factor), fix)
			}
		}
	}
}

func channelAxisOf(op ops.Normalize, shape ops.Shape) int {
	if op.Layout == ops.NHWC {
		return len(shape) - 1
	}
	return 1
}

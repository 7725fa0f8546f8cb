package ops

import (
	"math"
	"slices"
)

// Normalize shifts and scales floats by statistics:
//
//	y = (x − mean) / √(variance + Epsilon) · Scale + Bias
//
// Kind says over which cells the mean and the variance are taken. The variance divides
// by their number, not by one less. A number that the Kind does not use is ignored,
// and a tensor that it does not use must be nil.
type Normalize struct {
	Kind NormKind
	// Layout puts the channels on axis 1, or with NHWC on the last. NormLayer ignores it.
	Layout Layout
	// Scale and Bias have a value for each channel or, for NormLayer, the shape of the
	// axes from Axis on. Nil means 1 and 0.
	Scale, Bias    AnyTensor
	Mean, Variance AnyTensor // of each channel, for NormBatch
	Epsilon        float32   // has no default: zero adds nothing
	Axis           int       // the first that NormLayer spans; if negative, counted from the end
	Groups         int       // of NormGroup; zero means 1
	// Size, Alpha and Beta are those of NormLocalResponse.
	Size        int
	Alpha, Beta float32
}

// NormKind is where a [Normalize] takes its statistics from.
type NormKind uint8

// The kinds, each with the cells that share a mean and a variance.
const (
	NormBatch    NormKind = iota // a channel of all images, as in training, unless Mean and Variance are given
	NormInstance                 // a channel of one image
	NormGroup                    // a group of channels of one image
	NormLayer                    // the axes from Axis on
	// NormLocalResponse has its own formula, y = x / (Epsilon + Alpha/Size · Σ x²)^Beta. The sum runs
	// over the channels from c − ⌊(Size−1)/2⌋ to c + ⌈(Size−1)/2⌉ that exist.
	NormLocalResponse
)

var normKindNames = []string{"batch", "instance", "group", "layer", "local_response"}

// String returns the name that case files use.
func (k NormKind) String() string { return enumName(normKindNames, k) }

// Name returns "normalize".
func (*Normalize) Name() string { return "normalize" }

func (*Normalize) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Normalize) Output(inputs ...Spec) (Spec, error) { return unaryOutput(op, inputs, op.size) }

func (op *Normalize) size(c *checker, x Spec) Spec {
	c.enum("kind", uint8(op.Kind), normKindNames)
	c.enum("layout", uint8(op.Layout), layoutNames[:2])
	var shape Shape // of Scale and its like
	switch {
	case !x.DType.IsFloat():
		c.fail("input", "is %v; it must be float32 or float64", x.DType)
	case op.Kind == NormLayer:
		shape = x.Shape[c.axis("axis", op.Axis, x.Shape):]
	case len(x.Shape) < 2:
		c.fail("input", "has shape %v; it needs a batch and channels", x.Shape)
	case op.Layout == NHWC:
		shape = x.Shape[len(x.Shape)-1:]
	default:
		shape = x.Shape[1:2]
	}
	switch {
	case op.Kind == NormGroup && (op.Groups < 0 || shape.Len()%max(op.Groups, 1) != 0):
		c.fail("groups", "%d must be a positive divisor of the %d channels", op.Groups, shape.Len())
	case op.Kind == NormLocalResponse && op.Size < 1:
		c.fail("size", "%d must be at least 1", op.Size)
	case op.Kind == NormLocalResponse && (op.Scale != nil || op.Bias != nil):
		c.fail("kind", "local_response takes no scale and no bias")
	case op.Kind != NormBatch && (op.Mean != nil || op.Variance != nil):
		c.fail("kind", "%v takes no mean and no variance; only batch does", op.Kind)
	case op.Mean == nil && op.Variance != nil:
		c.fail("mean", "is missing; give it with variance, or neither to use the batch's own")
	case op.Mean != nil && op.Variance == nil:
		c.fail("variance", "is missing; give it with mean, or neither to use the batch's own")
	}
	for i, v := range []float32{op.Epsilon, op.Alpha, op.Beta} {
		if !(v >= 0) || math.IsInf(float64(v), 0) {
			c.fail([]string{"epsilon", "alpha", "beta"}[i], "%v must be finite and not negative", v)
		}
	}
	for i, t := range []AnyTensor{op.Scale, op.Bias, op.Mean, op.Variance} {
		name := []string{"scale", "bias", "mean", "variance"}[i]
		if t != nil && c.tensor(name, t) && (t.Spec().DType != x.DType || !slices.Equal(t.Spec().Shape, shape)) {
			c.fail(name, "is %v; with the input %v it must be %v", t.Spec(), x, Spec{DType: x.DType, Shape: shape})
		}
	}
	return Spec{DType: x.DType, Shape: x.Shape}
}

package catalog

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name:    "normalize",
		Summary: "Shift and scale by a mean and a variance: batch, instance, group, layer or local response",
		Tensors: []string{"input", "scale", "bias", "mean", "variance"},
		Causes:  "bias weights epsilon statistics axis activation pitch",
		Usage:   "--input 2x4x3x3 --kind group --groups 2",
		Aims: []string{
			"dtype=float32 kind=batch,instance,group shape=2x5x3x19,2x9x24,1x70x70,2x3x11,3x2x150",
			"dtype=float32 kind=layer,local_response beta=0.75 shape=3x12x12,2x19x21,5x150",
		},
		Layers: []string{
			"kind=layer axis=-1 shape=3136x96,49x768", "kind=instance layout=nhwc shape=1x64x64x32",
			"kind=group groups=8 layout=nchw shape=1x64x28x28", "kind=batch layout=nhwc shape=1x56x56x64",
			"kind=local_response size=5 beta=0.75 layout=nhwc shape=1x27x27x96",
		},
		Mixes: normalizeMixes,
		recipe: simple[ops.Normalize]{
			defaults: ops.Normalize{Epsilon: usualEpsilon}, shape: ops.Shape{1, 4, 6}, ranks: [2]int{1, 5},
			dtypes: []ops.DType{ops.Float32, ops.Float32, ops.Float64}, params: normalizeParams, fit: fitNormalize,
			further: []further[ops.Normalize]{
				{name: "scale", role: Constant, optional: true, when: isAffine, spec: normalizedSpec, inner: pastChannels,
					field: func(op *ops.Normalize) *ops.AnyTensor { return &op.Scale }},
				{name: "bias", role: Bias, optional: true, when: isAffine, spec: normalizedSpec, inner: pastChannels,
					field: func(op *ops.Normalize) *ops.AnyTensor { return &op.Bias }},
				{name: "mean", role: Constant, optional: true, spec: normalizedSpec, inner: pastChannels,
					when:  func(op *ops.Normalize) bool { return op.Kind == ops.NormBatch },
					field: func(op *ops.Normalize) *ops.AnyTensor { return &op.Mean }},
				{name: "variance", role: Variance, needs: "mean", spec: normalizedSpec, inner: pastChannels,
					field: func(op *ops.Normalize) *ops.AnyTensor { return &op.Variance }},
			},
		}.recipe,
		example: []Setting{{"kind", "instance"}},
		values: map[string][]float64{"input": {
			1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60, 0, 0, 0, 4, 4, 4, 7, 7, 7, 7, 7, 1,
		}},
		work: func(c ops.Case) float64 {
			return float64(Output(c).Shape.Len()) * float64(max(min(c.Op.(*ops.Normalize).Size, channelsOf(c)), 1))
		},
	})
}

const usualEpsilon = 1e-5

func isAffine(op *ops.Normalize) bool { return op.Kind != ops.NormLocalResponse }

func channelAxis(op *ops.Normalize, shape ops.Shape) int {
	if op.Layout == ops.NHWC {
		return axisOf(-1, shape)
	}
	return axisOf(1, shape)
}

func channelsOf(c ops.Case) int {
	shape := c.Inputs[0].Spec().Shape
	return shape[channelAxis(c.Op.(*ops.Normalize), shape)]
}

// normalizedSpec is that of the scale and its like.
func normalizedSpec(op *ops.Normalize, x, _ ops.Spec) ops.Spec {
	if op.Kind == ops.NormLayer {
		return ops.Spec{DType: x.DType, Shape: x.Shape[axisOf(op.Axis, x.Shape):]}
	}
	return ops.Spec{DType: x.DType, Shape: ops.Shape{x.Shape[channelAxis(op, x.Shape)]}}
}

func pastChannels(op *ops.Normalize, x ops.Spec) int {
	if op.Kind == ops.NormLayer {
		return 0
	}
	return len(x.Shape) - 1 - channelAxis(op, x.Shape)
}

func normalizeParams(op *ops.Normalize, x ops.Spec) []param.Param {
	before, local, groups := op.Kind, !isAffine(op), max(op.Groups, 1)
	divisors := param.Divisors(lengthOf(channelAxis(op, x.Shape), x.Shape))
	groupsParam := param.Int("groups", &groups, param.Range{Least: 1}, "groups of channels, each with its own statistics")
	groupsParam.Follows = true
	groupsParam.Step = func(n int) (string, bool) {
		next := divisors[min(max(slices.Index(divisors, groups)+n, 0), len(divisors)-1)]
		return strconv.Itoa(next), next != groups
	}
	epsilons := []float32{usualEpsilon, 1e-3, 1e-6, 0.1, 1}
	if local {
		epsilons = []float32{1, 2, 0.1}
	}
	return []param.Param{
		param.Enum("kind", &op.Kind, param.Through(ops.NormLocalResponse),
			map[string]ops.NormKind{"lrn": ops.NormLocalResponse}, "which cells share a mean and a variance").
			Then(func() { followKind(op, before) }),
		layoutParam(&op.Layout).IdleUnless(op.Kind != ops.NormLayer),
		param.Axis("axis", &op.Axis, len(x.Shape), "the first of those that a layer spans").
			IdleUnless(op.Kind == ops.NormLayer),
		groupsParam.Drawn(func(r *rand.Rand) string { return strconv.Itoa(param.Pick(r, divisors...)) }).
			Then(func() { op.Groups = groups }).IdleUnless(op.Kind == ops.NormGroup),
		param.Float32("epsilon", &op.Epsilon, epsilons,
			"added to the variance, or for local_response to its sum (default 1)"),
		param.Int("size", &op.Size, param.Range{Least: 1, Usual: 5, Rare: 12}, "channels in a local response").
			IdleUnless(local),
		param.Float32("alpha", &op.Alpha, []float32{1, 1e-4, 0.02}, "factor of a local response's mean square").
			IdleUnless(local),
		param.Float32("beta", &op.Beta, []float32{0.75, 0.5, 1, 0.3}, "exponent of a local response").IdleUnless(local),
	}
}

// followKind gives a new kind its usual settings, and drops those of the old.
func followKind(op *ops.Normalize, before ops.NormKind) {
	if op.Kind == before {
		return
	}
	if before == ops.NormLocalResponse {
		op.Epsilon = usualEpsilon
	}
	op.Axis, op.Groups, op.Size, op.Alpha, op.Beta = 0, 0, 0, 0, 0
	switch op.Kind {
	case ops.NormLayer:
		op.Axis, op.Layout = -1, ops.NCHW
	case ops.NormLocalResponse:
		op.Epsilon, op.Size, op.Alpha, op.Beta = 1, 5, 1e-4, 0.75
	}
}

// fitNormalize makes a layer of a vector, which has no channels.
func fitNormalize(op *ops.Normalize, x ops.Spec) {
	if before := op.Kind; len(x.Shape) < 2 {
		op.Kind = ops.NormLayer
		followKind(op, before)
	}
}

// normalizeMixes is nil where an output reads only some of an axis, or none.
func normalizeMixes(c ops.Case) (axes []int) {
	op, shape := c.Op.(*ops.Normalize), c.Inputs[0].Spec().Shape
	channel := channelAxis(op, shape)
	for axis := range shape {
		mixed := [...]bool{
			ops.NormBatch:    axis != channel && op.Mean == nil,
			ops.NormInstance: axis != channel && axis > 0,
			ops.NormGroup:    axis > 0 && op.Groups <= 1,
			ops.NormLayer:    axis >= axisOf(op.Axis, shape),
		}
		if isAffine(op) && mixed[op.Kind] {
			axes = append(axes, axis)
		}
	}
	return axes
}

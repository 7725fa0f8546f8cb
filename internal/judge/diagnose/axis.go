package diagnose

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// mostAxes is the highest rank at which every set of axes is tried.
const mostAxes = 6

func otherAxis(v *variant, add variants) {
	switch op := v.Op.(type) {
	case *ops.Reduce:
		reducedAxes(v, add, *op)
	case *ops.Normalize:
		normalizedAxes(v, add, *op)
	case *ops.Softmax:
		singleAxis(v, add)
		flattenedSoftmax(v, add, *op)
	default:
		singleAxis(v, add)
	}
}

// axisFix names some axes, which count from 0 in the case's layout.
func (v *variant) axisFix(own string) string {
	return fmt.Sprintf("work along %s of the shape %v; "+
		"if the port keeps its channels elsewhere, the number moves with them", own, v.Inputs[0].Spec().Shape)
}

func axesName(axes []int) string {
	if len(axes) == 1 {
		return fmt.Sprint("axis ", axes[0])
	}
	return "the axes " + words.List(axes)
}

func singleAxis(v *variant, add variants) {
	rank := len(v.Inputs[0].Spec().Shape)
	own, err := strconv.Atoi(v.get("axis"))
	if err != nil || rank == 0 {
		return
	}
	own = dims.Resolve(own, rank)
	for axis := rank - 1; axis >= 0; axis-- {
		if axis != own {
			add(v.with(nil, "axis", strconv.Itoa(axis)),
				fmt.Sprintf("the %s is along axis %d, not %d", v.Op.Name(), axis, own), v.axisFix(axesName([]int{own})))
		}
	}
}

// flattenedSoftmax tries one softmax over several neighbouring axes.
func flattenedSoftmax(v *variant, add variants, op ops.Softmax) {
	spec := v.Inputs[0].Spec()
	shape := spec.Shape
	own := dims.Resolve(op.Axis, len(shape))
	op.Axis = 1
	for end := len(shape); end > 0; end-- {
		for first := range end - 1 {
			if shape[first] == 1 || shape[end-1] == 1 {
				continue
			}
			text := fmt.Sprintf("the softmax is over axes %d to %d together, not along axis %d", first, end-1, own)
			if first == own && end == len(shape) {
				text += ", as in ONNX before opset 13"
			}
			joined := ops.Shape{shape[:first].Len(), shape[first:end].Len(), shape[end:].Len()}
			x := v.Inputs[0].Reshape(joined, spec.Quantization)
			add(v.withOp(new(op), x).relabelled(shape), text, v.axisFix(axesName([]int{own})))
		}
	}
}

// otherSets lists the sets of axes that span other cells than own does: first those of as many axes.
// Of sets that differ only in axes of length 1, it has one if the output's shape cannot tell them apart.
func otherSets(shape ops.Shape, own []int, shapeTells bool) (sets [][]int) {
	if len(shape) > mostAxes {
		return nil
	}
	long, ownMask := 0, 0
	for axis, length := range shape {
		if length > 1 || shapeTells {
			long |= 1 << axis
		}
		if slices.Contains(own, axis) {
			ownMask |= 1 << axis
		}
	}
	var masks []int
	for mask := 1<<len(shape) - 1; mask > 0; mask-- {
		if mask&^long == 0 && mask != ownMask&long {
			masks = append(masks, mask)
		}
	}
	distance := func(mask int) int {
		extra := bits.OnesCount(uint(mask)) - len(own)
		return max(extra, -extra)
	}
	slices.SortStableFunc(masks, func(a, b int) int { return distance(a) - distance(b) })
	for _, mask := range masks {
		var axes []int
		for axis := range shape {
			if mask>>axis&1 == 1 {
				axes = append(axes, axis)
			}
		}
		sets = append(sets, axes)
	}
	return sets
}

func reducedAxes(v *variant, add variants, op ops.Reduce) {
	shape := v.Inputs[0].Spec().Shape
	var own []int
	for axis := range shape {
		if len(op.Axes) == 0 || slices.Contains(op.Axes, axis) || slices.Contains(op.Axes, axis-len(shape)) {
			own = append(own, axis)
		}
	}
	for _, op.Axes = range otherSets(shape, own, true) {
		add(v.withOp(new(op)), fmt.Sprintf("the %v is along %s, not %s", op.Mode, axesName(op.Axes), axesName(own)),
			v.axisFix(axesName(own)))
	}
}

func normalizedAxes(v *variant, add variants, op ops.Normalize) {
	shape := v.Inputs[0].Spec().Shape
	if op.Kind != ops.NormLayer {
		own := channelAxisOf(op, shape)
		op.Layout = ops.NCHW + ops.NHWC - op.Layout
		if other := channelAxisOf(op, shape); other != own {
			add(v.withOp(&op), fmt.Sprintf("the channels are taken to be axis %d, not %d", other, own),
				fmt.Sprintf("take axis %d of the shape %v for the channels", own, shape))
		}
		return
	}
	own := dims.Span(dims.Resolve(op.Axis, len(shape)), len(shape))
	rule := func(m moments) (float64, float64) { return m.mean, math.Sqrt(m.variance + float64(op.Epsilon)) }
	for _, axes := range otherSets(shape, own, false) {
		add(v.standardized(linesAlong(shape, axes), rule),
			fmt.Sprintf("the mean and the variance are taken along %s, not %s", axesName(axes), axesName(own)),
			v.axisFix(axesName(own)))
	}
}

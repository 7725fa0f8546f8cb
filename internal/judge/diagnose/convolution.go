package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func kernelFlip(v *variant, add variants) {
	form := v.kernel()
	text := "the kernel is turned by 180°: one side convolves, and the other cross-correlates"
	fix := v.adviseOnWeights(v.advise("turn the kernel first", how{C: "or read tap k−1−t in place of t, on each axis"}),
		portWeight.flipped)
	if flip := v.get("flip"); flip != "" {
		add(v.set("flip", fmt.Sprint(flip != "true")), text, fix)
		return
	}
	start, strides := 0, stridesOf(form)
	for axis := 2; axis < len(strides); axis++ {
		start, strides[axis] = start+(form.Shape[axis]-1)*strides[axis], -strides[axis]
	}
	add(v.misread(form, start, strides), text, fix)
}

// tuple spells numbers as Python does.
func tuple(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprintf("(%d,)", numbers[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ") + ")"
}

func droppedActivation(v *variant, add variants) {
	own := v.get("activation")
	if own == "none" || own == "" {
		return
	}
	fix := fmt.Sprintf("apply it to the output: F.%s(y), or tf.nn.%[1]s(y)", own)
	if own == ops.ActivationReLUN1To1.String() {
		fix = "apply it to the output: F.hardtanh(y), or tf.clip_by_value(y, -1, 1)"
	}
	if output := v.output(); len(output.Quantization.Scale) > 0 {
		least, most := kernel.CodeLimits(param.Named(own, ops.ActivationReLUN1To1), output)
		fix = fmt.Sprintf("clamp the output codes to [%d, %d]", least, most)
	}
	add(v.set("activation", "none"), "the activation "+own+" is dropped", fix)
	if own == "relu6" {
		add(v.set("activation", "relu"), "the upper limit of relu6 is dropped", fix)
	}
}

func channelOrder(v *variant, add variants) {
	g, _ := catalog.Geometry(v.Case)
	if g.Groups == 1 || g.Groups == g.Filters {
		return
	}
	axis := strings.Index(v.axes(), "c")
	// The second count undoes the first, as when a shuffle is applied the wrong way.
	for _, groups := range []int{g.Groups, g.Filters / g.Groups} {
		each := g.Filters / groups
		add(v.moved(func(at []int) []int {
			source := slices.Clone(at)
			source[axis] = at[axis]%groups*each + at[axis]/groups
			return source
		}), fmt.Sprintf("the output channels are interleaved: channel g·%d+j lands at j·%d+g", each, groups),
			fmt.Sprintf("keep each group's channels together: "+
				"y.unflatten(%d, (%d, %d)).transpose(%[1]d, %[4]d).flatten(%[1]d, %[4]d)", axis, each, groups, axis+1))
	}
}

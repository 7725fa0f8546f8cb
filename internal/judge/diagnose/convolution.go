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
	fix := fmt.Sprintf("turn the kernel first: torch.flip(w, %s), or np.flip(w, %[1]s)",
		tuple(axesIn(form.Axes, v.spell("hw"))))
	if flip := v.get("flip"); flip != "" {
		add(v.set("flip", fmt.Sprint(flip != "true")), text, fix)
		return
	}
	start, strides := 0, make([]int, len(form.Shape))
	for axis, length := range form.Shape {
		unit := make([]int, len(form.Shape))
		unit[axis] = min(1, length-1)
		strides[axis] = form.Offset(unit...)
		if axis >= 2 {
			start, strides[axis] = start+(length-1)*strides[axis], -strides[axis]
		}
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

func droppedBias(v *variant, add variants) {
	bias, form := catalog.TensorOf(v.Case, catalog.Bias)
	if bias == nil {
		return
	}
	how := "to the sums: bias=True in PyTorch, use_bias=True in Keras"
	if !v.is(catalog.Convolution | catalog.Matrix) {
		how = "after the scale: affine=True in PyTorch, center=True in Keras"
	}
	add(v.with(catalog.Tensors{form.Name: nil}), "the bias is dropped",
		fmt.Sprintf("add the bias (%v) %s, and load its values", bias.Spec(), how))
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

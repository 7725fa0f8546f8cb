package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

func kernelFlip(v *variant, add variants) {
	_, form := catalog.TensorOf(v.Case, catalog.Weights)
	rows := strings.Index(form.Axes, "h")
	text := "the kernel is turned by 180°: one side convolves, and the other cross-correlates"
	fix := fmt.Sprintf("turn the kernel first: torch.flip(w, (%d, %d)), or np.flip(w, (%[1]d, %[2]d))", rows, rows+1)
	if flip := v.get("flip"); flip != "" {
		add(v.set("flip", fmt.Sprint(flip != "true")), text, fix)
		return
	}
	strides := form.Shape.Strides()
	strides[2], strides[3] = -strides[2], -strides[3]
	add(v.misread(form, form.Shape[2]*form.Shape[3]-1, strides), text, fix)
}

func droppedBias(v *variant, add variants) {
	if bias, form := catalog.TensorOf(v.Case, catalog.Bias); bias != nil {
		add(v.with(catalog.Tensors{form.Name: nil}), "the bias is dropped",
			fmt.Sprintf("add the bias (%v) to the sums: bias=True in PyTorch, use_bias=True in Keras, and load its values",
				bias.Spec()))
	}
}

func droppedActivation(v *variant, add variants) {
	own := v.get("activation")
	if own == "none" {
		return
	}
	fix := fmt.Sprintf("apply it to the output: F.%s(y), or tf.nn.%[1]s(y)", own)
	if output := v.output(); len(output.Quantization.Scale) > 0 {
		zero := output.Quantization.ZeroPointOf(0)
		_, most := output.DType.Range()
		if own == "relu6" {
			most = int64(min(float64(most), float64(zero)+math.Round(float64(6/output.Quantization.ScaleOf(0)))))
		}
		fix = fmt.Sprintf("clamp the output codes to [%d, %d]", zero, most)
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

package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func dilation(v *variant, add variants) {
	dilations := v.dilations()
	if slices.Max(dilations) == 1 {
		return
	}
	own, ones := v.pads(), slices.Repeat(ops.Shape{1}, len(dilations))
	fix := fmt.Sprintf("pass dilation=%s (dilations in TensorFlow and ONNX), with padding %v", tuple(dilations), own)
	dense := v.set("dilation", "1")
	add(dense, fmt.Sprintf("the dilation %v is left out", dilations), fix)

	text := fmt.Sprintf("the dilation %v is left out of the taps, though not of the sizes", dilations)
	add(v.set("dilation", "1", "padding", own.String()), text, fix)
	add(v.placed(ones, own), text, fix)

	if dense == nil || strings.HasPrefix(v.get("padding"), "[") {
		return
	}
	leftOut := func(p pads) string {
		return fmt.Sprintf("the dilation %v is left out of %s padding, which becomes %v", dilations, v.get("padding"), p)
	}
	fix = fmt.Sprintf("compute the padding from the extent (k−1)·d+1, which gives %v", own)
	if signed := v.signedSame(ones); v.is(catalog.Pooling) && signed != nil {
		add(v.withSignedPads(signed), leftOut(signed)+", as in ONNX Runtime's pools",
			fix+"; in ONNX, give that as pads in place of auto_pad")
	}
	if short := dense.pads(); !slices.Equal(short, own) {
		add(v.set("padding", short.String()), leftOut(short), fix)
		add(v.placed(dilations, short), leftOut(short), fix)
	}
}

func (v *variant) dilations() ops.Shape {
	return v.sizes().Each(func(a window.Axis) int { return a.Dilation })
}

// placed returns v with other dilations, the start of another padding, and its own output size.
func (v *variant) placed(dilations ops.Shape, start pads) *variant {
	sizes, p := v.sizes(), make(pads, len(start))
	for i, a := range sizes.Axes {
		a.Dilation, a.Before, p[i][0] = dilations[i], start[i][0], start[i][0]
		if !v.is(catalog.Transposed) {
			p[i][1] = max(a.Reach(), 0)
		}
	}
	return v.set("dilation", dilations.String(), "padding", p.String()).resized(sizes.Out(), 0)
}

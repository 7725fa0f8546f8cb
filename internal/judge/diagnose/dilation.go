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
	g, _ := catalog.Geometry(v.Case)
	if g.Dilation == (ops.HW{1, 1}) {
		return
	}
	own := v.pads()
	fix := fmt.Sprintf("pass dilation=(%d, %d) (dilations in TensorFlow and ONNX), with padding %v",
		g.Dilation[0], g.Dilation[1], own)
	dense := v.set("dilation", "1")
	add(dense, fmt.Sprintf("the dilation %v is left out", g.Dilation), fix)

	text := fmt.Sprintf("the dilation %v is left out of the taps, though not of the sizes", g.Dilation)
	add(v.set("dilation", "1", "padding", own.String()), text, fix)
	add(v.placed(g, ops.HW{1, 1}, g.Before), text, fix)

	if dense == nil || strings.HasPrefix(v.get("padding"), "[") {
		return
	}
	leftOut := func(p pads) string {
		return fmt.Sprintf("the dilation %v is left out of %s padding, which becomes %v", g.Dilation, v.get("padding"), p)
	}
	fix = fmt.Sprintf("compute the padding from the extent (k−1)·d+1, which gives %v", own)
	if signed := v.signedSame(ops.HW{1, 1}); v.is(catalog.Pooling) && signed != nil {
		add(v.withSignedPads(signed), leftOut(signed)+", as in ONNX Runtime's pools",
			fix+"; in ONNX, give that as pads in place of auto_pad")
	}
	if short := dense.pads(); !slices.Equal(short, own) {
		add(v.set("padding", short.String()), leftOut(short), fix)
		add(v.placed(g, g.Dilation, ops.HW{short[0][0], short[1][0]}), leftOut(short), fix)
	}
}

// placed returns v with another dilation and start, and the output size of g.
func (v *variant) placed(g ops.Geometry, dilation, before ops.HW) *variant {
	g.Dilation, g.Before = dilation, before
	p := pads{{before[0], 0}, {before[1], 0}}
	if !v.is(catalog.Transposed) {
		p[0][1], p[1][1] = max(window.Along(g, 0).Reach(), 0), max(window.Along(g, 1).Reach(), 0)
	}
	return v.set("dilation", dilation.String(), "padding", p.String()).resized(g.Out, 0)
}

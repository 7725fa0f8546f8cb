package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// isSame reports whether a padding puts v's windows where SAME does. Cells that no window reads do not count.
func (v *variant) isSame(p pads) bool {
	if v.is(catalog.Transposed|catalog.Padding) || p.none() {
		return false
	}
	sizes := v.sizes()
	for i, a := range sizes.Axes {
		total := sameTotal(a)
		if p[i][0] != total/2 || p[i][0]+p[i][1] < total || sizes.Out()[i] != intmath.CeilDiv(a.In, a.Stride) {
			return false
		}
	}
	return true
}

// spellPadding writes a padding, and says if it is SAME.
func (v *variant) spellPadding(p pads) string {
	if v.isSame(p) {
		return p.String() + " like SAME"
	}
	return p.String()
}

// paddingFix says how to get v's own padding.
func (v *variant) paddingFix() string {
	own := v.pads()
	switch {
	case v.is(catalog.Transposed):
		return fmt.Sprintf("compute with padding=0, then cut %v off the output", own)
	case v.is(catalog.Padding):
		return v.advise(fmt.Sprintf("pad by %v", own), how{PyTorch: "the last axis comes first: " + v.torchPad(own)})
	}
	return v.advise("pad by "+v.spellPadding(own), v.paddingIn())
}

// paddingIn says how each framework gives a convolution or a pool v's own padding.
func (v *variant) paddingIn() how {
	own := v.pads()
	if own.none() {
		return how{PyTorch: "padding=0", Keras: `padding="valid"`, ONNX: `auto_pad="VALID"`, TFLite: "padding VALID"}
	}
	var before, after []int
	for _, axis := range own {
		before, after = append(before, axis[0]), append(after, axis[1])
	}
	image := slices.Concat(pads{{}}, own, pads{{}})
	in := how{
		PyTorch: "x = " + v.torchPad(own) + " and padding=0",
		Keras:   fmt.Sprintf(`x = keras.ops.pad(x, %v%s) and padding="valid"`, image, v.padArguments(Keras)),
		ONNX:    "pads=" + words.List(slices.Concat(before, after)) + ", without auto_pad",
		TFLite:  fmt.Sprintf("pad by %v first, and use padding VALID", image),
		C:       fmt.Sprintf("start window o at o·stride − %v", words.List(before)),
	}
	if v.padMode() != ops.PadConstant {
		in[ONNX] = "use a Pad node in mode " + v.padMode().String()
		return in
	}
	countsPadding := v.get("count_include_pad") == "true"
	if strings.HasPrefix(v.Op.Name(), "avg") && !countsPadding {
		for _, f := range []Framework{PyTorch, Keras, TFLite} {
			in[f] += ", then divide by the same pool of ones, padded alike"
		}
	}
	if slices.Equal(before, after) {
		in[PyTorch] = "padding=" + tuple(before)
	}
	if v.isSame(own) && !countsPadding {
		in[Keras], in[TFLite] = `padding="same"`, "padding SAME"
	}
	return in
}

func (v *variant) torchPad(p pads) string {
	return "F.pad(x, " + p.torch() + v.padArguments(PyTorch) + ")"
}

// padArguments says what the padding holds, to F.pad or keras.ops.pad.
func (v *variant) padArguments(f Framework) string {
	value := v.get("value")
	if strings.HasPrefix(v.Op.Name(), "max") {
		value = `float("-inf")`
	}
	switch mode := v.padMode(); {
	case mode == ops.PadEdge && f == PyTorch:
		return `, mode="replicate"`
	case mode == ops.PadWrap && f == PyTorch:
		return `, mode="circular"`
	case mode != ops.PadConstant:
		return fmt.Sprintf(", mode=%q", mode)
	case value == "" || value == "0":
		return ""
	case f == PyTorch:
		return ", value=" + value
	}
	return ", constant_values=" + value
}

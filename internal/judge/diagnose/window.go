package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// unclampedSame tries same padding whose total is left negative, as it is if the
// stride leaves the last inputs unread. The windows then start inside the input.
func unclampedSame(v *variant, add variants) {
	signed := v.signedSame(v.dilations())
	if !slices.ContainsFunc(signed, func(p [2]int) bool { return p[0] < 0 }) {
		return
	}
	var starts []string
	for i, p := range signed {
		starts = append(starts, fmt.Sprint(v.axisName(v.rowAxis()+i), " ", -p[0]))
	}
	add(v.withSignedPads(signed),
		fmt.Sprintf("the windows start at %s: the stride leaves the input's end unread, and %s padding "+
			"goes negative, to %v, as in ONNX Runtime", strings.Join(starts, " and "), v.get("padding"), signed),
		fmt.Sprintf("keep the total padding at 0 or more, which gives %v; in ONNX, give that as pads in place of auto_pad",
			v.pads()))
}

// signedSame returns v's same padding for some dilation, or nil if it has another
// rule. The total (O−1)·s + E − n keeps its sign, and is halved toward zero.
func (v *variant) signedSame(dilations ops.Shape) (signed pads) {
	rule := v.get("padding")
	if v.is(catalog.Transposed) || !strings.HasPrefix(rule, "same") {
		return nil
	}
	for i, a := range v.sizes().Axes {
		a.Dilation, a.Before = dilations[i], 0
		total := a.Reach()
		before := total / 2
		if rule == "same_lower" {
			before = (total + 1) / 2
		}
		signed = append(signed, [2]int{before, total - before})
	}
	return signed
}

// withSignedPads returns v with a padding whose negative amounts crop the input.
func (v *variant) withSignedPads(signed pads) *variant {
	crop, rest := slices.Clone(signed), slices.Clone(signed)
	for axis, p := range signed {
		crop[axis] = [2]int{min(p[0], 0), min(p[1], 0)}
		rest[axis] = [2]int{max(p[0], 0), max(p[1], 0)}
	}
	if slices.Equal(rest, signed) {
		return v.set("padding", rest.String())
	}
	return v.withInputPadded(ops.Pad{Padding: crop}, rest.String())
}

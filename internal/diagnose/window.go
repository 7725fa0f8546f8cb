package diagnose

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// unclampedSame tries same padding whose total is left negative. That total,
// (O−1)·s + E − n, is below zero if the stride leaves the last inputs unread.
// Its half, rounded toward zero, then starts the windows inside the input.
func unclampedSame(v *variant, _ ops.Shape, add variants) {
	rule := v.get("padding")
	if v.axes() == "" || v.transposed() || !strings.HasPrefix(rule, "same") {
		return
	}
	g, _ := catalog.Geometry(v.Case)
	own := v.pads()
	crop, start := make(pads, 2), ops.HW{}
	for axis := range start {
		total := min(reach(g, axis)+g.Before[axis], 0)
		if rule == "same_lower" {
			total++
		}
		start[axis] = -(total / 2)
		crop[axis][0] = -start[axis]
	}
	if start == (ops.HW{}) {
		return
	}
	add(v.withInputPadded(ops.Pad{Padding: crop}, own.String()),
		fmt.Sprintf("the windows start at row %d and column %d of the input: the stride leaves its end unread, and %s padding "+
			"is let go negative, as in ONNX Runtime", start[0], start[1], rule),
		fmt.Sprintf("keep the total padding at 0 or more, which gives %v; in ONNX, give that as pads in place of auto_pad", own))
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// unwritten tries the trailing zeros that got has: along each axis, and along all at once.
func unwritten(v *variant, add variants) {
	shape, extent := v.output().Shape, v.nonzero
	if len(shape) != len(extent) {
		return
	}
	var all []string
	offer := func(written ops.Shape, parts ...string) {
		next := *v
		next.written = written
		add(&next, "the output is left at zero in "+strings.Join(parts, " and "),
			fmt.Sprintf("write all of the %v output, not only %v: "+
				"check the loop bounds, and the remainder after the last whole tile or vector", shape, written))
	}
	for axis, length := range extent {
		if length < shape[axis] {
			written := slices.Clone(shape)
			written[axis] = length
			all = append(all, last(shape[axis]-length, v.axisName(axis)))
			offer(written, all[len(all)-1])
		}
	}
	if len(all) > 1 {
		offer(extent, all...)
	}
}

// nonzeroExtent returns the least shape that holds all nonzero elements of t.
func nonzeroExtent(t ops.AnyTensor) ops.Shape {
	shape := t.Spec().Shape
	extent := make(ops.Shape, len(shape))
	// Going backward, a fully written tensor is settled within a few elements.
	for offset := shape.Len() - 1; offset >= 0 && !slices.Equal(extent, shape); offset-- {
		if t.Float(offset) != 0 {
			for axis, i := range shape.Index(offset) {
				extent[axis] = max(extent[axis], i+1)
			}
		}
	}
	return extent
}

func last(count int, noun string) string {
	if count == 1 {
		return "the last " + noun
	}
	return "the last " + words.Plural(count, noun)
}

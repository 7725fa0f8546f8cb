// Package broadcast lays elementwise operands over their common output shape,
// collapses those layouts and names their classes.
package broadcast

import (
	"fmt"
	"slices"
	"strings"
)

// Join returns the shape that a and b broadcast to, if there is one.
func Join(a, b []int) ([]int, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	joined := append([]int{}, a...)
	tail := joined[len(a)-len(b):]
	for axis, length := range b {
		if length != tail[axis] && length != 1 && tail[axis] != 1 {
			return nil, false
		}
		tail[axis] = max(tail[axis], length)
	}
	return joined, true
}

// Layout says where an operand keeps the element for each output index:
// at offset Σ index[i]·Strides[i].
type Layout struct {
	Lengths, Strides []int
}

// Stretch lays a row-major operand over an output shape that it broadcasts
// to. Every axis that repeats gets stride 0.
func Stretch(operand, output []int) Layout {
	l := Layout{slices.Clone(output), make([]int, len(output))}
	skipped, step := len(output)-len(operand), 1
	for axis := len(operand) - 1; axis >= 0; axis-- {
		if operand[axis] == output[skipped+axis] {
			l.Strides[skipped+axis] = step
		}
		step *= operand[axis]
	}
	return l
}

// Collapse returns the same layout in the fewest axes.
func (l Layout) Collapse() Layout { return CollapseTogether(l)[0] }

// CollapseTogether drops the axes of length 1 from layouts of equal Lengths,
// and fuses two neighbours where stride[i] = stride[i+1]·length[i+1] in all of
// them. A single element becomes (1):(1).
func CollapseTogether(layouts ...Layout) []Layout {
	collapsed := make([]Layout, len(layouts))
	for axis, length := range layouts[0].Lengths {
		if length == 1 {
			continue
		}
		last := len(collapsed[0].Lengths) - 1
		fuse := last >= 0
		for i, l := range layouts {
			fuse = fuse && collapsed[i].Strides[last] == l.Strides[axis]*length
		}
		for i, l := range layouts {
			c := &collapsed[i]
			if fuse {
				c.Lengths[last], c.Strides[last] = c.Lengths[last]*length, l.Strides[axis]
			} else {
				c.Lengths, c.Strides = append(c.Lengths, length), append(c.Strides, l.Strides[axis])
			}
		}
	}
	if len(collapsed[0].Lengths) == 0 {
		for i := range collapsed {
			collapsed[i] = Layout{[]int{1}, []int{1}}
		}
	}
	return collapsed
}

// Equal reports whether both layouts have the same lengths and strides.
func (l Layout) Equal(other Layout) bool {
	return slices.Equal(l.Lengths, other.Lengths) && slices.Equal(l.Strides, other.Strides)
}

// String returns the layout as in "(2,3,20):(0,1,0)".
func (l Layout) String() string { return tuple(l.Lengths) + ":" + tuple(l.Strides) }

func tuple(values []int) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ",") + ")"
}

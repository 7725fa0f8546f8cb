package ops

import "cmp"

// Slice takes evenly spaced cells along each axis: output i is input Start + i·Step.
// Each list has an entry for every axis, or is empty.
type Slice struct {
	Start []int // empty means 0
	Size  []int // the output's lengths; empty, or 0, means as many as there are
	Step  []int // empty, or 0, means 1; a negative one goes backwards
}

// Name returns "slice".
func (*Slice) Name() string { return "slice" }

func (*Slice) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Slice) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.entries("start", len(op.Start), len(x.Shape))
		c.entries("size", len(op.Size), len(x.Shape))
		c.entries("step", len(op.Step), len(x.Shape))
		shape := Shape{}
		for axis, length := range x.Shape {
			start, size := perChannel(op.Start, axis), perChannel(op.Size, axis)
			step := cmp.Or(perChannel(op.Step, axis), 1)
			most := (length-1-start)/step + 1
			if step < 0 {
				most = 1 - start/step
			}
			if start < 0 || start >= length {
				c.fail("start", "%d must be from 0 to %d, on axis %d of the input %v", start, length-1, axis, x.Shape)
			} else if size < 0 || size > most {
				c.fail("size", "%d must be from 0 to %d, on axis %d of the input %v from %d by %d",
					size, most, axis, x.Shape, start, step)
			}
			shape = append(shape, cmp.Or(size, most))
		}
		x.Shape = shape
		return x
	})
}

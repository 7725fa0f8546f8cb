package ops

import "slices"

// Tile repeats its whole input along each axis: output i is input i mod its length.
type Tile struct {
	Repeats []int // for every axis; empty means 1
}

// Name returns "tile".
func (*Tile) Name() string { return "tile" }

func (*Tile) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Tile) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.entries("repeats", len(op.Repeats), len(x.Shape))
		x.Shape = slices.Clone(x.Shape)
		for axis, repeats := range op.Repeats {
			if repeats < 1 {
				c.fail("repeats", "%d must be at least 1", repeats)
			}
			if c.ok() {
				x.Shape[axis] = Shape{x.Shape[axis], repeats}.Len()
			}
		}
		return x
	})
}

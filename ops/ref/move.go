package ref

import "github.com/opexplorer/opexplorer/ops"

// move is an operator whose every output is a copy of one element of an input.
type move struct {
	shape ops.Shape // of the output
	// source says which input holds the element for an output index, and at which offset.
	source func(at []int) (input, offset int)
	// reason says in words why it is that element.
	reason func(at, from []int) string
}

func (m move) define(inputs []ops.AnyTensor) *Definition {
	output := inputs[0].Spec()
	output.Shape = m.shape
	cell := func(at []int, t *Trace) (Cell, error) {
		input, offset := m.source(at)
		y := copyCell(inputs[input], offset)
		if t != nil {
			from := inputs[input].Spec().Shape.Index(offset)
			t.Terms = append(t.Terms, Term{Input: input, At: from, Source: from, X: y.Float, Value: y.Float})
			t.gather(CombineCopy, "copy", y.Float, "%s", m.reason(at, from))
		}
		return y, nil
	}
	return &Definition{output: output, terms: 1, cell: cell}
}

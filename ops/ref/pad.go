package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(pad) }

// source returns the cell that position i of an axis of length n reads, or
// false where the constant stands.
func source(mode ops.PadMode, i, n int) (int, bool) {
	switch mode {
	case ops.PadEdge:
		return min(max(i, 0), n-1), true
	case ops.PadWrap:
		return mod(i, n), true
	case ops.PadSymmetric:
		j := mod(i, 2*n)
		return min(j, 2*n-1-j), true
	case ops.PadReflect:
		if n == 1 {
			return 0, true
		}
		j := mod(i, 2*n-2)
		return min(j, 2*n-2-j), true
	}
	return i, 0 <= i && i < n
}

// Source returns the input cell that position i reads under a padding mode, or
// false where the constant stands. Position 0 is the input's first cell, so
// the padded axis runs from −Before to In+After−1. Cropped cells are gone
// before the mode applies.
func (a Axis) Source(mode ops.PadMode, i int) (int, bool) {
	start, end := max(-a.Before, 0), a.In-max(-a.After, 0)
	if end <= start {
		return 0, false
	}
	j, ok := source(mode, i-start, end-start)
	return start + j, ok
}

func pad(op *ops.Pad, inputs []ops.AnyTensor) *Definition {
	x, packed := inputs[0], op.Layout == ops.NC4HW4
	output := x.Spec()
	stored, logical := output.Shape, output.Shape
	if packed {
		logical = ops.Shape{stored[0], op.Channels, stored[2], stored[3]}
	}
	axes, shape := make([]Axis, len(logical)), make(ops.Shape, len(logical))
	for axis, length := range logical {
		a := Axis{In: length, Window: 1, Stride: 1, Dilation: 1}
		if len(op.Padding) > 0 {
			a.Before, a.After = op.Padding[axis][0], op.Padding[axis][1]
		}
		a.Out = a.In + a.Before + a.After
		axes[axis], shape[axis] = a, a.Out
	}
	output.Shape = shape
	if packed {
		output.Shape = ops.Shape{shape[0], (shape[1] + 3) / 4, shape[2], shape[3], 4}
	}
	constant := Cell{Float: op.Value}
	if output.DType == ops.Float32 {
		constant = Cell{Float: float64(float32(op.Value))}
	} else if output.DType != ops.Float64 {
		constant = intCell(int64(op.Value))
	}

	cell := func(at []int, t *Trace) (Cell, error) {
		if packed {
			at = unpack(at)
			if at[1] >= shape[1] {
				t.step("tail", 0, "lane for channel %d, of %d channels", at[1], shape[1])
				return Cell{}, nil
			}
		}
		position, from, exists := make([]int, len(at)), make([]int, len(at)), true
		for axis, a := range axes {
			var ok bool
			position[axis] = at[axis] - a.Before
			from[axis], ok = a.Source(op.Mode, position[axis])
			exists = exists && ok
		}
		if packed {
			position, from = pack(position), pack(from)
		}
		y := constant
		if exists {
			y = copyCell(x, stored.Offset(from...))
		}
		if t != nil {
			t.padded(op.Mode, Term{At: position, Source: from, X: y.Float, Value: y.Float}, exists)
		}
		return y, nil
	}
	d := &Definition{output: output, axes: axes, terms: 1, cell: cell}
	d.adjoint = func(string) adjoint { return padAdjoint(op, axes, stored, output.Shape) }
	return d
}

func (t *Trace) padded(mode ops.PadMode, term Term, exists bool) {
	if exists {
		t.gather(CombineCopy, "copy", term.X, "position %v reads input %v (%v)", term.At, term.Source, mode)
	} else {
		term.Source = nil
		t.gather(CombineCopy, "constant", term.X, "position %v is outside the input", term.At)
	}
	t.Terms = append(t.Terms, term)
}

// pack turns (n, c, h, w) into an NC4HW4 index, and unpack turns it back.
func pack(at []int) []int { return []int{at[0], floorDiv(at[1], 4), at[2], at[3], mod(at[1], 4)} }

func unpack(at []int) []int { return []int{at[0], at[1]*4 + at[4], at[2], at[3]} }

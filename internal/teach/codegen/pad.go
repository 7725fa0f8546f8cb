package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("pad", pad) }

// tfPadRank is the most axes that tf.pad takes in every mode.
const tfPadRank = 5

func pad(p *script) error {
	op, shape := p.Op.(*ops.Pad), slices.Clone(p.Inputs[0].Spec().Shape)
	packed := op.Layout == ops.NC4HW4
	if packed {
		p.line("# Unpack NC4HW4, pad, and pack again with zeros in the unused lanes.")
		p.update("x", p.permute, "0, 1, 4, 2, 3")
		p.update("x", p.reshape+"[:, :%d]", commas(shape[0], -1, shape[2], shape[3]), op.Channels)
		shape = ops.Shape{shape[0], op.Channels, shape[2], shape[3]}
	}
	pads, crops := make([][2]int, len(shape)), make([][2]int, len(shape))
	for axis, amounts := range op.Padding {
		for side, amount := range amounts {
			pads[axis][side], crops[axis][side] = max(amount, 0), min(amount, 0)
			shape[axis] += min(amount, 0)
		}
	}
	p.line("y = x%s", cropping(crops))
	if op.Mode == ops.PadConstant {
		p.padConstant("y", pads, padValue(op.Value, p.dtype))
	} else {
		p.padByMode("y", shape, pads, op.Mode)
	}
	if packed {
		shape = catalog.OutputForm(p.Case).Shape
		p.padConstant("y", [][2]int{{}, {0, -shape[1] & 3}, {}, {}}, "0")
		p.update("y", p.reshape, commas(shape[0], -1, 4, shape[2], shape[3]))
		p.update("y", p.permute, "0, 1, 3, 4, 2")
	}
	return nil
}

func padValue(v float64, dtype ops.DType) string {
	switch {
	case dtype.IsFloat():
		return pythonNumber(fmt.Sprint(v), dtype)
	case v == 0:
		return "0"
	}
	return pythonNumber(strconv.FormatFloat(v, 'f', 0, 64), dtype)
}

// cropping is the subscript that cuts off the negative amounts.
func cropping(pads [][2]int) string {
	var cuts []string
	last := 0
	for axis, amounts := range pads {
		cut := ":"
		if amounts[0] < 0 {
			cut, last = fmt.Sprint(-amounts[0])+cut, axis+1
		}
		if amounts[1] < 0 {
			cut, last = cut+fmt.Sprint(amounts[1]), axis+1
		}
		cuts = append(cuts, cut)
	}
	if last == 0 {
		return ""
	}
	return "[" + strings.Join(cuts[:last], ", ") + "]"
}

// firstPadded is the first axis that grows, or −1.
func firstPadded(pads [][2]int) int {
	return slices.IndexFunc(pads, func(amounts [2]int) bool { return max(amounts[0], amounts[1]) > 0 })
}

// amounts spells the positive pads. PyTorch starts from the last axis, and
// stops at the axis first.
func (p *script) amounts(pads [][2]int, first int) string {
	var items []string
	for _, amounts := range pads {
		items = append(items, commas(max(amounts[0], 0), max(amounts[1], 0)))
	}
	if p.torch {
		slices.Reverse(items[first:])
		return "(" + commas(items[first:]...) + ")"
	}
	return "[[" + strings.Join(items, "], [") + "]]"
}

// padConstant adds the positive amounts.
func (p *script) padConstant(v string, pads [][2]int, value string) {
	switch first := firstPadded(pads); {
	case first < 0:
	case p.torch:
		p.update(v, "F.pad(%s, %s%s)", p.amounts(pads, first), keyword("value", value, 0))
	case len(pads) <= tfPadRank:
		p.update(v, "tf.pad(%s, %s%s)", p.amounts(pads, first), keyword("constant_values", value, 0))
	default:
		p.line("# tf.pad takes few axes, so each takes its turn as the middle one of three.")
		p.line("for axis, (before, after) in enumerate(%s):", p.amounts(pads, first))
		p.line("    shape = %s.shape.as_list()", v)
		p.line("    rows = tf.reshape(%s, [math.prod(shape[:axis]), shape[axis], -1])", v)
		p.line("    rows = tf.pad(rows, [[0, 0], [before, after], [0, 0]]%s)", keyword("constant_values", value, 0))
		p.line("    %s = tf.reshape(rows, shape[:axis] + [-1] + shape[axis + 1 :])", v)
	}
}

// padByMode uses the framework's own mode if it can pad so far, and otherwise
// gathers the cells by an index that NumPy has padded.
func (p *script) padByMode(v string, shape []int, pads [][2]int, mode ops.PadMode) {
	first, rank := firstPadded(pads), len(shape)
	if first < 0 {
		return
	}
	own := map[ops.PadMode]string{ops.PadReflect: "REFLECT", ops.PadSymmetric: "SYMMETRIC"}[mode]
	fits := rank <= tfPadRank && p.dtype != ops.Bool
	if p.torch {
		own = map[ops.PadMode]string{ops.PadReflect: "reflect", ops.PadEdge: "replicate", ops.PadWrap: "circular"}[mode]
		fits = rank >= 2 && rank <= 4 && first >= rank-2 && p.dtype.IsFloat()
	}
	for axis, n := range shape {
		widest := max(pads[axis][0], pads[axis][1])
		fits = fits && (mode == ops.PadEdge || widest < n || widest == n && mode != ops.PadReflect)
	}
	switch {
	case own == "" || !fits:
		p.line("# %s cannot pad this by %v, so gather by a padded index.", p.name, mode)
		for axis, amounts := range pads {
			if amounts != [2]int{} {
				sources := fmt.Sprintf("np.pad(np.arange(%d), (%s), %q)", shape[axis], commas(amounts[:]...), mode)
				p.update(v, p.gather, sources, axis)
			}
		}
	case p.torch && rank == 2:
		p.update(v, "F.pad(%s[None], %s, mode=%q)[0]", p.amounts(pads, 0), own)
	default:
		p.update(v, p.either("F", "tf")+".pad(%s, %s, mode=%q)", p.amounts(pads, rank-2), own)
	}
}

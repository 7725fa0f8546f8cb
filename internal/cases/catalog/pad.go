package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "pad", Summary: "Add a border to a tensor, or crop it",
		Traits:  Padding | Expected | Differentiable,
		Tensors: []string{"input"},
		Causes:  "input_layout padding_split pad_mode pad_value pitch",
		Usage:   "--input 3x4 --padding 2 --pad-mode reflect",
		Aims:    []string{"layout=nchw shape=2x3x9x33,3x40x70,5x9x7x3,300,4x130x130"},
		Layers:  padLayers,
		recipe:  func() recipe { return &pad{shape: ops.Shape{3, 4}} },
		example: []Setting{{"padding", "2"}, {"pad_mode", "reflect"}},
		values:  map[string][]float64{"input": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
	})
}

type pad struct {
	roles
	op    ops.Pad
	input ops.Spec  // without its shape
	shape ops.Shape // logical, also when packed
}

func (r *pad) packed() bool { return r.op.Layout == ops.NC4HW4 }

func (r *pad) params() []param.Param {
	op, rank := &r.op, len(r.shape)
	if r.packed() {
		rank = 4
	}
	layouts := []ops.Layout{ops.NCHW, ops.NC4HW4}
	// Axis by axis, NHWC is as plain as NCHW.
	aliases := map[string]ops.Layout{"nhwc": ops.NCHW, "plain": ops.NCHW, "packed": ops.NC4HW4}
	layout := param.Enum("layout", &op.Layout, layouts, aliases,
		"nchw pads the axes as they are; nc4hw4 packs channels by four").
		Drawn(func(rng *rand.Rand) string { return param.Pick(rng, "nchw", "nchw", "nchw", "nc4hw4") }).
		Then(func() {
			if !r.packed() && len(r.shape) == 4 {
				op.Channels = 0
			}
		})
	return []param.Param{
		layout,
		param.Int("channels", &op.Channels, param.Range{Least: 1, Usual: 9}, "logical channels of an nc4hw4 input").
			AsLength().IdleUnless(r.packed()),
		param.AxisPadding("padding", &op.Padding, rank,
			"[before,after] for each axis, or one number for all; negative crops"),
		padModeParam(&op.Mode),
		r.valueParam().IdleUnless(op.Mode == ops.PadConstant),
	}
}

// valueParam refuses to round the constant of an int64 input, though ops.Pad holds it as a float64.
func (r *pad) valueParam() param.Param {
	p := param.Float("value", &r.op.Value, "the constant of pad_mode constant")
	set := p.Set
	p.Set = func(text string) error {
		whole, _, _ := strings.Cut(strings.TrimSpace(text), ".")
		n, err := strconv.ParseInt(whole, 10, 64)
		if err != nil || r.input.DType != ops.Int64 {
			return set(text)
		}
		// A case file spells a float64 with its fewest digits, and then zeros.
		typed, exact := strconv.FormatInt(n, 10), strconv.FormatFloat(float64(n), 'f', 0, 64)
		if typed != exact && typed != strconv.FormatFloat(float64(n), 'f', -1, 64) {
			return fmt.Errorf("%s would be rounded to %s; it must be a number that float64 holds", typed, exact)
		}
		return set(text)
	}
	return p
}

func (r *pad) dims() []param.Param {
	return []param.Param{
		param.Shape("shape", &r.shape, 1, 8, "lengths of the input").AsLength().Then(func() { r.op.Channels = 0 }),
		typeParam("dtype", &r.input.DType, allTypes, "type of the input").
			Then(func() { r.input.Quantization = ops.Quantization{} }),
	}
}

// lastOf returns the last n values, with filler in front if there are fewer.
func lastOf[S ~[]T, T any](values S, n int, filler T) S {
	all := append(slices.Repeat(S{filler}, n), values...)
	return all[len(all)-n:]
}

// follow gives a packed tensor four logical axes, and every axis its padding.
func (r *pad) follow() {
	if r.packed() {
		r.shape = lastOf(r.shape, 4, 1)
		if r.op.Channels == 0 {
			r.op.Channels = r.shape[1]
		}
		r.shape[1] = r.op.Channels
	}
	r.op.Padding = lastOf(r.op.Padding, len(r.shape), [2]int{})
	if r.op.Mode != ops.PadConstant {
		r.op.Value = 0
	}
}

func (r *pad) forms() ([]Form, error) {
	r.follow()
	if r.packed() {
		return []Form{ImageForm("input", r.input, r.shape, ops.NC4HW4)}, nil
	}
	return []Form{plainForm("input", Data, r.input, r.shape)}, nil
}

func (r *pad) repair() {
	r.follow()
	if !r.input.DType.Holds(r.op.Value) {
		r.op.Value = 1
	}
	for axis, amounts := range r.op.Padding {
		if r.shape[axis]+min(amounts[0], 0)+min(amounts[1], 0) < 1 {
			r.op.Padding[axis] = [2]int{max(amounts[0], 0), max(amounts[1], 0)}
		}
	}
}

func (r *pad) shortcuts() []func() {
	if r.packed() || len(r.shape) == 1 {
		return nil
	}
	var moves []func()
	for axis := range r.shape {
		moves = append(moves, func() {
			r.follow()
			r.shape = slices.Delete(slices.Clone(r.shape), axis, axis+1)
			r.op.Padding = slices.Delete(r.op.Padding, axis, axis+1)
		})
	}
	return moves
}

func (r *pad) adopt(tensors Tensors) {
	if t := tensors["input"]; t != nil && len(t.Spec().Shape) > 0 {
		r.shape, r.input.DType = t.Spec().Shape, t.Spec().DType
	}
}

func (r *pad) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	return new(r.op), []ops.AnyTensor{tensors["input"]}
}

func (r *pad) read(c ops.Case) Tensors {
	r.op, r.input = *c.Op.(*ops.Pad), c.Inputs[0].Spec()
	r.shape = r.input.Shape
	if r.packed() {
		r.shape = r.shape[:4]
	} else {
		r.op.Layout = ops.NCHW
	}
	return Tensors{"input": c.Inputs[0]}
}

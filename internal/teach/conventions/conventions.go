// Package conventions says where a framework would refuse a case, or compute
// something else for it. The behaviour described is that of TensorFlow and
// TFLite 2.19, PyTorch 2.10 and ONNX Runtime 1.24 on x86-64 with AVX2.
package conventions

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// Notes returns short sentences about a valid case, the most important first.
// It takes no time per element.
func Notes(c ops.Case) (notes []string) {
	c = planar(c)
	f := factsOf(c)
	for _, r := range rules {
		if slices.Contains(r.operators, c.Op.Name()) && r.applies(f) {
			notes = append(notes, r.note)
		}
	}
	return notes
}

// planar returns a window of two axes as the two-dimensional operator that computes the same, if
// there is one. The rules were observed on those, and frameworks have other code for other axes.
func planar(c ops.Case) ops.Case {
	if sizes, _ := catalog.Sizes(c); len(sizes.Axes) == 2 {
		if op, _, ok := spatial.Planar(c.Op, c.Inputs[0].Spec()); ok {
			c.Op = op
		}
	}
	return c
}

// rule is a note, and when it holds.
type rule struct {
	operators []string
	applies   condition
	note      string
}

type condition func(facts) bool

// facts is what the rules ask about a case.
type facts struct {
	settings map[string]string
	tensors  catalog.Tensors
	axes     []axis
}

// axis is one padded axis: input length n, pads b before and a after and, under
// a window, its taps k, stride s, dilation d, extent e, output_padding p, and
// how far the last window reaches beyond the input.
type axis struct{ n, b, a, k, s, d, e, p, beyond int }

// pad is the larger amount.
func (x axis) pad() int { return max(x.b, x.a) }

// kept is the length that negative amounts leave.
func (x axis) kept() int { return x.n + min(x.b, 0) + min(x.a, 0) }

func factsOf(c ops.Case) facts {
	f := facts{settings: map[string]string{}, tensors: catalog.TensorsOf(c)}
	for _, s := range catalog.SettingsOf(c) {
		f.settings[s.Name] = s.Value
	}
	sizes, _ := catalog.Sizes(c)
	for _, a := range sizes.Axes {
		x := axis{n: a.In, b: a.Before, a: a.After, k: a.Taps, s: a.Stride, d: a.Dilation, e: a.Extent(), beyond: a.Reach()}
		if catalog.Is(c, catalog.Transposed) {
			x.p = a.Out - a.Span(a.In) + a.Before + a.After
		}
		f.axes = append(f.axes, x)
	}
	if pad, ok := c.Op.(*ops.Pad); ok {
		shape := catalog.Open(c).Forms()[0].Shape
		for i, amounts := range pad.Padding {
			f.axes = append(f.axes, axis{n: shape[i], b: amounts[0], a: amounts[1]})
		}
	}
	return f
}

// is holds if a setting has one of some values.
func is(name string, values ...string) condition {
	return func(f facts) bool { return slices.Contains(values, f.settings[name]) }
}

// typed holds if the case has a tensor of a name and one of some types.
func typed(name string, dtypes ...ops.DType) condition {
	return func(f facts) bool {
		return f.tensors[name] != nil && slices.Contains(dtypes, f.tensors[name].Spec().DType)
	}
}

// some holds if a condition does on either axis.
func some(holds func(axis) bool) condition {
	return func(f facts) bool { return slices.ContainsFunc(f.axes, holds) }
}

func not(holds condition) condition {
	return func(f facts) bool { return !holds(f) }
}

func all(conditions ...condition) condition {
	return func(f facts) bool {
		return !slices.ContainsFunc(conditions, func(holds condition) bool { return !holds(f) })
	}
}

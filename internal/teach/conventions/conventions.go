// Package conventions says where a framework would refuse a case, or compute
// something else for it. The behaviour described is that of TensorFlow and
// TFLite 2.19, PyTorch 2.10 and ONNX Runtime 1.24 on x86-64 with AVX2.
package conventions

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// Notes returns short sentences about a valid case, the most important first.
// It takes no time per element.
func Notes(c ops.Case) (notes []string) {
	f := factsOf(c)
	for _, r := range rules {
		if slices.Contains(r.operators, c.Op.Name()) && r.applies(f) {
			notes = append(notes, r.note)
		}
	}
	return notes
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
	if g, ok := catalog.Geometry(c); ok {
		for i := range 2 {
			x := axis{n: g.In[i], b: g.Before[i], a: g.After[i], k: g.Window[i], s: g.Stride[i], d: g.Dilation[i]}
			x.e, x.beyond = window.Along(g, i).Extent(), window.Along(g, i).Reach()
			if op, ok := c.Op.(*ops.ConvTranspose2D); ok {
				x.p = op.OutputPadding[i]
			}
			f.axes = append(f.axes, x)
		}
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

package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// tie is the place of a window's largest cell among those that equal it, in row-major order.
type tie struct{ before, after int }

// ties tries the other ways to route upstream among equal maxima or minima.
func ties(v *variant, add variants) {
	if op, ok := v.forward().Op.(*ops.Elemwise); ok {
		tiedOperands(v, add, op.Mode)
		return
	}
	const fix = "give all to the first of a window's largest cells, in row-major order: " +
		"keep the forward pass's index, and replace it only for a cell that is greater (>, not >=)"
	offer := func(who string, share func(tie) float64) {
		add(v.routed(math.Inf(-1), share), "of a window's equal maxima, "+who, fix)
	}
	offer("the last gets its upstream, not the first", func(t tie) float64 { return indicator(t.after == 0) })
	offer("each gets all of its upstream, not only the first", func(tie) float64 { return 1 })
	offer("each gets an equal share of its upstream, where the first should get all",
		func(t tie) float64 { return 1 / float64(t.before+1+t.after) })
}

// winningPadding tries a max pool whose padding holds 0, and so takes the upstream of negative windows.
func winningPadding(v *variant, add variants) {
	if f := v.forward(); f.is(catalog.Pooling) && !f.pads().none() {
		add(v.routed(0, func(t tie) float64 { return indicator(t.before == 0) }),
			"the padding holds 0, which wins over negative values and takes their upstream",
			fmt.Sprintf(`pad with the least value: F.pad(x, %s, value=float("-inf"))`, f.pads().torch()))
	}
}

// routed returns the gradient of a max pool whose padding holds a value, and whose largest cells
// get some share of a window's upstream. It is nil for another operator.
func (v *variant) routed(padding float64, share func(tie) float64) *variant {
	f := v.forward()
	if !f.is(catalog.Pooling) || f.get("count_include_pad") != "" ||
		v.arithmetic != nil || v.fusedActivation() != ops.ActivationNone {
		return nil
	}
	sizes, next := f.sizes(), *v
	r := route{v.Inputs[0], sizes.Axes, sizes.Taps(), f.rowAxis(), padding}
	upstream, spec := v.upstream(), v.upstream().Spec()
	next.arithmetic = func(*ref.Definition) compare.Evaluator {
		return func(at ...int) (ref.Cell, error) {
			var terms []float64
			output := slices.Clone(at)
			for number, tap := range fill.Cells(r.taps) {
				if !r.findWindow(output[r.first:], at[r.first:], tap) {
					continue
				}
				if t, largest := r.rank(at, output, number); largest && share(t) != 0 {
					terms = append(terms, share(t)*upstream.Float(spec.Shape.Offset(output...)))
				}
			}
			return sumOf(spec.DType, terms), nil
		}
	}
	return &next
}

// route is a max pool's windows over its input.
type route struct {
	x       ops.AnyTensor
	axes    []window.Axis
	taps    ops.Shape
	first   int // of x's spatial axes
	padding float64
}

// findWindow sets the place of the window that has a tap on a pixel, if there is one.
func (r route) findWindow(place, pixel, tap []int) bool {
	for i, a := range r.axes {
		start := pixel[i] - a.Position(0, tap[i])
		place[i] = start / a.Stride
		if start < 0 || start%a.Stride != 0 || place[i] >= a.Out {
			return false
		}
	}
	return true
}

// rank compares a cell with the others of an output's window, in which it lies under the tap of a number.
func (r route) rank(at, output []int, own int) (t tie, largest bool) {
	shape, index := r.x.Spec().Shape, slices.Clone(at)
	value := r.x.Float(shape.Offset(at...))
	for number, tap := range fill.Cells(r.taps) {
		inside, padded := true, true
		for i, a := range r.axes {
			position := a.Position(output[r.first+i], tap[i])
			index[r.first+i] = position
			inside, padded = inside && 0 <= position && position < a.In, padded && position < a.In+a.After
		}
		rival := r.padding
		if inside {
			rival = r.x.Float(shape.Offset(index...))
		} else if !padded || math.IsInf(rival, -1) {
			continue
		}
		switch {
		case rival > value:
			return t, false
		case rival == value && number < own:
			t.before++
		case rival == value && number > own:
			t.after++
		}
	}
	return t, true
}

// tiedOperands moves an operand of min or max by the least step, so that it wins or loses every tie.
func tiedOperands(v *variant, add variants, mode ops.ElemwiseMode) {
	winning, ok := map[ops.ElemwiseMode]float64{ops.Min: math.Inf(-1), ops.Max: math.Inf(1)}[mode]
	if !ok {
		return
	}
	const fix = "give equal operands equal shares of upstream, as PyTorch does; TensorFlow gives all to the first"
	offer := func(share string, toward float64) {
		add(v.with(v.nudged(v.grad(), func(float64) float64 { return toward })),
			fmt.Sprintf("where %s ties with another operand, it gets %s of upstream, not an equal share", v.grad(), share), fix)
	}
	offer("all", winning)
	offer("none", -winning)
}

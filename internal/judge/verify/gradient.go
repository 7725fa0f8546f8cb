package verify

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// differenceStep is the share of its value by which an element moves at most. It is near √ε,
// where neither curvature nor rounding hides more than a millionth of a slope.
const differenceStep = 0x1p-24

// asksForGradients reports whether a constraint names grad.
func asksForGradients(text string) bool {
	key, _, _ := strings.Cut(text, "=")
	return param.Word(key) == catalog.Grad
}

// withGradients returns only the operators' gradients if a constraint names grad. Otherwise package
// fast gets both, and a Kernel none: it may have been written before there were any.
func withGradients(operators []*catalog.Operator, options Options) ([]*catalog.Operator, error) {
	var gradients []*catalog.Operator
	for _, o := range operators {
		if o.Gradient() != nil {
			gradients = append(gradients, o.Gradient())
		}
	}
	i := slices.IndexFunc(options.Set, asksForGradients)
	switch {
	case i < 0 && options.Kernel != nil:
		return operators, nil
	case i < 0:
		return append(operators, gradients...), nil
	case gradients == nil:
		_, err := operators[0].For([]catalog.Setting{{Name: catalog.Grad}}, false)
		return nil, err
	}
	return havingTensors(gradients, options.Set[i])
}

// havingTensors keeps the gradients that have one of the tensors which grad=NAME,NAME… lists.
func havingTensors(gradients []*catalog.Operator, constraint string) (kept []*catalog.Operator, err error) {
	_, list, _ := strings.Cut(constraint, "=")
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '|' })
	for i, name := range names {
		names[i] = param.Word(name)
	}
	known := []string{"any"}
	for _, o := range gradients {
		grad, _ := param.Find(o.Params(), catalog.Grad) // Every gradient has it.
		known = append(known, grad.Choices...)
		has := func(name string) bool { return name == "any" || slices.Contains(grad.Choices, name) }
		if slices.ContainsFunc(names, has) {
			kept = append(kept, o)
		}
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("--set grad: %s must name a tensor that has a gradient; %s",
				words.Quote(name), words.Suggest(name, known))
		}
	}
	if kept == nil {
		return nil, fmt.Errorf("--set %s must list tensors, as in grad=input,kernel or grad=any", words.Quote(constraint))
	}
	return kept, nil
}

// titleOf tells a gradient from the operator, whose name it has.
func titleOf(o *catalog.Operator) string {
	if o.Is(catalog.Backward) {
		return o.Name + " gradient"
	}
	return o.Name
}

// differences holds ref's gradient to finite differences of its forward operator.
func differences(o *catalog.Operator, weight int) property {
	holds := func(_ *trial, c ops.Case) *violation {
		c = withinDomain(c)
		gradient, err := ref.Run(c.Op, c.Inputs...)
		if err != nil {
			return &violation{kind: Refusal, message: err.Error()}
		}
		return matchesDifferences(c, gradient)
	}
	return property{
		name: titleOf(o) + " equals differences", help: "ref agrees with gonum's finite differences",
		set: []string{"dtype=float64"}, styles: []generate.Style{generate.Real}, weight: weight, holds: holds,
	}
}

// withinDomain drops the signs of a case whose logarithm, root or power would be no number.
func withinDomain(c ops.Case) ops.Case {
	op, ok := catalog.Forward(c).Op.(*ops.Elemwise)
	if ok && slices.Contains([]ops.ElemwiseMode{ops.Log, ops.Sqrt, ops.Rsqrt, ops.Pow}, op.Mode) {
		c.Inputs = slices.Clone(c.Inputs)
		c.Inputs[0] = compare.MapFloats(c, math.Abs)["a"]
	}
	return c
}

// matchesDifferences moves the whole tensor x along a random direction d, and checks that
//
//	Σ gradient·d = Σ upstream·(dy/dt)     for y(t) = op(x + t·d)
//
// At a kink or a tie an output's forward and backward differences disagree, and any slope between them passes.
func matchesDifferences(c ops.Case, gradient ops.AnyTensor) *violation {
	forward, name, upstream := catalog.Forward(c), c.Op.(*ops.Gradient).Input, c.Inputs[len(c.Inputs)-1]
	tensors := catalog.TensorsOf(forward)
	x, noise := tensors[name], like(gradient.Spec(), fill.NewNoise(0, "direction").Random)
	direction := func(i int) float64 { return noise.Float(i) * x.Float(i) } // No element crosses 0, where poles lie.

	roundings := make([]float64, upstream.Spec().Shape.Len())
	outputsAt := func(y, t []float64) {
		tensors[name] = like(x.Spec(), func(moved ops.AnyTensor, i int, _ []int) {
			moved.SetFloat(i, x.Float(i)+t[0]*direction(i))
		})
		moved, _ := catalog.Of(forward).Build(tensors, catalog.SettingsOf(forward)) // Only values have changed.
		want, _ := compare.Expect(context.Background(), moved.Op, moved.Inputs...)  // Floats have no errors.
		for o, cell := range want.Cells {
			y[o], roundings[o] = cell.Float, max(roundings[o], cell.Bound+0x1p-52*math.Abs(cell.Float))
		}
	}
	origin := make([]float64, len(roundings))
	outputsAt(origin, []float64{0})
	slopes := func(formula fd.Formula) *mat.Dense {
		column := mat.NewDense(len(origin), 1, nil)
		fd.Jacobian(column, outputsAt, []float64{0},
			&fd.JacobianSettings{Formula: formula, Step: differenceStep, OriginValue: origin})
		return column
	}
	ahead, behind := slopes(fd.Forward), slopes(fd.Backward)

	var got, want, slack float64
	for o := range origin {
		u, a, b := upstream.Float(o), ahead.At(o, 0), behind.At(o, 0)
		want += u * (a + b) / 2
		slack += math.Abs(u) * (math.Abs(a-b) + 2*roundings[o]/differenceStep)
	}
	for i := range x.Spec().Shape.Len() {
		got += gradient.Float(i) * direction(i)
		slack += math.Abs(gradient.Float(i)*x.Float(i)) * 0x1p-52 / differenceStep // Moving x rounds it.
	}
	// At a pole there are no differences.
	if math.IsNaN(want) || math.IsInf(want, 0) || math.Abs(got-want) <= slack {
		return nil
	}
	message := fmt.Sprintf("along a random direction the gradient gives a slope of %.9g, and differences %.9g ± %.1g",
		got, want, slack)
	return &violation{kind: WrongValues, message: message}
}

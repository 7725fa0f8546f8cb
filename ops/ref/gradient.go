package ref

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(gradient) }

// adjoint leads back from the cells of one tensor of an operator to the outputs that read them.
type adjoint struct {
	shape   ops.Shape     // of that tensor
	factors ops.AnyTensor // what it is multiplied with; may be nil
	taps    ops.Shape     // of the window; may be nil
	uses    func(at []int, visit func(use))
}

// use is one way in which an output depends on a cell.
type use struct {
	output int     // its offset, or nowhere if it would lie beyond the border
	slope  float64 // ∂output/∂cell
	slack  float64 // how far from slope a right implementation's may be
	factor int     // the offset of slope in the adjoint's factors, or nowhere
	tap    int     // counted in row-major order
	// unlisted marks a use that only other implementations make. It widens the bound, and is no term.
	unlisted bool
}

// nowhere stands for an offset that does not exist.
const nowhere = -1

// backward sums upstream·slope over the uses of a cell.
type backward struct {
	adjoint
	forward    *Definition // without its activation
	activation ops.Activation
	gates      func(output int) gate
	upstream   ops.AnyTensor
	input      int // the place of upstream among the inputs
}

func gradient(op *ops.Gradient, inputs []ops.AnyTensor) *Definition {
	last := len(inputs) - 1
	plain, activation := withoutActivation(op.Of)
	forward := definitions[plain.Name()](plain, inputs[:last])
	v := &backward{
		adjoint: forward.adjoint(op.Input), forward: forward, activation: activation,
		upstream: inputs[last], input: last,
	}
	v.gates = remembered(forward.output.Shape.Len(), v.gate)
	return &Definition{output: ops.Spec{DType: forward.output.DType, Shape: v.shape}, cell: v.cell}
}

// withoutActivation returns a copy of an operator that ends before its activation, if it has one.
func withoutActivation(op ops.Operator) (plain ops.Operator, activation ops.Activation) {
	clone := reflect.New(reflect.TypeOf(op).Elem())
	clone.Elem().Set(reflect.ValueOf(op).Elem())
	if field := clone.Elem().FieldByName("Activation"); field.IsValid() {
		activation = field.Interface().(ops.Activation)
		field.SetZero()
	}
	return clone.Interface().(ops.Operator), activation
}

// remembered returns f, computed once for each of count offsets. No result of f may be negative.
func remembered[T ~int](count int, f func(offset int) T) func(offset int) T {
	results := sync.OnceValue(func() []atomic.Int64 { return make([]atomic.Int64, count) })
	return func(offset int) T {
		result := &results()[offset] // It holds one more, so that 0 is unknown.
		if result.Load() == 0 {
			result.Store(int64(f(offset)) + 1)
		}
		return T(result.Load() - 1)
	}
}

// gate says what an activation does with the upstream of one output.
type gate int

const (
	stops    gate = 1 << iota // the output is clamped, or on a kink
	doubtful                  // rounding may take the output to the other side of a kink
)

func (v *backward) gate(output int) (g gate) {
	y, _ := v.forward.cell(v.forward.output.Shape.Index(output), nil) // Only integers can fail.
	if math.IsNaN(y.Float) {
		return doubtful // Libraries differ in the branch that it takes.
	}
	for side, kink := range activationLimits[v.activation] {
		if !finite(kink) {
			continue
		}
		if side == 0 && y.Float <= kink || side == 1 && y.Float >= kink {
			g |= stops
		}
		// A sum of nothing but zeros is exact, whatever its bound allows for underflow.
		if math.IsInf(y.Bound, 1) || y.Bound > 0 && y.Magnitude > 0 && math.Abs(y.Float-kink) <= y.Bound {
			g |= doubtful
		}
	}
	return g
}

// backwardSum is a cell in the making.
type backwardSum struct {
	sum
	slack           float64 // what the slopes' errors may add
	masked, stopped int     // uses that a mask, or the activation, keeps out
}

func (v *backward) cell(at []int, t *Trace) (Cell, error) {
	var s backwardSum
	v.uses(at, func(u use) {
		if v.admits(&s, u) {
			v.add(&s, u, t)
		}
	})
	if t != nil && s.terms > mostTerms {
		return Cell{}, fmt.Errorf("a cell has %d terms, and at most %d can be listed; use a smaller upstream",
			s.terms, mostTerms)
	}
	if s.masked > 0 {
		t.step("mask", float64(s.masked), "terms left out, where the mask is 0")
	}
	if s.stopped > 0 {
		t.step(v.activation.String(), float64(s.stopped), "terms left out, where its slope is 0")
	}
	t.gather(CombineSum, "sum", s.value, "Σ upstream·slope over %d terms", s.terms)
	cell := s.cell(formatOf(v.forward.output.DType))
	cell.Bound += s.slack
	if math.IsNaN(cell.Bound) {
		cell.Bound = math.Inf(1)
	}
	return cell, nil
}

// admits reports whether a use brings a term. Where it brings none, some implementations multiply a zero.
func (v *backward) admits(s *backwardSum, u use) bool {
	switch {
	case u.output == nowhere:
	case v.forward.live != nil && !v.forward.live(u.output):
		s.masked++
	case v.activation == ops.ActivationNone:
		return true
	default:
		g := v.gates(u.output)
		if g&doubtful != 0 {
			s.slack += math.Abs(v.upstream.Float(u.output)) * (math.Abs(u.slope) + u.slack)
		}
		if g&stops == 0 {
			return true
		}
		s.stopped++
	}
	// A slope past the type's range is an infinity there, though not here.
	s.unspecified = s.unspecified || !finite(u.slope) || !finite(u.slack)
	return false
}

func (v *backward) add(s *backwardSum, u use, t *Trace) {
	upstream := v.upstream.Float(u.output)
	counted := upstream
	switch {
	case finite(upstream):
		s.slack += math.Abs(upstream) * u.slack
	case u.slope == 0 && u.factor == nowhere:
		// Some implementations multiply a zero that no tensor holds, and some skip it.
		s.unspecified, counted = true, 0
	case u.slack > 0:
		s.unspecified = true
	}
	if u.unlisted {
		return
	}
	s.add(counted, u.slope)
	if t == nil || s.terms > mostTerms {
		return
	}
	index := v.forward.output.Shape.Index(u.output)
	term := Term{Input: v.input, At: index, Source: index, X: upstream, W: u.slope, Value: counted * u.slope}
	if u.factor != nowhere {
		term.Weight = v.factors.Spec().Shape.Index(u.factor)
	}
	term.setTap(v.taps.Index(u.tap))
	t.Terms = append(t.Terms, term)
}

// biasAdjoint is that of a tensor whose cells are each added to all of one channel of an output.
// The channel's axis is nowhere if the output lacks it.
func biasAdjoint(bias ops.AnyTensor, output ops.Shape, axis int) adjoint {
	shape := slices.Repeat(ops.Shape{1}, len(output))
	if axis != nowhere {
		shape[axis] = output[axis]
	}
	repeats := repeatsOf(shape, output)
	return adjoint{shape: bias.Spec().Shape, uses: func(at []int, visit func(use)) {
		for offset := range repeats(shape.Index(at[0])) {
			visit(use{output: offset, slope: 1, factor: nowhere})
		}
	}}
}

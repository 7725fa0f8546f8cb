package layerwise

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var errUnbounded = errors.New("rounding in its several operators has no bound, since a value may overflow or be NaN")

// carry works out the range of each node's output.
func (s *stretch) carry(ctx context.Context, nodes []*graph.Node) error {
	for _, n := range nodes {
		if err := s.Limits.CheckShape(n.Output.Shape); err != nil {
			return err
		}
		lowest := s.lowest(n)
		c, err := lowest.Case(n)
		if err != nil {
			return err
		}
		b := bounder{ctx: ctx, node: n, op: c.Op, weights: lowest, tolerance: s.Tolerance}
		for i, v := range n.Inputs {
			b.inputs = append(b.inputs, interval{c.Inputs[i], c.Inputs[i]})
			if !s.ranges[v].isExact() {
				b.inputs[i], b.open = s.ranges[v], append(b.open, i)
			}
		}
		uncertain := func(v *graph.Value) bool { return !s.ranges[v].isExact() }
		if slices.ContainsFunc(slices.Collect(maps.Values(n.Weights)), uncertain) {
			return b.unsupported()
		}
		r, err := b.bound()
		if err != nil {
			return err
		}
		s.ranges[n.Output] = r
	}
	return nil
}

// bounder works out the range of one node's output from those of its inputs.
type bounder struct {
	ctx       context.Context
	node      *graph.Node
	op        ops.Operator // with its weights
	weights   graph.Evaluator
	tolerance compare.Tolerance
	inputs    []interval
	open      []int // the inputs that are not exact
	out       interval
}

func (b *bounder) unsupported() error {
	return fmt.Errorf("the rounding of earlier operators cannot be carried through %s", b.op.Name())
}

// bound returns a range that is exact if no element has a choice.
func (b *bounder) bound() (interval, error) {
	if err := b.byOperator(); err != nil {
		return interval{}, err
	}
	spec := b.node.Output.Spec
	low := b.out.low.Reshape(spec.Shape, spec.Quantization)
	if b.out.isExact() || compare.Identical(b.out.low, b.out.high) {
		return interval{low, low}, nil
	}
	return interval{low, b.out.high.Reshape(spec.Shape, spec.Quantization)}, nil
}

func (b *bounder) byOperator() error {
	const lows, highs = 0, -1
	_, gathers := b.op.(*ops.Gather)
	switch moves := model.Moves(b.node); {
	case moves && gathers && !b.inputs[1].isExact():
		return b.unsupported()
	case moves:
		return b.move(b.corner(lows), b.corner(highs))
	case len(b.open) == 0:
		return b.include(b.corner(lows), nil)
	case rises(b.op):
		return errors.Join(b.include(b.corner(lows), nil), b.include(b.corner(highs), nil))
	}
	switch op := b.op.(type) {
	case *ops.Elemwise:
		return b.elemwise(op)
	case *ops.Softmax:
		return b.softmax(op)
	case *ops.Conv, *ops.ConvTranspose, *ops.MatMul:
		return b.product()
	}
	return b.unsupported()
}

// rises reports whether each output moves one way only when any inputs rise.
func rises(op ops.Operator) bool {
	switch op := op.(type) {
	case *ops.MaxPool, *ops.AvgPool, *ops.Quantize, *ops.Dequantize:
		return true
	case *ops.Cast:
		return op.To != ops.Bool
	case *ops.Resize:
		return op.Interpolation != ops.InterpolateCubic
	case *ops.Normalize:
		return op.Mean != nil
	case *ops.Reduce:
		return slices.Contains(
			[]ops.ReduceMode{ops.ReduceSum, ops.ReduceMean, ops.ReduceMax, ops.ReduceMin, ops.ReduceLogSumExp}, op.Mode)
	}
	return false
}

// corner returns the inputs, with the i-th open one at its high end if bit i is set, and otherwise at its low end.
func (b *bounder) corner(bits int) (inputs []ops.AnyTensor) {
	for _, r := range b.inputs {
		inputs = append(inputs, r.low)
	}
	for bit, i := range b.open {
		if bits>>bit&1 == 1 {
			inputs[i] = b.inputs[i].high
		}
	}
	return inputs
}

// middles returns the middle of every input, and the radius of the open ones.
func (b *bounder) middles() (middles, radii []ops.AnyTensor) {
	middles, radii = b.corner(0), make([]ops.AnyTensor, len(b.inputs))
	for _, i := range b.open {
		middles[i], radii[i] = b.inputs[i].split()
	}
	return middles, radii
}

// move costs no tolerance.
func (b *bounder) move(lows, highs []ops.AnyTensor) (err error) {
	if b.node.IsView() {
		b.out = b.inputs[0]
		return nil
	}
	b.out.low, err = ref.Run(b.op, lows...)
	b.out.high = b.out.low
	if err == nil && len(b.open) > 0 {
		b.out.high, err = ref.Run(b.op, highs...)
	}
	return err
}

// include widens the output's range to hold what the operator may give for some inputs,
// and as much more around each cell as spread says, unless that is nil.
func (b *bounder) include(inputs []ops.AnyTensor, spread func(offset int, cell ref.Cell) float64) error {
	want, err := compare.Expect(b.ctx, b.op, inputs...)
	if err != nil {
		return err
	}
	if b.out.low == nil {
		b.out = interval{want.Tensor(), want.Tensor()}
	}
	for offset, bound := range want.Bounds(b.toleranceFor(inputs)) {
		cell, low, high := want.Cells[offset], b.out.low, b.out.high
		if !want.Spec.DType.IsFloat() && !math.IsInf(cell.Bound, 1) {
			least, most := want.Spec.DType.Range()
			low.SetInt(offset, min(low.Int(offset), max(cell.Int-int64(cell.Bound), least)))
			high.SetInt(offset, max(high.Int(offset), min(cell.Int+int64(cell.Bound), most)))
			continue
		}
		if spread != nil {
			bound += spread(offset, cell)
		}
		if !(bound <= math.MaxFloat64) || math.IsNaN(cell.Float) != math.IsNaN(low.Float(offset)) {
			return errUnbounded
		}
		low.SetFloat(offset, min(low.Float(offset), cell.Float-bound))
		high.SetFloat(offset, max(high.Float(offset), cell.Float+bound))
	}
	return nil
}

// toleranceFor allows Winograd's algorithm where a single case would be allowed it.
func (b *bounder) toleranceFor(inputs []ops.AnyTensor) compare.Tolerance {
	tolerance, input := b.tolerance, inputs[0].Spec()
	if _, convolves := b.op.(*ops.Conv); !convolves || input.DType != ops.Float32 {
		return tolerance
	}
	if planar, shape, ok := spatial.Planar(b.op, input); ok {
		c := ops.Case{Op: planar, Inputs: []ops.AnyTensor{inputs[0].Reshape(shape, input.Quantization)}}
		tolerance.Winograd = tolerance.Winograd || compare.ExpectsWinograd(c)
	}
	return tolerance
}

// elemwise has its extremes at the corners, unless the function turns or jumps between them.
// One that turns is taken to stay as close to its middle as the corners do, as a convex or a concave one must.
func (b *bounder) elemwise(op *ops.Elemwise) error {
	jumps := []ops.ElemwiseMode{ops.Mod, ops.Rem, ops.Equal}
	turns := []ops.ElemwiseMode{
		ops.Pow, ops.PReLU, ops.Abs, ops.HSwish, ops.SquaredDifference,
		ops.SiLU, ops.GELU, ops.GELUTanh, ops.Mish, ops.Sin, ops.Cos,
	}
	isFloat := b.node.Output.DType.IsFloat()
	if slices.Contains(jumps, op.Mode) || slices.Contains(turns, op.Mode) && !isFloat {
		return b.unsupported()
	}
	for bits := range 1 << len(b.open) {
		if err := b.include(b.corner(bits), nil); err != nil {
			return err
		}
	}
	if !slices.Contains(turns, op.Mode) {
		return nil
	}
	middles, _ := b.middles()
	return b.include(middles, func(offset int, cell ref.Cell) float64 {
		if math.IsNaN(cell.Float) || math.IsInf(cell.Float, 0) {
			return 0
		}
		return max(cell.Float-b.out.low.Float(offset), b.out.high.Float(offset)-cell.Float)
	})
}

// softmax moves the logarithm of a share by at most 2·β·r, if no input moves by more than r.
func (b *bounder) softmax(op *ops.Softmax) error {
	if op.OutputScale != 0 {
		return b.unsupported()
	}
	middles, radii := b.middles()
	shift := 0.0
	for offset := range b.node.Output.Shape.Len() {
		shift = max(shift, 2*radii[0].Float(offset))
	}
	if op.Beta != 0 {
		shift *= float64(op.Beta)
	}
	return b.include(middles, func(_ int, cell ref.Cell) float64 {
		if op.Log {
			return shift
		}
		return cell.Float * math.Expm1(shift)
	})
}

// product moves by at most Σ r·|w|, which is the magnitude of the same product of the radii r.
// Two open factors give three such sums. An activation only narrows the range.
func (b *bounder) product() error {
	floats := func(v *graph.Value) bool { return v.DType.IsFloat() }
	if operands := b.node.Operands(); len(slices.DeleteFunc(operands, floats)) > 0 {
		return b.unsupported()
	}
	unbiased := *b.node
	unbiased.Weights = maps.Clone(unbiased.Weights)
	delete(unbiased.Weights, "Bias")
	op, err := unbiased.Bind(b.weights.Data)
	if err != nil {
		return err
	}
	middles, radii := b.middles()
	spreads := make([]float64, b.node.Output.Shape.Len())
	for bits := 1; bits < 1<<len(b.open); bits++ {
		factors := slices.Clone(middles)
		for bit, i := range b.open {
			if bits>>bit&1 == 1 {
				factors[i] = radii[i]
			}
		}
		sums, err := compare.Expect(b.ctx, op, factors...)
		if err != nil {
			return err
		}
		for offset, cell := range sums.Cells {
			spreads[offset] += cell.Magnitude
		}
	}
	return b.include(middles, func(offset int, _ ref.Cell) float64 { return spreads[offset] })
}

package plan

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var (
	graphs    = flag.Int("graphs", 1500, "how many random graphs to check")
	graphSeed = flag.Int64("graph-seed", 1, "the seed of the random graphs")
)

// forAllGraphs returns the simplest recipe for which a check fails, and how, or nil.
func forAllGraphs(count int, check func(*recipe) error) (simplest *recipe, failure error) {
	shrinker := func(value any) gopter.Shrink {
		left := value.(*recipe).simpler()
		return func() (next any, ok bool) {
			if len(left) == 0 {
				return nil, false
			}
			next, left = left[0], left[1:]
			return next, true
		}
	}
	generator := func(p *gopter.GenParameters) *gopter.GenResult {
		return gopter.NewGenResult(drawRecipe(rand.New(p.Rng)), shrinker)
	}
	parameters := gopter.DefaultTestParametersWithSeed(*graphSeed)
	parameters.MinSuccessfulTests = count
	result := prop.ForAll1(generator, func(value any) (any, error) {
		return check(value.(*recipe)) == nil, nil
	}).Check(parameters)
	switch result.Status {
	case gopter.TestPassed:
		return nil, nil
	case gopter.TestFailed:
		simplest = result.Args[0].Arg.(*recipe)
		return simplest, check(simplest)
	}
	return &recipe{}, fmt.Errorf("%w\n%s", result.Error, result.ErrorStack)
}

// The plan of a random graph equals ref node by node, and the graphs make every pass change something.
func TestPlansEqualRef(t *testing.T) {
	seen := map[string]bool{}
	simplest, err := forAllGraphs(*graphs, func(c *recipe) error {
		return checkPlan(c, func(p *Plan) { noteRewrites(p, seen) })
	})
	if err != nil {
		t.Fatalf("%v\n%v", err, simplest)
	}
	for _, rewrite := range strings.Fields("epilogue codes silu mish hswish gelu activation padding weights in-place") {
		if !seen[rewrite] {
			t.Errorf("no graph led to the rewrite %q", rewrite)
		}
	}
}

func noteRewrites(p *Plan, seen map[string]bool) {
	note := func(name string, happened bool) { seen[name] = seen[name] || happened }
	for _, s := range p.Steps {
		note("epilogue", len(s.Nodes) > 1)
		note("in-place", rawmem.Bytes(s.Output) != nil && rawmem.Bytes(s.Inputs[0]) != nil &&
			rawmem.Overlap(rawmem.Bytes(s.Output), rawmem.Bytes(s.Inputs[0])))
		for _, n := range s.Nodes {
			switch op := n.Op.(type) {
			case *ops.Elemwise:
				note(op.Mode.String(), true)
			case *ops.Conv:
				note("codes", op.OutputScale != 0)
				note("activation", op.Activation != ops.ActivationNone)
				note("padding", op.PadMode != ops.PadConstant)
				note("weights", n.Layer.Op == "batchnorm")
			}
		}
	}
}

// A plan that drops the last node of every fused step is caught, and its graph shrinks to those two layers,
// or to those and a view that keeps an activation out of the kernel.
func TestAFaultShrinks(t *testing.T) {
	simplest, err := forAllGraphs(*graphs, func(c *recipe) error {
		return checkPlan(c, func(p *Plan) {
			for _, s := range p.Steps {
				if len(s.Nodes) > 1 {
					s.program = &replanned{s.Nodes[0], ref.Run}
					s.Inputs = slices.Clone(s.Inputs)
					for _, weight := range s.Nodes[0].Operands()[len(s.Inputs):] {
						data, _ := graph.Evaluator{}.Data(weight)
						s.Inputs = append(s.Inputs, data)
					}
				}
			}
		})
	})
	if err == nil || len(simplest.layers) > 3 {
		t.Errorf("the failure is %v, on\n%v", err, simplest)
	}
}

// checkPlan runs a recipe's plan, and holds each value that it computes to the graph's own nodes,
// from the values before it.
func checkPlan(c *recipe, prepared func(*Plan)) error {
	g := c.graph()
	options := Options{Fast: fast.Options{Algorithm: fast.Direct, ISA: fast.ISAs()[len(c.layers)%len(fast.ISAs())]}}
	p, err := New(context.Background(), g.Inputs, g.Outputs, options)
	if err != nil {
		return err
	}
	prepared(p)
	input, _ := graph.Evaluator{}.Data(maker{Rand: rand.New(rand.NewPCG(1, 2))}.tensor(ops.Float32, -3, 3, c.input...))
	computed, outputs := map[*graph.Value]ops.AnyTensor{g.Inputs[0]: input.Clone()}, p.NewOutputs()
	err = p.Run(outputs, []ops.AnyTensor{input}, func(step int) error {
		computed[p.Steps[step].Result()] = p.Steps[step].Output.Clone()
		return nil
	})
	if err != nil {
		return err
	}
	ranges := map[*graph.Value]interval{g.Inputs[0]: {input, input}}
	for _, n := range graph.Sorted((*graph.Value).IsConstant, g.Outputs...) {
		if ranges[n.Output], err = rangeOf(n, ranges); err != nil {
			return err
		}
		place, ok := p.Places[n.Output]
		if !ok || computed[source(place.Value)] == nil {
			continue
		}
		back := make([]int, len(place.Order))
		for i, axis := range place.Order {
			back[axis] = i
		}
		stored := computed[source(place.Value)].Reshape(place.Shape, ops.Quantization{})
		got, err := ref.Run(&ops.Transpose{Order: back}, stored)
		if err == nil {
			err = ranges[n.Output].check(got)
		}
		if err != nil {
			return n.Named(err)
		}
		ranges[n.Output] = interval{got, got}
	}
	for i, v := range g.Outputs {
		if err := ranges[v].check(outputs[i]); err != nil {
			return fmt.Errorf("output %d: %w", i, err)
		}
	}
	return interval{input, input}.check(computed[g.Inputs[0]])
}

// interval has the least and the greatest right value of each cell.
type interval [2]ops.AnyTensor

func (r interval) check(got ops.AnyTensor) error {
	if want := r[0].Spec().Shape; !slices.Equal(got.Spec().Shape, want) {
		return fmt.Errorf("has shape %v, not %v", got.Spec().Shape, want)
	}
	for i := range got.Spec().Shape.Len() {
		if y, lo, hi := got.Float(i), r[0].Float(i), r[1].Float(i); !(lo <= y && y <= hi) {
			return fmt.Errorf("cell %d is %v, outside %v to %v", i, y, lo, hi)
		}
	}
	return nil
}

// rewrittenBound is how many times ref's bound a rewritten node may be off. The bound counts one
// rounding for each product, and folding adds three to its weight: a root, a quotient and a product.
const rewrittenBound = 4

// rangeOf carries intervals through a node, by trying each input at both its ends. That is
// enough, since only a cell-by-cell node ever follows one whose value the plan does not keep.
func rangeOf(n *graph.Node, ranges map[*graph.Value]interval) (r interval, err error) {
	op, err := n.Bind(graph.Evaluator{}.Data)
	if err != nil {
		return r, err
	}
	shape := n.Output.Shape
	least, most := slices.Repeat([]float64{math.Inf(1)}, shape.Len()), slices.Repeat([]float64{math.Inf(-1)}, shape.Len())
corners:
	for corner := range 1 << len(n.Inputs) {
		var inputs []ops.AnyTensor
		for i, v := range n.Inputs {
			ends, end := ranges[v], corner>>i&1
			if v.IsConstant() {
				ends[0], _ = graph.Evaluator{}.Data(v)
				ends[1] = ends[0]
			}
			if end == 1 && ends[0] == ends[1] {
				continue corners
			}
			inputs = append(inputs, ends[end].Reshape(v.Shape, v.Quantization))
		}
		d, err := ref.Define(op, inputs...)
		if err != nil {
			return r, err
		}
		for i := range shape.Len() {
			cell, err := d.Cell(shape.Index(i)...)
			if err != nil {
				return r, err
			}
			if n.Output.DType.IsFloat() {
				cell.Bound *= rewrittenBound
			}
			least[i], most[i] = min(least[i], cell.Float-cell.Bound), max(most[i], cell.Float+cell.Bound)
		}
	}
	for end, values := range [][]float64{least, most} {
		r[end], _ = ops.New(n.Output.Spec)
		for i, v := range values {
			if lo, hi := n.Output.DType.Range(); !n.Output.DType.IsFloat() {
				v = min(max(v, float64(lo)), float64(hi))
			}
			r[end].SetFloat(i, v)
		}
	}
	return r, nil
}

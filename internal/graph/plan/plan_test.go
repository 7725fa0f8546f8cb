package plan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// sketch is a graph that a test writes layer by layer.
type sketch struct {
	*graph.Graph
	maker
}

func newSketch(shape ...int) (sketch, *graph.Value) {
	x := graph.Input("x", ops.Spec{Shape: shape})
	return sketch{&graph.Graph{Inputs: []*graph.Value{x}}, maker{Rand: rand.New(rand.NewPCG(1, 1))}}, x
}

func (s sketch) layer(v *graph.Value) *graph.Value {
	return s.Add("Layer", []string{fmt.Sprint("v", len(s.Layers))}, []*graph.Value{v})[0]
}

func (s sketch) conv(x *graph.Value, filters, taps int) *graph.Value {
	weights := graph.Weights{"Kernel": s.floats(filters, x.Shape[1], taps, taps)}
	return s.layer(graph.Apply(&ops.Conv{AutoPad: ops.SameUpper}, weights, x))
}

func (s sketch) plan(options Options, outputs ...*graph.Value) (*Plan, error) {
	return New(context.Background(), s.Inputs, outputs, options)
}

// check runs a plan and the definition, and returns the plan's steps in words.
func (s sketch) check(t *testing.T, options Options, outputs ...*graph.Value) string {
	t.Helper()
	p, err := s.plan(options, outputs...)
	if err != nil {
		t.Fatal(err)
	}
	input, _ := graph.Evaluator{}.Data(s.floats(s.Inputs[0].Shape...))
	got := p.NewOutputs()
	want, err := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{s.Inputs[0]: input}}.All(outputs...)
	if err = errors.Join(err, p.Run(got, []ops.AnyTensor{input}, nil)); err != nil {
		t.Fatal(err)
	}
	for i, y := range want {
		largest, furthest := 0.0, 0.0
		for j := range y.Spec().Shape.Len() {
			largest, furthest = max(largest, math.Abs(y.Float(j))), max(furthest, math.Abs(got[i].Float(j)-y.Float(j)))
		}
		if !(furthest <= 2e-5*largest) {
			t.Errorf("output %d is off by %g of %g", i, furthest, largest)
		}
	}
	var steps []string
	for _, step := range p.Steps {
		steps = append(steps, step.Op())
	}
	return strings.Join(steps, " ")
}

// The block is large enough for Winograd's algorithm, for several threads and for an epilogue in parts.
func TestAResidualBlockIsThreeStepsBetweenItsTranspositions(t *testing.T) {
	s, x := newSketch(1, 32, 20, 20)
	y := x
	for _, layer := range [][2]int{{16, 1}, {16, 3}, {32, 1}} {
		c := layer[0]
		w := graph.Weights{"Scale": s.floats(c), "Bias": s.floats(c), "Mean": s.floats(c), "Variance": s.positive(c)}
		y = s.layer(graph.Apply(&ops.Normalize{Epsilon: 1e-5}, w, s.conv(y, c, layer[1])))
		if c == 32 {
			y = s.layer(call(ops.Add, y, x))
		}
		y = s.layer(call(ops.ReLU, y))
	}
	for threads := 1; threads <= 3; threads++ {
		got := s.check(t, Options{Fast: fast.Options{Threads: threads}}, y)
		if got != "transpose conv conv conv+add transpose" {
			t.Errorf("the steps are %s", got)
		}
	}
}

// With few positions, threads share out the filters, and so the epilogue comes in parts of pixels.
func TestAnEpilogueFollowsSlicesOfFilters(t *testing.T) {
	s, x := newSketch(2, 200, 2, 3)
	y := s.layer(call(ops.Tanh, s.layer(call(ops.Mul, x, s.conv(x, 200, 1)))))
	if got := s.check(t, Options{Fast: fast.Options{Threads: 3}}, y); got != "transpose conv+mul+tanh transpose" {
		t.Errorf("the steps are %s", got)
	}
}

// Weights beyond the level-2 cache are fetched ahead, which is another loop of the kernels.
func TestLargeWeights(t *testing.T) {
	s, x := newSketch(1, 100, 2, 4)
	s.check(t, Options{Fast: fast.Options{Algorithm: fast.Direct}}, s.conv(x, kernel.Caches.L2/(4*100*9)+1, 3))
}

func TestAChannelShuffleMovesDataOnce(t *testing.T) {
	s, x := newSketch(1, 6, 4, 5)
	y := s.layer(apply(&ops.Reshape{Shape: ops.Shape{1, 2, 3, 4, 5}}, s.conv(x, 6, 1)))
	y = s.layer(apply(&ops.Transpose{Order: []int{0, 2, 1, 3, 4}}, y))
	y = s.conv(s.layer(apply(&ops.Reshape{Shape: x.Shape}, y)), 1, 1)
	if got := s.check(t, Options{}, y); got != "transpose conv transpose conv" {
		t.Errorf("the steps are %s", got)
	}
}

func TestOutputsMayBeInputsConstantsAndEachOther(t *testing.T) {
	s, x := newSketch(2, 3)
	y := s.layer(call(ops.Abs, x))
	flat := s.layer(y.View(ops.Shape{6}, ops.Quantization{}))
	s.check(t, Options{}, x, y, flat, y, s.floats(4), s.layer(call(ops.Neg, y)))
}

func TestWeightsMayComeFromTheInput(t *testing.T) {
	s, x := newSketch(1, 2, 3, 3)
	kernel := s.layer(call(ops.Tanh, x))
	y := s.layer(graph.Apply(&ops.Conv{AutoPad: ops.Full}, graph.Weights{"Kernel": kernel}, x))
	s.check(t, Options{}, s.layer(call(ops.ReLU, y)))
}

func TestALongChainTakesTheMemoryOfTwoTensors(t *testing.T) {
	s, y := newSketch(16, 64)
	for range 20 {
		y = s.layer(apply(&ops.Slice{Start: []int{15, 0}, Step: []int{-1, 1}}, s.layer(call(ops.Abs, y))))
	}
	p, err := s.plan(Options{}, y)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := len(p.memory.arena), 2*int(y.Bytes()); got != want {
		t.Errorf("the arena has %d bytes, want %d", got, want)
	}
}

func TestRefusalsNameTheLayer(t *testing.T) {
	s, x := newSketch(1, 1, 8, 8)
	fine := s.conv(x, 2, 3)
	// Nothing may be decoded before the refusal.
	huge := graph.Constant("w", ops.Spec{Shape: ops.Shape{1 << 30, 2, 1, 1}}, nil)
	heavy := s.layer(graph.Apply(&ops.Conv{}, graph.Weights{"Kernel": huge}, fine))
	wide := s.layer(apply(&ops.Tile{Repeats: []int{1, 1, 1 << 12, 1 << 13}}, fine))
	narrow := s.layer(apply(&ops.Reduce{}, wide))
	unknown := &graph.Value{Name: "u", Spec: fine.Spec}
	s.AddOpaque("Odd", errors.New(`Odd "u" is not known`), []*graph.Value{fine}, []*graph.Value{unknown})
	for want, output := range map[string]*graph.Value{
		`Layer "v1": takes the network to`: heavy, `Layer "v2": takes the network to`: narrow,
		`Odd "u" is not known`: s.layer(call(ops.Abs, unknown)),
	} {
		if _, err := s.plan(Options{}, output); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	s.check(t, Options{Limits: limit.Limits{Memory: 1 << 20}}, fine)
}

func TestAnErrorFromTheDataNamesTheLayer(t *testing.T) {
	s, x := newSketch(3)
	y := s.layer(apply(&ops.Gather{}, x, s.layer(apply(&ops.Cast{To: ops.Int64}, x))))
	p, err := s.plan(Options{}, y)
	if err == nil {
		sevens := &ops.Tensor[float32]{Shape: x.Shape, Data: slices.Repeat([]float32{7}, 3)}
		err = p.Run(p.NewOutputs(), []ops.AnyTensor{sevens}, nil)
	}
	if err == nil || !strings.HasPrefix(err.Error(), `Layer "v1": gather`) {
		t.Errorf("got %v", err)
	}
}

func TestTheTablesOfAResizingCount(t *testing.T) {
	s, x := newSketch(8)
	y := s.layer(apply(&ops.Resize{Interpolation: ops.InterpolationCubic, Size: []int{1 << 16}}, x))
	_, err := s.plan(Options{Limits: limit.Limits{Memory: 4 * int64(y.Bytes())}}, y)
	if err == nil || !strings.Contains(err.Error(), "takes the network to") {
		t.Errorf("got %v, want a refusal", err)
	}
}

// In float32 these bounds would be 0 and +Inf, and so spell a ReLU.
func TestFloat64BoundsAreNotRounded(t *testing.T) {
	s, x := newSketch(2, 8)
	wide := s.layer(apply(&ops.Cast{To: ops.Float64}, x))
	number := func(v float64) *graph.Value { return graph.Scalar(ops.Float64, v) }
	s.check(t, Options{}, s.layer(call(ops.Log, call(ops.Max, wide, number(1e-300)))))
	s.check(t, Options{}, s.layer(call(ops.Clip, call(ops.Mul, wide, number(1e60)), number(0), number(1e50))))
}

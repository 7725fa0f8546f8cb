package tflite

import (
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// ruleTest runs on the values 1, 2, 3 and so on, by default in a row of two.
type ruleTest struct {
	kind   int8
	shape  []int32
	add    func(*net)
	want   []float64
	opaque string
}

func (test ruleTest) net() *net {
	n := newNet(test.kind, 1, 1, 2, 1)
	if test.shape != nil {
		n.tensors[0][0] = test.shape
	}
	test.add(n)
	return n
}

// with adds one operator on the input and some lists.
func with(name string, optionsType int8, options record, lists ...[]int32) func(*net) {
	return func(n *net) {
		inputs := []int32{0}
		for _, list := range lists {
			inputs = append(inputs, n.ints(list...))
		}
		n.op(name, optionsType, options, inputs...)
	}
}

// against compares the input with 2.
func against(name string) func(*net) {
	return func(n *net) { n.typed(6, n.op(name, 0, nil, 0, n.floats(2))) }
}

func logical(name string) func(*net) {
	return func(n *net) {
		isOne := n.typed(6, n.op("EQUAL", 0, nil, 0, n.floats(1)))
		n.typed(6, n.op(name, 0, nil, isOne, n.constant(6, []bool{false, true}, 2)))
	}
}

var (
	pairs   = record{1: int32(1), 2: int32(1), 3: int32(2), 4: int32(1)}
	padLeft = []int32{0, 0, 0, 0, 1, 0, 0, 0}
	three   = []int32{3}
	matrix  = []int32{2, 3}
)

var ruleTests = map[string]ruleTest{
	"float16 weights and RELU6": {want: []float64{4, 6}, add: func(n *net) {
		w := n.op("DEQUANTIZE", 0, nil, n.constant(1, []uint16{0x4400}, 1, 1, 1, 1))
		n.op("CONV_2D", 1, record{1: int32(1), 2: int32(1), 3: int8(3)}, 0, w)
	}},
	// The input 1 becomes the code 64 of 127.
	"dynamic-range, one scale": {want: []float64{64 * 2.0 / 127, 2}, add: func(n *net) {
		n.op("CONV_2D", 1, strided(1, 1), 0, n.quantize(n.constant(9, []int8{2}, 1, 1, 1, 1), 0, 0.5))
	}},
	// The inputs 1 and 3 are 85 and 255 steps from 0.
	"dynamic-range, two scales": {shape: []int32{1, 1, 3, 1}, want: []float64{2, 12, 6, 36}, add: func(n *net) {
		n.op("CONV_2D", 1, strided(1, 2), 0, n.quantize(n.constant(9, []int8{4, 6}, 2, 1, 1, 1), 0, 0.5, 2))
	}},
	"int8, rounded twice": {kind: 9, want: []float64{-1, -1}, add: func(n *net) {
		w := n.quantize(n.constant(9, []int8{1}, 1, 1, 1, 1), 0, 1)
		n.quantize(n.op("CONV_2D", 1, strided(1, 1), n.quantize(0, 1, 1), w, n.ints(5)), -3, 4)
	}},
	"3-D, along the depth": {shape: []int32{1, 5, 1, 1, 1}, want: []float64{31, 53}, add: func(n *net) {
		options := record{0: int8(1), 1: int32(2), 2: int32(1), 3: int32(1), 5: int32(2)}
		n.op("CONV_3D", 106, options, 0, n.constant(0, []float32{1, 10}, 2, 1, 1, 1, 1))
	}},
	"transposed past the last stamp": {want: []float64{1, 10, 0, 2, 20, 0}, add: func(n *net) {
		n.op("TRANSPOSE_CONV", 49, strided(1, 3), n.ints(1, 1, 6, 1), n.constant(0, []float32{1, 10}, 1, 1, 2, 1), 0)
	}},
	// Steps of 3/255 hold the inputs exactly; those of 3/127 would not.
	"transposed, dynamic-range": {shape: []int32{1, 1, 1, 3}, want: []float64{3.5, 20}, add: func(n *net) {
		w := n.quantize(n.constant(9, []int8{1, 0, 2, 0, 2, 2}, 2, 1, 1, 3), 0, 0.5, 2)
		n.op("TRANSPOSE_CONV", 49, strided(1, 1), n.ints(1, 1, 1, 2), w, 0)
	}},
	"transposed, 3-D": {shape: []int32{1, 1, 1, 1, 2}, want: []float64{21, 2100, 0, 3}, add: func(n *net) {
		w := n.constant(0, []float32{1, 10, 100, 1000, 0, 0, 1, 1}, 2, 1, 1, 2, 2)
		n.op("CONV_3D_TRANSPOSE", 106, record{1: int32(2), 2: int32(1), 3: int32(1)}, n.ints(1, 2, 1, 1, 2), w, 0)
	}},
	"dense": {shape: []int32{1, 4}, want: []float64{0, 18}, add: func(n *net) {
		n.op("FULLY_CONNECTED", 8, record{0: int8(1)}, 0, n.constant(0, []float32{1, 10}, 1, 2), n.floats(-25))
	}},
	"adjoint product": {shape: matrix, want: []float64{14, 32, 32, 77}, add: func(n *net) {
		n.op("BATCH_MATMUL", 101, record{1: true}, 0, 0)
	}},

	"average pool": {want: []float64{1.5, 2}, add: with("AVERAGE_POOL_2D", 5, pairs)},
	"max pool":     {want: []float64{2, 2}, add: with("MAX_POOL_2D", 5, pairs)},
	"L2 pool":      {want: []float64{math.Sqrt(2.5), 2}, add: with("L2_POOL_2D", 5, pairs)},
	"8-bit average pool": {kind: 9, want: []float64{2, 2}, add: func(n *net) {
		n.quantize(n.op("AVERAGE_POOL_2D", 5, pairs, n.quantize(0, 9, 1)), 9, 1)
	}},
	"bilinear": {want: []float64{1, 1.5, 2, 2}, add: with("RESIZE_BILINEAR", 0, nil, []int32{1, 4})},
	"bilinear, centred": {want: []float64{1, 1.25, 1.75, 2},
		add: with("RESIZE_BILINEAR", 15, record{3: true}, []int32{1, 4})},
	"nearest": {want: []float64{1, 1, 2}, add: with("RESIZE_NEAREST_NEIGHBOR", 0, nil, []int32{1, 3})},
	"nearest, aligned": {want: []float64{1, 2, 2},
		add: with("RESIZE_NEAREST_NEIGHBOR", 74, record{0: true}, []int32{1, 3})},

	"an axis twice": {shape: matrix, want: []float64{6, 15}, add: with("SUM", 0, nil, []int32{1, -1})},
	"no axes":       {want: []float64{1, 2}, add: with("SUM", 0, nil, []int32{})},
	"arg max":       {kind: 2, shape: matrix, want: []float64{2, 2}, add: with("ARG_MAX", 0, nil, []int32{-1})},
	"softmax": {shape: []int32{2}, want: []float64{0.25, 0.75},
		add: with("SOFTMAX", 9, record{0: float32(math.Log(3))})},
	"unit length": {shape: []int32{2}, want: []float64{1 / math.Sqrt(5), 2 / math.Sqrt(5)},
		add: with("L2_NORMALIZATION", 0, nil)},
	"local response": {shape: []int32{1, 1, 1, 3}, want: []float64{1.0 / 11, 2.0 / 29, 3.0 / 27},
		add: with("LOCAL_RESPONSE_NORMALIZATION", 13, record{0: int32(1), 1: float32(1), 2: float32(2), 3: float32(1)})},

	"constant operand": {want: []float64{4, 3}, add: func(n *net) { n.op("SUB", 0, nil, n.floats(5), 0) }},
	"fused clamp": {want: []float64{0.5, 1},
		add: func(n *net) { n.op("ADD", 11, record{0: int8(2)}, 0, n.floats(-0.5)) }},
	"many terms": {want: []float64{13, 26}, add: func(n *net) { n.op("ADD_N", 0, nil, make([]int32, 13)...) }},
	"floor division": {kind: 2, shape: three, want: []float64{-1, -1, -2},
		add: with("FLOOR_DIV", 0, nil, []int32{-2})},
	"greater":  {shape: three, want: []float64{0, 0, 1}, add: against("GREATER")},
	"at least": {shape: three, want: []float64{0, 1, 1}, add: against("GREATER_EQUAL")},
	"unequal":  {shape: three, want: []float64{1, 0, 1}, add: against("NOT_EQUAL")},
	"and":      {want: []float64{0, 1, 0, 0}, add: logical("LOGICAL_AND")},
	"or":       {want: []float64{1, 1, 0, 1}, add: logical("LOGICAL_OR")},
	"select rows": {shape: []int32{2, 2}, want: []float64{1, 2, -3, -4}, add: func(n *net) {
		n.op("SELECT", 0, nil, n.constant(6, []bool{true, false}, 2), 0, n.op("NEG", 0, nil, 0))
	}},
	"quantize, ties away": {want: []float64{4, 4},
		add: func(n *net) { n.quantize(n.typed(9, n.op("QUANTIZE", 0, nil, 0)), 3, 2) }},

	"pad with the zero point": {kind: 3, want: []float64{7, 1, 2}, add: func(n *net) {
		n.quantize(n.op("PAD", 0, nil, n.quantize(0, 7, 1), n.ints(padLeft...)), 7, 1)
	}},
	"pad with a value": {kind: 2, want: []float64{9, 1, 2}, add: with("PADV2", 0, nil, padLeft, []int32{9})},
	"symmetric pad":    {want: []float64{1, 1, 2}, add: with("MIRROR_PAD", 77, record{0: int8(1)}, padLeft)},
	"many pieces": {want: slices.Repeat([]float64{1, 2}, 7), add: func(n *net) {
		n.op("CONCATENATION", 0, nil, 0, 0, 0, n.constant(0, []float32{}, 0, 1, 2, 1), 0, 0, 0, 0)
	}},
	// The real values −1 and 0 become −0.5, which is a tie, and 0 steps.
	"rescaled pieces": {kind: 3, shape: []int32{2}, want: []float64{9, 10, 50}, add: func(n *net) {
		piece := n.quantize(n.constant(3, []uint8{50}, 1), 10, 2)
		n.quantize(n.op("CONCATENATION", 0, nil, n.quantize(0, 2, 1), piece), 10, 2)
	}},
	"uneven split": {shape: matrix, want: []float64{1, 2, 4, 5, 3, 6}, add: func(n *net) {
		n.op("SPLIT_V", 0, nil, 0, n.ints(-1, 1), n.ints(1))
		n.more(1)
	}},
	"unpack": {shape: matrix, want: []float64{1, 4, 2, 5, 3, 6}, add: func(n *net) {
		n.op("UNPACK", 64, record{1: int32(-1)}, 0)
		n.more(2)
	}},
	"pack":    {want: []float64{1, 1, 2, 2}, add: func(n *net) { n.op("PACK", 59, record{1: int32(-1)}, 0, 0) }},
	"slice":   {shape: matrix, want: []float64{2, 3}, add: with("SLICE", 0, nil, []int32{0, 1}, []int32{1, -1})},
	"reverse": {shape: matrix, want: []float64{3, 2, 1, 6, 5, 4}, add: with("REVERSE_V2", 0, nil, []int32{-1})},
	"gather": {shape: matrix, want: []float64{3, 1, 6, 4},
		add: with("GATHER", 23, record{0: int32(1)}, []int32{2, 0})},
	"gather cells": {shape: matrix, want: []float64{4, 3}, add: func(n *net) {
		n.op("GATHER_ND", 0, nil, 0, n.constant(2, []int32{1, 0, 0, 2}, 2, 2))
	}},
	"x[..., None, ::-2]": {shape: matrix, want: []float64{3, 1, 6, 4}, add: with("STRIDED_SLICE", 32,
		record{0: int32(4), 1: int32(4), 2: int32(1), 3: int32(2)}, []int32{0, 0, 0}, []int32{0, 0, 0}, []int32{1, 1, -2})},
	"x[-1, -2:9]": {shape: matrix, want: []float64{5, 6},
		add: with("STRIDED_SLICE", 32, record{4: int32(1)}, []int32{-1, -2}, []int32{0, 9}, []int32{1, 1})},
	"broadcast": {want: []float64{1, 1, 2, 2, 1, 1, 2, 2},
		add: with("BROADCAST_TO", 0, nil, []int32{2, 1, 1, 2, 2})},
	"fill and range": {want: []float64{8, 5}, add: func(n *net) {
		steps := n.op("RANGE", 0, nil, n.floats(1), n.floats(-3), n.floats(-3))
		n.op("ADD", 0, nil, steps, n.op("FILL", 0, nil, n.ints(2), n.constant(0, float32(7))))
	}},
	"depth to space": {shape: []int32{1, 1, 2, 4}, want: []float64{1, 2, 5, 6, 3, 4, 7, 8},
		add: with("DEPTH_TO_SPACE", 94, record{0: int32(2)})},
	"space to batch": {shape: []int32{2, 3, 1}, want: []float64{0, 2, 0, 5, 1, 3, 4, 6},
		add: with("SPACE_TO_BATCH_ND", 0, nil, []int32{2}, []int32{1, 0})},

	"fused TANH": {opaque: "fused activation 4", add: func(n *net) { n.op("ADD", 11, record{0: int8(4)}, 0, 0) }},
	"no stride": {opaque: "stride 0x0 must be positive",
		add: with("MAX_POOL_2D", 5, record{3: int32(1), 4: int32(1)})},
	"wide mirror": {opaque: "mirrors only 0 cells",
		add: with("MIRROR_PAD", 0, nil, []int32{0, 0, 1, 0, 0, 0, 0, 0})},
	"empty slice": {opaque: "nothing of axis 0",
		add: with("STRIDED_SLICE", 0, nil, []int32{1}, []int32{0}, []int32{1})},
	"another type": {opaque: "stored as int32", add: func(n *net) { n.typed(2, n.op("NEG", 0, nil, 0)) }},
	"run-time size": {kind: 2, shape: three, opaque: "known only when",
		add: func(n *net) { n.op("FILL", 0, nil, 0, 0) }},
	"16 bits": {kind: 7, opaque: "16-bit activations", add: func(n *net) {
		n.quantize(n.op("ADD", 0, nil, n.quantize(0, 0, 1), 0), 0, 1)
	}},
	"8-bit division": {kind: 3, opaque: "not supported on uint8 codes", add: func(n *net) {
		n.quantize(n.op("DIV", 0, nil, n.quantize(0, 0, 1), 0), 0, 1)
	}},
	"operands that do not broadcast": {opaque: "5x1x3x1, which does not broadcast with 1x1x2x1", add: func(n *net) {
		n.op("ADD", 0, nil, 0, n.constant(0, make([]float32, 15), 5, 1, 3, 1))
	}},
	"short weights": {opaque: "not stored in full", add: func(n *net) {
		n.op("CONV_2D", 1, strided(1, 1), 0, n.constant(0, float32(1), 1<<20, 1, 1, 1))
	}},
	"a laborious shape": {kind: 2, opaque: "too much work", add: func(n *net) {
		many := n.op("FILL", 0, nil, n.ints(1<<19), n.constant(2, int32(2)))
		n.op("RESHAPE", 0, nil, 0, n.op("REDUCE_MAX", 27, record{0: true}, many, n.ints(0)))
	}},
}

func TestRules(t *testing.T) {
	for name, test := range ruleTests {
		t.Run(name, func(t *testing.T) {
			got, err := outputsOf(mustRead(t, test.net().file(), model.Options{}))
			if test.opaque != "" {
				wantError(t, err, test.opaque)
			} else if !slices.EqualFunc(got, test.want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }) {
				t.Errorf("got %v and %v, want %v", got, err, test.want)
			}
		})
	}
}

func TestMultiplierPrecision(t *testing.T) {
	for _, test := range []struct {
		op     string
		kind   int8
		scales []float32
		want   ops.MultiplierPrecision
	}{
		{"CONV_2D", 3, []float32{1}, ops.PrecisionFloat32Product},
		{"CONV_2D", 9, []float32{1}, ops.PrecisionFloat64},
		{"FULLY_CONNECTED", 9, []float32{1}, ops.PrecisionFloat32Product},
		{"FULLY_CONNECTED", 9, []float32{1, 2}, ops.PrecisionFloat64},
	} {
		n, shape := newNet(test.kind, 1, 1, 1, 1), []int32{2, 1, 1, 1}
		if test.op == "FULLY_CONNECTED" {
			shape = shape[:2]
		}
		w := n.quantize(n.constant(test.kind, []int8{1, 1}, shape...), 0, test.scales...)
		n.quantize(n.op(test.op, 1, strided(1, 1), n.quantize(0, 0, 1), w), 0, 1)
		var got ops.MultiplierPrecision
		switch op := mustRead(t, n.file(), model.Options{}).Outputs[0].Node.Op.(type) {
		case *ops.Conv:
			got = op.MultiplierPrecision
		case *ops.MatMul:
			got = op.MultiplierPrecision
		default:
			t.Fatalf("%+v gives %T", test, op)
		}
		if got != test.want {
			t.Errorf("%+v has %v", test, got)
		}
	}
}

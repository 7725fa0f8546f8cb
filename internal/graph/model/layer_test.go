package model

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestWorkAndCases(t *testing.T) {
	type value = *graph.Value
	weighted := func(op ops.Operator, x value, shape ...int) value {
		spec := ops.Spec{Shape: shape}
		kernel := graph.Constant("", spec, func() (ops.AnyTensor, error) { return ops.New(spec) })
		return graph.Apply(op, graph.Weights{"Kernel": kernel}, x)
	}
	x := graph.Input("x", ops.Spec{Shape: ops.Shape{1, 4, 6, 6}})
	as := func(shape ...int) value { return x.View(shape, ops.Quantization{}) }
	picks := graph.Input("picks", ops.Spec{DType: ops.Int64, Shape: ops.Shape{20}})
	for name, c := range map[string]struct {
		result value
		opens  string
		whole  bool
		work   float64
	}{
		"groups":     {weighted(&ops.Conv{Groups: 2}, x, 6, 2, 3, 3), "conv2d", true, 6 * 4 * 4 * 2 * 9},
		"signal":     {weighted(&ops.Conv{}, as(1, 4, 36), 2, 4, 5), "conv2d", true, 2 * 32 * 4 * 5},
		"volume":     {weighted(&ops.Conv{}, as(1, 1, 4, 6, 6), 2, 1, 3, 3, 3), "conv", true, 2 * 2 * 4 * 4 * 27},
		"transposed": {weighted(&ops.ConvTranspose{Stride: []int{2, 2}}, x, 4, 3, 2, 2), "conv_transpose2d", true, 144 * 12},
		"dense":      {weighted(&ops.MatMul{TransposeA: true}, as(36, 4), 36, 5), "matmul", true, 4 * 36 * 5},
		"several": {
			graph.Apply(&ops.Softmax{}, nil, weighted(&ops.MatMul{}, graph.Apply(&ops.Transpose{}, nil, x), 1, 2)),
			"matmul", false, 144 * 2,
		},
		"view":   {as(144), "reshape", true, 0},
		"gather": {graph.Apply(&ops.Gather{}, nil, x, picks), "gather", true, 0},
	} {
		var g graph.Graph
		g.Add("Op", []string{name}, []value{c.result})
		opened, whole, err := Case(g.Layers[0], limit.Limits{})
		if err == nil {
			_, err = ref.Run(opened.Op, opened.Inputs...)
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if work := Work(g.Layers[0]); opened.Op.Name() != c.opens || whole != c.whole || work != c.work {
			t.Errorf("%s opens as %s, whole %v, with %v multiply-adds", name, opened.Op.Name(), whole, work)
		}
	}
}

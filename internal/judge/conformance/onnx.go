package conformance

import (
	"context"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/onnx"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// ONNX holds fast to ref on every node, so that a loose expected output cannot excuse it, and then ref to
// the expected outputs. It fails with err if the test cannot be run.
func ONNX(ctx context.Context, test onnx.Test, options fast.Options, limits limit.Limits) (wrong, err error) {
	var outputs []*graph.Value
	for _, output := range test.Outputs {
		outputs = append(outputs, output.Value)
	}
	evaluator := graph.Evaluator{Given: test.Given, Limits: limits}
	references := map[*graph.Value]*compare.Expected{}
	for _, n := range graph.Sorted(func(*graph.Value) bool { return false }, outputs...) {
		if n.IsView() {
			references[n.Output] = references[n.Inputs[0]]
			continue
		}
		c, err := evaluator.Case(n)
		if err == nil {
			err = catalog.Admit(c, limits)
		}
		if err == nil {
			err = catalog.CheckMemory(c, CellBytes)
		}
		if err != nil {
			return nil, n.Named(err)
		}
		reference, err := compare.Expect(ctx, c.Op, c.Inputs...)
		if err == nil {
			err = checkFast(c, reference, options)
		}
		if err != nil {
			return n.Named(err), nil
		}
		references[n.Output], test.Given[n.Output] = reference, reference.Tensor()
	}
	for _, output := range test.Outputs {
		if !compare.SameKind(output.Spec, output.Want) {
			return fmt.Errorf("the output %s is %v, but expect is %v", output.Label(), output.Spec, output.Want), nil
		}
		if output.Expect == nil {
			continue
		}
		got, err := evaluator.Data(output.Value)
		if err != nil {
			return nil, err
		}
		if report := expected(output, references[output.Value]).Compare(got, compare.Tolerance{}); !report.OK() {
			return fmt.Errorf("ref: %s: %v", output.Label(), report), nil
		}
	}
	return nil, nil
}

// expected allows each float the more of ONNX's tolerance and twice the bound of the node that
// computes it, if there is one.
func expected(output onnx.Output, reference *compare.Expected) *compare.Expected {
	want := compare.Exactly(output.Expect)
	for i, cell := range want.Cells {
		want.Cells[i].Bound = output.Tolerance(cell.Float)
		if reference != nil {
			want.Cells[i].Bound = max(want.Cells[i].Bound, 2*reference.Cells[i].Bound)
		}
	}
	return want
}

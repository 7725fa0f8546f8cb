package fast

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestAnOperatorWithoutAPlannerRunsByItsDefinition(t *testing.T) {
	op := &ops.Softmax{}
	planner := planners[op.Name()]
	delete(planners, op.Name())
	defer func() { planners[op.Name()] = planner }()

	x := &ops.Tensor[float32]{Shape: ops.Shape{2}, Data: []float32{3, 3}}
	plan, err := NewPlan(op, Options{}, x.Spec())
	if err != nil {
		t.Fatal(err)
	}
	y := &ops.Tensor[float32]{Shape: x.Shape, Data: make([]float32, 2)}
	if err := plan.Run(y, x); err != nil || !slices.Equal(y.Data, []float32{0.5, 0.5}) || plan.Kernels() != nil {
		t.Errorf("got %v and %v, by the kernels %v", y.Data, err, plan.Kernels())
	}
}

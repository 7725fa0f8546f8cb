package ui_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui"
)

type (
	wrappedOperator struct{ ops.Operator }
	wrappedTensor   struct{ ops.AnyTensor }
	wrappedPad      struct{ ops.Pad }
)

func badTensors(good ops.AnyTensor) []ops.AnyTensor {
	return []ops.AnyTensor{
		(*ops.Tensor[float32])(nil), (*wrappedTensor)(nil), wrappedTensor{}, wrappedTensor{good}, &wrappedTensor{good},
	}
}

// refusedEverywhere tries a case on every public entry point that takes one.
func refusedEverywhere(t *testing.T, op ops.Operator, inputs ...ops.AnyTensor) {
	t.Helper()
	errs := map[string]error{"Validate": ops.Validate(op, inputs...)}
	_, errs["ref.Run"] = ref.Run(op, inputs...)
	_, errs["fast.Run"] = fast.Run(op, fast.Options{}, inputs...)
	_, errs["NewPlan"] = fast.NewPlan(op, fast.Options{}, ops.Specs(inputs...)...)
	errs["ui.Run"] = ui.Run(t.Context(), ui.Options{Cases: []ops.Case{{Op: op, Inputs: inputs}}})
	for name, err := range errs {
		if _, ok := errors.AsType[*ops.ParamError](err); !ok {
			t.Errorf("%s of %T on %T gave %v", name, op, inputs[0], err)
		}
	}
}

func TestTypedNilsAndEmbeddingStructsAreErrors(t *testing.T) {
	for _, o := range catalog.All() {
		c := o.Example()
		typedNil := reflect.Zero(reflect.TypeOf(c.Op)).Interface().(ops.Operator)
		for _, op := range []ops.Operator{
			nil, typedNil, wrappedOperator{}, wrappedOperator{c.Op}, &wrappedOperator{c.Op}, &wrappedPad{},
		} {
			refusedEverywhere(t, op, c.Inputs...)
		}
		if _, err := typedNil.Output(ops.Specs(c.Inputs...)...); err == nil {
			t.Errorf("a nil %T has an output", c.Op)
		}

		plan, _ := fast.NewPlan(c.Op, fast.Options{}, ops.Specs(c.Inputs...)...)
		output, _ := ops.New(plan.Output())
		for i, bad := range badTensors(c.Inputs[0]) {
			inputs := append([]ops.AnyTensor{bad}, c.Inputs[1:]...)
			refusedEverywhere(t, c.Op, inputs...)
			c.Got = badTensors(output)[i]
			if plan.Run(output, inputs...) == nil || plan.Run(c.Got, c.Inputs...) == nil {
				t.Errorf("a plan of %s ran on %T", o.Name, bad)
			}
			if ui.Run(t.Context(), ui.Options{Cases: []ops.Case{c}}) == nil {
				t.Errorf("the explorer opened a Got of %T", bad)
			}
		}
	}
}

func TestSuchWeightsAreErrors(t *testing.T) {
	x := &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 1, 1}, Data: []float32{1}}
	for _, bad := range badTensors(x) {
		refusedEverywhere(t, &ops.Conv2D{Kernel: bad}, x)
		refusedEverywhere(t, &ops.DepthwiseConv2D{Kernel: x, Bias: bad}, x)
		refusedEverywhere(t, &ops.ConvTranspose2D{Kernel: bad}, x)
		refusedEverywhere(t, &ops.ConvTranspose2D{Kernel: x, Bias: bad}, x)
	}
}

func TestNilPlansAndDefinitionsAreErrors(t *testing.T) {
	_, cellErr := (*ref.Definition)(nil).Cell()
	_, explainErr := new(ref.Definition).Explain()
	if cellErr == nil || explainErr == nil || (*fast.Plan)(nil).Run(nil) == nil || new(fast.Plan).Run(nil) == nil {
		t.Error("one gave no error")
	}
}

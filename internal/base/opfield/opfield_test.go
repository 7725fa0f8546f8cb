package opfield

import (
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestAFieldIsReadAndReplacedByName(t *testing.T) {
	conv := &ops.Conv{Activation: ops.ActivationReLU}
	other := With(conv, "Activation", ops.ActivationReLU6)
	if conv.Activation != ops.ActivationReLU || Get[ops.Activation](other, "Activation") != ops.ActivationReLU6 {
		t.Errorf("With made %+v and left %+v", other, conv)
	}
	if !Has(conv, "OutputScale") || Has(conv, "Axis") {
		t.Error("Has must find an embedded field, and no other operator's")
	}
	if Get[int](conv, "Axis") != 0 || Get[ops.AnyTensor](conv, "Bias") != nil {
		t.Error("a missing field and a nil tensor must give zero")
	}
}

func TestADeepCloneSharesNothing(t *testing.T) {
	kernel := &ops.Tensor[float32]{Shape: ops.Shape{1}, Data: []float32{1}}
	conv := &ops.Conv{Kernel: kernel, Stride: []int{2}}
	clone := DeepClone(conv).(*ops.Conv)
	kernel.Data[0], conv.Stride[0] = 5, 5
	if clone.Kernel.Float(0) != 1 || clone.Stride[0] != 2 || clone.Bias != nil {
		t.Errorf("the clone became %+v", clone)
	}
}

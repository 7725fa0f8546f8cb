package layerwise

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// Dump is somebody's tensors, under the names of a model's values.
type Dump interface {
	Has(name string) bool
	Read(name string) (ops.AnyTensor, error)
}

// readInput returns a dumped value with the model's type, shape and quantization. It may lack a batch of 1.
func readInput(dump Dump, v *graph.Value) (ops.AnyTensor, error) {
	t, err := dump.Read(v.Name)
	if err == nil {
		t, err = catalog.Convert(t, v.DType)
	}
	if err != nil {
		return nil, fmt.Errorf("its dumped input %s: %w", words.Quote(v.Name), err)
	}
	shape := t.Spec().Shape
	fits := slices.Equal(shape, v.Shape) || slices.Equal(append(ops.Shape{1}, shape...), v.Shape)
	if !fits && max(shape.Len(), v.Shape.Len()) > 1 {
		return nil, fmt.Errorf("its input %s is %v in the dump, but %v in the model", words.Quote(v.Name), shape, v.Shape)
	}
	return t.Reshape(v.Shape, v.Quantization), nil
}

// asShape gives a dumped output a value's shape, if it has that or differs only in how many axes of length 1 it has.
func asShape(got ops.AnyTensor, want ops.Shape) (ops.AnyTensor, bool) {
	shape := got.Spec().Shape
	if len(shape) != len(want) && slices.Equal(dims.Squeeze(shape), dims.Squeeze(want)) {
		return got.Reshape(want, got.Spec().Quantization), true
	}
	return got, slices.Equal(shape, want)
}

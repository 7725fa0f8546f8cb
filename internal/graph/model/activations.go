package model

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// MadeUp is an Activations of small whole numbers, or of any 8-bit codes.
func MadeUp(v Value) (ops.AnyTensor, error) {
	if v.Shape == nil {
		return nil, fmt.Errorf("the shape of %s is unknown", words.Quote(v.Name))
	}
	if err := (limit.Limits{}).CheckShape(v.Shape); err != nil {
		return nil, err
	}
	if len(v.Quantization.Scale) > 0 {
		return fill.New(v.Spec, fill.NewNoise(0, "input").Random)
	}
	return fill.New(v.Spec, catalog.Readable(catalog.Form{Name: "input", Spec: v.Spec}))
}

// Dump is somebody's tensors, under the names of a model's values.
type Dump interface {
	Has(name string) bool
	Read(name string) (ops.AnyTensor, error)
}

// Dumped returns the Activations that a dump holds.
func Dumped(dump Dump) Activations {
	return func(v Value) (ops.AnyTensor, error) {
		if !dump.Has(v.Name) {
			return nil, fmt.Errorf("the dump lacks its input %s", words.Quote(v.Name))
		}
		t, err := dump.Read(v.Name)
		if err == nil {
			t, err = catalog.Convert(t, v.DType)
		}
		if err != nil {
			return nil, fmt.Errorf("its dumped input %s: %w", words.Quote(v.Name), err)
		}
		if shape := t.Spec().Shape; !slices.Equal(shape, v.Shape) && !slices.Equal(append(ops.Shape{1}, shape...), v.Shape) {
			return nil, fmt.Errorf("its input %s is %v in the dump, but %v in the model", words.Quote(v.Name), shape, v.Shape)
		}
		return t.Reshape(v.Shape, v.Quantization), nil
	}
}

package fill

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

// Convert returns t's values in another type, which must hold them all. It
// returns t itself if that is its type.
func Convert(t ops.AnyTensor, dtype ops.DType) (ops.AnyTensor, error) {
	spec := t.Spec()
	if spec.DType == dtype {
		return t, nil
	}
	spec.DType = dtype
	converted, err := ops.New(spec)
	if err != nil {
		return nil, err
	}
	for offset := range spec.Shape.Len() {
		v := t.Float(offset)
		if !dtype.Holds(v) {
			return nil, fmt.Errorf("the value %v at %v does not fit %v", v, spec.Shape.Index(offset), dtype)
		}
		converted.SetFloat(offset, v)
	}
	return converted, nil
}

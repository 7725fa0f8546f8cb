package compare

import "github.com/opexplorer/opexplorer/ops"

// Poison fills an output with a value that a kernel is unlikely to write, so
// that a cell it skips is caught. A NaN would pass wherever a NaN is right.
func Poison(t ops.AnyTensor) {
	spec := t.Spec()
	for offset := range spec.Shape.Len() {
		if spec.DType.IsFloat() {
			t.SetFloat(offset, -7.7e37)
		} else {
			t.SetInt(offset, 0x5a5a5a5a5a5a5a5a)
		}
	}
}

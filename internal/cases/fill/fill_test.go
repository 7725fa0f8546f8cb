package fill

import (
	"fmt"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

// Saved cases depend on these values. They must never change.
func TestRandomValuesArePinned(t *testing.T) {
	noise := NewNoise(7, "input")
	for _, c := range []struct {
		dtype ops.DType
		rule  Rule
		want  string
	}{
		{ops.Float32, noise.Random, "&{2x2 [-0.21846378 0.24304163 -0.19949543 0.48621154] {[] []}}"},
		{ops.Uint8, noise.Random, "&{2x2 [100 159 102 190] {[] []}}"},
		{ops.Int32, noise.Random, "&{2x2 [100 -97 102 -66] {[] []}}"},
		{ops.Bool, noise.Random, "&{2x2 [false true false true] {[] []}}"},
		{ops.Uint8, noise.Mask(0.5), "&{2x2 [1 0 1 0] {[] []}}"},
	} {
		tensor, err := New(ops.Spec{DType: c.dtype, Shape: ops.Shape{2, 2}}, c.rule)
		if got := fmt.Sprint(tensor); err != nil || got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestRandomValuesDoNotDependOnTheLengths(t *testing.T) {
	small, _ := New(ops.Spec{Shape: ops.Shape{2, 2}}, NewNoise(0, "a").Random)
	large, _ := New(ops.Spec{Shape: ops.Shape{3, 5}}, NewNoise(0, "a").Random)
	if small.Float(3) != large.Float(6) || small.Float(3) == small.Float(2) {
		t.Errorf("got %v and %v", small, large)
	}
}

package verify

import (
	"context"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Some of these cases divide by zero.
func TestAKernelGetsAsManyCasesAsAskedFor(t *testing.T) {
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) { return ref.Run(c.Op, c.Inputs...) }
	v, err := New(Options{Ops: []string{"elemwise"}, Set: []string{"mode=div,pow", "dtype=int8"}, Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	if v.RunAll(t.Context(), 200, Shard{}, 2); v.Stats().Cases != 200 || len(v.Failures()) > 0 {
		t.Error(v.Stats().Cases, v.Failures())
	}
}

package verify

import (
	"context"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Some of these cases divide by zero.
func TestAKernelGetsAsManyCasesAsAskedFor(t *testing.T) {
	calls := 0
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		calls++
		return ref.Run(c.Op, c.Inputs...)
	}
	v, err := New(Options{Ops: []string{"elemwise"}, Set: []string{"mode=div,pow", "dtype=int8"}, Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 200, Shard{}, 1)
	if v.Stats().Cases != 200 || calls != 200 || len(v.Failures()) > 0 {
		t.Error(v.Stats().Cases, calls, v.Failures())
	}
}

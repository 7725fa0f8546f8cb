package verify_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

func TestConditionsNameOnlyValuesThatFailed(t *testing.T) {
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		switch c.Inputs[0].Spec().DType {
		case ops.Float64:
			return nil, verify.ErrUnsupported
		case ops.Uint8:
			return nil, errors.New("no unsigned codes")
		}
		return compute(c), nil
	}
	for _, op := range []string{"conv2d", "max_pool2d", "pad"} {
		v, err := verify.New(verify.Options{Seed: 5, Ops: []string{op}, Kernel: kernel})
		if err != nil {
			t.Fatal(err)
		}
		for number := 0; number < 200 && v.Run(t.Context(), number) == nil; {
			number++
		}
		failures := v.Failures()
		if len(failures) != 1 {
			t.Fatalf("%s: %d failures, want 1", op, len(failures))
		}
		if when := failures[0].When; !strings.HasPrefix(when, "only when dtype is uint8 (") {
			t.Errorf("%s: happens %s", op, when)
		}
	}
}

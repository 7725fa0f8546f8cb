package verify

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func runKernel(t *testing.T, goroutines int, kernel Kernel, set ...string) *Verifier {
	t.Helper()
	v, err := New(Options{Seed: 1, Ops: []string{"conv2d"}, Set: append(set, "size=1..6", "filters=1..4"), Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 200, Shard{}, goroutines)
	return v
}

func TestTwoFaultsAreToldApart(t *testing.T) {
	kernel := func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		y, err := ref.Run(c.Op, c.Inputs...)
		if g, _ := catalog.Geometry(c); g.Stride[1] > 1 && g.Channels > 16 || g.Batch > 1 {
			y.SetFloat(0, 2*y.Float(0)+1e30)
		}
		return y, err
	}
	report := func(goroutines int) string {
		return fmt.Sprint(runKernel(t, goroutines, kernel, "dtype=float32", "channels=1..24").Failures())
	}
	got := report(1)
	if strings.Count(got, "happens") != 2 || !strings.Contains(got, "only when channels > 16 and stride width > 1 (") ||
		!strings.Contains(got, "only when batch > 1 (") {
		t.Error(got)
	}
	if parallel := report(3); parallel != got {
		t.Errorf("on three goroutines %s, on one %s", parallel, got)
	}
}

func TestAKernelCannotSpoilItsCase(t *testing.T) {
	v := runKernel(t, 1, func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		y, err := ref.Run(c.Op, c.Inputs...)
		conv := c.Op.(*ops.Conv2D)
		c.Inputs[0].SetFloat(0, 77)
		conv.Kernel.SetFloat(0, 77)
		if conv.Flip {
			panic("planted")
		}
		return y, err
	})
	failures := v.Failures()
	if len(failures) != 1 || failures[0].Kind != Panic || !strings.Contains(failures[0].Stderr, "foreign_test.go") {
		t.Fatal(failures)
	}
	if c := failures[0].Case; c.Inputs[0].Float(0) == 77 || c.Op.(*ops.Conv2D).Kernel.Float(0) == 77 {
		t.Error("the kernel's writes reached the saved case")
	}
}

func TestAFailureIsDiagnosed(t *testing.T) {
	failures := runKernel(t, 1, func(_ context.Context, c ops.Case) (ops.AnyTensor, error) {
		c.Op.(*ops.Conv2D).Flip = false
		return ref.Run(c.Op, c.Inputs...)
	}, "dtype=float32", "kernel_size=2..3", "channels=2..4", "dilation=1").Failures()
	if len(failures) != 1 || fmt.Sprint(failures[0].causeIDs()) != "[kernel_flip]" {
		t.Error(failures)
	}
}

package target

import (
	"context"
	"testing"
	"time"

	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

func TestALargeCaseGetsLonger(t *testing.T) {
	target := Target{Timeout: 10 * time.Second}
	target.pace.record(load{1e6, 1e3, 1e3}, time.Second)
	target.pace.record(load{1e6, 1e3, 1e3}, time.Hour) // The machine was busy.
	for l, want := range map[load]time.Duration{{1e5, 10, 10}: 10 * time.Second, {8e6, 1e3, 1e3}: time.Minute} {
		if got := target.patience(t.Context(), &request{load: l}); got != want {
			t.Errorf("a load of %v gets %v, want %v", l, got, want)
		}
	}
}

func TestASlowTargetIsSparedTheLayers(t *testing.T) {
	target := Target{Command: "exit", Timeout: 10 * time.Second}
	defer target.Close()
	target.pace.record(load{1e3, 1e3, 1e3}, time.Second)
	kernel := func(ctx context.Context, c ops.Case) (ops.AnyTensor, error) {
		if !verify.Optional(ctx) {
			return nil, verify.ErrUnsupported
		}
		return target.Run(ctx, c)
	}
	v, err := verify.New(verify.Options{Ops: []string{"mask_propagate"}, Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 50, verify.Shard{}, 1)
	if stats := v.Stats(); stats.TooSlow != 1 || stats.Declined != 50 || target.process != nil {
		t.Errorf("%+v", stats)
	}
}

//go:build unix

package target

import (
	"testing"
	"time"

	"github.com/opexplorer/opexplorer/internal/verify"
)

func TestALargeCaseGetsLonger(t *testing.T) {
	target := Target{Timeout: 10 * time.Second}
	target.record(timing{cost: 2e6, took: time.Second})
	for cost, want := range map[float64]time.Duration{1e5: 10 * time.Second, 8e6: 50 * time.Second} {
		if got := target.patience(t.Context(), &request{cost: cost}); got != want {
			t.Errorf("a cost of %v gets %v, want %v", cost, got, want)
		}
	}
}

// One of these ten cases is a layer. The others are declined.
func TestASlowTargetIsSparedTheLayers(t *testing.T) {
	target := Target{Command: `while read -r line; do echo '{"unsupported":"no"}'; done`, Timeout: 10 * time.Second}
	defer target.Close()
	target.record(timing{cost: 2e6, took: time.Minute})
	v, err := verify.New(verify.Options{Ops: []string{"max_pool2d"}, Kernel: target.Run})
	if err != nil {
		t.Fatal(err)
	}
	for number := 40; number < 50; number++ {
		v.Run(t.Context(), number)
	}
	if stats := v.Stats(); stats.TooSlow != 1 || stats.Declined != 9 {
		t.Errorf("%+v", stats)
	}
}

//go:build unix

package target

import (
	"testing"
	"time"
)

func TestTimeSpentSuspendedIsNoHang(t *testing.T) {
	// The target suspends this test for longer than its patience, and answers once it runs again.
	p, err := start("read case; kill -STOP $PPID; sleep 4; kill -CONT $PPID; sleep 0.1; echo {}")
	if err != nil {
		t.Fatal(err)
	}
	defer p.stop(0)
	if line, err := p.exchange(t.Context(), []byte("{}\n"), 100, 3*time.Second); string(line) != "{}" {
		t.Errorf("got %q and the error %v, want the answer", line, err)
	}
}

// Package targets_test builds the C adapter and verifies it.
package targets_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cli"
)

// verifyC builds the adapter with one piece of its source replaced, and runs the README's command on it.
func verifyC(t *testing.T, right, wrong string) (report string, status int) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("needs a C compiler named cc")
	}
	source, err := os.ReadFile(filepath.Join("c", "conv2d.c"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	cc := exec.CommandContext(t.Context(), "cc", "-O2", "-o", "conv2d", "-x", "c", "-")
	cc.Stdin = strings.NewReader(strings.Replace(string(source), right, wrong, 1))
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("cc: %v\n%s", err, out)
	}
	const line = "verify --target ./conv2d --op conv2d --set dtype=float32 --set pad_mode=constant " +
		"--set layout=nchw --set kernel_layout=oihw --set flip=false --set activation=none --cases 100 --seed 1"
	var out, progress strings.Builder
	status = cli.Main(t.Context(), strings.Fields(line), strings.NewReader(""), &out, &progress)
	return out.String() + progress.String(), status
}

func TestTheCAdapterPasses(t *testing.T) {
	if report, status := verifyC(t, "", ""); status != 0 {
		t.Errorf("status %d, want 0:\n%s", status, report)
	}
}

func TestTheCAdapterFailsWithAnOffByOne(t *testing.T) {
	if report, status := verifyC(t, "col < p->in_w", "col < p->in_w - 1"); status != 1 || !strings.Contains(report, "differ") {
		t.Errorf("status %d, want 1 and cells that differ:\n%s", status, report)
	}
}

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

// readmeFlags are those of the README's command.
const readmeFlags = "--op conv2d --set dtype=float32 --set pad_mode=constant " +
	"--set layout=nchw --set kernel_layout=oihw --set flip=false --set activation=none"

// build compiles the adapter with one piece of its source replaced, in a new working directory.
func build(t *testing.T, right, wrong string) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("needs a C compiler named cc")
	}
	source, err := os.ReadFile(filepath.Join("c", "conv2d.c"))
	if err != nil || !strings.Contains(string(source), right) {
		t.Fatalf("the source lacks %q: %v", right, err)
	}
	t.Chdir(t.TempDir())
	cc := exec.CommandContext(t.Context(), "cc", "-O2", "-o", "conv2d", "-x", "c", "-")
	cc.Stdin = strings.NewReader(strings.Replace(string(source), right, wrong, 1))
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("cc: %v\n%s", err, out)
	}
}

func run(t *testing.T, line string) (report string, status int) {
	t.Helper()
	var out, progress strings.Builder
	status = cli.Main(t.Context(), strings.Fields(line), strings.NewReader(""), &out, &progress)
	return out.String() + progress.String(), status
}

// verify runs the first cases of the README's command.
func verify(t *testing.T, cases string) (report string, status int) {
	t.Helper()
	return run(t, "verify --target ./conv2d --seed 1 "+readmeFlags+" --cases "+cases)
}

// commandAfter returns the arguments of the opexplorer command that follows a label in a report.
func commandAfter(report, label string) string {
	_, rest, _ := strings.Cut(report, label)
	_, rest, _ = strings.Cut(rest, "opexplorer ")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestTheCAdapterPasses(t *testing.T) {
	build(t, "", "")
	report, status := verify(t, "100 --timeout 1h")
	if status != 0 {
		t.Errorf("status %d, want 0:\n%s", status, report)
	}
	for _, want := range []string{"size.height=1..1025", "checked only on a sample of cells: 2 layers"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}

func TestTheCAdapterDeclinesGradients(t *testing.T) {
	build(t, "", "")
	report, status := verify(t, "5 --set grad=any")
	if status != 2 || !strings.Contains(report, "no gradients") {
		t.Errorf("status %d, want 2 and the reason:\n%s", status, report)
	}
}

func TestTheCAdapterFailsWithAnOffByOne(t *testing.T) {
	build(t, "col < p->in_w", "col < p->in_w - 1")
	if report, status := verify(t, "20"); status != 1 || !strings.Contains(report, "differ") {
		t.Errorf("status %d, want 1 and cells that differ:\n%s", status, report)
	}
}

func TestStaleWeightsAreFoundAndReplay(t *testing.T) {
	const depth = "int depth = p->channels / p->groups;"
	build(t, depth, depth+`
		static struct conv packed_for;
		static float *packed;
		if (memcmp(&packed_for, p, sizeof *p)) {
			size_t bytes = sizeof *w * p->filters * depth * p->kernel_h * p->kernel_w;
			packed = memcpy(realloc(packed, bytes), w, bytes);
			packed_for = *p;
		}
		w = packed;`)
	report, status := verify(t, "30")
	if status != 1 || !strings.Contains(report, "right for the earlier case's kernel") {
		t.Fatalf("status %d, want 1 and the cause:\n%s", status, report)
	}
	replay, status := run(t, commandAfter(report, "replay:"))
	if status != 1 || !strings.Contains(replay, ":1 passes") || !strings.Contains(replay, ":2 fails") {
		t.Errorf("the replay has status %d:\n%s", status, replay)
	}
}

func TestADeclinedRunGivesFlagsThatFit(t *testing.T) {
	build(t, "", "")
	report, _ := run(t, "verify --target ./conv2d --seed 1 --cases 25")
	if first, _, _ := strings.Cut(report, "\n"); !strings.Contains(first, "case was declined") {
		t.Fatalf("the report starts otherwise:\n%s", report)
	}
	fitted, status := run(t, commandAfter(report, "fit the target")+" --seed 1 --cases 25")
	if status != 0 || strings.Contains(fitted, "declined") {
		t.Errorf("status %d:\n%s", status, fitted)
	}
}

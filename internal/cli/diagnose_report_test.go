package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

// flippedDump is of a port of convModel that turns the kernel round.
func flippedDump() activations { return activations{"x": {3, 2, 3}, "conv": {1, 4}} }

// onlyLine runs a diagnosis that must find a difference, and returns its one line of JSON.
func onlyLine(t *testing.T, line string) (d layerDiagnosis, stderr string) {
	t.Helper()
	stdout, stderr, status := command(t, line+" --json", "")
	if err := json.Unmarshal([]byte(stdout), &d); err != nil || status != statusMismatch {
		t.Fatalf("%s: status %d, %v, and\n%s%s", line, status, err, stdout, stderr)
	}
	return d, stderr
}

func TestTheFirstWrongLayerIsSavedAndNothingIsOverwritten(t *testing.T) {
	line := "diagnose " + convModel + flippedDump().flag(t) + " --out " + filepath.Join(t.TempDir(), "new")
	first, _ := onlyLine(t, line)
	if !strings.HasPrefix(first.Open, "opexplorer ") || !strings.Contains(first.Open, first.File) {
		t.Errorf("%q does not open %q", first.Open, first.File)
	}
	expect(t, "diagnose "+first.File, "", statusMismatch, "kernel_flip")
	expect(t, line, "", statusMismatch, "\n  "+first.Open+"\n")

	if err := os.WriteFile(first.File, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	second, _ := onlyLine(t, line)
	if !holds(first.File, []byte("edited")) {
		t.Errorf("%s was overwritten", first.File)
	}
	expect(t, "diagnose "+second.File, "", statusMismatch, "kernel_flip")

	unsaved, stderr := onlyLine(t, line+" --out "+first.File)
	if unsaved.File != "" || unsaved.Verdict != diagnose.Explained || !strings.Contains(stderr, "is not saved") {
		t.Errorf("with a file for a folder, got %+v and %s", unsaved, stderr)
	}
}

func TestTheReportFitsAPlainTerminal(t *testing.T) {
	stdout, _, _ := command(t, "diagnose --ascii testdata/exports/se_expand.onnx --got testdata/exports/se_expand.npz", "")
	for line := range strings.Lines(stdout) {
		if len(line) > 80+len("\n") || strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("too wide, or not ASCII: %s", line)
		}
	}
	// The errors are −3 and 3, so that the ratio is 17/18, and the cosine 8/17.
	expect(t, "diagnose --ascii --out= "+convModel+flippedDump().flag(t), "", statusMismatch,
		"\nexplained   conv (Conv)      3   0 0.4706       3   0 0.4706")
}

func TestFlagsOfDiagnoseAreNeverIgnored(t *testing.T) {
	const ported = "diagnose ../../examples/cases/ported.json"
	expect(t, ported+" --map pairs.txt", "", statusBadInput, "--map is for a model")
	expect(t, ported+" --framework caffe", "", statusBadInput, `framework is "caffe"`)
	expect(t, "diagnose --std 255 "+convModel+rightDump().flag(t), "", statusBadInput, "--input, which is missing")
}

func TestThePrintedPairingIsAMap(t *testing.T) {
	long := strings.Repeat("scope/", 20)
	line := "diagnose " + convModel + activations{"0_" + long + "in": {3, 2, 3}, "1_" + long + "out": {4, 1}}.flag(t)
	stdout, _, _ := command(t, line, "")
	pairs, _, _ := strings.Cut(stdout, "\n\n")
	path := filepath.Join(t.TempDir(), "pairs.txt")
	if err := os.WriteFile(path, []byte(pairs), 0o600); err != nil || strings.Contains(pairs, long) {
		t.Fatalf("%v, with\n%s", err, pairs)
	}
	expect(t, line+" --json --map "+path, "", 0, `{"tensor":"1_`+long+`out","layer":"conv","by":"map"`)
}

func TestACaseWithNoLatinNameIsSavedInsideItsFolder(t *testing.T) {
	for entry := range casefile.ReadFile("../../examples/cases/ported.json", limit.Limits{}) {
		folder := t.TempDir()
		entry.Case.Name = "модель 卷积"
		if path, err := saveCase(entry.Case, folder); err != nil || path != filepath.Join(folder, "layer.json") {
			t.Errorf("got %q and %v", path, err)
		}
	}
}

func TestTheManualShowsTheExamplesReport(t *testing.T) {
	manual, err := os.ReadFile("../../docs/porting.md")
	if err != nil {
		t.Fatal(err)
	}
	const port = "../../examples/port/"
	stdout, stderr, status := command(t, "diagnose --out= "+port+"model.onnx --got "+port+"dump.npz", "")
	if status != statusMismatch || strings.Contains(stdout+stderr, "doubtful") {
		t.Errorf("status %d, and\n%s%s", status, stdout, stderr)
	}
	// The last digits of the figures depend on the processor.
	for _, want := range []string{
		"features.2 = conv2", "\nexplained   conv2 (Conv)", "\nmatch       logits (Gemm)", "  padding_split: ",
		"x = F.pad(x, (0, 1, 0, 1)) and padding=0", "Later, in leaky (LeakyRelu):\n  activation: ",
	} {
		if !strings.Contains(stdout, want) || !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), want) {
			t.Errorf("want %q in the manual, and in\n%s", want, stdout)
		}
	}
}

package cli

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/graph/field"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteIsOneError(t *testing.T) {
	const want = "opexplorer: cannot write to standard output: no space left\n"
	for _, line := range []string{
		"--help", "--version", "help run", "completion bash", "learn --list", "field vgg16", "field vgg16 --json",
		"run -", "run - --json", "explain - --at 0", "check -", "bench - --duration 0", "verify --cases 1 --seed 1",
		"diagnose pad --input 2x2 --got 2x2",
	} {
		var stderr strings.Builder
		status := Main(t.Context(), strings.Fields(line), strings.NewReader(negation), fullDisk{}, &stderr)
		if status != statusBadInput || strings.Count(stderr.String(), want) != 1 {
			t.Errorf("%s: status %d with %q", line, status, stderr.String())
		}
	}
}

func TestJSONHoldsNoControlCharacters(t *testing.T) {
	t.Chdir(t.TempDir())
	const name, escaped = "é\u009b2J\u007f\u0085", `é\u009b2J\u007f\u0085`
	c := catalog.All()[0].Example()
	c.Name = name
	line := string(casefile.Encode(c))
	printed, _, _ := command(t, "bench - --json --duration 0", line)

	stack, _ := field.Parse("8x8 conv3")
	stack.Name = name
	if err := field.WriteFile("stack.json", stack); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile("stack.json")
	for _, text := range []string{line, printed, string(saved)} {
		if !strings.Contains(text, escaped) {
			t.Errorf("no %s in %q", escaped, text)
		}
	}
}

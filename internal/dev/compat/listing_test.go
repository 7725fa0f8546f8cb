package compat

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the listings in api")

// root is the repository's folder, whichever a test has changed to.
var root, _ = filepath.Abs("../../..")

// requireListed fails if a released line is gone, or a new one is not yet
// listed. The listing only ever grows.
func requireListed(t *testing.T, name string, current []string) {
	t.Helper()
	path := filepath.Join(root, "api", name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for line := range strings.Lines(string(text)) {
		listed = append(listed, strings.TrimSpace(line))
		if !slices.Contains(current, strings.TrimSpace(line)) {
			t.Errorf("incompatible change: %q was released, and is gone", strings.TrimSpace(line))
		}
	}
	for _, line := range current {
		if !slices.Contains(listed, line) && !*update {
			t.Errorf("%q is new, and will be permanent; if that is meant, run go test ./internal/dev/compat -update", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(listed, current...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

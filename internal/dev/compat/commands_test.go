package compat

import (
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cli"
)

func run(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cli.Main(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	if stdout.Len() == 0 {
		t.Fatalf("%v printed nothing: %s", args, &stderr)
	}
	return stdout.String()
}

var (
	flagLine   = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	subcommand = regexp.MustCompile(`(?m)^([a-z][a-z0-9_]*)\t`)
)

// surface lists a command's flags from its help, and its subcommands from the
// shell completion, so it also shows that both work.
func surface(t *testing.T, path ...string) []string {
	name, help := strings.Join(append([]string{"opexplorer"}, path...), " "), run(t, append(path, "--help")...)
	if !strings.Contains(help, "\nExamples:\n") {
		t.Errorf("the help of %s has no example", name)
	}
	own, _, _ := strings.Cut(help[strings.LastIndex(help, "\nFlags:\n"):], "Global Flags:")
	lines := []string{name}
	for _, match := range flagLine.FindAllStringSubmatch(own, -1) {
		lines = append(lines, strings.TrimSpace(name+" "+match[2]+" "+match[1]))
	}
	if !strings.Contains(help, "[command]") || name == "opexplorer help" {
		return lines
	}
	completions := run(t, append(append([]string{"__complete"}, path...), "")...)
	for _, match := range subcommand.FindAllStringSubmatch(completions, -1) {
		lines = append(lines, surface(t, append(path[:len(path):len(path)], match[1])...)...)
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	requireListed(t, "commands.txt", surface(t))
	if version := run(t, "--version"); !strings.HasPrefix(version, "opexplorer version ") {
		t.Errorf("got %q", version)
	}
}

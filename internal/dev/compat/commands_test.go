package compat

import (
	"encoding/json"
	"regexp"
	"slices"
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

// keysOf lists the keys of a JSON value, down to a depth.
func keysOf(prefix string, value any, depth int) (keys []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = append(keys, keysOf(prefix, item, depth)...)
		}
	case map[string]any:
		for key, item := range value {
			// The keys of these two are names of kernels and properties, which may change.
			keys = append(keys, prefix+key)
			if depth > 1 && key != "kernels" && key != "properties" {
				keys = append(keys, keysOf(prefix+key+".", item, depth-1)...)
			}
		}
	}
	return keys
}

func TestJSONKeys(t *testing.T) {
	var keys []string
	for _, line := range []string{
		"run ../../../api/v1/conv2d_quantized.json", "run absent.json",
		"explain ../../../api/v1/conv2d.json --at 0,0",
		"check ../../../api/v1/conv2d.json",
		"bench ../../../api/v1/conv2d.json --duration 0",
		"diagnose conv2d --input [1,2,3,4,5,6] --kernel [1,10,100] --padding 0x1 --got [12,123,234,345,456,560]",
		"field vgg16",
		"run ../../cli/testdata/models/mobile.onnx --input sample",
		"bench ../../cli/testdata/models/mobile.onnx --layers --duration 0",
		"field ../../cli/testdata/exports/se_expand.onnx",
		"verify --cases 1 --seed 1 --op pad --target exit --out DIR",
	} {
		args := strings.Fields(line + " --json")
		if i := slices.Index(args, "DIR"); i >= 0 {
			args[i] = t.TempDir()
		}
		var value any
		if err := json.NewDecoder(strings.NewReader(run(t, args...))).Decode(&value); err != nil {
			t.Fatal(err)
		}
		keys = append(keys, keysOf(args[0]+": ", value, 2)...)
	}
	requireListed(t, "json.txt", keys)
}

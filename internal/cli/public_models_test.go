package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// publicModels returns the files that match a pattern in the folder that
// OPEXPLORER_MODELS names: public models, each with its layers' receptive
// fields in NAME.field.json and any dumps in NAME.*.npz.
func publicModels(t *testing.T, pattern string) []string {
	t.Helper()
	dir := os.Getenv("OPEXPLORER_MODELS")
	if dir == "" {
		t.Skip("OPEXPLORER_MODELS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	return paths
}

// modelBeside returns the model of NAME.KIND.EXTENSION.
func modelBeside(path string) string {
	for range 2 {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if _, err := os.Stat(path + ".onnx"); err == nil {
		return path + ".onnx"
	}
	return path + ".tflite"
}

// results runs a command with --json, and returns its lines by the value of a key.
func results(t *testing.T, line, key string) (lines map[string]map[string]any, order []string, status int) {
	t.Helper()
	stdout, stderr, status := command(t, line+" --json", "")
	if status == statusBadInput {
		t.Fatal(stderr)
	}
	lines = map[string]map[string]any{}
	for text := range strings.Lines(stdout) {
		var result map[string]any
		if err := json.Unmarshal([]byte(text), &result); err != nil {
			t.Fatal(err)
		}
		lines[result[key].(string)], order = result, append(order, result[key].(string))
	}
	return lines, order, status
}

func TestFieldsOfPublicModels(t *testing.T) {
	for _, path := range publicModels(t, "*.field.json") {
		var want map[string]map[string]any
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &want) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
		got, _, _ := results(t, "field "+modelBeside(path), "name")
		for name, figures := range want {
			for key, figure := range figures {
				if !reflect.DeepEqual(got[name][key], figure) {
					t.Errorf("%s: %s: %s is %v, want %v", filepath.Base(path), name, key, got[name][key], figure)
				}
			}
		}
	}
}

func TestDumpsOfPublicModels(t *testing.T) {
	for _, path := range publicModels(t, "*.npz") {
		checked, order, status := results(t, "diagnose "+modelBeside(path)+" --got "+path+" --out "+t.TempDir(), "layer")
		if strings.HasSuffix(path, ".ported.npz") {
			last, _ := json.Marshal(checked[order[len(order)-1]]["causes"])
			if status != statusMismatch || !strings.Contains(string(last), `"id":"padding_split"`) {
				t.Errorf("%s: status %d, %v", path, status, checked)
			}
			continue
		}
		layers, _, _ := results(t, "field "+modelBeside(path), "name")
		for name, layer := range layers {
			isConv := strings.Contains(strings.ToLower(layer["op"].(string)), "conv")
			if verdict := checked[name]["verdict"]; verdict != "match" && (isConv || verdict != nil) {
				t.Errorf("%s: %s: %v", filepath.Base(path), name, checked[name])
			}
		}
	}
}

func BenchmarkListingPublicModels(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("OPEXPLORER_MODELS"), "*.field.json"))
	for _, path := range paths {
		b.Run(filepath.Base(modelBeside(path)), func(b *testing.B) {
			for b.Loop() {
				var out strings.Builder
				if Main(b.Context(), []string{"field", modelBeside(path)}, nil, &out, &out) != 0 {
					b.Fatal(&out)
				}
			}
		})
	}
}

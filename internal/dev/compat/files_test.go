package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
)

// holds reports whether now has everything that was saved. It may have more keys.
func holds(now, saved any) bool {
	savedObject, ok := saved.(map[string]any)
	nowObject, _ := now.(map[string]any)
	for key, value := range savedObject {
		if key != "version" && !holds(nowObject[key], value) {
			return false
		}
	}
	return ok || reflect.DeepEqual(now, saved)
}

func TestVersion1CasesOpenWhole(t *testing.T) {
	for _, name := range append(catalog.Names(), "conv2d_quantized", "pad_packed") {
		text, err := os.ReadFile("../../../api/v1/" + name + ".json")
		if err != nil {
			t.Fatalf("every operator needs a case file in the format that it was first released in: %v", err)
		}
		c, err := casefile.Decoder{}.Case(text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var saved, now any
		if json.Unmarshal(text, &saved) != nil || json.Unmarshal(casefile.Encode(c), &now) != nil || !holds(now, saved) {
			t.Errorf("%s now reads as %s", name, casefile.Encode(c))
		}
	}
}

func TestVersion1FilesMeanTheSame(t *testing.T) {
	cases, _ := filepath.Glob("../../../api/v1/*.json*")
	if got := run(t, append([]string{"check"}, cases...)...); !strings.HasSuffix(got, " passed, 0 failed, 0 skipped\n") {
		t.Error(got)
	}
	got := run(t, "field", "../../../api/v1/stacks/stack.json", "--json")
	if !strings.Contains(got, `"size":[10,10],"stride":[1,1]`) {
		t.Error(got)
	}
	if got := run(t, "learn", "../../../api/v1/lesson.txt", "--check"); !strings.Contains(got, "3x3") {
		t.Error(got)
	}
}

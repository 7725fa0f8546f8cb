package compat

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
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
	for _, name := range append(catalog.Names(), "conv2d_quantized", "pad_packed", "pad_gradient") {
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
	const answers = ` 2  Same, with a stride: size = 3x3
 3  The odd cell: value = 20
 4  The other side: value = 10
`
	if got := run(t, "learn", "../../../api/v1/lesson.txt", "--check"); !strings.HasSuffix(got, answers) {
		t.Error(got)
	}
}

func TestTheSecondReleasesFilesMeanTheSame(t *testing.T) {
	t.Chdir(filepath.Join(root, "api", "v2"))
	stack := run(t, "field", "stack.json", "--json")
	if !strings.Contains(stack, `"size":[24,24],"stride":[1,1],"padding":[4,4],"shape":[5],"work":10,"parameters":15`) {
		t.Error(stack)
	}
	port := filepath.Join(root, "examples", "port")
	report := run(t, "diagnose", port+"/model.onnx", "--got", port+"/dump.npz", "--map", "map.txt", "--out", t.TempDir())
	if strings.Count(report, "by map") != 2 || !regexp.MustCompile(`flatten += -`).MatchString(report) {
		t.Error(report)
	}
}

// Homework that one release has set and saved gets the same grades from a later one.
func TestHomeworkKeepsItsGrades(t *testing.T) {
	t.Chdir(filepath.Join(root, "api", "v2"))
	saved, err := os.ReadFile("grades.csv")
	if err != nil {
		t.Fatal(err)
	}
	// The columns after the verdict have the mistakes, of which later releases may know more.
	grades := func(text string) (rows [][]string) {
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			rows = append(rows, record[:slices.Index(records[0], "verdict")+1])
		}
		return append(rows, records[0][:9])
	}
	if now := run(t, "grade", "lesson.txt", "answers"); !reflect.DeepEqual(grades(now), grades(string(saved))) {
		t.Error(now)
	}
}

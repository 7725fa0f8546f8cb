package homework

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func TestBuiltinHomeworkNamesNoKeys(t *testing.T) {
	keys := regexp.MustCompile(`(?i)\b(arrows?|press)\b`)
	for _, l := range must(lesson.Builtin()) {
		for _, step := range must(Assign(l, "s001")).Steps {
			if keys.MatchString(step.Say) || !strings.HasSuffix(step.Say, ".") {
				t.Errorf("%s, %s: %q", l.Name, step.Title, step.Say)
			}
		}
	}
	const own = "Look. Try the arrows."
	if got := must(Assign(edited("Look.", own), "s001")).Steps[0].Say; got != own {
		t.Errorf("a teacher's own text became %q", got)
	}
}

func TestAFileCutInsideAKeyIsCalledCut(t *testing.T) {
	for _, last := range []string{"2", "2 ", "2 [280a", "2 [280a8f11]", "en"} {
		_, err := parse("answers version: 1\nlesson: Quiz\nstudent: s001\n1 [5f0c21ab]: 3\n" + last)
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%q: %v", last, err)
		}
	}
}

func TestAMissingFolderIsNamed(t *testing.T) {
	_, err := Sit(must(Assign(edited(), "s001")), filepath.Join(t.TempDir(), "in", "s001.txt"))
	if err == nil || !strings.Contains(err.Error(), "there is no folder") {
		t.Error(err)
	}
}

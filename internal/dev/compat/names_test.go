package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

// A script may pass these names as arguments, or look for them in the output.
func TestNamesOfLessonsViewsCausesAndMistakes(t *testing.T) {
	course, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	add := func(kind string, ids ...string) {
		for _, id := range ids {
			names = append(names, kind+": "+id)
		}
	}
	for i, l := range course {
		add("lesson", fmt.Sprint(i+1, " ", l.Name))
	}
	add("view", views.Names(nil)...)
	for _, o := range catalog.All() {
		add("cause", strings.Fields(o.Causes)...)
		if g := o.Gradient(); g != nil {
			add("cause", strings.Fields(g.Causes)...)
		}
	}
	// Package lesson holds this table to the mistakes that it finds.
	manual, err := os.ReadFile(filepath.Join(root, "docs", "lessons.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "### Mistakes")
	for _, row := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		add("mistake", regexp.MustCompile(`\w+`).FindAllString(row, -1)...)
	}
	requireListed(t, "names.txt", names)
}

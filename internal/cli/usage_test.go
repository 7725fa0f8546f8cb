package cli

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

func TestHelpNamesEveryOperatorInFewLines(t *testing.T) {
	help, _, _ := command(t, "--help", "")
	_, operators, _ := strings.Cut(help, catalog.Families[0])
	operators, _, _ = strings.Cut(operators, "Flags:")
	for _, o := range catalog.All() {
		if !strings.Contains(operators, " "+o.Name) {
			t.Errorf("%s is missing from\n%s", o.Name, operators)
		}
	}
	if lines := strings.Count(operators, "\n"); lines > len(catalog.All())/2 {
		t.Errorf("the operators take %d lines", lines)
	}
}

func TestAFlagThatWouldBeIgnoredIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"run - --input sample":                      "--input is for a model",
		"run - --all":                               "--all is for a model",
		"bench - --layers":                          "--layers is for a model",
		"diagnose - --std 255":                      "--std is for a model",
		"export - --layer 2 -o a.png":               "--layer is for a model",
		"--mean 1":                                  "--mean is for a model",
		"export vgg16 --step 2 -o a.png":            "--step is not for a stack",
		"export edgenet --input-channel 1 -o a.png": "--input-channel is not for a model",
	} {
		expect(t, line, negation, statusBadInput, want)
	}
}

package app

import (
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestChannelMapTellsLayersApart(t *testing.T) {
	for _, test := range []struct{ settings, name, weights, rows string }{
		{"channels=2 filters=2", "Dense", "36 36", "■■ ■■"},
		{"channels=4 filters=4 groups=2", "Grouped, 2 groups", "72 144", "■■·· ■■·· ··■■ ··■■"},
		{"channels=3 filters=3 groups=3", "Depthwise", "27 81", "■·· ·■· ··■"},
		{"channels=2 filters=4 groups=2", "Depthwise, multiplier 2", "36 72", "■· ■· ·■ ·■"},
	} {
		u := sitAt(t, catalogtest.Example(t, "conv2d", strings.Fields(test.settings)...)).types("#").sees(test.name)
		screen := strings.NewReplacer("[", " ", "]", " ", "▸", " ", "◂", " ").Replace(u.draw().String())
		var rows []string
		for _, match := range regexp.MustCompile(`(?m)^ +\d((?: +[■·])+)`).FindAllStringSubmatch(screen, -1) {
			rows = append(rows, strings.ReplaceAll(match[1], " ", ""))
		}
		got, text := strings.Join(rows, " "), strings.Join(strings.Fields(screen), " ")
		if got != test.rows || !strings.Contains(text, "weights "+test.weights) {
			t.Errorf("%s: rows %q, want %q with weights %s:\n%s", test.settings, got, test.rows, test.weights, screen)
		}
	}
}

func TestChannelMapChoosesAndScales(t *testing.T) {
	sitAt(t, catalogtest.Example(t, "conv2d", "channels=4", "filters=4", "groups=2")).
		types("# jj l").sees("Filter 2", "channels 2 to 3", "648", "1,296").
		types("#").sees("channel 2 of 4", "filter 2")
	sitAt(t, catalogtest.Example(t, "depthwise_conv2d", "channels=300", "multiplier=1")).
		types("# [").sees("Filter 285", "1/300", "▒ some")
	u := sitAt(t, catalogtest.Example(t, "conv2d", "channels=256", "filters=512", "groups=4")).
		types("#").sees("A cell is 32 filters × 16 channels")
	if screen := u.draw().String(); strings.Count(screen, "▒") != 1 { // the legend's
		t.Errorf("a cell straddles two groups:\n%s", screen)
	}
}

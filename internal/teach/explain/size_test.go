package explain

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestADilatedSizeSaysWhereItsSpanComesFrom(t *testing.T) {
	for op, want := range map[string]string{
		"conv2d":           "⌊(7 + 0 + 0 − ((3 − 1)·2 + 1)) / 1⌋ + 1 = 3",
		"conv_transpose2d": "(7 − 1)·1 + ((3 − 1)·2 + 1) − 0 − 0 + 0 = 11",
	} {
		c := catalogtest.Example(t, op, "size=7x7", "kernel_size=3x3", "dilation=2", "stride=1", "padding=valid")
		s, err := Open(c, Terminal)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Sizes(); !slices.Equal(got, []string{want, want}) {
			t.Errorf("%s: %q, want %q", op, got, want)
		}
	}
}

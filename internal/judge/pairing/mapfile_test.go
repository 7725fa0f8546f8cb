package pairing

import (
	"slices"
	"testing"
)

// Whatever a map's lines are read as, writing those names out gives the same pairs again.
func FuzzMap(f *testing.F) {
	f.Add("a = b # c\r\n\"d e\" = -\n# f")
	f.Add(`"\x00\"" = "-"`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parseLines(text)
		for _, e := range entries {
			line := spelled(e.tensor) + " = " + spelled(e.value)
			again, err := parseLines(line)
			e.where = "line 1"
			if err != nil || !slices.Equal(again, []entry{e}) {
				t.Errorf("%+v is written as %q, and read as %+v: %v", e, line, again, err)
			}
		}
	})
}

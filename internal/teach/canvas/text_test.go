package canvas

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

func TestNoCharacterBreaksTheFrame(t *testing.T) {
	for r := rune(0); r < 0x20000; r++ {
		c := New(8, 1)
		c.Write(0, 0, string([]rune{'a', r, r, 'a'}), Style{})
		c.Set(6, 0, r, Style{})
		line := c.ANSI()
		if ansi.StringWidth(line) != 8 || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("%U gives %+q, which is not 8 printable columns", r, line)
		}
	}
}

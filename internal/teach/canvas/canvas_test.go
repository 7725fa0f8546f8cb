package canvas

import (
	"slices"
	"testing"
)

func TestParseReadsWhatANSIWrites(t *testing.T) {
	c := New(8, 2)
	c.Write(1, 0, "a名", Style{FG: RGB(0x010203), Bold: true})
	c.Write(0, 1, "b", Style{BG: RGB(0), Underline: true, Reverse: true})
	if back := Parse(c.ANSI()); !slices.Equal(back.cells, c.cells) {
		t.Errorf("got %q, want %q", back.ANSI(), c.ANSI())
	}
}

func TestWriteStaysInside(t *testing.T) {
	c := New(6, 1)
	c.Sub(1, 0, 3, 5).Write(-1, 0, "ab\x1bc名d", Style{})
	if got, want := c.String(), " bc"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Package canvas is a grid of styled characters, which can be written to a
// terminal, read back from one, or drawn as a picture.
package canvas

import (
	"image"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/mattn/go-runewidth"
)

// Cell is one column of one line. The right half of a wide character has Rune 0.
type Cell struct {
	Rune  rune
	Style Style
}

// Canvas is a rectangle of a screen. Coordinates start at its own top left
// corner, and whatever falls outside it is dropped. Copies share the cells.
type Canvas struct {
	cells  []Cell
	stride int
	bounds image.Rectangle
}

// New returns a blank screen.
func New(width, height int) Canvas {
	width, height = max(width, 0), max(height, 0)
	c := Canvas{make([]Cell, width*height), width, image.Rect(0, 0, width, height)}
	c.Fill(Style{})
	return c
}

// Width returns the number of columns.
func (c Canvas) Width() int { return c.bounds.Dx() }

// Height returns the number of lines.
func (c Canvas) Height() int { return c.bounds.Dy() }

// Bounds returns where c lies on the whole screen.
func (c Canvas) Bounds() image.Rectangle { return c.bounds }

// Sub returns the part of c that lies within a rectangle.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	r := image.Rect(x, y, x+max(width, 0), y+max(height, 0))
	c.bounds = r.Add(c.bounds.Min).Intersect(c.bounds)
	return c
}

// SplitX returns the first columns of c, and the rest.
func (c Canvas) SplitX(width int) (left, right Canvas) {
	return c.Sub(0, 0, width, c.Height()), c.Sub(width, 0, c.Width()-width, c.Height())
}

// SplitY returns the first lines of c, and the rest.
func (c Canvas) SplitY(height int) (top, bottom Canvas) {
	return c.Sub(0, 0, c.Width(), height), c.Sub(0, height, c.Width(), c.Height()-height)
}

// Row returns the cells of line y, which must exist.
func (c Canvas) Row(y int) []Cell {
	return c.cells[(c.bounds.Min.Y+y)*c.stride+c.bounds.Min.X:][:c.Width()]
}

// Set writes one cell.
func (c Canvas) Set(x, y int, r rune, style Style) {
	if x >= 0 && x < c.Width() && y >= 0 && y < c.Height() {
		c.Row(y)[x] = Cell{r, style}
	}
}

// Fill blanks every cell.
func (c Canvas) Fill(style Style) {
	for y := range c.Height() {
		row := c.Row(y)
		for x := range row {
			row[x] = Cell{' ', style}
		}
	}
}

// Write draws text on one line and returns the column after it. Control
// codes, and characters that would join their neighbours, are left out.
func (c Canvas) Write(x, y int, text string, style Style) int {
	for _, r := range text {
		width := runeWidth(r)
		if width > 0 {
			c.Set(x, y, r, style)
		}
		if width > 1 {
			c.Set(x+1, y, 0, style)
		}
		x += width
	}
	return x
}

// narrow counts the characters of ambiguous width as one column in any locale.
var narrow = runewidth.Condition{StrictEmojiNeutral: true}

// runeWidth returns the columns of a character, or 0 if it must not reach a terminal.
func runeWidth(r rune) int {
	if ' ' <= r && r <= '~' || '─' <= r && r <= '▟' {
		return 1
	}
	if !unicode.IsGraphic(r) || unicode.In(r, unicode.Mark, unicode.Regional_Indicator) {
		return 0
	}
	width := narrow.RuneWidth(r)
	if r < 0x300 || '‐' <= r && r <= '◯' {
		return width // Latin letters, punctuation, arrows and signs stand alone.
	}
	// Skin tones and the like fuse with what is beside them.
	if ansi.StringWidth(string([]rune{'a', r, r, 'a'})) != 2+2*width {
		return 0
	}
	return width
}

// TextWidth returns the columns that Write takes for text.
func TextWidth(text string) (width int) {
	for _, r := range text {
		width += runeWidth(r)
	}
	return width
}

// ANSI returns the lines with the escape codes of their styles.
func (c Canvas) ANSI() string {
	escapes := map[Style]string{}
	return c.join(func(b *strings.Builder, style Style) {
		escape, ok := escapes[style]
		if !ok {
			escape = style.escape()
			escapes[style] = escape
		}
		b.WriteString(escape)
	})
}

// String returns the lines as plain text, without trailing spaces.
func (c Canvas) String() string {
	lines := strings.Split(c.join(func(*strings.Builder, Style) {}), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

func (c Canvas) join(restyle func(*strings.Builder, Style)) string {
	var b strings.Builder
	b.Grow(4 * c.Width() * c.Height())
	for y := range c.Height() {
		if y > 0 {
			b.WriteByte('\n')
		}
		var style Style
		for row, x := c.Row(y), 0; x < len(row); x++ {
			cell := row[x]
			if cell.Style != style {
				style = cell.Style
				restyle(&b, style)
			}
			// Every frame passes here. Half of a wide character is a blank, as is
			// whatever was Set that has no columns of its own.
			if width := runeWidth(cell.Rune); width > 1 && x+1 < len(row) && row[x+1].Rune == 0 {
				x++
			} else if width != 1 {
				cell.Rune = ' '
			}
			b.WriteRune(cell.Rune)
		}
		if style != (Style{}) {
			restyle(&b, Style{})
		}
	}
	return b.String()
}

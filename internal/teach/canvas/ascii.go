package canvas

import (
	"strings"
	"unicode"
)

// lookalikes lists, after each ASCII character, those that it stands for.
var lookalikes = func() map[rune]rune {
	table := map[rune]rune{}
	for group := range strings.FieldsSeq(`-↔−–‐─━ |│┃ +╭╮╯╰┌┐└┘├┤┬┴┼± ` +
		`<←◂◀⟨≤ >→▸▶⟩≥ ^↑▴▲ ` +
		`v↓▾▼ \↖↘ /↗↙÷ x×✗ +✓ ` +
		`[⌊⌈ ]⌋⌉ .·…░ :⋮▒ %▓ #█■▀▄▌▐● ` +
		`o◯○□° *• SΣ d∂ uµ <↵ ~≈ !≠ '’‘ "“”`) {
		for _, r := range group[1:] {
			table[r] = rune(group[0])
		}
	}
	return table
}()

// ToASCII replaces every other character by one that looks like it, or by "?".
func (c Canvas) ToASCII() {
	for y := range c.Height() {
		row := c.Row(y)
		for x, cell := range row {
			plain, known := lookalikes[cell.Rune]
			switch {
			case cell.Rune == '·' && isFactor(row, x, -1, ")") && isFactor(row, x, 1, "(-−"):
				row[x].Rune = '*'
			case known:
				row[x].Rune = plain
			case cell.Rune == 0 || cell.Rune > unicode.MaxASCII:
				row[x].Rune = '?'
			}
		}
	}
}

// isFactor reports whether a number or a name stands beside a dot, at most one
// space away. Such a dot multiplies; any other marks padding.
func isFactor(row []Cell, x, step int, punctuation string) bool {
	for range 2 {
		x += step
		if x >= 0 && x < len(row) && row[x].Rune != ' ' {
			r := row[x].Rune
			return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(punctuation, r)
		}
	}
	return false
}

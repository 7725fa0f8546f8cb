// Package words holds small helpers for text that people read.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest ends a message about an unknown word: it names the nearest known
// one, or failing that all of them.
func Suggest(word string, known []string) string {
	word = strings.ToLower(word)
	if len(word) < 40 {
		nearest, distance := "", (utf8.RuneCountInString(word)+1)/2
		for _, candidate := range known {
			d := levenshtein.ComputeDistance(word, candidate)
			longer := len(candidate) > 2 && strings.HasPrefix(word, candidate)
			if len(word) > 2 && (strings.HasPrefix(candidate, word) || longer) {
				d = min(d, 2)
			}
			// Of two that are as near, the one that the word begins is the likelier.
			completes := strings.HasPrefix(candidate, word) && !strings.HasPrefix(nearest, word)
			if d < distance || d == distance && (nearest == "" || completes) && d <= 2 && len(word) > 2 {
				nearest, distance = candidate, d
			}
		}
		if nearest != "" {
			return fmt.Sprintf("did you mean %q?", nearest)
		}
	}
	return "choose from " + strings.Join(known, ", ")
}

// Quote returns text from a user or a file in quotes, escaped and cut short.
func Quote(text string) string {
	const most = 40
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "…"
	}
	return strconv.Quote(text)
}

// Tidy drops the spaces around a text, and leaves one plain space between its words.
func Tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// Plain makes text from a file safe for one line of a terminal: every control
// or invisible character becomes a visible escape.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// PlainJSON escapes the control characters that encoding/json lets through: DEL,
// and the C1 set, in which U+009B starts a terminal's escape sequence.
func PlainJSON(encoded []byte) []byte {
	plain := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r >= 0x7f && unicode.IsControl(r) {
			plain = fmt.Appendf(plain, `\u%04x`, r)
		} else {
			plain = utf8.AppendRune(plain, r)
		}
	}
	return plain
}

// Count returns n with thousands separators.
func Count[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Plural returns a count with its noun, as in "1 case" and "1,200 cases".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Numbered names at least one thing by its number, as in "step 2" and "steps 1, 2 and 4".
func Numbered(noun string, numbers []int) string {
	last := len(numbers) - 1
	if last == 0 {
		return fmt.Sprint(noun, " ", numbers[0])
	}
	others := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers[:last]), "[]"), " ", ", ")
	return fmt.Sprintf("%ss %s and %d", noun, others, numbers[last])
}

// List spells a slice, or a slice of arrays, without spaces, as in [0,2,1].
func List[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ",") }

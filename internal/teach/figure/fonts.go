package figure

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

var (
	// signs replaces those that the Go fonts lack.
	signs = strings.NewReplacer(
		"⌊", "floor(", "⌋", ")", "⌈", "ceil(", "⌉", ")", "ᵀ", "^T", "∗", "*", "⋯", "…", "⋮", "…", "⋅", "·", "⇒", "→",
	)
	infinity = regexp.MustCompile(`(\B\+)?\bInf\b`)
	minus    = regexp.MustCompile(`(^|[^\pL\pN-]|\de)-([\d∞ ])`)
)

// typeset uses the signs of print. A hyphen within a word or a flag stays one.
func typeset(words string) string {
	if strings.Contains(words, "Inf") {
		words = infinity.ReplaceAllString(words, "∞")
	}
	if strings.Contains(words, "-") {
		words = minus.ReplaceAllString(words, "$1−$2")
	}
	return signs.Replace(words)
}

// fonts makes each face once, and measures each text once.
type fonts struct {
	faces  map[scaled]font.Face
	widths map[styled]int
}

type styled struct {
	style
	words string
}

type scaled struct {
	style
	by float64
}

func newFonts() fonts { return fonts{map[scaled]font.Face{}, map[styled]int{}} }

func (f fonts) face(of style, scale float64) font.Face {
	s := scaled{of, scale}
	if f.faces[s] == nil {
		file := goregular.TTF
		if s.bold {
			file = gobold.TTF
		}
		// The fonts are built in, and NewFace has no failing path.
		source, _ := opentype.Parse(file)
		f.faces[s], _ = opentype.NewFace(source, &opentype.FaceOptions{Size: float64(s.size) * scale, DPI: 72})
	}
	return f.faces[s]
}

func (f fonts) width(s style, runs ...run) (width int) {
	for _, r := range runs {
		key := styled{s, r.words}
		if _, known := f.widths[key]; !known {
			f.widths[key] = f.measure(s, r.words)
		}
		width += f.widths[key]
	}
	return width
}

// measure allows a full square for a letter that the font lacks, as a browser's own font may take.
func (f fonts) measure(s style, words string) int {
	face, lacking := f.face(s, 1), f.lacking(s, words)
	return (font.MeasureString(face, words) - font.MeasureString(face, string(lacking))).Round() + len(lacking)*s.size
}

// lacking returns the letters of some words that the font does not have.
func (f fonts) lacking(s style, words string) (letters []rune) {
	for _, letter := range words {
		if letter <= unicode.MaxASCII {
			continue
		}
		if _, has := f.face(s, 1).GlyphAdvance(letter); !has {
			letters = append(letters, letter)
		}
	}
	return letters
}

// fit shrinks a style until the runs are no wider than room.
func (f fonts) fit(s style, room int, runs ...run) style {
	if width := f.width(s, runs...); width > room {
		s.size = max(1, s.size*room/width)
	}
	return s
}

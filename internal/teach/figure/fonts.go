package figure

import (
	"errors"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// typeset uses the signs of print, and replaces the brackets that the Go fonts lack.
var typeset = strings.NewReplacer(
	"+Inf", "∞", "Inf", "∞", "-", "−", "⌊", "floor(", "⌋", ")", "⌈", "ceil(", "⌉", ")",
).Replace

// fonts makes each face once.
type fonts struct {
	regular, bold *opentype.Font
	faces         map[style]font.Face
}

func newFonts() (*fonts, error) {
	regular, regularErr := opentype.Parse(goregular.TTF)
	bold, boldErr := opentype.Parse(gobold.TTF)
	return &fonts{regular, bold, map[style]font.Face{}}, errors.Join(regularErr, boldErr)
}

func (f *fonts) face(s style) font.Face {
	if f.faces[s] == nil {
		source := f.regular
		if s.bold {
			source = f.bold
		}
		// NewFace has no failing path.
		f.faces[s], _ = opentype.NewFace(source, &opentype.FaceOptions{Size: float64(s.size), DPI: 72})
	}
	return f.faces[s]
}

func (f *fonts) width(s style, runs ...run) (width int) {
	for _, r := range runs {
		width += font.MeasureString(f.face(s), r.words).Round()
	}
	return width
}

// fit shrinks a style until the runs are no wider than room.
func (f *fonts) fit(s style, room int, runs ...run) style {
	if width := f.width(s, runs...); width > room {
		s.size = max(1, s.size*room/width)
	}
	return s
}

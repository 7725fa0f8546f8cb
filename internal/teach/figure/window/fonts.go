package figure

import (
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
type fonts map[style]font.Face

func (f fonts) face(s style) font.Face {
	if f[s] == nil {
		file := goregular.TTF
		if s.bold {
			file = gobold.TTF
		}
		// The fonts are built in, and NewFace has no failing path.
		source, _ := opentype.Parse(file)
		f[s], _ = opentype.NewFace(source, &opentype.FaceOptions{Size: float64(s.size), DPI: 72})
	}
	return f[s]
}

func (f fonts) width(s style, runs ...run) (width int) {
	for _, r := range runs {
		width += font.MeasureString(f.face(s), r.words).Round()
	}
	return width
}

// fit shrinks a style until the runs are no wider than room.
func (f fonts) fit(s style, room int, runs ...run) style {
	if width := f.width(s, runs...); width > room {
		s.size = max(1, s.size*room/width)
	}
	return s
}

package canvas

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

var styleCode = regexp.MustCompile("\x1b\\[([0-9;]*)m")

// Parse reads lines of text with style codes, as ANSI and `tmux capture-pane -e`
// write them. A style carries over from one line to the next.
func Parse(text string) Canvas {
	lines, width := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), 0
	for _, line := range lines {
		width = max(width, TextWidth(styleCode.ReplaceAllString(line, "")))
	}
	c := New(width, len(lines))
	var style Style
	for y, line := range lines {
		x, done := 0, 0
		for _, match := range styleCode.FindAllStringSubmatchIndex(line, -1) {
			x, done = c.Write(x, y, line[done:match[0]], style), match[1]
			style.apply(strings.Split(line[match[2]:match[3]], ";"))
		}
		c.Write(x, y, line[done:], style)
	}
	return c
}

func (s *Style) apply(fields []string) {
	next := func() (n uint32) {
		if len(fields) > 0 {
			v, _ := strconv.ParseUint(fields[0], 10, 8) // An empty field means 0.
			n, fields = uint32(v), fields[1:]
		}
		return n
	}
	for len(fields) > 0 {
		code, target := next(), &s.FG
		if code/10 == 4 || code/10 == 10 {
			code, target = code-10, &s.BG
		}
		switch {
		case code == 0:
			*s = Style{}
		case code == 1 || code == 22:
			s.Bold = code == 1
		case code == 4 || code == 24:
			s.Underline = code == 4
		case code == 7 || code == 27:
			s.Reverse = code == 7
		case code == 39:
			*target = 0
		case code == 38:
			if next() == 5 {
				*target = indexed(next())
			} else {
				*target = RGB(next()<<16 | next()<<8 | next())
			}
		case code/10 == 3:
			*target = indexed(code - 30)
		case code/10 == 9:
			*target = indexed(code - 90 + 8)
		}
	}
}

func indexed(index uint32) Color {
	r, g, b, _ := ansi.IndexedColor(index).RGBA()
	return RGB(r>>8<<16 | g>>8<<8 | b>>8)
}

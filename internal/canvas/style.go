package canvas

import "fmt"

// Color is a colour in sRGB. The zero value is the terminal's own.
type Color uint32

// RGB returns the colour 0xRRGGBB.
func RGB(hex uint32) Color { return Color(1<<24 | hex) }

// RGBA implements [image/color.Color].
func (c Color) RGBA() (r, g, b, a uint32) {
	return uint32(c>>16&0xff) * 0x101, uint32(c>>8&0xff) * 0x101, uint32(c&0xff) * 0x101, 0xffff
}

// Style is how a character looks. The zero value is the terminal's default.
type Style struct {
	FG, BG                   Color
	Bold, Underline, Reverse bool
}

// escape returns the code that selects s, whatever came before.
func (s Style) escape() string {
	code := "\x1b[0"
	if s.Bold {
		code += ";1"
	}
	if s.Underline {
		code += ";4"
	}
	if s.Reverse {
		code += ";7"
	}
	for i, c := range [...]Color{s.FG, s.BG} {
		if c != 0 {
			code += fmt.Sprintf(";%d;2;%d;%d;%d", 38+10*i, c>>16&0xff, c>>8&0xff, c&0xff)
		}
	}
	return code + "m"
}
